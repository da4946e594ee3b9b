//! Games stored as Arrow or Parquet, written and read back: chessland's own, and Lichess's export.

mod columns;
mod open;
mod rows;
mod seal;
mod write;

pub use columns::{COLUMNS, Extras, Value, to_batch};
pub use open::{Next, Packed};
pub use rows::Rows;
pub use seal::Bounds;
pub use write::{Container, PackedWriter};

use crate::{pgn::Tag, replay::Depth};

/// Some of the known tags, or every tag there is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TagSet(u32);

impl TagSet {
    pub const ALL: Self = Self(u32::MAX);

    pub const fn of(tags: &[Tag]) -> Self {
        match tags {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u32 | Self::of(rest).0),
        }
    }

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// [`Tag::Other`] is in [`ALL`](Self::ALL) alone.
    pub fn has(self, tag: Tag) -> bool {
        self.0 >> tag as u32 & 1 == 1
    }
}

/// What a scan will look at. No other column is read.
#[derive(Clone, Copy, Debug)]
pub struct Wanted {
    pub depth: Depth,
    pub tags: TagSet,
    pub comments: bool,
}
