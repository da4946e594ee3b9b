//! Players and where they meet. Each module uses only those listed above it.

#![forbid(unsafe_code)]

pub mod engine;

pub mod learn;

pub mod players;

pub mod arena;

#[cfg(feature = "train")]
use chessland_core::pgn;
use chessland_core::replay;
#[cfg(feature = "train")]
use chessland_data::words;
use chessland_data::{book, fates, scan, table};
