//! Trains the network that a person could memorise, on `%eval` comments.

use candle_core::{Device, Tensor, Var};
use candle_nn::loss::huber;
use safetensors::Dtype;
use shakmaty::{Chess, Role, Square};

use super::{
    Lesson, Measurement, Plan, TrainError, Trials,
    corpus::Sampler,
    network::{descend, encode, one_hot, random_matrix},
    targets::{VALUES, check_supply, draw, measure},
};
use crate::learn::{
    HIDDEN, Input, MentalNet, Model,
    mental::{INPUTS, LARGEST},
};

const BATCH: usize = 512;
const RATE: f64 = 4e-3;

/// Random weights, except that half the first layer starts out counting material, for one side or the other.
fn initial_layers(rng: &mut fastrand::Rng) -> candle_core::Result<[Var; 3]> {
    let first = random_matrix(INPUTS + 1, HIDDEN, 0.05, rng)?;
    let mut counting = vec![0f32; (INPUTS + 1) * HIDDEN];
    for (role, value) in Role::ALL.into_iter().zip(VALUES) {
        for (square, mine) in Square::ALL.into_iter().flat_map(|square| [(square, true), (square, false)]) {
            let row = &mut counting[Input::Piece { mine, role, square }.index() * HIDDEN..][..HIDDEN / 2];
            for (unit, weight) in row.iter_mut().enumerate() {
                *weight = if mine == unit.is_multiple_of(2) { value / 12.0 } else { -value / 12.0 };
            }
        }
    }
    first.set(&(first.as_tensor() + Tensor::from_vec(counting, first.shape(), &Device::Cpu)?)?)?;
    Ok([first, random_matrix(HIDDEN + 1, HIDDEN, 0.5, rng)?, random_matrix(HIDDEN + 1, 1, 0.5, rng)?])
}

fn forward([first, later @ ..]: &[Var; 3], positions: &[Chess]) -> candle_core::Result<Tensor> {
    // The last input of each layer is always 1, for the biases.
    let active = positions.iter().map(|position| Input::of(position).map(Input::index).chain([INPUTS]));
    let ones = one_hot(1, positions.iter().map(|_| [0]))?;
    let state = one_hot(INPUTS + 1, active)?.matmul(first)?;
    later.iter().try_fold(state, |state, layer| Tensor::cat(&[&state.relu()?, &ones], 1)?.matmul(layer))?.squeeze(1)
}

pub(super) fn train(
    games: &[&Lesson],
    trials: &Trials,
    plan: &Plan,
) -> Result<(Vec<u8>, Vec<Measurement>), TrainError> {
    check_supply(games, any_position)?;
    let mut sampler = Sampler::new(games, plan.seed);
    let layers = initial_layers(&mut sampler.rng)?;
    let largest = LARGEST as f32 / 100.0;
    descend(&layers, plan, (BATCH, RATE), || {
        layers.iter().try_for_each(|layer| layer.set(&layer.clamp(-largest, largest)?))?;
        let (positions, targets) = draw(&mut sampler, BATCH, any_position);
        huber(&forward(&layers, &positions)?, &Tensor::new(targets, &Device::Cpu)?, 1.0)
    })?;
    let named = ["first", "second", "output"].map(str::to_owned).into_iter().zip(layers);
    let bytes = encode(named, MentalNet::VERSION, Dtype::I8, |weight| {
        [((weight * 100.0).round() as i32).clamp(-LARGEST, LARGEST) as u8]
    })?;

    let net = MentalNet::decode(&bytes).map_err(TrainError::Failed)?;
    let judge = |position: &Chess| net.work(position).value as f32 / 100.0;
    Ok((bytes, measure(trials, any_position, ("network", &judge))))
}

fn any_position(_: &Chess) -> bool {
    true
}
