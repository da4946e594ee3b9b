//! The book of repeated positions: built in bounded memory, and searched in place.
//!
//! A scan scatters a `record` for every ply by the top bits of its key (`buckets`), spilling past the budget. Each bucket
//! is then counted alone (`count`), so the rows come out sorted (`write`).

mod buckets;
mod build;
mod collector;
mod count;
mod disk;
mod examples;
pub mod explore;
mod format;
mod indexed;
mod merge;
mod read;
mod record;
mod write;

pub use build::{BookOptions, Event, build};
pub use examples::ExampleGame;
pub use format::{BookInfo, Figures, Row, Tally};
pub use merge::merge;
pub use read::Book;
