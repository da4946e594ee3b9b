//! Our own search: negamax, with each technique that speeds it up behind a switch.

mod captures;
mod node;
mod order;
mod selective;
mod table;
#[cfg(test)]
mod tests;

use std::{sync::Arc, time::Instant};

use shakmaty::{Chess, Move, MoveList};

use super::{Evaluation, Limits, Line, LiveGame, Score};
use node::Walk;
use order::Memory;
pub use order::exchange;
use table::Table;

const MAX_PLY: usize = 100;
/// Being mated `n` plies from the root scores `n - MATE`.
const MATE: i32 = 30_000;
const INFINITY: i32 = MATE + 1;
/// Scores this far from zero are mates.
const DECIDED: i32 = MATE - 2 * MAX_PLY as i32;
/// A few milliseconds.
const GLANCE_NODES: u64 = 20_000;

/// What a search uses beyond plain minimax.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Techniques {
    /// Alpha-beta cutoffs. Never changes the value.
    pub pruning: bool,
    /// Likely best moves first. Never changes the value.
    pub ordering: bool,
    /// The transposition table.
    pub table: bool,
    /// Iterative deepening.
    pub deepening: bool,
    /// Captures are played out past the depth limit.
    pub quiescence: bool,
    /// Null moves, reductions, futility and check extensions: depth goes where it seems to matter. Needs `pruning`.
    pub selective: bool,
}

impl Techniques {
    pub const ALL: Self =
        Self { pruning: true, ordering: true, table: true, deepening: true, quiescence: true, selective: true };
}

/// Narrows the moves that a search tries.
pub trait MoveFilter: Send + Sync {
    /// Leaves at least one of the legal `moves`.
    fn retain(&self, position: &Chess, moves: &mut MoveList);
}

/// A search, and what it remembers from one move of a game to the next.
pub struct Searcher {
    techniques: Techniques,
    evaluation: Arc<dyn Evaluation>,
    filter: Option<Arc<dyn MoveFilter>>,
    table: Table,
    memory: Memory,
}

impl Searcher {
    pub fn new(techniques: Techniques, evaluation: Arc<dyn Evaluation>, table_megabytes: usize) -> Self {
        let techniques = Techniques { selective: techniques.selective && techniques.pruning, ..techniques };
        let table = Table::new(if techniques.table { table_megabytes } else { 0 });
        Self { techniques, evaluation, filter: None, table, memory: Memory::default() }
    }

    pub fn filtered(self, filter: Option<Arc<dyn MoveFilter>>) -> Self {
        Self { filter, ..self }
    }

    /// The best line that starts with one of `candidates`, which are legal and at least one. Of equal moves the
    /// earlier wins. `report` hears of each depth that is completed.
    pub fn search(
        &mut self,
        game: &LiveGame,
        candidates: &[Move],
        limits: &Limits,
        report: &mut dyn FnMut(&Line),
    ) -> Line {
        let started = Instant::now();
        let position = game.position();
        let mut moves: MoveList = candidates.iter().copied().collect();
        if let Some(filter) = &self.filter {
            filter.retain(position, &mut moves);
        }
        if self.techniques.ordering {
            moves.sort_by_key(|&candidate| -self.memory.promise(position, candidate, 0));
        }
        let last = limits.depth.unwrap_or(u32::MAX).clamp(1, MAX_PLY as u32 - 20);
        // Without a depth to aim for, deepening is the only way to have an answer when the limit comes.
        let first = if self.techniques.deepening || limits.depth.is_none() { 1 } else { last };
        let score = Score::Centipawns(self.evaluation.evaluate(position));
        let mut line = Line { depth: 0, score, nodes: 0, time: started.elapsed(), moves: vec![moves[0]] };
        let mut walk = Walk::new(self, game, limits, started);
        for depth in first..=last {
            let found = walk.root(position, &mut moves, depth as i32);
            (line.nodes, line.time) = (walk.nodes, started.elapsed());
            let Some((value, best)) = found else { break };
            (line.score, line.moves) = (score_of(value), best);
            if walk.aborted {
                break;
            }
            line.depth = depth;
            report(&line);
            let mate_is_certain = 2 * (MATE - value.abs()) < depth as i32;
            let forced = limits.clock.is_some() && candidates.len() == 1;
            if mate_is_certain || forced || limits.time_to_deepen().is_some_and(|time| line.time >= time) {
                break;
            }
        }
        // A search that went straight for its depth and was cut short knows little. A glance is better than that.
        if line.depth == 0 && first > 1 {
            let glance = Limits::nodes(limits.nodes.unwrap_or(u64::MAX).min(GLANCE_NODES));
            return self.search(game, candidates, &glance, report);
        }
        line
    }
}

fn score_of(value: i32) -> Score {
    if value.abs() < DECIDED {
        Score::Centipawns(value)
    } else {
        Score::Mate(value.signum() * ((MATE - value.abs() + 1) / 2))
    }
}
