//! One half-move, with everything that it changed.

use shakmaty::{Move, Role, Square, uci::UciMove};

use super::PieceId;

/// A legal half-move that names the piece moved and the piece taken. Castling is the king's move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Ply(pub(super) u32);

/// Where each field of a [`Ply`] starts. A role is shakmaty's number for it, and 0 is none.
pub(super) mod field {
    pub const TO: u32 = 6;
    pub const PROMOTION: u32 = 12;
    pub const ROLE: u32 = 15;
    pub const TAKEN_ROLE: u32 = 18;
    pub const PIECE: u32 = 21;
    /// The victim's index within its side.
    pub const VICTIM: u32 = 26;
    pub const SPECIAL: u32 = 30;

    pub const CASTLE: u32 = 1;
    /// A double step that ends beside an enemy pawn.
    pub const OFFERS_EN_PASSANT: u32 = 2;
    /// It shares a bit with castling: both touch a second piece.
    pub const EN_PASSANT: u32 = 3;
}

impl Ply {
    /// The square the piece left.
    #[inline]
    pub fn from(self) -> Square {
        Square::new(self.0 & 63)
    }

    /// The square the piece reached.
    #[inline]
    pub fn to(self) -> Square {
        Square::new((self.0 >> field::TO) & 63)
    }

    /// The piece moved.
    #[inline]
    pub fn piece(self) -> PieceId {
        PieceId::from_index((self.0 >> field::PIECE) as usize)
    }

    /// What the piece was before the move.
    #[inline]
    pub fn role(self) -> Role {
        self.role_at(field::ROLE).unwrap_or(Role::Pawn)
    }

    /// What a pawn became.
    #[inline]
    pub fn promotion(self) -> Option<Role> {
        self.role_at(field::PROMOTION)
    }

    /// The piece taken.
    #[inline]
    pub fn victim(self) -> Option<PieceId> {
        self.is_capture().then(|| self.victim_if_any())
    }

    /// Where the piece taken stood: not [`to`](Self::to) after en passant.
    #[inline]
    pub fn victim_square(self) -> Square {
        Square::new(self.to() as u32 ^ (8 * u32::from(self.special() == field::EN_PASSANT)))
    }

    /// If this is castling: the rook, the square it left and the square it reached.
    #[inline]
    pub fn rook(self) -> Option<(PieceId, Square, Square)> {
        if !self.is_castle() {
            return None;
        }
        let (king, id) = (self.from() as u32, self.piece().index());
        let (id, from, to) =
            if self.to() > self.from() { (id + 3, king + 3, king + 1) } else { (id - 4, king - 4, king - 1) };
        Some((PieceId::from_index(id), Square::new(from), Square::new(to)))
    }

    /// The move as shakmaty plays it.
    pub fn to_move(self) -> Move {
        let (from, to) = (self.from(), self.to());
        match self.rook() {
            Some((_, rook, _)) => Move::Castle { king: from, rook },
            None if self.special() == field::EN_PASSANT => Move::EnPassant { from, to },
            None => Move::Normal {
                role: self.role(),
                from,
                capture: self.role_at(field::TAKEN_ROLE),
                to,
                promotion: self.promotion(),
            },
        }
    }

    /// The move in UCI notation, with castling as `e1g1`.
    pub fn uci(self) -> UciMove {
        UciMove::Normal { from: self.from(), to: self.to(), promotion: self.promotion() }
    }

    #[inline]
    #[doc(hidden)]
    pub fn code(self) -> MoveCode {
        MoveCode(self.0 as u16 & 0x7fff)
    }

    #[inline]
    #[doc(hidden)]
    pub fn is_capture(self) -> bool {
        (self.0 >> field::TAKEN_ROLE) & 7 != 0
    }

    /// Whether it is a capture or castling.
    #[inline]
    #[doc(hidden)]
    pub fn touches_two(self) -> bool {
        self.0 & (7 << field::TAKEN_ROLE | field::CASTLE << field::SPECIAL) != 0
    }

    #[inline]
    #[doc(hidden)]
    pub fn is_castle(self) -> bool {
        self.special() == field::CASTLE
    }

    /// [`victim`](Self::victim) without a branch: an arbitrary enemy piece if nothing was taken.
    #[inline]
    #[doc(hidden)]
    pub fn victim_if_any(self) -> PieceId {
        PieceId::from_index((!self.piece().index() & 16) | ((self.0 >> field::VICTIM) & 15) as usize)
    }

    #[inline]
    pub(super) fn special(self) -> u32 {
        self.0 >> field::SPECIAL
    }

    #[inline]
    fn role_at(self, shift: u32) -> Option<Role> {
        Role::try_from((self.0 >> shift) & 7).ok()
    }
}

/// A move's coordinates in 15 bits: origin, target and promotion, with castling as `e1g1`. 0 is no move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MoveCode(pub u16);

impl MoveCode {
    pub fn new(from: Square, to: Square, promotion: Option<Role>) -> Self {
        Self(from as u16 | (to as u16) << field::TO | promotion.map_or(0, u16::from) << field::PROMOTION)
    }

    /// As packed archives store it: the origin, and the target, each with two bits of the promotion above it.
    #[inline]
    pub fn to_bytes(self) -> [u8; 2] {
        let promotion = self.0 >> field::PROMOTION;
        [(self.0 & 63 | (promotion & 3) << 6) as u8, ((self.0 >> field::TO) & 63 | (promotion >> 2) << 6) as u8]
    }

    #[inline]
    pub fn from_bytes(bytes: [u8; 2]) -> Self {
        let both = u16::from_le_bytes(bytes);
        Self(both & 0xc03f | (both >> 8 & 63) << field::TO | (both >> 6 & 3) << field::PROMOTION)
    }

    /// Whether it promotes to nothing, or to what a pawn can.
    #[inline]
    pub fn is_well_formed(self) -> bool {
        let promotion = self.0 >> field::PROMOTION;
        (promotion != Role::Pawn as u16) & (promotion < Role::King as u16)
    }

    pub fn uci(self) -> Option<UciMove> {
        (self.0 != 0).then(|| Ply(self.0.into()).uci())
    }
}
