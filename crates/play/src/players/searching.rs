//! The players that use our own search or a learned evaluation.

use std::sync::Arc;

use shakmaty::{Move, Position};

use super::{Player, Turn, book::Openings};
use crate::{
    engine::{EngineError, Limits, Searcher},
    learn::MentalNet,
};

/// A player's own limits on a search.
#[derive(Clone, Debug)]
pub(super) struct Budget {
    /// These always hold.
    pub fixed: Limits,
    /// These hold when nobody sets any.
    pub usual: Limits,
}

impl Budget {
    pub(super) fn within(&self, callers: &Limits) -> Limits {
        let limits = self.fixed.and(callers);
        if limits.is_bounded() || limits.infinite { limits } else { limits.and(&self.usual) }
    }
}

/// `minimax`, `alphabeta` and `tree_filter`.
pub(super) struct Searching {
    pub searcher: Searcher,
    pub budget: Budget,
    pub book: Option<Arc<Openings>>,
}

impl Searching {
    const BOOK_MOVES: u32 = 10;
    /// A rarer move is as likely a slip as an opening.
    const BOOK_GAMES: f64 = 5.0;

    fn book_move(&self, turn: &mut Turn) -> Result<Option<Move>, EngineError> {
        // An analysis wants the search's opinion.
        let in_opening = turn.position().fullmoves().get() <= Self::BOOK_MOVES && !turn.limits.infinite;
        let Some(book) = self.book.as_ref().filter(|_| in_opening) else { return Ok(None) };
        let mut moves = book.moves(turn)?;
        moves.retain(|&(_, games)| games >= Self::BOOK_GAMES);
        if moves.is_empty() {
            return Ok(None);
        }
        turn.show(|mind| mind.note = Some("from the book"));
        Ok(Some(turn.sample(&moves)))
    }
}

impl Player for Searching {
    fn choose(&mut self, turn: &mut Turn) -> Result<Move, EngineError> {
        if let Some(known) = self.book_move(turn)? {
            return Ok(known);
        }
        // The search keeps the first of equal moves.
        let mut moves = turn.moves.to_vec();
        turn.rng.shuffle(&mut moves);
        let line = self.searcher.search(turn.game, &moves, &self.budget.within(turn.limits), turn.report);
        let best = line.moves[0];
        turn.show(|mind| mind.line = Some(line));
        Ok(best)
    }
}

/// One ply on the network. Whoever has memorised it can also see that a game is over.
pub(super) struct Mental(pub Arc<MentalNet>);

impl Player for Mental {
    fn choose(&mut self, turn: &mut Turn) -> Result<Move, EngineError> {
        Ok(turn.most("the network's value in pawns", |_, after| match after.outcome().known() {
            Some(outcome) => outcome.winner().map_or(0.0, |_| 1000.0),
            None => f64::from(self.0.work(after).value) / 100.0,
        }))
    }
}
