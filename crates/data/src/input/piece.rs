//! What readers hand out.

use std::{fs::File, io};

use arrow_array::StringArray;
use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::error::InputError;
use crate::table::Source;

/// Reads one text or table.
pub(super) trait Reader: Send {
    /// The next piece. The last is a [`Piece::End`].
    fn next(&mut self) -> io::Result<Piece>;
}

/// What an input turns out to be, unless it is an archive.
pub(super) enum Content {
    Games(Opening, Box<dyn Reader>),
    /// Not games, and why not.
    Foreign(String),
    /// None of it is this run's to read.
    Nothing,
}

/// Work that any thread may do, while the feed goes on. Its error says what is wrong with the input.
pub type Job<T> = Box<dyn FnOnce() -> Result<T, String> + Send>;

/// What a feed hands out: for each text a `Start`, its blocks or rows in order, and an `End`.
pub enum Piece {
    Start(Opening),
    Text(Block),
    Job(Job<Block>),
    /// Text from the next shard's frames, up to its first game.
    Overlap(Bytes),
    Rows(Job<Pgns>),
    /// An Arrow or Parquet file.
    Table(File),
    /// How the input was understood, for the user to check.
    Note(String),
    End(Closing),
    /// A file in a folder or an archive that is not chess games.
    PassedOver(InputError),
}

/// A place in a run's inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub item: usize,
    /// Which file of an archive, or which part of a skimmed file.
    pub member: usize,
    /// In the text; for a table, in rows.
    pub offset: u64,
    /// A frame at or before that: its place in the file and in the text.
    pub frame: Option<(u64, u64)>,
}

#[derive(Clone)]
pub struct Opening {
    pub source: Source,
    pub position: Position,
    /// How much of the text that follows was read by an earlier run or is another shard's.
    pub skip: u64,
    /// The offset of the text that follows.
    pub offset: u64,
    /// The text starts within a game, which is to be left out.
    pub is_mid_game: bool,
}

impl Opening {
    pub(super) fn new(source: Source, position: Position) -> Self {
        Self { source, position, skip: position.offset, offset: 0, is_mid_game: false }
    }
}

pub struct Block {
    pub text: Bytes,
    /// How many of the input's own bytes it took.
    pub progress: u64,
    /// The place in the file of the compressed frame that it is, where a resumed run can start.
    pub frame: Option<u64>,
}

/// Rows that each hold one game as PGN.
pub struct Pgns {
    /// Made by [`Self::column`].
    pub games: StringArray,
    /// The number of the first row.
    pub first: u64,
    /// How many of the input's own bytes they took.
    pub progress: u64,
}

impl Pgns {
    /// Starts a value that is not a game, but the reason why its row has none.
    pub const REFUSED: char = '\0';

    pub fn column(rows: impl Iterator<Item = Result<String, String>>) -> StringArray {
        rows.map(|row| Some(row.unwrap_or_else(|reason| format!("{}{reason}", Self::REFUSED)))).collect()
    }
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
    /// At the end of a skimmed part. A game that is cut there is to be left out.
    Skim,
}
