//! The positions that the most games reached.

use std::{cmp::Reverse, collections::BinaryHeap, ops::ControlFlow};

use hashbrown::HashMap;
use shakmaty::Chess;

use super::{
    Explorer, Results,
    walk::{Prefer, Visit},
};
use crate::{replay::Line, table::TableError};

/// A walk gives up after this many positions, which bounds its time and memory in a book of any size. It takes the most
/// played first, so what it then leaves out is rare.
const WALK_LIMIT: usize = 3_000_000;

pub struct Frequent {
    pub key: u64,
    pub results: Results,
    /// Its most played line, unless none in the book leads to it.
    pub line: Option<Line>,
}

/// Keeps the `count` largest of what it is offered.
struct Largest<T> {
    count: usize,
    kept: BinaryHeap<Reverse<T>>,
}

impl<T: Ord> Largest<T> {
    fn offer(&mut self, item: T) {
        if self.kept.len() < self.count {
            self.kept.push(Reverse(item));
        } else if let Some(mut least) = self.kept.peek_mut().filter(|least| least.0 < item) {
            *least = Reverse(item);
        }
    }
}

impl Explorer<'_> {
    /// Most games first, and then by key. With `ply`, only positions whose line has that length.
    pub fn top(&self, count: usize, ply: Option<usize>) -> Result<Vec<Frequent>, TableError> {
        let mut largest = Largest { count, kept: BinaryHeap::new() };
        let mut offer = |key, results: Results| largest.offer((results.games(), Reverse(key), results));
        match ply {
            None => self.each_position(|key, rows| {
                let mut total = Results::default();
                self.by_move(rows).for_each(|row| total += row.tally.into());
                if total.games() > 0 {
                    offer(key, total);
                }
                Ok(())
            })?,
            Some(ply) => self.walk_limited(ply, |visit| {
                if visit.ply == ply {
                    offer(visit.key, visit.answer.total);
                }
                true
            })?,
        }
        let sorted = largest.kept.into_sorted_vec().into_iter();
        let mut top: Vec<_> =
            sorted.map(|Reverse((_, Reverse(key), results))| Frequent { key, results, line: None }).collect();
        let mut wanted: HashMap<u64, &mut Frequent> = top.iter_mut().map(|it| (it.key, it)).collect();
        self.walk_limited(ply.unwrap_or(usize::MAX), |visit| {
            if let Some(frequent) = wanted.remove(&visit.key) {
                frequent.line = Some(Line { start: Chess::new(), moves: visit.line() });
            }
            !wanted.is_empty()
        })?;
        drop(wanted);
        Ok(top)
    }

    /// Walks while `goes_on` says so.
    fn walk_limited(&self, max_ply: usize, mut goes_on: impl FnMut(&Visit) -> bool) -> Result<(), TableError> {
        let mut left = WALK_LIMIT;
        self.walk(Prefer::Played, max_ply, |visit| {
            left -= 1;
            if goes_on(visit) && left > 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok(())
    }
}
