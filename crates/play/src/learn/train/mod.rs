//! Training: networks with candle, the tree with smartcore. Every figure is measured on the model as it is saved.

mod blind;
mod corpus;
mod evaluation;
mod lookup;
mod mental;
mod network;
mod targets;
mod tree;

use hashbrown::HashSet;

pub use corpus::{Corpus, Lesson, Wanted};

use super::{BlindNet, Measurement, MentalNet, Model, MoveTree, checksum};
use crate::engine::Weights;

/// One game in this many is held out.
const HELD_OUT: u64 = 20;

#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    #[error("too few games to learn from and to hold some out: the inputs have {games} distinct games {with}")]
    TooFewGames { games: usize, with: &'static str },
    #[error("training failed: {0}")]
    Failed(String),
}

impl From<candle_core::Error> for TrainError {
    fn from(error: candle_core::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Blind,
    Tree,
    Mental,
    Evaluation,
}

pub struct Plan<'a> {
    pub seed: u64,
    /// How many examples are drawn, with replacement.
    pub examples: u64,
    /// Hears how many have been learned.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

pub struct Trained {
    pub file: &'static str,
    pub bytes: Vec<u8>,
    pub games: usize,
    pub measurements: Vec<Measurement>,
}

/// Games that were not learned from, and what to call them.
type Trials<'a> = [(&'static str, Vec<&'a Lesson>)];

impl Subject {
    pub fn wanted(self) -> Wanted {
        match self {
            Self::Blind => Wanted::Any,
            Self::Tree => Wanted::Decisive,
            Self::Mental | Self::Evaluation => Wanted::Evaluated,
        }
    }

    /// What the built-in model was trained with.
    pub fn usual_examples(self) -> u64 {
        match self {
            Self::Blind => 12_000_000,
            Self::Tree => 1_500_000,
            Self::Mental => 8_000_000,
            Self::Evaluation => 5_000_000,
        }
    }

    /// Learns from most of `games`, and measures on the others and on `test`. A game in `test` is never learned from.
    pub fn train(self, games: &[Lesson], test: &[Lesson], plan: &Plan) -> Result<Trained, TrainError> {
        let in_test: HashSet<u64> = test.iter().map(|game| game.id).collect();
        let usable = games.iter().filter(|game| !in_test.contains(&game.id));
        let (held_out, training): (Vec<_>, Vec<_>) = usable.partition(|game| game.id % HELD_OUT == 0);
        if held_out.is_empty() || training.is_empty() {
            let with = match self.wanted() {
                Wanted::Any => "with moves",
                Wanted::Decisive => "with a winner",
                Wanted::Evaluated => "with %eval comments",
            };
            return Err(TrainError::TooFewGames { games: held_out.len() + training.len(), with });
        }
        let mut trials = vec![("held-out", held_out), ("test", test.iter().collect())];
        trials.retain(|(_, games)| !games.is_empty());
        let (file, (bytes, measurements)) = match self {
            Self::Blind => (BlindNet::FILE, blind::train(&training, &trials, plan)?),
            Self::Tree => (MoveTree::FILE, tree::train(&training, &trials, plan)?),
            Self::Evaluation => (Weights::FILE, evaluation::train(&training, &trials, plan)?),
            Self::Mental => (MentalNet::FILE, mental::train(&training, &trials, plan)?),
        };
        let bytes = checksum::add(file, &bytes).map_err(|error| TrainError::Failed(error.to_string()))?;
        Ok(Trained { file, bytes, games: training.len(), measurements })
    }
}
