//! Fits the weights of `alphabeta`'s evaluation to the `%eval` comments of quiet positions.

use candle_core::{Device, Tensor};
use candle_nn::{loss::mse, ops::sigmoid};
use shakmaty::{Chess, Position};

use super::{
    Lesson, Measurement, Plan, TrainError, Trials,
    corpus::Sampler,
    network::{descend, random_matrix},
    targets::{VALUES, check_supply, draw, measure},
};
use crate::{
    engine::{
        Evaluation, Weights, exchange, shares,
        terms::{GROUPS, MOBILITY, PLACEMENT, TERMS, for_each_term},
    },
    learn::Model,
};

const BATCH: usize = 512;
const RATE: f64 = 6e-3;
/// Errors count in winning chances, whose log odds are the advantage over this many pawns.
const SCALE: f64 = 2.5;
/// Holds a term that is seldom seen to what its kin suggest.
const SHRINKAGE: f64 = 2e-5;
/// For each role: its material, 4 files and 8 ranks. For each of four roles: two curves of mobility.
const PATTERNS: usize = 6 * 13 + 4 * 2;

/// The search evaluates only positions without a check or a winning capture.
fn is_quiet(position: &Chess) -> bool {
    !position.is_check()
        && position.legal_moves().into_iter().all(|legal| !legal.is_conversion() || exchange(position, legal) <= 0)
}

/// How much of each shared pattern each term takes, and the weights to start from.
fn patterns() -> candle_core::Result<(Tensor, Tensor)> {
    let (mut patterns, mut start) = (vec![[0f32; PATTERNS]; TERMS], vec![[0f32; 2]; TERMS]);
    for index in 0..6 * 64 {
        let (role, rank, file) = (index / 64, index / 8 % 8, index % 8);
        [0, 1 + file.min(7 - file), 5 + rank]
            .into_iter()
            .for_each(|pattern| patterns[PLACEMENT + index][13 * role + pattern] = 1.0);
        start[PLACEMENT + index] = [VALUES[role]; 2];
    }
    for index in 0..4 * 16 {
        let squares = (index % 16) as f32;
        patterns[MOBILITY + index][6 * 13 + index / 16 * 2..][..2]
            .copy_from_slice(&[squares / 8.0, squares.sqrt() / 2.0]);
    }
    let matrix = |values: &[f32]| Tensor::from_slice(values, (TERMS, ()), &Device::Cpu);
    Ok((matrix(patterns.as_flattened())?, matrix(start.as_flattened())?))
}

pub(super) fn train(
    games: &[&Lesson],
    trials: &Trials,
    plan: &Plan,
) -> Result<(Vec<u8>, Vec<Measurement>), TrainError> {
    check_supply(games, is_quiet)?;
    let mut sampler = Sampler::new(games, plan.seed);
    let (patterns, start) = patterns()?;
    let (own, shared) =
        (random_matrix(TERMS, 2, 0.0, &mut sampler.rng)?, random_matrix(PATTERNS, 2, 0.0, &mut sampler.rng)?);
    let weights = || patterns.matmul(&shared)? + own.as_tensor() + &start;
    descend(&[own.clone(), shared.clone()], plan, (BATCH, RATE), || {
        let (positions, targets) = draw(&mut sampler, BATCH, is_quiet);
        let (mut counts, mut blends) = (vec![0f32; BATCH * TERMS], Vec::new());
        for ((row, position), target) in counts.chunks_exact_mut(TERMS).zip(&positions).zip(&targets) {
            // The terms are for the side to move, and the targets for the other.
            for_each_term(position, |term, count| row[term] -= count as f32);
            blends.extend(shares(position.board(), position.turn() ^ (*target > 0.0)));
        }
        let batch = |values: Vec<f32>| Tensor::from_vec(values, (BATCH, ()), &Device::Cpu);
        let pawns = (batch(counts)?.matmul(&weights()?)? * batch(blends)?)?.sum_keepdim(1)?;
        mse(&sigmoid(&(pawns / SCALE)?)?, &sigmoid(&(batch(targets)? / SCALE)?)?)? + own.sqr()?.sum_all()? * SHRINKAGE
    })?;

    let mut pairs = (weights()? * 100.0)?
        .to_vec2::<f32>()?
        .into_iter()
        .map(|pair| format!("[{},{}]", pair[0].round() as i16, pair[1].round() as i16));
    let group = |&(name, size): &(&str, usize)| {
        format!("\"{}\":[{}]", name.to_lowercase(), pairs.by_ref().take(size).collect::<Vec<_>>().join(","))
    };
    let groups = GROUPS.iter().map(group).collect::<Vec<_>>().join(",\n");
    let version = Weights::VERSION;
    let bytes = format!("{{\"format\":{version},\"weights\":{{\n{groups}\n}}}}\n").into_bytes();
    let weights = Weights::decode(&bytes).map_err(TrainError::Failed)?;
    Ok((bytes, measure(trials, is_quiet, ("evaluation", &|position| -weights.evaluate(position) as f32 / 100.0))))
}
