//! Runs collectors over archives on all cores.
//!
//! Text is cut into chunks anywhere. A worker reads a chunk from the first place that looks like a game's start
//! (`worker`); the chunks then pass one at a time through the `sequencer`, which reads the game that straddles each cut,
//! confirms the guess and numbers the games; then any worker collects them. The `driver` hands out these tasks.

mod checkpoint;
mod collector;
mod counts;
mod differential;
mod driver;
mod filter;
mod in_order;
mod reference;
mod sequencer;
mod slice;
mod supply;
mod worker;

#[cfg(test)]
mod tests;

use std::num::NonZeroUsize;

pub(crate) use checkpoint::{Checkpoints, Resume};
pub(crate) use collector::Consumer;
pub use collector::{Collector, Needs};
pub use counts::{GameCounts, Summary};
pub use differential::assert_paths_agree;
pub(crate) use driver::{Progress, Running};
pub use filter::Filter;
pub(crate) use in_order::InOrder;
pub use reference::replay_with_pgn_reader;
pub(crate) use sequencer::Cursor;
pub(crate) use slice::{Slice, SliceKey, Slicer};

use crate::{
    archive::{ArchiveError, Input, Shard},
    cpu::Kernel,
    table::{Run, ShardOf, Source, TableError},
};

/// A scan could not be finished. The message names the file, the place and the cause.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct ScanError(pub(crate) Failure);

impl ScanError {
    pub(crate) fn other(message: impl ToString) -> Self {
        Self(Failure::Other(message.to_string()))
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    Input(#[from] ArchiveError),
    #[error(transparent)]
    Output(#[from] TableError),
    #[error("{0}")]
    Other(String),
}

impl<E: Into<Failure>> From<E> for ScanError {
    fn from(failure: E) -> Self {
        Self(failure.into())
    }
}

/// What to read, and how.
#[derive(Clone, Debug)]
pub struct Scan {
    pub(crate) inputs: Vec<Input>,
    pub(crate) filter: Filter,
    pub(crate) threads: usize,
    pub(crate) strict: bool,
    pub(crate) verify: bool,
    pub(crate) shard: Option<Shard>,
    pub(crate) kernel: Kernel,
    pub(crate) chunk_bytes: usize,
    pub(crate) game_bytes: usize,
}

impl Scan {
    /// Small enough that a chunk and its games stay in a core's cache from the reader to the collector.
    pub(crate) const CHUNK_BYTES: usize = 256 << 10;

    /// Every game of the inputs, in their order, on all cores.
    pub fn new(inputs: impl IntoIterator<Item = Input>) -> Self {
        Self {
            inputs: inputs.into_iter().collect(),
            filter: Filter::default(),
            threads: std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
            strict: false,
            verify: false,
            shard: None,
            kernel: Kernel::default(),
            chunk_bytes: Self::CHUNK_BYTES,
            game_bytes: crate::pgn::MAX_GAME_BYTES,
        }
    }

    /// Only the games that pass a filter.
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// On this many threads, and at least one.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.max(1), ..self }
    }

    /// Fails at the first game that would be skipped.
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// Gives each thread a collector, shows every counted game to one of them, and merges them.
    pub fn run<C: Collector>(&self, new: impl FnMut() -> C) -> Result<(C, Summary), ScanError> {
        self.run_watched(new, &|_| {})
    }

    pub(crate) fn run_watched<C: Collector>(
        &self,
        new: impl FnMut() -> C,
        watch: &(dyn Fn(Progress) + Sync),
    ) -> Result<(C, Summary), ScanError> {
        let mut collectors: Vec<C> = std::iter::repeat_with(new).take(self.threads).collect();
        let summary = self.consume(&mut collectors, watch)?;
        let mut all = collectors.swap_remove(0);
        collectors.into_iter().for_each(|other| all.merge(other));
        Ok((all, summary))
    }

    /// The chunk size for games of this size. The replay's lanes stand idle unless it has a few hundred games to sort
    /// by length, so the usual size grows for long ones.
    fn chunk_for(&self, game_bytes: usize) -> usize {
        if self.chunk_bytes == Self::CHUNK_BYTES {
            (300 * game_bytes).clamp(Self::CHUNK_BYTES, 4 * Self::CHUNK_BYTES)
        } else {
            self.chunk_bytes
        }
    }

    /// Whether a second scan would read the same.
    pub(crate) fn can_be_repeated(&self) -> Result<bool, ScanError> {
        Ok(crate::archive::list(&self.inputs)?.iter().all(|item| item.can_be_read_again()))
    }

    /// The files of the inputs, before any is opened as an archive.
    pub(crate) fn sources(&self) -> Result<Vec<Source>, ScanError> {
        let items = crate::archive::list(&self.inputs)?.into_iter();
        items.map(|item| Ok(Source { fingerprint: item.fingerprint()?, name: item.name, part: None })).collect()
    }

    /// A new run of this scan. Its inputs are known only once they are read.
    pub(crate) fn new_run(&self, slicer: &Slicer) -> Result<Run, ScanError> {
        let mut shards = Vec::new();
        if let Some(Shard { index, count }) = self.shard {
            let hash = self
                .sources()?
                .iter()
                .fold(count, |hash, source| xxhash_rust::xxh3::xxh3_64_with_seed(source.fingerprint.as_bytes(), hash));
            shards.push(ShardOf { job: format!("{hash:016x}"), index, count });
        }
        Ok(Run { filters: self.filter.flags().to_vec(), by: slicer.names(), shards, ..Run::new() })
    }

    /// Scans to the end, on a thread for each consumer.
    pub(crate) fn consume<C: Consumer>(
        &self,
        consumers: &mut [C],
        watch: &(dyn Fn(Progress) + Sync),
    ) -> Result<Summary, ScanError> {
        let mut running = Running::start(self, consumers[0].needs(), Cursor::default())?;
        running.run(consumers, None, watch)?;
        running.finish()
    }
}
