//! Text in, each game's tags and move tokens out. Every dialect ends here.

mod skip;

pub use skip::SkipReason;
