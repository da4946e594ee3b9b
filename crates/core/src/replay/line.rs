//! A position as people give one: a FEN or EPD, moves, or both.

use shakmaty::{
    CastlingMode, Chess, EnPassantMode, Move, Position, PositionError, fen::Fen, san::SanPlus, uci::UciMove,
};

use super::read_move;
use crate::pgn::{self, SkipReason};

/// Legal moves from a legal start.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    pub start: Chess,
    pub moves: Vec<Move>,
}

impl Line {
    /// Reads a FEN or EPD that moves may follow, movetext in any dialect, a PGN game, or UCI's `position` command.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{feff}');
        let text = ["position", "startpos", "fen"].into_iter().fold(text, without_word);
        let has_board = text
            .split_whitespace()
            .next()
            .is_some_and(|word| word.matches('/').count() > 2 && !word.starts_with(['[', '{']));
        let (mut start, rest) = if has_board { split_fen(text)? } else { (Chess::new(), text) };
        let rest = without_word(rest, "moves");
        if rest.is_empty() {
            return Ok(Self { start, moves: Vec::new() });
        }
        let (fen_tag, written) = pgn::pasted(rest)?;
        if let Some(fen) = fen_tag {
            start = parse_fen(&fen)?;
        }
        Self::play(start, written, |position, (token, text)| {
            read_move(position, token).map_err(|reason| (text, reason == SkipReason::AmbiguousMove))
        })
    }

    /// A FEN, or else the start, and UCI moves with commas between them.
    pub fn from_uci(fen: Option<&str>, moves: &str) -> Result<Self, String> {
        let start = fen.filter(|fen| !fen.is_empty()).map_or_else(|| Ok(Chess::new()), parse_fen)?;
        Self::play(start, moves.split([',', ' ']).filter(|text| !text.is_empty()), |position, text| {
            text.parse::<UciMove>().ok().and_then(|uci| uci.to_move(position).ok()).ok_or((text, false))
        })
    }

    /// `read` fails with a move's text, and whether it has several readings and not none.
    fn play<'a, T>(
        start: Chess,
        written: impl IntoIterator<Item = T>,
        read: impl Fn(&Chess, T) -> Result<Move, (&'a str, bool)>,
    ) -> Result<Self, String> {
        let (mut position, mut moves) = (start.clone(), Vec::new());
        for item in written {
            let legal = read(&position, item).map_err(|(text, is_ambiguous)| {
                let problem = if is_ambiguous { "could be more than one move" } else { "is not a legal move" };
                format!("{} {text} {problem}", move_number(&position))
            })?;
            position.play_unchecked(legal);
            moves.push(legal);
        }
        Ok(Self { start, moves })
    }

    /// The position after the moves.
    pub fn end(&self) -> Chess {
        let mut position = self.start.clone();
        self.moves.iter().for_each(|&played| position.play_unchecked(played));
        position
    }

    /// `1. e4 c5 2. Nf3`.
    pub fn movetext(&self) -> String {
        let (mut position, mut words) = (self.start.clone(), Vec::new());
        for &played in &self.moves {
            if words.is_empty() || position.turn().is_white() {
                words.push(move_number(&position));
            }
            words.push(SanPlus::from_move_and_play_unchecked(&mut position, played).to_string());
        }
        words.join(" ")
    }
}

fn move_number(position: &Chess) -> String {
    format!("{}{}", position.fullmoves(), position.turn().fold_wb(".", "..."))
}

/// With en passant as the key has it, so that asking for this FEN finds the same position.
pub fn fen_of(position: &Chess) -> String {
    Fen::from_position(position, EnPassantMode::PseudoLegal).to_string()
}

fn parse_fen(text: &str) -> Result<Chess, String> {
    match split_fen(text)? {
        (position, "") => Ok(position),
        (_, rest) => Err(format!("{rest:?} is not part of a FEN")),
    }
}

