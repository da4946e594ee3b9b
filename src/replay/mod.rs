//! Tokens in, legal games out. Castling, en passant and promotion are interpreted here and nowhere else.
//!
//! `kernel` replays several games at once, checking only the move played. Any game that it is unsure of goes to
//! `careful`, where shakmaty has the last word.

mod batch;
mod careful;
mod game;
mod kernel;
mod keys;
mod lanes;
#[cfg(target_arch = "x86_64")]
mod lanes_x86;
mod line;
mod piece;
mod ply;
mod rows;
mod tracker;

pub(crate) use batch::{Batch, Depth, Ending, Replayer, Status};
pub(crate) use careful::read_move;
pub use game::Game;
pub(crate) use game::Origin;
pub(crate) use keys::{Keys, key_of};
pub(crate) use line::{Line, fen_of};
pub use piece::{Fate, PieceId};
pub(crate) use ply::MoveCode;
pub use ply::Ply;
pub(crate) use tracker::Tracker;
