//! The seam that statistics plug into.

use super::ScanError;
use crate::{
    needs::Needs,
    replay::{Chunk, Game},
};

/// A statistic. Each thread has its own, which sees its share of the counted games in input order.
pub trait Collector: Send {
    /// What [`add`](Self::add) looks at. Asking for less makes a scan faster.
    fn needs(&self) -> Needs {
        Needs::EVERYTHING
    }

    /// Counts one game: legal, finished, and wanted by the filters.
    fn add(&mut self, game: &Game<'_>);

    /// Takes in another thread's share. [`Game::ordinal`] tells which of two games came first.
    fn merge(&mut self, other: Self);
}

/// What the driver feeds: a collector, or something that also wants the uncounted games, keeps their order, or can fail.
pub trait Consumer: Send {
    fn needs(&self) -> Needs;

    /// A chunk's games, whatever their status. `turn` numbers the calls to all consumers in input order, from 0.
    fn consume(&mut self, chunk: Chunk<'_>, turn: u64) -> Result<(), ScanError>;
}

impl<C: Collector> Consumer for C {
    fn needs(&self) -> Needs {
        Collector::needs(self)
    }

    fn consume(&mut self, chunk: Chunk<'_>, _: u64) -> Result<(), ScanError> {
        let games = chunk.games();
        games.filter(Game::is_counted).for_each(|game| self.add(&game));
        Ok(())
    }
}
