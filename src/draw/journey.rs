//! Where one piece goes in the course of a game, and what becomes of it.

use shakmaty::{Chess, Position, Role, Square};

use super::{piece_name, role_name};
use crate::{
    book::KeptGame,
    replay::{PieceId, Tracker},
};

/// A ply is given as the number of plies played, so 0 is the start.
pub(crate) struct Journey {
    pub piece: PieceId,
    /// Each square that it stood on, with the ply that took it there.
    pub stops: Vec<(usize, Square)>,
    pub promotion: Option<(usize, Role)>,
    /// When it died, and who took it. The loser's king dies at the end, by nobody's hand.
    pub death: Option<(usize, Option<PieceId>)>,
    plies: usize,
}

impl Journey {
    /// One for each piece, by its index. Pieces have no names in a game from a set-up position, which gets `None`.
    pub(crate) fn all(game: &KeptGame) -> Option<Vec<Self>> {
        if game.line.start.board() != Chess::new().board() {
            return None;
        }
        let plies = game.line.moves.len();
        let start =
            |piece: PieceId| Self { piece, stops: vec![(0, piece.home())], promotion: None, death: None, plies };
        let mut journeys: Vec<Self> = PieceId::all().map(start).collect();
        let mut tracker = Tracker::default();
        for ((before, &played), ply) in game.line.positions().iter().zip(&game.line.moves).zip(1..) {
            let made = tracker.play(before.board(), played);
            let mover = &mut journeys[made.piece().index()];
            mover.stops.push((ply, made.to()));
            mover.promotion = mover.promotion.or(made.promotion().map(|role| (ply, role)));
            if let Some((rook, _, to)) = made.rook() {
                journeys[rook.index()].stops.push((ply, to));
            }
            if let Some(victim) = made.victim() {
                journeys[victim.index()].death = Some((ply, Some(made.piece())));
            }
        }
        if let Some(winner) = game.details.result.and_then(|result| result.winner()) {
            journeys[PieceId::king(!winner).index()].death = Some((plies, None));
        }
        Some(journeys)
    }

    /// The squares that it has stood on by this ply, from its home on.
    pub(crate) fn path(&self, ply: usize) -> Vec<Square> {
        self.stops.iter().take_while(|(arrival, _)| *arrival <= ply).map(|&(_, square)| square).collect()
    }

    pub(crate) fn is_dead(&self, ply: usize) -> bool {
        self.death.is_some_and(|(when, _)| when <= ply)
    }

    /// Whether this ply moves it or kills it.
    pub(crate) fn is_touched_by(&self, ply: usize) -> bool {
        self.stops.iter().any(|(arrival, _)| *arrival == ply) || self.death.is_some_and(|(when, _)| when == ply)
    }

    /// `is on e4`, `survives on d8 as a queen`, `is taken on d5 by the g8 knight at move 9`.
    pub(crate) fn state(&self, ply: usize) -> String {
        let square = self.path(ply).pop().unwrap_or(self.piece.home());
        let promotion = self.promotion.filter(|(when, _)| *when <= ply);
        let place =
            promotion.map_or_else(|| square.to_string(), |(_, role)| format!("{square} as a {}", role_name(role)));
        match self.death.filter(|_| self.is_dead(ply)) {
            Some((when, Some(taker))) => {
                format!("is taken on {place} by the {} at move {}", piece_name(taker), when.div_ceil(2))
            }
            Some((_, None)) => format!("falls on {place}"),
            None if ply >= self.plies => format!("survives on {place}"),
            None => format!("is on {place}"),
        }
    }
}
