//! How many games were counted, and why the rest were not.

use std::{collections::BTreeMap, ops::AddAssign};

use serde::{Deserialize, Serialize};

use crate::pgn::SkipReason;

/// The games of a scan. `read` is the sum of the other four.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GameCounts {
    /// Every game in the inputs.
    pub read: u64,
    /// Those that went into the tables.
    pub counted: u64,
    /// Those that a filter turned away.
    pub filtered: u64,
    /// Legal games without a result.
    pub unfinished: u64,
    /// The rest, by reason.
    pub skipped: BTreeMap<SkipReason, u64>,
}

impl AddAssign<&Self> for GameCounts {
    fn add_assign(&mut self, other: &Self) {
        self.read += other.read;
        self.counted += other.counted;
        self.filtered += other.filtered;
        self.unfinished += other.unfinished;
        for (reason, games) in &other.skipped {
            *self.skipped.entry(*reason).or_default() += games;
        }
    }
}
