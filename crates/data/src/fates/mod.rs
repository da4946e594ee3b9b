//! What becomes of each piece: the counts, their tables on disk, and the statistics read from them.

mod collector;
mod detail;
mod read;
mod sheet;
mod stats;
mod tables;
mod write;

#[cfg(test)]
pub mod testing;

pub use collector::{count, run};
pub use sheet::Sheet;
pub use stats::Survival;
pub use tables::{BUCKETS, Bucket, Cell, Detail, FateTables, Place, SliceTables};
