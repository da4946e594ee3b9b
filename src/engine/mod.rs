//! What finds good moves: outside UCI engines and our own search, and the game in progress that both look at.

mod eval;
mod game;
mod limits;
mod line;
mod perft;
mod search;
mod uci;

#[cfg(feature = "train")]
pub(crate) use eval::shares;
pub(crate) use eval::{Evaluation, PieceCount, Weights, terms};
pub(crate) use game::{Ending, LiveGame, parse_fen, parse_move, parse_uci};
pub(crate) use limits::{Clock, Limits};
pub(crate) use line::{Line, Score};
pub(crate) use perft::divide;
pub(crate) use search::{MoveFilter, Searcher, Techniques, exchange};
pub(crate) use uci::{EngineError, EnginePool, EngineSetup, Lease, find_program, find_stockfish};
