//! The players built on an outside engine, and the dilution of any player.

use std::time::Instant;

use shakmaty::{Chess, Move, Position};

use super::{Player, Turn, searching::Budget};
use crate::engine::{Ending, EngineError, Lease, Limits, Line, Score};

/// Any UCI engine.
pub(super) struct Outside {
    pub engine: Lease,
    pub budget: Budget,
}

impl Player for Outside {
    fn choose(&mut self, turn: &mut Turn) -> Result<Move, EngineError> {
        let (best, line) = self.engine.search(turn.game, turn.moves, &self.budget.within(turn.limits), turn.report)?;
        turn.show(|mind| mind.line = line);
        Ok(best)
    }
}

/// Plays the move after which the engine likes the opponent's position best.
pub(super) struct Worstfish {
    pub engine: Lease,
    /// For each move that it considers.
    pub limits: Limits,
}

impl Player for Worstfish {
    fn choose(&mut self, turn: &mut Turn) -> Result<Move, EngineError> {
        let (started, allowed) = (Instant::now(), turn.limits.shared_by(1).time);
        let limits = self.limits.and(&turn.limits.shared_by(turn.moves.len() as u32));
        // Ties fall at random, and so does what is left out if time runs short.
        let mut moves = turn.moves.to_vec();
        turn.rng.shuffle(&mut moves);
        let mut scores = Vec::new();
        for legal in moves {
            let mut game = turn.game.clone();
            game.play(legal);
            let score = match game.ending() {
                Some(Ending::Checkmate) => Some(Score::Mate(0)),
                Some(_) => None,
                None => {
                    let (_, line) = self.engine.search(&game, &game.position().legal_moves(), &limits, &mut |_| ())?;
                    line.map(|Line { score, .. }| score)
                }
            };
            scores.push((legal, score.map_or(0.0, Score::pawns)));
            if limits.is_stopped() || allowed.is_some_and(|time| started.elapsed() >= time) {
                break;
            }
        }
        turn.show(|mind| mind.score("the opponent's advantage in pawns", 1.0, scores.iter().copied()));
        Ok(scores.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).expect("a turn has moves").0)
    }
}

/// A random move with some probability, and otherwise another player's.
pub(super) struct Diluted {
    pub player: Box<dyn Player>,
    pub random: f64,
}

impl Player for Diluted {
    fn observe(&mut self, before: &Chess, played: Move) {
        self.player.observe(before, played);
    }

    fn choose(&mut self, turn: &mut Turn) -> Result<Move, EngineError> {
        if turn.rng.f64() < self.random { Ok(turn.any_because("a random move")) } else { self.player.choose(turn) }
    }
}
