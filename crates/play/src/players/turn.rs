//! What a player is given when asked for a move, and what it shows of its reasons.

use fastrand::Rng;
use shakmaty::{Chess, Move, Position};

use crate::{
    engine::{Limits, Line, LiveGame},
    learn::Guess,
};

/// Why a player chose as it did. Each family fills in what it has.
#[derive(Clone, Debug, Default)]
pub struct Mind {
    /// The moves that it weighed, the favourite first.
    pub scores: Vec<(Move, f64)>,
    /// What the scores are, such as "legal replies, fewest first".
    pub meaning: &'static str,
    /// A search's line.
    pub line: Option<Line>,
    /// What a blind player takes the position to be.
    pub guess: Option<Guess>,
    /// Anything else, such as "out of book".
    pub note: Option<&'static str>,
}

pub(super) struct Turn<'a> {
    pub game: &'a LiveGame,
    /// The moves to choose from: legal, and at least one.
    pub moves: &'a [Move],
    pub limits: &'a Limits,
    pub rng: &'a mut Rng,
    /// Absent when nobody is watching.
    pub mind: Option<&'a mut Mind>,
    /// Hears of a search's progress.
    pub report: &'a mut dyn FnMut(&Line),
}

impl<'a> Turn<'a> {
    pub(super) fn position(&self) -> &'a Chess {
        self.game.position()
    }

    pub(super) fn any(&mut self) -> Move {
        self.moves[self.rng.usize(..self.moves.len())]
    }

    /// A random move, for want of a better.
    pub(super) fn any_because(&mut self, note: &'static str) -> Move {
        self.show(|mind| mind.note = Some(note));
        self.any()
    }

    /// The move with the highest score, given the move and the position after it. Ties are broken at random.
    #[inline]
    pub(super) fn most<S: Into<f64>>(&mut self, meaning: &'static str, score: impl Fn(Move, &Chess) -> S) -> Move {
        let before = self.position();
        self.best(meaning, 1.0, |legal| score(legal, &after(before, legal)).into())
    }

    /// As [`most`](Self::most), with the lowest.
    #[inline]
    pub(super) fn least<S: Into<f64>>(&mut self, meaning: &'static str, score: impl Fn(Move, &Chess) -> S) -> Move {
        let before = self.position();
        self.best(meaning, -1.0, |legal| score(legal, &after(before, legal)).into())
    }

    /// The first move in the order of a key that no two share.
    pub(super) fn first_by<K: Ord>(&mut self, key: impl Fn(Move) -> K) -> Move {
        let moves = self.moves;
        self.show(|mind| {
            let mut sorted = moves.to_vec();
            sorted.sort_by_cached_key(|&legal| key(legal));
            mind.rank(sorted);
        });
        moves.iter().copied().min_by_key(|&legal| key(legal)).expect("a turn has moves")
    }

    /// A move drawn in proportion to its weight, or uniformly if all are zero. `weighted` is not empty.
    pub(super) fn sample(&mut self, weighted: &[(Move, f64)]) -> Move {
        let total: f64 = weighted.iter().map(|(_, weight)| weight).sum();
        let chance = |weight: f64| if total > 0.0 { weight / total } else { 1.0 / weighted.len() as f64 };
        let percent = weighted.iter().map(|&(legal, weight)| (legal, 100.0 * chance(weight)));
        self.show(|mind| mind.score("chance of being played, in percent", 1.0, percent));
        let mut left = self.rng.f64();
        let mut drawn = weighted[0].0;
        for &(legal, weight) in weighted.iter().filter(|(_, weight)| chance(*weight) > 0.0) {
            (drawn, left) = (legal, left - chance(weight));
            if left < 0.0 {
                break;
            }
        }
        drawn
    }

    /// Adds to the mind, if anyone is watching.
    #[inline]
    pub(super) fn show(&mut self, add: impl FnOnce(&mut Mind)) {
        if let Some(mind) = &mut self.mind {
            add(mind);
        }
    }

    /// The move whose score times `sign` is highest.
    #[inline]
    pub(super) fn best(&mut self, meaning: &'static str, sign: f64, score: impl Fn(Move) -> f64) -> Move {
        let moves = self.moves;
        self.show(|mind| mind.score(meaning, sign, moves.iter().map(|&legal| (legal, score(legal)))));
        let (mut chosen, mut highest, mut ties) = (moves[0], f64::NEG_INFINITY, 0);
        for &legal in moves {
            let value = sign * score(legal);
            if value > highest {
                (chosen, highest, ties) = (legal, value, 1);
            } else if value == highest {
                ties += 1;
                if self.rng.u32(..ties) == 0 {
                    chosen = legal;
                }
            }
        }
        chosen
    }
}

impl Mind {
    /// Records scores, of which the highest times `sign` is the favourite.
    pub(super) fn score(&mut self, meaning: &'static str, sign: f64, scores: impl Iterator<Item = (Move, f64)>) {
        (self.meaning, self.scores) = (meaning, scores.collect());
        self.scores.sort_by(|a, b| (sign * b.1).total_cmp(&(sign * a.1)));
    }

    pub(super) fn rank(&mut self, best_first: impl IntoIterator<Item = Move>) {
        self.score("place in its order", -1.0, best_first.into_iter().zip((1..).map(f64::from)));
    }
}

#[inline]
pub(super) fn after(position: &Chess, legal: Move) -> Chess {
    let mut after = position.clone();
    after.play_unchecked(legal);
    after
}
