//! The positions that a game may start from.

use std::{fmt, str::FromStr};

use shakmaty::{Bitboard, CastlingMode, Chess, Color, Position, PositionError, Role, fen::Fen};

use super::{SkipReason, Tag, Tags};

/// What kind of position a game starts from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Start {
    /// The usual one.
    #[default]
    Standard,
    /// One of the 960 arrays of Chess960.
    Chess960,
    /// Any other legal position. Its pieces have no names, and so no fates.
    SetUp,
}

/// The starts whose games a scan counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Starts {
    /// Standard chess alone.
    #[default]
    Standard,
    /// Chess960 alone.
    Chess960,
    /// Those two, and set-up positions.
    All,
}

impl FromStr for Starts {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let mut all = [Self::Standard, Self::Chess960, Self::All].into_iter();
        all.find(|starts| starts.to_string().eq_ignore_ascii_case(name))
            .ok_or_else(|| "choose standard, chess960 or all".to_owned())
    }
}

impl fmt::Display for Starts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Start {
    /// As tables have it.
    pub fn name(self) -> &'static str {
        ["standard", "chess960", "set-up"][self as usize]
    }

    /// The start that a game's tags give, or why it is not chess from a legal position.
    #[inline]
    pub(super) fn of(tags: &Tags<'_>) -> Result<Self, SkipReason> {
        let (variant, fen) = (tags.raw(Tag::Variant), tags.raw(Tag::Fen));
        let is_usual = matches!(variant, b"" | b"Standard") && fen.is_empty();
        if is_usual { Ok(Self::Standard) } else { Self::of_values(variant, fen) }
    }

    fn of_values(variant: &[u8], fen: &[u8]) -> Result<Self, SkipReason> {
        if is_standard_variant(variant) && is_standard_start(fen) {
            return Ok(Self::Standard);
        }
        let reason = if is_standard_variant(variant) { SkipReason::CustomStart } else { SkipReason::Variant };
        let is_chess = reason == SkipReason::CustomStart || names_chess960(variant);
        let position = position_of(variant, fen).filter(|_| is_chess).ok_or(reason)?;
        Ok(if is_an_array(&position) { Self::Chess960 } else { Self::SetUp })
    }

    /// Why a scan that does not ask for this start skips the game.
    #[doc(hidden)]
    pub fn unwanted(tags: &Tags<'_>) -> SkipReason {
        if names_chess960(tags.raw(Tag::Variant)) { SkipReason::Variant } else { SkipReason::CustomStart }
    }
}

impl Tags<'_> {
    /// The position that the `FEN` and `Variant` tags give, if it is legal.
    pub(crate) fn start_position(&self) -> Option<Chess> {
        position_of(self.raw(Tag::Variant), self.raw(Tag::Fen))
    }
}

const STANDARD: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq";

fn position_of(variant: &[u8], fen: &[u8]) -> Option<Chess> {
    let fen = if fen.trim_ascii().is_empty() { STANDARD.as_bytes() } else { fen.trim_ascii() };
    let fen = Fen::from_ascii(fen).ok()?;
    let [standard, any] = [CastlingMode::Standard, CastlingMode::Chess960].map(|mode| {
        fen.clone().into_position::<Chess>(mode).or_else(PositionError::ignore_invalid_ep_square).map_err(Box::new)
    });
    let any = any.ok();
    if names_chess960(variant) {
        return any;
    }
    // Without the tag, only a whole array is taken for Chess960. Position editors leave rights that mean nothing.
    any.filter(is_an_array).or_else(|| standard.map_or_else(|error| error.ignore_invalid_castling_rights().ok(), Some))
}

/// Whether a position is one of the 960, with White to move and every right to castle.
fn is_an_array(position: &Chess) -> bool {
    let (board, white) = (position.board(), position.board().white());
    let count = |role: Role| (board.by_role(role) & white).count();
    position.turn() == Color::White
        && white == Bitboard(0xffff)
        && board.pawns() & white == Bitboard(0xff00)
        && [Role::Knight, Role::Bishop, Role::Rook, Role::Queen].map(count) == [2, 2, 2, 1]
        && (board.bishops() & white & Bitboard::DARK_SQUARES).count() == 1
        && Role::ALL.iter().all(|&role| board.by_role(role).flip_vertical() == board.by_role(role))
        && position.castles().castling_rights().count() == 4
}

fn names_chess960(variant: &[u8]) -> bool {
    let names = ["chess960", "960", "fischerandom", "fischerrandom", "fischerrandomchess", "frc", "freestyle"];
    let letters = || variant.iter().filter(|byte| byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase);
    names.iter().any(|name| letters().eq(name.bytes()))
}

fn is_standard_variant(value: &[u8]) -> bool {
    let names = ["", "standard", "chess", "normal", "from position"];
    names.iter().any(|name| value.trim_ascii().eq_ignore_ascii_case(name.as_bytes()))
}

fn is_standard_start(fen: &[u8]) -> bool {
    let fields = fen.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
    fen.trim_ascii().is_empty() || fields.take(3).eq(STANDARD.split(' ').map(str::as_bytes))
}
