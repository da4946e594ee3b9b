//! Files, folders, pipes and URLs in, blocks of decompressed text out. Inputs are told apart by content.

mod buffer;
mod feed;
mod frames;
mod http;
mod input;
mod shard;
mod sniff;
mod source;
mod stream;
mod zip;

use std::{fs::File, io};

use bytes::Bytes;
pub use feed::{Feed, Position};
pub use input::Input;
pub use input::{Item, list};
pub use shard::Shard;

use crate::table::Source;

/// An input cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{input}: {problem}")]
pub struct InputError {
    pub input: String,
    pub problem: String,
}

impl InputError {
    pub fn new(input: &str, problem: impl ToString) -> Self {
        Self { input: input.to_owned(), problem: problem.to_string() }
    }
}

/// What a [`Feed`] hands out: for each text a `Start`, its blocks in order, and an `End`.
pub enum Piece {
    Start(Opening),
    Text(Block),
    /// A block that any thread may make, while the feed goes on.
    Job(Box<dyn FnOnce() -> Result<Block, InputError> + Send>),
    /// Text from the next shard's frames, up to its first game.
    Overlap(Bytes),
    /// An Arrow or Parquet file, in place of blocks.
    Table(File),
    End(Closing),
    /// A file in a folder or a zip that is not chess games.
    PassedOver(InputError),
}

pub struct Opening {
    pub source: Source,
    pub position: Position,
    /// How much of the text that follows was read by an earlier run or is another shard's.
    pub skip: u64,
    /// The offset of the text that follows.
    pub offset: u64,
}

pub struct Block {
    pub text: Bytes,
    /// How many of the input's own bytes it took.
    pub progress: u64,
    /// The place in the file of the compressed frame that it is, where a resumed run can start.
    pub frame: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closing {
    Whole,
    /// At the end of a pzstd frame. Frames end anywhere in a game, so this may be a cut that cannot be told from the end.
    Frame,
    /// The compressed stream broke off.
    Cut,
    /// The next game is another shard's.
    Shard,
}

fn invalid(problem: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, problem)
}
