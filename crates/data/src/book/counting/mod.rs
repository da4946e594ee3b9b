//! Counts positions in bounded memory and disk.
//!
//! A `recorder` makes a `record` for each position of a game, and scatters those of one range of keys into `buckets`,
//! which spill past the budget. A `pass` then has each bucket counted alone (`count`), so the rows come out sorted.

mod buckets;
mod count;
mod pass;
mod record;
mod recorder;
mod seen;
mod visits;

pub(super) use buckets::{RECORD, Spill};
pub(super) use pass::{Counting, on_threads};
pub(super) use record::{DEEP, MAX_GAMES};
pub(super) use recorder::{Recorder, SliceNumbers};
pub(super) use visits::Visit;

const BUCKET_BITS: u32 = 10;
pub(super) const BUCKETS: usize = 1 << BUCKET_BITS;
