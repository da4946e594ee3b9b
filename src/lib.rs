//! Replays whole chess archives, and follows each of the 32 pieces to its fate.
//!
//! A statistic is a [`Collector`]. A [`Scan`] runs one over any [`Input`] on all cores, and shows it each legal,
//! finished [`Game`] that passes the [`Filter`].
//!
//! ```
//! use chessland::{Collector, Game, Input, PieceId, Scan};
//!
//! struct Survivals(PieceId, u64);
//!
//! impl Collector for Survivals {
//!     fn add(&mut self, game: &Game<'_>) {
//!         self.1 += u64::from(!game.fates()[self.0.index()].died());
//!     }
//!
//!     fn merge(&mut self, other: Self) {
//!         self.1 += other.1;
//!     }
//! }
//!
//! let pawn: PieceId = "h2".parse()?;
//! let (survivals, summary) = Scan::new([Input::demo()]).run(|| Survivals(pawn, 0))?;
//! assert!(0 < survivals.1 && survivals.1 < summary.games.counted);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod draw;
#[doc(hidden)]
pub mod internals;
mod questions;
#[cfg(feature = "cli")]
mod serve;

#[doc(hidden)]
pub use arena::bench as arena_bench;
use chessland_core::{cpu, pgn, replay};
use chessland_data::{ask, book, count, export, fates, input, merge, plies, scan, table};
use chessland_play::{arena, engine, learn, players};
pub use input::Input;
pub use pgn::{Date, Eval, GameResult, SkipReason, Speed, Tags};
pub use replay::{Fate, Game, PieceId, Ply};
pub use scan::{Cancel, Collector, ErrorKind, Filter, GameCounts, Needs, Progress, Scan, ScanError, Summary};
pub use shakmaty;
