//! Tokens in, legal games out. Castling, en passant and promotion are interpreted here and nowhere else.

mod piece;
mod ply;
mod tracker;

pub use piece::{Fate, PieceId};
pub use ply::Ply;
pub(crate) use tracker::Tracker;
