//! The roster's ratings from one full tournament, and a newcomer's rating against players that are held at them.

use super::{Bound, ELO};

const OPPONENTS: usize = 12;
/// The first guess at its strength comes from this many, spread over the whole ladder.
const SCOUTS: usize = 6;

/// Players with known ratings, weakest first.
#[derive(Clone, Debug)]
pub struct Ladder(Vec<(&'static str, f64)>);

/// A newcomer's wins, draws and losses against one opponent of a known rating.
pub(super) struct Encounter {
    pub elo: f64,
    pub games: [f64; 3],
}

pub(super) struct Estimate {
    pub elo: f64,
    pub error: f64,
    pub bound: Option<Bound>,
}

impl Ladder {
    /// The shipped one. `assets/README.md` has the command that made it.
    pub fn roster() -> Self {
        let row = |line: &'static str| line.split_once('\t').and_then(|(name, elo)| Some((name, elo.parse().ok()?)));
        let lines = include_str!("../../../assets/ratings.tsv").lines().rev();
        Self(lines.map(|line| row(line).expect("the built-in ratings are well formed")).collect())
    }

    pub fn only(mut self, wanted: impl Fn(&str) -> bool) -> Self {
        self.0.retain(|(name, _)| wanted(name));
        self
    }

    pub fn elo(&self, player: &str) -> Option<f64> {
        self.0.iter().find(|(name, _)| *name == player).map(|&(_, elo)| elo)
    }

    /// A few players, from the weakest to the strongest.
    pub fn scouts(&self) -> Vec<&'static str> {
        let (Some((_, low)), Some((_, high))) = (self.0.first(), self.0.last()) else { return Vec::new() };
        self.nearest((0..SCOUTS).map(|step| low + (high - low) * (step as f64 + 0.5) / SCOUTS as f64))
    }

    /// Opponents near a rating. They are a sample of the ladder in which each player weighs as much as a game against it
    /// would tell, as in the full tournament. Any other mix gives another rating, since some players draw with far
    /// weaker ones and still hold their own against equals.
    pub fn around(&self, elo: f64) -> Vec<&'static str> {
        let (mut total, mut running_totals) = (0.0, Vec::new());
        for &(_, other) in &self.0 {
            let expected = expected_score(elo, other);
            total += expected * (1.0 - expected);
            running_totals.push((total, other));
        }
        let marks = (0..OPPONENTS).map(|step| total * (step as f64 + 0.5) / OPPONENTS as f64);
        self.nearest(marks.filter_map(|mark| Some(running_totals.iter().find(|(sum, _)| *sum >= mark)?.1)))
    }

    /// A different player for each target.
    fn nearest(&self, targets: impl Iterator<Item = f64>) -> Vec<&'static str> {
        let mut picked = Vec::new();
        for target in targets {
            let free = self.0.iter().filter(|(name, _)| !picked.contains(name));
            let nearest = free.min_by(|(_, a), (_, b)| (a - target).abs().total_cmp(&(b - target).abs()));
            picked.extend(nearest.map(|(name, _)| *name));
        }
        picked
    }
}

fn expected_score(elo: f64, opponent: f64) -> f64 {
    1.0 / (1.0 + ((opponent - elo) / ELO).exp())
}

impl Encounter {
    fn count(&self) -> f64 {
        self.games.iter().sum()
    }

    fn expected(&self, elo: f64) -> f64 {
        expected_score(elo, self.elo)
    }

    /// The points made beyond those expected of a rating.
    fn surplus(&self, elo: f64) -> f64 {
        self.games[0] + self.games[1] / 2.0 - self.count() * self.expected(elo)
    }
}

/// The rating that explains the points made, by bisection.
fn performance<'a>(encounters: impl Iterator<Item = &'a Encounter> + Clone) -> f64 {
    let (mut low, mut high) = (-10_000.0, 10_000.0);
    for _ in 0..50 {
        let middle = f64::midpoint(low, high);
        if encounters.clone().map(|encounter| encounter.surplus(middle)).sum::<f64>() > 0.0 {
            low = middle;
        } else {
            high = middle;
        }
    }
    low
}

/// `None` without an encounter. As in a pool, a virtual draw against the closest opponent keeps the rating finite.
///
/// The error is the larger of two. One comes from the spread of the games' scores. The other comes from the spread
/// between the opponents, and so also covers their own ratings' errors and styles that suit or trouble the newcomer.
pub(super) fn estimate(encounters: &[Encounter]) -> Option<Estimate> {
    let rough = performance(encounters.iter());
    let closest = encounters.iter().min_by(|a, b| (a.elo - rough).abs().total_cmp(&(b.elo - rough).abs()))?;
    let virtual_draw = Encounter { elo: closest.elo, games: [0.0, 1.0, 0.0] };
    let all = encounters.iter().chain([&virtual_draw]);
    let elo = performance(all.clone());
    let information: f64 = all.map(|it| it.count() * it.expected(elo) * (1.0 - it.expected(elo))).sum();

    let (mut by_game, mut by_opponent) = (0.25, 0.0);
    for encounter in encounters {
        let expected = encounter.expected(elo);
        for (score, games) in [1.0, 0.5, 0.0].into_iter().zip(encounter.games) {
            by_game += games * (score - expected).powi(2);
        }
        // The rating was fitted to these games too, which hides this share of an opponent's surplus.
        let leverage = encounter.count() * expected * (1.0 - expected) / information;
        by_opponent += (encounter.surplus(elo) / (1.0 - leverage).max(0.5)).powi(2);
    }
    let total = |result: usize| encounters.iter().map(|encounter| encounter.games[result]).sum::<f64>();
    let bound = Bound::of(total(1) + total(2) > 0.0, total(0) + total(1) > 0.0);
    Some(Estimate { elo, error: ELO * f64::max(by_game, by_opponent).sqrt() / information, bound })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::players::Roster;

    #[test]
    fn the_ladder_has_the_whole_roster_in_order() {
        let ladder = Ladder::roster();
        assert!(ladder.0.is_sorted_by_key(|(_, elo)| *elo));
        for listing in Roster::new(None).unwrap().list() {
            assert!(ladder.elo(&listing.name).is_some(), "{}", listing.name);
        }
    }

    #[test]
    fn intervals_hold_a_known_strength() {
        let (ladder, mut rng, mut held) = (Ladder::roster(), fastrand::Rng::with_seed(3), 0);
        for _ in 0..400 {
            let truth = 300.0 + 2000.0 * rng.f64();
            let mut encounters = Vec::new();
            for name in ladder.around(truth + 100.0 * (rng.f64() - 0.5)) {
                let mut encounter = Encounter { elo: ladder.elo(name).unwrap(), games: [0.0; 3] };
                for _ in 0..20 {
                    let result = if rng.f64() < encounter.expected(truth) { 0 } else { 2 };
                    encounter.games[result] += 1.0;
                }
                encounters.push(encounter);
            }
            let Estimate { elo, error, bound } = estimate(&encounters).unwrap();
            assert!(bound.is_none() && error < 80.0, "{truth}: {error}");
            held += u32::from((elo - truth).abs() < 1.96 * error);
        }
        assert!(held >= 372, "{held}");
    }

    #[test]
    fn a_perfect_score_is_a_bound() {
        let bound = |games| estimate(&[Encounter { elo: 500.0, games }]).unwrap().bound;
        assert_eq!(
            [[9.0, 0.0, 0.0], [0.0, 0.0, 9.0], [8.0, 1.0, 0.0]].map(bound),
            [Some(Bound::Lower), Some(Bound::Upper), None]
        );
    }
}
