//! Where players meet: one game, the tournament, ratings, and a player as a UCI engine.

pub mod bench;
mod game;
mod journal;
mod ratings;
mod results;
mod tables;
mod tournament;
mod uci;

pub(crate) use journal::{Entry, Journal, Record};
pub(crate) use ratings::{Anchor, Ratings};
pub(crate) use results::{Repeats, Results, Scorebook};
pub(crate) use tables::write_tables;
pub(crate) use tournament::Tournament;
pub(crate) use uci::serve_uci;
