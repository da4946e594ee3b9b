//! The file of `alphabeta`'s weights: for each group of terms, a list of [middlegame, endgame] centipawns.

use std::collections::HashMap;

use serde::Deserialize;

use super::Model;
use crate::engine::{Weights, terms::GROUPS};

#[derive(Deserialize)]
struct File {
    format: u32,
    weights: HashMap<String, Vec<[i16; 2]>>,
}

impl Model for Weights {
    const FILE: &'static str = "eval.json";
    const VERSION: u32 = 1;
    const BUILT_IN: &'static [u8] = include_bytes!("../../assets/eval.json");

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        let file: File = serde_json::from_slice(bytes)
            .map_err(|error| format!("not weights that `chessland train` wrote ({error})"))?;
        crate::table::check_version(file.format, Self::VERSION)?;
        let mut weights = Vec::new();
        for (name, size) in GROUPS.iter().map(|&(name, size)| (name.to_lowercase(), size)) {
            let group = file.weights.get(&name).filter(|group| group.len() == size);
            weights.extend(group.ok_or_else(|| format!("{name:?} must have {size} pairs of weights"))?);
        }
        Ok(Self(weights.try_into().expect("the groups make up the terms")))
    }
}
