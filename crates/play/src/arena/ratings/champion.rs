//! p(Champion): the share of time that each player holds a trophy which passes to each game's winner.
//!
//! Every pair that has met plays equally often, and a draw is a coin toss.

use super::pool::Pool;

/// A pool too large to settle within this many link updates gets the shares reached by then.
const WORK: usize = 1_000_000_000;

/// The limit from a trophy that starts anywhere. That is the stationary distribution whenever there is just one.
pub(super) fn shares(pool: &Pool) -> Vec<f64> {
    let opponents = pool.totals(std::iter::repeat(1.0));
    // Halving every chance of passing keeps the limit, and rules out a cycle that never settles.
    let chances = pool.links.iter().map(|link| {
        let score = link.points() / link.count();
        (link.a, link.b, (1.0 - score) / opponents[link.a] / 2.0, score / opponents[link.b] / 2.0)
    });
    let chances: Vec<_> = chances.collect();
    let mut shares = vec![1.0 / pool.members.len() as f64; pool.members.len()];
    for _ in 0..(WORK / chances.len().max(1)).max(100) {
        let mut next = shares.clone();
        for &(a, b, a_to_b, b_to_a) in &chances {
            let flow = shares[a] * a_to_b - shares[b] * b_to_a;
            next[a] -= flow;
            next[b] += flow;
        }
        let change: f64 = next.iter().zip(&shares).map(|(new, old)| (new - old).abs()).sum();
        shares = next;
        if change < 1e-13 {
            break;
        }
    }
    // Above, each holder plays at every step, which settles fastest. One with fewer opponents really waits longer.
    shares.iter_mut().zip(&opponents).for_each(|(share, opponents)| *share /= opponents.max(1.0));
    let total: f64 = shares.iter().sum();
    shares.into_iter().map(|share| share / total).collect()
}
