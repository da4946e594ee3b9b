//! How many games were counted, and why the rest were not.

use std::{collections::BTreeMap, ops::AddAssign};

use serde::{Deserialize, Serialize};

use crate::{pgn::SkipReason, table::Source};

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

/// What a scan read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// The games, by what became of them.
    pub games: GameCounts,
    /// What the user should hear of: the first few games skipped for each reason, with their places; inputs that were
    /// cut off; files that were passed over.
    pub warnings: Vec<String>,
    #[doc(hidden)]
    pub inputs: Vec<Source>,
    /// In the counted games.
    #[doc(hidden)]
    pub plies: u64,
    /// The games that the tuned reader left to the plain one, and that the kernel left to shakmaty.
    #[doc(hidden)]
    pub plain_reads: u64,
    #[doc(hidden)]
    pub careful_replays: u64,
    /// The games that `--verify` read again.
    #[doc(hidden)]
    pub verified: u64,
}

impl Summary {
    /// How many skipped games of each reason the warnings locate.
    #[doc(hidden)]
    pub const LOCATED: u64 = 3;
}
