//! What becomes of each piece: the counts, their tables on disk, and the statistics read from them.

mod collector;
mod detail;
mod read;
mod sheet;
mod stats;
mod tables;
mod write;

#[cfg(test)]
pub(crate) mod testing;

pub(crate) use collector::run;
pub(crate) use sheet::Sheet;
pub(crate) use stats::Survival;
pub(crate) use tables::{BUCKETS, Bucket, Cell, Detail, FateTables, Place, SliceTables};
