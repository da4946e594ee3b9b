//! Replays whole chess archives.

#![allow(dead_code)]

mod pgn;
mod replay;
mod scan;
mod table;

mod draw;
mod fates;
mod serve;

mod arena;
mod engine;
mod learn;
mod players;

#[doc(hidden)]
pub mod cli;

pub use replay::{Fate, PieceId};
