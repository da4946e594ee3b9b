//! Follows who is who through moves that shakmaty has found legal.

use shakmaty::{Board, Color, File, Move, Role, Square, attacks, uci::UciMove};

use super::{Fate, PieceId, Ply, ply::field};
use crate::pgn::Start;

/// Which of the 32 pieces stands where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tracker {
    fates: [Fate; 32],
}

impl Default for Tracker {
    fn default() -> Self {
        Self { fates: std::array::from_fn(|index| Fate::new(PieceId::from_index(index).home(), false, false)) }
    }
}

impl Tracker {
    /// The pieces of a game's first position. In Chess960 each is named after its standard counterpart: the rooks and
    /// the knights from the a-side to the h-side, and the bishops by their squares' colour. A set-up has none.
    pub fn at_start(start: Start, board: &Board) -> Self {
        let place = |piece: PieceId| {
            let (home, alike) = (piece.home(), board.by_piece(piece.role().of(piece.color())));
            match piece.role() {
                _ if start == Start::SetUp => None,
                Role::Pawn => Some(home),
                Role::Bishop => alike.into_iter().find(|square| square.is_light() == home.is_light()),
                _ if home.file() < File::E => alike.first(),
                _ => alike.last(),
            }
        };
        let fate = |piece| place(piece).map_or(Fate::new(piece.home(), true, false), |at| Fate::new(at, false, false));
        Self { fates: std::array::from_fn(|index| fate(PieceId::from_index(index))) }
    }

    /// Pieces placed by the caller, for a game that did not begin at the start. Those absent are dead.
    pub fn from_fates(fates: [Fate; 32]) -> Self {
        Self { fates }
    }

    /// Each piece's fate, were the game drawn now.
    pub fn fates(&self) -> &[Fate; 32] {
        &self.fates
    }

    /// The living piece on a square.
    pub fn piece_on(&self, square: Square) -> Option<PieceId> {
        self.fates.iter().position(|fate| fate.0 & !Fate::PROMOTED == square as u8).map(PieceId::from_index)
    }

    /// Plays a move that is legal on `board`, the board before it. Squares without a tracked piece are passed over.
    pub fn play(&mut self, board: &Board, legal: Move) -> Ply {
        let UciMove::Normal { from, to, promotion } = UciMove::from_standard(legal) else {
            unreachable!("standard chess has no drops")
        };
        let offers_en_passant = legal.role() == Role::Pawn
            && from.distance(to) == 2
            && board.color_at(from).is_some_and(|us| {
                (attacks::pawn_attacks(us, to.xor(Square::A2)) & board.pawns() & board.by_color(!us)).any()
            });
        let special = match legal {
            Move::Castle { .. } => field::CASTLE,
            Move::EnPassant { .. } => field::EN_PASSANT,
            _ if offers_en_passant => field::OFFERS_EN_PASSANT,
            _ => 0,
        };
        let piece = self.piece_on(from);
        let name = piece.unwrap_or_else(|| PieceId::king(board.color_at(from).unwrap_or(Color::White)));
        let mut ply = Ply(from as u32
            | (to as u32) << field::TO
            | promotion.map_or(0, u32::from) << field::PROMOTION
            | u32::from(legal.role()) << field::ROLE
            | legal.capture().map_or(0, u32::from) << field::TAKEN_ROLE
            | (name.index() as u32) << field::PIECE
            | special << field::SPECIAL);
        if let Some(victim) = self.piece_on(ply.victim_square()).filter(|_| legal.is_capture()) {
            ply.0 |= (victim.index() as u32 & 15) << field::VICTIM;
            self.fates[victim.index()].0 |= Fate::DIED;
        }
        if let (Move::Castle { rook, .. }, Some((_, _, rook_to))) = (legal, ply.rook()) {
            self.put(self.piece_on(rook), rook_to, false);
        }
        self.put(piece, to, promotion.is_some());
        ply
    }

    fn put(&mut self, piece: Option<PieceId>, square: Square, promotes: bool) {
        if let Some(piece) = piece {
            let fate = &mut self.fates[piece.index()];
            *fate = Fate::new(square, false, promotes || fate.promoted());
        }
    }
}
