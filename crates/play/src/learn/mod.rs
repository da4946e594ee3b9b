//! The models that are learned from an archive. Using one needs nothing more; training needs the `train` feature.

mod accuracy;
mod blind;
mod checksum;
mod evaluation;
mod mental;
#[cfg(feature = "train")]
pub mod train;
mod tree;
mod weights;

use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

pub use accuracy::{Accuracy, Exam, Measurement};
pub use blind::{BlindNet, Guess, Kings};
pub use mental::{HIDDEN, Input, MentalNet};
pub use tree::MoveTree;

use crate::{replay::Game, table::TableError};

/// A model that is kept in one file.
pub trait Model: Sized {
    /// Its name in an output folder.
    const FILE: &'static str;
    /// The version of its file that this program writes, and the newest that it reads.
    const VERSION: u32;
    /// The one that ships with the program.
    const BUILT_IN: &'static [u8];

    /// The error says what is wrong with the bytes.
    fn decode(bytes: &[u8]) -> Result<Self, String>;

    fn built_in() -> Self {
        Self::decode(Self::BUILT_IN).expect("the built-in models are tested")
    }

    /// Decodes the content of a file, and holds it to its checksum.
    fn read(path: &Path, bytes: &[u8]) -> Result<Self, TableError> {
        let invalid = |problem| TableError::invalid(path, problem);
        let model = Self::decode(bytes).map_err(invalid)?;
        checksum::verify(Self::FILE, bytes).map_err(invalid)?;
        Ok(model)
    }
}

/// The same for games with the same moves, and `None` for a game without any.
pub fn hash_of_moves(game: &Game<'_>) -> Option<u64> {
    let mut hash = Xxh3::new();
    for ply in game.plies() {
        hash.update(&[ply.from().into(), ply.to().into(), ply.promotion().map_or(0, u8::from)]);
    }
    (!game.plies().is_empty()).then(|| hash.digest())
}

#[cfg(test)]
mod tests {
    use shakmaty::{Chess, Position};

    use super::*;
    use crate::engine::{Evaluation, Weights};

    /// Damages the head of the built-in file, where its structure is, and uses whatever still decodes.
    fn survives_damage<M: Model>(use_it: impl Fn(M)) {
        let mut rng = fastrand::Rng::with_seed(5);
        assert!(M::decode(&M::BUILT_IN[..M::BUILT_IN.len() / 2]).is_err());
        for _ in 0..100 {
            let mut bytes = M::BUILT_IN.to_vec();
            let place = rng.usize(..bytes.len().min(700));
            bytes[place] = rng.digit(10) as u8;
            M::decode(&bytes).into_iter().for_each(&use_it);
        }
    }

    #[test]
    fn a_damaged_model_is_an_error_or_harmless() {
        let start = Chess::new();
        survives_damage(|net: BlindNet| {
            assert_eq!(net.guess(start.board().occupied(), Kings::OneEach).board.kings().count(), 2)
        });
        survives_damage(|net: MentalNet| drop(net.work(&start)));
        survives_damage(|weights: Weights| assert!(weights.evaluate(&start).abs() <= 20_000));
        survives_damage(|tree: MoveTree| assert!(tree.chance(&start, start.legal_moves()[0]).is_finite()));
    }

    #[test]
    fn one_model_is_not_taken_for_another() {
        assert!(BlindNet::decode(MentalNet::BUILT_IN).is_err());
        assert!(MentalNet::decode(MoveTree::BUILT_IN).is_err());
    }

    #[test]
    fn the_built_in_models_fit_in_five_megabytes() {
        assert!(
            [BlindNet::BUILT_IN, MentalNet::BUILT_IN, MoveTree::BUILT_IN, Weights::BUILT_IN].concat().len()
                <= 5_000_000
        );
    }
}
