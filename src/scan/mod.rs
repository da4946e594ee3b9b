//! Runs collectors over archives on all cores.

mod counts;

pub use counts::GameCounts;
