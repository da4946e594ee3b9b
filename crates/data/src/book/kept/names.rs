//! Finds players by a part of their name.

use arrow_array::cast::AsArray;
use hashbrown::HashMap;
use rayon::prelude::*;

use crate::{
    book::{Book, copy::column},
    table::TableError,
};

impl Book {
    /// The names that hold this text in any letter case, each with its number of games. It reads all the names.
    pub fn names_like(&self, part: &str) -> Result<HashMap<String, u64>, TableError> {
        let ((games, _), part) = (self.kept_files()?, part.trim().to_lowercase());
        let in_batch = |number| {
            let (batch, mut found) = (games.columns(number, &[column::WHITE, column::BLACK])?, HashMap::new());
            for name in batch.columns().iter().flat_map(|side| side.as_string::<i32>().iter().flatten()) {
                if name.to_lowercase().contains(&part) {
                    *found.entry_ref(name.trim()).or_default() += 1;
                }
            }
            Ok(found)
        };
        (0..games.batch_count()).into_par_iter().map(in_batch).try_reduce(HashMap::new, |mut all, more| {
            for (name, games) in more {
                *all.entry(name).or_default() += games;
            }
            Ok(all)
        })
    }
}
