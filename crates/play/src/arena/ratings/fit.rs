//! The maximum-likelihood strengths of one pool, in log odds, and their standard errors.
//!
//! The model is Elo's: the expected score is the logistic of the difference, and a draw is half a point. Each player
//! also gets about one virtual draw, which keeps a player who never scores finite. The draw is shared among its
//! opponents by how much their games tell, so that it does not pull distant players together.

use super::pool::{Link, Pool};

/// Exact errors take a linear solve for each player. Past this many players times links, they are approximated.
const EXACT_ERRORS: usize = 20_000_000;

pub(super) struct Fit {
    pub strengths: Vec<f64>,
    pub errors: Vec<f64>,
    pub errors_are_approximate: bool,
}

/// The member `anchor` has strength 0.
pub(super) fn fit(pool: &Pool, anchor: usize) -> Fit {
    let mut model = Model { pool, virtual_draws: Vec::new(), strengths: vec![0.0; pool.members.len()] };
    model.share_draws(&vec![1.0; pool.links.len()]);
    model.maximise();
    model.share_draws(&model.information());
    model.maximise();
    let errors_are_approximate = pool.members.len() * pool.links.len() > EXACT_ERRORS;
    Fit {
        errors: model.errors(anchor, errors_are_approximate),
        strengths: model.strengths.iter().map(|strength| strength - model.strengths[anchor]).collect(),
        errors_are_approximate,
    }
}

struct Model<'a> {
    pool: &'a Pool,
    /// By link.
    virtual_draws: Vec<f64>,
    strengths: Vec<f64>,
}

impl Model<'_> {
    fn share_draws(&mut self, weights: &[f64]) {
        let totals = self.pool.totals(weights.iter().copied());
        let share = |(link, weight): (&Link, &f64)| (weight / totals[link.a] + weight / totals[link.b]) / 2.0;
        self.virtual_draws = self.pool.links.iter().zip(weights).map(share).collect();
    }

    /// Each link with its virtual draws, and the score that `a` is expected to make in a game.
    fn links(&self) -> impl Iterator<Item = (Link, f64)> + '_ {
        self.pool.links.iter().zip(&self.virtual_draws).map(|(&(mut link), draws)| {
            link.games[1] += draws;
            (link, 1.0 / (1.0 + (self.strengths[link.b] - self.strengths[link.a]).clamp(-30.0, 30.0).exp()))
        })
    }

    /// By link, the curvature of the log-likelihood.
    fn information(&self) -> Vec<f64> {
        self.links().map(|(link, expected)| link.count() * expected * (1.0 - expected)).collect()
    }

    /// Newton's method. A step that changes no difference by more than 1.5 cannot lower a logistic likelihood.
    fn maximise(&mut self) {
        for _ in 0..200 {
            let mut surplus = vec![0.0; self.strengths.len()];
            for (link, expected) in self.links() {
                surplus[link.a] += link.points() - link.count() * expected;
                surplus[link.b] -= link.points() - link.count() * expected;
            }
            let step = solve(self.pool, &self.information(), surplus, 1e-3);
            let largest = self.pool.links.iter().map(|link| (step[link.a] - step[link.b]).abs()).fold(0.0, f64::max);
            self.strengths
                .iter_mut()
                .zip(step)
                .for_each(|(strength, step)| *strength += step * (1.5 / largest).min(1.0));
            if largest < 1e-6 {
                break;
            }
        }
    }

    /// Sandwich errors: the spread of the scores is measured and not assumed, since draws make it far smaller than
    /// the model's coin tosses would.
    fn errors(&self, anchor: usize, approximate: bool) -> Vec<f64> {
        let information = self.information();
        let spread =
            self.links().zip(&self.pool.links).zip(&self.virtual_draws).map(|(((_, expected), real), draws)| {
                let squares = [1.0, 0.5, 0.0]
                    .into_iter()
                    .zip(real.games)
                    .map(|(score, games)| games * (score - expected).powi(2));
                // A virtual game is as uncertain as a game can be. So nothing but draws still leaves some doubt.
                squares.sum::<f64>() + draws / 4.0
            });
        let spread: Vec<f64> = spread.collect();
        let (curvatures, spreads) =
            (self.pool.totals(information.iter().copied()), self.pool.totals(spread.iter().copied()));
        let alone = |member: usize| spreads[member] / curvatures[member].powi(2);
        let variance = |member: usize| {
            if member == anchor {
                return 0.0;
            }
            if approximate {
                return alone(member) + alone(anchor);
            }
            let mut difference = vec![0.0; self.strengths.len()];
            (difference[member], difference[anchor]) = (1.0, -1.0);
            let influence = solve(self.pool, &information, difference, 1e-6);
            let links = self.pool.links.iter().zip(&spread);
            links.map(|(link, spread)| spread * (influence[link.a] - influence[link.b]).powi(2)).sum()
        };
        (0..self.strengths.len()).map(variance).map(f64::sqrt).collect()
    }
}

/// Solves `L x = target` for the pool's Laplacian with these weights, by conjugate gradients on its diagonal.
fn solve(pool: &Pool, weights: &[f64], target: Vec<f64>, tolerance: f64) -> Vec<f64> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let diagonal = pool.totals(weights.iter().copied());
    let scaled =
        |residual: &[f64]| -> Vec<f64> { residual.iter().zip(&diagonal).map(|(r, d)| r / d.max(1e-30)).collect() };
    let (mut solution, mut residual) = (vec![0.0; target.len()], target);
    let mut direction = scaled(&residual);
    let mut size = dot(&residual, &direction);
    // The floor stops it from chasing rounding errors, which no solution can remove.
    let small_enough = (size * tolerance * tolerance).max(1e-18);
    for _ in 0..2 * solution.len() + 20 {
        let mut image = vec![0.0; solution.len()];
        for (link, weight) in pool.links.iter().zip(weights) {
            let flow = weight * (direction[link.a] - direction[link.b]);
            image[link.a] += flow;
            image[link.b] -= flow;
        }
        let curvature = dot(&direction, &image);
        if size <= small_enough || curvature <= 0.0 {
            break;
        }
        for member in 0..solution.len() {
            solution[member] += size / curvature * direction[member];
            residual[member] -= size / curvature * image[member];
        }
        let steepest = scaled(&residual);
        let previous = std::mem::replace(&mut size, dot(&residual, &steepest));
        direction.iter_mut().zip(steepest).for_each(|(old, new)| *old = new + size / previous * *old);
    }
    solution
}