/// The position at the head of a text, and what follows it unless that is EPD operations.
fn split_fen(text: &str) -> Result<(Chess, &str), String> {
    // Lichess's addresses have underscores for spaces.
    let is_gap = |c: char| c.is_whitespace() || c == '_';
    let text = text.trim();
    let (mut fields, mut rest) = (Vec::with_capacity(6), text);
    while !rest.is_empty() {
        let (word, after) = rest.split_once(is_gap).unwrap_or((rest, ""));
        let word = word.trim_end_matches(';');
        let belongs = match (fields.len(), word.as_bytes()) {
            (0..3, _) | (3, b"-" | [b'a'..=b'h', b'3' | b'6']) => true,
            (4 | 5, [_, ..]) => word.bytes().all(|byte| byte.is_ascii_digit()),
            _ => false,
        };
        if !belongs {
            break;
        }
        fields.push(word);
        rest = after.trim_start_matches(is_gap);
    }
    let fen = fields.join(" ");
    let setup: Fen = fen.parse().map_err(|error| format!("{fen:?} is not a FEN: {error}"))?;
    if fields.len() < 3 {
        return Err(format!("{fen:?}: a FEN also needs the side to move and the castling rights, as in \"w KQkq\""));
    }
    let position = setup
        .into_position(CastlingMode::Standard)
        .or_else(PositionError::ignore_invalid_ep_square)
        .or_else(PositionError::ignore_invalid_castling_rights)
        .map_err(|error| format!("{fen:?}: {error}"))?;
    Ok((position, if is_operations(rest) { "" } else { rest }))
}

/// Whether a text is EPD operations, such as `bm Nf3; id "x"`, and not moves.
fn is_operations(text: &str) -> bool {
    let mut words = text.split_whitespace();
    let (opcode, operand) = (words.next().unwrap_or(""), words.next().unwrap_or(""));
    // The comments `c1` to `c8` are spelt like moves, and a `;` may start a comment after moves.
    let is_opcode = || opcode.starts_with(';') || operand.starts_with('"') || pgn::pasted(opcode).is_err();
    let is_name = opcode.starts_with(|c: char| c == ';' || c.is_ascii_alphabetic()) && opcode != "moves";
    ["bm", "am", "id"].contains(&opcode) || (is_name && text.contains(';') && is_opcode())
}

fn without_word<'a>(text: &'a str, word: &str) -> &'a str {
    let rest = text.trim().strip_prefix(word).filter(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace));
    rest.unwrap_or(text).trim()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::replay::key_of;

    const AFTER_E4: &str = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq";

    fn key(text: &str) -> Result<u64, String> {
        Line::parse(text).map(|line| key_of(&line.end()))
    }

    #[test]
    fn every_spelling_of_a_position_has_its_key() {
        let fen_tails = [
            "",
            " -",
            " e3",
            " e3 0 1",
            " - 0",
            " c6 0 1",
            " - bm c5; id \"a b\";",
            " -;",
            " - 0 1 ;D1 20",
            " - bm c5",
            " - c0 \"{x}\";",
            " - c5 \"x\";",
            " - ce 20; pv c5;",
        ];
        let others = [
            "e4",
            "e2e4",
            " 1.e4 ",
            "1. e4! {x} (1. d4) *",
            "position startpos moves e2e4",
            "[Site \"a/b/c/d\"]\n1. e4",
        ];
        let mut texts: Vec<String> = fen_tails.map(|tail| format!("{AFTER_E4}{tail}")).to_vec();
        texts.extend(others.map(str::to_owned));
        texts.extend([AFTER_E4.replace(' ', "_"), format!("[FEN \"{AFTER_E4} - 0 1\"]")]);
        for text in texts {
            // From the Polyglot format's own examples.
            assert_eq!(key(&text), Ok(0x823c_9b50_fd11_4196), "{text}");
        }
        for tail in [" c5", " - c5", " e3 0 1 1... c5", " - 0 1 moves c7c5", " - 0 1 c5 ; a comment"] {
            assert_eq!(key(&format!("{AFTER_E4}{tail}")), key("e4 c5"), "{tail}");
        }
    }

    #[test]
    fn a_printed_fen_keeps_a_pinned_en_passant_and_so_its_key() {
        let line = Line::parse("1. e4 e5 2. f4 exf4 3. e5 Qe7 4. Nf3 d5").unwrap();
        assert_eq!(key(&fen_of(&line.end())), Ok(0xa4c9_0d35_4b02_b449));
        assert_eq!(Line::parse(&line.movetext()), Ok(line));
    }

    #[test]
    fn what_is_not_a_position_says_why() {
        for (text, cause) in [
            ("e4 e4", "1... e4 is not a legal move"),
            ("Nf3 a6 d4 a5 Nd2", "3. Nd2 could be more than one move"),
            ("e4 hello", "hello"),
            ("e4 e5 1-0 Nf3", "follows the end"),
            ("[White \"a\"]\n1. e4 *\n\n[White \"b\"]\n1. d4 *", "follows the end"),
            ("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR", "side to move"),
            ("rnbqkbnr/pppppppp/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -", "not a FEN"),
            ("8/8/8/8/8/8/8/K7 w - -", "king"),
        ] {
            assert!(key(text).is_err_and(|error| error.contains(cause)), "{text}: {:?}", key(text));
        }
    }
}
