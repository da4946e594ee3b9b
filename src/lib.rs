//! Replays whole chess archives.

#![allow(dead_code)]

mod archive;
mod book;
mod cpu;
mod games;
mod merge;
mod packed;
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
pub mod internals;
#[doc(hidden)]
pub use arena::bench as arena_bench;

pub use archive::Input;
pub use pgn::{Date, Eval, GameResult, SkipReason, Speed, Tags};
pub use replay::{Fate, Game, PieceId, Ply};
pub use scan::{Collector, Filter, GameCounts, Needs, Scan, ScanError, Summary};
pub use shakmaty;
