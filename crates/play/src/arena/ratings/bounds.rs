//! Which ratings the games limit on one side only.
//!
//! If nobody on the anchor's side has taken even half a point from a group of players, the group could be any amount
//! stronger. Only the virtual draws then keep its ratings finite.

use super::pool::Pool;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Bound {
    /// The player may be any amount stronger.
    Lower,
    /// It may be any amount weaker.
    Upper,
    /// It may be either.
    Neither,
}

impl Bound {
    pub(super) fn of(has_ceiling: bool, has_floor: bool) -> Option<Self> {
        match (has_ceiling, has_floor) {
            (true, true) => None,
            (false, true) => Some(Self::Lower),
            (true, false) => Some(Self::Upper),
            (false, false) => Some(Self::Neither),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Lower => "lower",
            Self::Upper => "upper",
            Self::Neither => "neither",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Lower, Self::Upper, Self::Neither].into_iter().find(|bound| bound.name() == name)
    }
}

/// A rating's 95% interval in words: `±40`, `at least 1200`, `anchor`.
pub fn interval(elo: f64, error: f64, bound: Option<Bound>) -> String {
    let reach = 1.96 * error;
    match bound {
        _ if error == 0.0 => "anchor".to_owned(),
        None => format!("±{reach:.0}"),
        Some(Bound::Lower) => format!("at least {}", (elo - reach).round() + 0.0),
        Some(Bound::Upper) => format!("at most {}", (elo + reach).round() + 0.0),
        Some(Bound::Neither) => "unknown".to_owned(),
    }
}

/// For each member of the pool.
pub(super) fn bounds(pool: &Pool, anchor: usize) -> Vec<Option<Bound>> {
    let mut scored_against = vec![Vec::new(); pool.members.len()];
    let mut conceded_to = scored_against.clone();
    for link in &pool.links {
        for (scorer, other, points) in [(link.a, link.b, link.points()), (link.b, link.a, link.count() - link.points())]
        {
            if points > 0.0 {
                scored_against[scorer].push(other);
                conceded_to[other].push(scorer);
            }
        }
    }
    let (ceilings, floors) = (reachable(&scored_against, anchor), reachable(&conceded_to, anchor));
    ceilings.into_iter().zip(floors).map(|(has_ceiling, has_floor)| Bound::of(has_ceiling, has_floor)).collect()
}

fn reachable(neighbours: &[Vec<usize>], start: usize) -> Vec<bool> {
    let (mut reached, mut waiting) = (vec![false; neighbours.len()], vec![start]);
    while let Some(member) = waiting.pop() {
        if !std::mem::replace(&mut reached[member], true) {
            waiting.extend(&neighbours[member]);
        }
    }
    reached
}
