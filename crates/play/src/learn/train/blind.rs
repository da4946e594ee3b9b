//! Trains the network that guesses a board from its occupied squares.

use candle_core::{Device, Tensor, Var};
use candle_nn::loss::cross_entropy;
use half::f16;
use rayon::prelude::*;
use safetensors::Dtype;
use shakmaty::{Chess, Position};

use super::{
    Lesson, Measurement, Plan, TrainError, Trials,
    corpus::Sampler,
    lookup::Lookup,
    network::{descend, encode, one_hot, random_matrix},
};
use crate::{
    learn::{
        Accuracy, BlindNet, Kings, Model,
        blind::{CLASSES, CORNERS, FLAGS, INPUTS, active_inputs, class_of},
    },
    words::count_of,
};

const WIDTH: usize = 384;
const HIDDEN_LAYERS: usize = 3;
const BATCH: usize = 512;
const RATE: f64 = 3e-3;
/// More held-out games than this would only take longer to give the same figures.
const HELD_OUT_GAMES: usize = 1500;

struct Network {
    input: Var,
    hidden: Vec<Var>,
    squares: Var,
    flags: Var,
}

impl Network {
    fn new(rng: &mut fastrand::Rng) -> candle_core::Result<Self> {
        let spread = (WIDTH as f32).sqrt().recip();
        Ok(Self {
            input: random_matrix(INPUTS, WIDTH, 0.3, rng)?,
            hidden: (0..HIDDEN_LAYERS).map(|_| random_matrix(WIDTH, WIDTH, spread, rng)).collect::<Result<_, _>>()?,
            squares: random_matrix(WIDTH, 64 * CLASSES, spread / 2.0, rng)?,
            flags: random_matrix(WIDTH, FLAGS, spread / 2.0, rng)?,
        })
    }

    fn named(&self) -> Vec<(String, Var)> {
        let ends = [("input", &self.input), ("squares", &self.squares), ("flags", &self.flags)];
        let hidden = self.hidden.iter().enumerate().map(|(layer, matrix)| (format!("hidden.{layer}"), matrix.clone()));
        ends.into_iter().map(|(name, matrix)| (name.to_owned(), matrix.clone())).chain(hidden).collect()
    }

    /// The cross-entropy of the occupied squares and the flags, for an average position.
    fn loss(&self, positions: &[Chess]) -> candle_core::Result<Tensor> {
        let inputs = one_hot(INPUTS, positions.iter().map(|position| active_inputs(position.board().occupied())))?;
        let mut state = inputs.matmul(&self.input)?;
        for layer in &self.hidden {
            state = (state.relu()?.matmul(layer)? + state)?;
        }
        let state = state.relu()?;

        let pieces = positions.iter().zip(0u32..).flat_map(|(position, row)| {
            position.board().iter().map(move |(square, piece)| (64 * row + u32::from(square), class_of(piece) as u32))
        });
        let (places, classes): (Vec<u32>, Vec<u32>) = pieces.unzip();
        let per_position = places.len() as f64 / positions.len() as f64;
        let scores = state.matmul(&self.squares)?.reshape(((), CLASSES))?;
        let scores = scores.index_select(&Tensor::new(places, &Device::Cpu)?, 0)?;
        let squares = (cross_entropy(&scores, &Tensor::new(classes, &Device::Cpu)?)? * per_position)?;

        let truths = positions.iter().map(|position| {
            let rights = CORNERS.map(|rook| position.castles().castling_rights().contains(rook));
            [position.turn().is_white()].into_iter().chain(rights).enumerate().filter(|flag| flag.1).map(|flag| flag.0)
        });
        // The logistic loss, in the form that stays finite when the network is sure.
        let odds = state.matmul(&self.flags)?;
        let flags = (odds.relu()? - (&odds * one_hot(FLAGS, truths)?)? + (odds.abs()?.neg()?.exp()? + 1.0)?.log()?)?;
        squares + (flags.sum_all()? / positions.len() as f64)?
    }
}

pub(super) fn train(
    games: &[&Lesson],
    trials: &Trials,
    plan: &Plan,
) -> Result<(Vec<u8>, Vec<Measurement>), TrainError> {
    let mut sampler = Sampler::new(games, plan.seed);
    let network = Network::new(&mut sampler.rng)?;
    let weights: Vec<Var> = network.named().into_iter().map(|(_, matrix)| matrix).collect();
    descend(&weights, plan, (BATCH, RATE), || {
        let drawn = (0..BATCH).map(|_| sampler.draw());
        network.loss(&drawn.map(|(game, ply)| game.position_after(ply + 1)).collect::<Vec<_>>())
    })?;
    let bytes = encode(network.named(), BlindNet::VERSION, Dtype::F16, |weight| f16::from_f32(weight).to_le_bytes())?;

    let net = BlindNet::decode(&bytes).map_err(TrainError::Failed)?;
    let measure = |(index, (name, trial)): (usize, &(&str, Vec<&Lesson>))| {
        let trial = if index == 0 { &trial[..trial.len().min(HELD_OUT_GAMES)] } else { trial };
        let positions: Vec<Chess> = trial.iter().flat_map(|game| game.positions()).collect();
        let masks = || positions.iter().map(|position| position.board().occupied());
        let lookup = Lookup::new(games, masks());
        let guesses: Vec<_> =
            masks().collect::<Vec<_>>().into_par_iter().map(|mask| net.guess(mask, Kings::AsTheyFall)).collect();
        let [mut of_network, mut of_lookup] = [Accuracy::default(); 2];
        for (position, guess) in positions.iter().zip(&guesses) {
            of_network.add(guess, position);
            of_lookup.add(&lookup.guess(position.board().occupied()), position);
        }
        Measurement {
            title: format!(
                "{} of {}",
                count_of(of_network.positions, "position"),
                count_of(trial.len() as u64, &format!("{name} game"))
            ),
            rows: vec![("network", of_network.figures()), ("lookup", of_lookup.figures())],
        }
    };
    Ok((bytes, trials.iter().enumerate().map(measure).collect()))
}
