//! Games stored as Arrow or Parquet, written and read back: chessland's own, and Lichess's export.

mod batch;
mod columns;
mod open;
mod rows;
mod seal;
mod write;

pub use batch::to_batch;
pub use columns::{COLUMNS, Extras, GameColumn, START_COLUMNS, Value};
pub use open::{Next, Packed};
pub use rows::Rows;
pub use seal::Bounds;
pub use write::packed_writer;
