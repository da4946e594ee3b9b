//! Turns games, each a run of tokens, into rows that hold one ply of every game, and rows back into runs of plies.
//!
//! As far as four games all reach, that is done in squares of four by four.

use std::ops::Range;

use wide::u32x4;

use super::{Ply, kernel::Row};
use crate::{cpu::MAX_LANES, pgn::Token};

/// The plies that squares cover, for each four lanes. The games come shortest first.
fn squared(games: &[Range<usize>], lane: usize) -> usize {
    games.get(lane / 4 * 4..lane / 4 * 4 + 4).map_or(0, |four| four[0].len() / 4 * 4)
}

#[inline(always)]
fn transposed(square: [[u32; 4]; 4]) -> [[u32; 4]; 4] {
    bytemuck::cast(u32x4::transpose(bytemuck::cast(square)))
}

/// `games` are ranges of `tokens`, one for each lane.
pub(super) fn fill(rows: &mut [Row], games: &[Range<usize>], tokens: &[Token]) {
    for (quarter, four) in games.as_chunks::<4>().0.iter().enumerate() {
        let length = squared(games, 4 * quarter);
        let [a, b, c, d] = four.each_ref().map(|game| tokens[game.start..][..length].as_chunks::<4>().0);
        for ((((rows, a), b), c), d) in rows.as_chunks_mut::<4>().0.iter_mut().zip(a).zip(b).zip(c).zip(d) {
            for (row, ply) in rows.iter_mut().zip(transposed([a, b, c, d].map(|run| run.map(|token| token.0)))) {
                row.as_chunks_mut().0[quarter % 2] = ply;
            }
        }
    }
    for (lane, game) in games.iter().enumerate().take(MAX_LANES) {
        let done = squared(games, lane);
        rows[done..].iter_mut().zip(&tokens[game.start + done..game.end]).for_each(|(row, token)| row[lane] = token.0);
    }
}

/// The reverse of [`fill`].
pub(super) fn drain(rows: &[Row], games: &[Range<usize>], plies: &mut [Ply]) {
    for (quarter, four) in games.as_chunks::<4>().0.iter().enumerate() {
        let length = squared(games, 4 * quarter);
        let Ok(runs) = plies.get_disjoint_mut(four.each_ref().map(|game| game.start..game.start + length)) else {
            unreachable!("games do not overlap")
        };
        let [a, b, c, d] = runs.map(|run| run.as_chunks_mut::<4>().0);
        for ((((rows, a), b), c), d) in rows.as_chunks::<4>().0.iter().zip(a).zip(b).zip(c).zip(d) {
            [*a, *b, *c, *d] = transposed(rows.map(|row| row.as_chunks().0[quarter % 2])).map(|run| run.map(Ply));
        }
    }
    for (lane, game) in games.iter().enumerate().take(MAX_LANES) {
        let done = squared(games, lane);
        plies[game.start + done..game.end].iter_mut().zip(&rows[done..]).for_each(|(ply, row)| *ply = Ply(row[lane]));
    }
}
