//! Where players meet: one game, the tournament, ratings, and a player as a UCI engine.

pub mod bench;
mod game;
mod journal;
mod openings;
mod placement;
mod ratings;
mod results;
mod tables;
mod tournament;
mod uci;

pub use journal::{Entry, Journal, Record};
pub use openings::read_openings;
pub use placement::Placement;
pub use ratings::{Anchor, Bound, Ladder, Rating, Ratings, interval};
pub use results::{Repeats, Results, Scorebook};
pub use tables::write_tables;
pub use tournament::{Schedule, Tournament};
pub use uci::serve_uci;
