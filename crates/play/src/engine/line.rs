//! What a search has found.

use std::{fmt, time::Duration};

use shakmaty::{Chess, Move, san::SanPlus};

/// A position's worth to the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    Centipawns(i32),
    /// Moves until mate: negative or zero if the side to move is the one mated.
    Mate(i32),
}

impl Score {
    /// One scale for both kinds, on which a mate is about a thousand pawns and a nearer one more.
    pub fn pawns(self) -> f64 {
        match self {
            Self::Centipawns(centipawns) => f64::from(centipawns) / 100.0,
            Self::Mate(moves) => (if moves > 0 { 1000.0 } else { -1000.0 }) - f64::from(moves),
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Centipawns(_) => write!(f, "{:+.2}", self.pawns()),
            Self::Mate(moves @ 1..) => write!(f, "mate in {moves}"),
            Self::Mate(moves) => write!(f, "mated in {}", moves.unsigned_abs()),
        }
    }
}

/// The play that a search expects. Its moves are legal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub depth: u32,
    pub score: Score,
    pub nodes: u64,
    pub time: Duration,
    pub moves: Vec<Move>,
}

impl Line {
    /// The moves in SAN, from the position that was searched.
    pub fn san(&self, searched: &Chess) -> Vec<String> {
        let mut position = searched.clone();
        self.moves.iter().map(|&next| SanPlus::from_move_and_play_unchecked(&mut position, next).to_string()).collect()
    }
}
