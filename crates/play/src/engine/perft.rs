//! Counts the move paths of a given length, the usual test of a move generator.

use rayon::prelude::*;
use shakmaty::{Chess, Move, Position};

/// The paths of `depth` plies, by their first move. `depth` is at least 1.
pub fn divide(position: &Chess, depth: u32) -> Vec<(Move, u64)> {
    let paths = |&first: &Move| {
        let mut after = position.clone();
        after.play_unchecked(first);
        (first, shakmaty::perft(&after, depth - 1))
    };
    position.legal_moves().par_iter().map(paths).collect()
}
