//! The jobs that a program can run besides a scan. Each is a thin layer over the crates below, and is what stays the same
//! while they change.

mod book;
mod fates;
#[cfg(feature = "draw")]
mod pictures;
mod tournament;

use std::path::Path;

use arrow_array::RecordBatch;
pub use book::{Book, BookJob, BookMove, BookPosition, parse_position};
pub use fates::{Fates, FatesJob};
#[cfg(feature = "draw")]
pub use pictures::{Heatmap, Picture};
pub use tournament::{Player, Rating, Standings, Tournament};

use crate::ScanError;

/// Reads a whole Arrow or Parquet file, such as `fates.arrow`. A table of chessland's is held to its checksum.
pub fn read_table(path: impl AsRef<Path>) -> Result<RecordBatch, ScanError> {
    Ok(crate::table::read_table(path.as_ref())?.0)
}
