//! Positions with an engine's verdict, from `%eval` comments: examples for the models that judge a position.

use shakmaty::{Chess, Position};

use super::{Lesson, Measurement, TrainError, Trials, corpus::Sampler};
use crate::{pgn::Eval, words::count_of};

/// Which positions a model learns from.
type Suits = fn(&Chess) -> bool;

/// In pawns. A mate or a larger advantage counts as this.
const DECISIVE: f32 = 10.0;
pub(super) const VALUES: [f32; 6] = [1.0, 3.0, 3.0, 5.0, 9.0, 0.0];

/// The evaluation after a ply, for the side that made it.
fn target(game: &Lesson, ply: usize) -> Option<f32> {
    let for_white = match (*game.evals.get(ply)?)? {
        Eval::Pawns(pawns) => Some(pawns.clamp(-DECISIVE, DECISIVE)).filter(|pawns| pawns.is_finite())?,
        // `#0` does not say whose mate it is.
        Eval::Mate(0) => return None,
        Eval::Mate(moves) => DECISIVE.copysign(moves.into()),
    };
    Some(if ply.is_multiple_of(2) { for_white } else { -for_white })
}

/// For the side that has just moved.
fn material(position: &Chess) -> f32 {
    let worth = |side: shakmaty::Color| {
        position
            .board()
            .material_side(side)
            .into_iter()
            .zip(VALUES)
            .map(|(count, value)| f32::from(count) * value)
            .sum::<f32>()
    };
    worth(!position.turn()) - worth(position.turn())
}

fn examples(game: &Lesson, suits: Suits) -> impl Iterator<Item = (Chess, f32)> {
    game.positions().enumerate().filter_map(move |(ply, position)| Some(position).filter(suits).zip(target(game, ply)))
}

/// [`draw`] would never return without this.
pub(super) fn check_supply(games: &[&Lesson], suits: Suits) -> Result<(), TrainError> {
    let first = games.iter().flat_map(|game| examples(game, suits)).next();
    first.map(drop).ok_or(TrainError::TooFewGames { games: 0, with: "with usable %eval comments" })
}

/// A batch of positions, and their values in pawns for the side that has just moved.
pub(super) fn draw(sampler: &mut Sampler, count: usize, suits: Suits) -> (Vec<Chess>, Vec<f32>) {
    let example = |(game, ply): (&Lesson, usize)| target(game, ply).map(|value| (game.position_after(ply + 1), value));
    std::iter::repeat_with(|| sampler.draw())
        .filter_map(example)
        .filter(|(position, _)| suits(position))
        .take(count)
        .unzip()
}

/// A judge's errors, beside those of counting material and of calling every position level.
pub(super) fn measure(
    trials: &Trials,
    suits: Suits,
    judge: (&'static str, &dyn Fn(&Chess) -> f32),
) -> Vec<Measurement> {
    let measure = |(name, trial): &(&str, Vec<&Lesson>)| {
        let examples: Vec<(Chess, f32)> = trial.iter().flat_map(|game| examples(game, suits)).collect();
        let row = |(name, judge): (&'static str, &dyn Fn(&Chess) -> f32)| {
            let errors =
                examples.iter().map(|(position, truth)| f64::from(judge(position).clamp(-DECISIVE, DECISIVE) - truth));
            let (absolute, squared) =
                errors.fold((0.0, 0.0), |sums, error| (sums.0 + error.abs(), sums.1 + error * error));
            let count = examples.len().max(1) as f64;
            let (mean, root) = (format!("{:.3}", absolute / count), format!("{:.3}", (squared / count).sqrt()));
            (name, vec![("mean error in pawns", mean), ("root mean square", root)])
        };
        let games = count_of(trial.len() as u64, &format!("{name} game"));
        Measurement {
            title: format!("{} of {games}", count_of(examples.len() as u64, "position")),
            rows: vec![row(judge), row(("counting material", &material)), row(("always level", &|_| 0.0))],
        }
    };
    trials.iter().map(measure).collect()
}
