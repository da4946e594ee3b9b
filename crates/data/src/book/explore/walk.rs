//! Follows the book's moves from the start. The book holds only keys, so this is how a key gets a position.

use std::{cmp::Ordering, collections::BinaryHeap, ops::ControlFlow};

use hashbrown::HashSet;
use shakmaty::{Chess, Move, Position};

use super::{Answer, Explorer};
use crate::{book::Row, replay::key_of, table::TableError};

/// Which line to a position counts, where there are several.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Prefer {
    /// The one whose least played move is played most. The positions come most played first.
    Played,
    Short,
}

/// A position of the book, on the one visit that it gets.
pub(super) struct Visit<'a> {
    pub position: &'a Chess,
    pub key: u64,
    pub answer: &'a Answer,
    pub ply: usize,
    trail: &'a [(usize, Move)],
}

impl Visit<'_> {
    /// The moves that led here.
    pub(super) fn line(&self) -> Vec<Move> {
        let steps = std::iter::successors(self.trail.last(), |&&(parent, _)| self.trail[..parent].last());
        let mut line: Vec<Move> = steps.map(|&(_, played)| played).collect();
        line.reverse();
        line
    }
}

struct Pending {
    /// The highest goes first. Its last part makes the order total, and so the walk repeatable.
    priority: (u64, u64, u64),
    position: Chess,
    key: u64,
    rows: Vec<Row>,
    ply: usize,
    least_played: u64,
    /// The length of the trail at the position before, and the move from it.
    step: Option<(usize, Move)>,
}

impl Explorer<'_> {
    /// Visits every position that a line of at most `max_ply` book moves reaches, until `visit` breaks. Returns their keys.
    pub(super) fn walk(
        &self,
        prefer: Prefer,
        max_ply: usize,
        mut visit: impl FnMut(&Visit) -> ControlFlow<()>,
    ) -> Result<HashSet<u64>, TableError> {
        let (position, mut trail, mut seen) = (Chess::new(), Vec::new(), HashSet::new());
        let key = key_of(&position);
        let rows = self.book.lookup(key)?;
        let start = Pending { priority: (0, 0, 0), position, key, rows, ply: 0, least_played: u64::MAX, step: None };
        let mut pending = BinaryHeap::from([start]);
        while let Some(Pending { position, key, rows, ply, least_played, step, .. }) = pending.pop() {
            if !seen.insert(key) {
                continue;
            }
            let answer = self.answer_from(&position, &rows);
            trail.extend(step);
            if answer.total.games() > 0
                && visit(&Visit { position: &position, key, answer: &answer, ply, trail: &trail }).is_break()
            {
                break;
            }
            for next in answer.moves.iter().filter(|_| ply < max_ply) {
                let mut position = position.clone();
                position.play_unchecked(next.played);
                let key = key_of(&position);
                let rows = self.book.lookup(key)?;
                if !rows.is_empty() && !seen.contains(&key) {
                    let (least_played, nearness) = (least_played.min(next.results.games()), !(ply as u64));
                    let priority = match prefer {
                        Prefer::Played => (least_played, nearness, key),
                        Prefer::Short => (nearness, least_played, key),
                    };
                    let step = Some((trail.len(), next.played));
                    pending.push(Pending { priority, position, key, rows, ply: ply + 1, least_played, step });
                }
            }
        }
        Ok(seen)
    }
}

impl Ord for Pending {
    fn cmp(&self, other: &Self) -> Ordering {
        self.priority.cmp(&other.priority)
    }
}

impl PartialOrd for Pending {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Pending {
    fn eq(&self, other: &Self) -> bool {
        self.priority == other.priority
    }
}

impl Eq for Pending {}
