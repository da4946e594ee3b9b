//! A player that a caller of the library wrote: a function from a position to a move.

use std::sync::Arc;

use shakmaty::{Chess, Move, uci::UciMove};

use super::{Entrant, Player, Turn};
use crate::engine::EngineError;

/// The error is what it tried to play.
type Choose = dyn Fn(&Chess) -> Result<Move, String> + Send + Sync;

struct Function(Arc<Choose>);

impl Player for Function {
    fn choose(&mut self, turn: &mut Turn) -> Result<Move, EngineError> {
        match (self.0)(turn.position()) {
            Ok(chosen) if turn.moves.contains(&chosen) => Ok(chosen),
            Ok(chosen) => Err(EngineError::IllegalMove(UciMove::from_standard(chosen).to_string())),
            Err(tried) => Err(EngineError::IllegalMove(tried)),
        }
    }
}

impl Entrant {
    pub fn of_function(name: &str, choose: impl Fn(&Chess) -> Result<Move, String> + Send + Sync + 'static) -> Self {
        let choose: Arc<Choose> = Arc::new(choose);
        Self {
            name: name.to_owned(),
            // Nothing tells whether the function has changed, so a journal's games of an earlier one are never reused.
            fingerprint: fastrand::u64(..),
            notes: Vec::new(),
            make: Arc::new(move |_| Box::new(Function(choose.clone()))),
            engine: None,
        }
    }
}
