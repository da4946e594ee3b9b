//! The positions that the most games reached.

use std::{cmp::Reverse, collections::BinaryHeap, ops::ControlFlow};

use hashbrown::HashMap;

use super::{Explorer, Results};
use crate::{book::Row, replay::Line, table::TableError};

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
        match ply {
            None => self.each_position(|key, rows| {
                let games = self.results_of(rows).games();
                if games > 0 {
                    largest.offer((games, Reverse(key)));
                }
                Ok(())
            })?,
            Some(ply) => self.walk(ply, |visit| {
                if visit.moves.len() == ply {
                    largest.offer((visit.games, Reverse(visit.key)));
                }
                ControlFlow::Continue(())
            })?,
        }
        let mut top = Vec::new();
        for Reverse((_, Reverse(key))) in largest.kept.into_sorted_vec() {
            top.push(Frequent { key, results: self.results_of(&self.book.lookup(key)?), line: None });
        }
        let mut wanted: HashMap<u64, &mut Frequent> = top.iter_mut().map(|it| (it.key, it)).collect();
        self.walk(ply.unwrap_or(usize::MAX), |visit| {
            if let Some(frequent) = wanted.remove(&visit.key) {
                frequent.line = Some(visit.line());
            }
            if wanted.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        drop(wanted);
        Ok(top)
    }

    fn results_of(&self, rows: &[Row]) -> Results {
        let mut total = Results::default();
        self.by_move(rows).for_each(|row| total += row.tally.into());
        total
    }
}
