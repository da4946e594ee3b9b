//! Games stored as Arrow or Parquet, written and read back: chessland's own, and Lichess's export.

mod columns;
mod open;
mod rows;
mod seal;
mod write;

pub use columns::{COLUMNS, Extras, GameColumn, START_COLUMNS, Value, to_batch};
pub use open::{Next, Packed};
pub use rows::Rows;
pub use seal::Bounds;
pub use write::packed_writer;
