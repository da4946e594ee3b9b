//! Splits the players into groups that games connect.

use std::collections::BTreeMap;

use crate::arena::Results;

/// The evidence between two members of a pool, with either colour.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Link {
    pub a: usize,
    pub b: usize,
    /// `a`'s wins, the draws and `b`'s wins.
    pub games: [f64; 3],
}

impl Link {
    pub(super) fn count(&self) -> f64 {
        self.games.iter().sum()
    }

    /// What `a` scored.
    pub(super) fn points(&self) -> f64 {
        self.games[0] + self.games[1] / 2.0
    }
}

#[derive(Default)]
pub(super) struct Pool {
    /// Indices into the results' names. Links refer to places in this list.
    pub members: Vec<usize>,
    pub links: Vec<Link>,
}

impl Pool {
    pub(super) fn all(results: &Results) -> Vec<Self> {
        let mut games = BTreeMap::<_, [f64; 3]>::new();
        let mut leaders: Vec<usize> = (0..results.names.len()).collect();
        for (&(white, black), tally) in results.pairs.iter().filter(|((white, black), _)| white != black) {
            let sums = games.entry((white.min(black), white.max(black))).or_default();
            (0..3).for_each(|result| {
                sums[if white < black { result } else { 2 - result }] += tally.evidence[result] as f64
            });
            let [a, b] = [white, black].map(|player| leader(&mut leaders, player));
            leaders[a.max(b)] = a.min(b);
        }
        let mut pools = BTreeMap::<usize, Self>::new();
        let mut places = Vec::new();
        for player in 0..results.names.len() {
            let pool = pools.entry(leader(&mut leaders, player)).or_default();
            places.push(pool.members.len());
            pool.members.push(player);
        }
        for ((a, b), games) in games {
            pools.entry(leader(&mut leaders, a)).or_default().links.push(Link { a: places[a], b: places[b], games });
        }
        pools.into_values().collect()
    }

    /// For each member, the sum of a value over its links.
    pub(super) fn totals(&self, values: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut totals = vec![0.0; self.members.len()];
        for (link, value) in self.links.iter().zip(values) {
            totals[link.a] += value;
            totals[link.b] += value;
        }
        totals
    }
}

/// Union-find, with path halving.
fn leader(leaders: &mut [usize], mut player: usize) -> usize {
    while leaders[player] != player {
        leaders[player] = leaders[leaders[player]];
        player = leaders[player];
    }
    player
}
