//! The players that move their pieces by where those pieces tend to end up.

use std::sync::Arc;

use shakmaty::{Chess, Move, Position};

use super::{
    Player, Turn, identity,
    simple::{origin, reading_order, target},
};
use crate::{engine::EngineError, replay::Tracker};

/// By piece and square, the games in which it (survived, died) there.
pub(super) type FateCounts = [[(u64, u64); 64]; 32];

/// What a piece on a square is worth to a player.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Taste {
    Safe,
    Dangerous,
    Popular,
    Rare,
    Survivalist,
    Fatalist,
}

/// How scores become a move.
#[derive(Clone, Copy)]
pub(super) enum Pick {
    /// At random, by score.
    Sampled,
    /// As the paper's program did: the first in reading order that does not score worst.
    As2019,
}

/// A taste's terms, by piece and square.
pub(super) struct Terms {
    taste: Taste,
    values: [[f64; 64]; 32],
}

impl Terms {
    pub(super) fn new(taste: Taste, counts: &FateCounts) -> Self {
        let games = |squares: &[(u64, u64); 64]| squares.iter().map(|&(lived, died)| lived as f64 + died as f64).sum();
        let games = counts.iter().map(games).fold(1.0, f64::max);
        let term = |(lived, died): (u64, u64)| {
            let (lived, died) = (lived as f64, died as f64);
            match taste {
                Taste::Safe => lived / games,
                Taste::Dangerous => died / games,
                Taste::Popular => (lived + died) / games,
                Taste::Rare => 1.0 - (lived + died) / games,
                Taste::Survivalist => (lived + 1.0) / (died + 1.0),
                Taste::Fatalist => (died + 1.0) / (lived + 1.0),
            }
        };
        Self { taste, values: counts.map(|squares| squares.map(term)) }
    }
}

pub(super) struct FatePlayer {
    terms: Arc<Terms>,
    pick: Pick,
    tracker: Tracker,
}

impl FatePlayer {
    pub(super) fn new(terms: &Arc<Terms>, pick: Pick, start: &Chess) -> Self {
        Self { terms: Arc::clone(terms), pick, tracker: identity::infer(start.board()) }
    }

    /// What each move adds to the sum over its pieces, and that sum now. Kept apart, equal moves tie exactly.
    fn changes(&self, position: &Chess, moves: &[Move]) -> (Vec<(Move, f64)>, f64) {
        let mut terms_on = [&[0.0; 64]; 64];
        for (fate, terms) in self.tracker.fates().iter().zip(&self.terms.values).filter(|(fate, _)| !fate.died()) {
            terms_on[fate.square() as usize] = terms;
        }
        let step = |from, to| terms_on[from as usize][to as usize] - terms_on[from as usize][from as usize];
        let change = |&legal: &Move| {
            let rook = legal.castling_side().map_or(0.0, |side| step(legal.to(), side.rook_to(position.turn())));
            (legal, step(origin(legal), target(legal)) + rook)
        };
        let sum = position.us().into_iter().map(|square| terms_on[square as usize][square as usize]).sum();
        (moves.iter().map(change).collect(), sum)
    }
}

impl Player for FatePlayer {
    fn observe(&mut self, before: &Chess, played: Move) {
        self.tracker.play(before.board(), played);
    }

    fn choose(&mut self, turn: &mut Turn) -> Result<Move, EngineError> {
        let (mut changes, sum) = self.changes(turn.position(), turn.moves);
        let worst = changes.iter().map(|&(_, change)| change).fold(f64::INFINITY, f64::min);
        Ok(match self.pick {
            Pick::As2019 => {
                let worst: Vec<Move> =
                    changes.iter().filter(|scored| scored.1 == worst).map(|scored| scored.0).collect();
                turn.first_by(|legal| {
                    let place = (reading_order(origin(legal)), reading_order(target(legal)), legal.promotion());
                    (worst.contains(&legal), place)
                })
            }
            Pick::Sampled => {
                // Sampling divides by the total anyway, so rescaling only has to move the worst to 0.
                let base = if matches!(self.terms.taste, Taste::Survivalist | Taste::Fatalist) { sum } else { -worst };
                changes.iter_mut().for_each(|(_, weight)| *weight += base);
                turn.sample(&changes)
            }
        })
    }
}
