//! Files, folders, pipes and URLs in; blocks of text and rows of games out. Inputs are told apart by content.
//!
//! `list` finds the files, and `plan` says which segment of each a run reads. The `feed` takes the segments in turn, and
//! `open` gives each to the reader of its kind. A new format is a reader, a line in `sniff` and a line in `open`.

mod archive;
mod buffer;
mod bytestream;
mod decode;
mod error;
mod feed;
mod http;
mod list;
mod open;
mod options;
mod piece;
mod plan;
mod pzstd;
mod readers;
mod records;
mod relay;
mod skim;
mod sniff;

pub use error::InputError;
pub use feed::Feed;
pub use list::{Input, Item, list};
pub use options::{Patience, ReadOptions, Skim};
pub use piece::{Block, Closing, Opening, Pgns, Piece, Position};
pub use plan::Shard;
pub use records::columns::GameColumns;
pub use skim::whole_games;
