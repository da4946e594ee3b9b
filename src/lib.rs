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
#[doc(hidden)]
pub use arena::bench as arena_bench;

pub use replay::{Fate, PieceId};
