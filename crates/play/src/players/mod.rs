//! The players: what one is, each family of them, and the roster that builds one from its name.

mod blind;
mod book;
mod digits;
mod fate;
mod function;
mod identity;
mod library;
mod outside;
mod roster;
mod searching;
mod seat;
mod simple;
mod solitaire;
mod spec;
#[cfg(test)]
mod tests;
mod turn;

use shakmaty::{Chess, Move};

pub use library::{Library, Loaded};
pub use roster::{Roster, RosterError, dilution_of};
pub use seat::{Entrant, Opponent};
pub use turn::Mind;
use turn::Turn;

use crate::engine::EngineError;

/// One side of one game. Each game gets a new one, so nothing is learned between games.
trait Player: Send {
    /// Hears of every move, its own too, and whether or not it was the one that it chose.
    fn observe(&mut self, _before: &Chess, _played: Move) {}

    /// One of the turn's moves. Only an outside engine or a damaged book can fail.
    fn choose(&mut self, turn: &mut Turn) -> Result<Move, EngineError>;
}

/// A player with no memory is a function.
impl<F: Fn(&mut Turn) -> Move + Send> Player for F {
    fn choose(&mut self, turn: &mut Turn) -> Result<Move, EngineError> {
        Ok(self(turn))
    }
}
