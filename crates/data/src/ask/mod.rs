//! An archive as a table with a row for each ply, and SQL expressions over a row.
//!
//! Text becomes `tokens`, then `syntax`, and `check` makes that a typed `tree`, once. `evaluate` then works out each node
//! for a few thousand rows at a time, and only for the rows that reach it. The rows are a `frame` of whole games, from
//! which the `columns` are read.

mod arithmetic;
mod bitboards;
mod check;
mod columns;
mod condition;
mod error;
mod evaluate;
mod expression;
mod frame;
mod functions;
mod like;
mod position;
mod syntax;
mod tokens;
mod tree;
mod values;
mod vector;
mod words;

#[cfg(test)]
mod tests;

pub use columns::{Column, Flip, columns};
pub use condition::Condition;
pub use error::ExpressionError;
pub use expression::Expression;
pub use frame::{Frame, for_each_frame};
pub use functions::FUNCTIONS;
pub(crate) use position::game_hash;
pub use syntax::{MAX_DEPTH, MAX_LENGTH};
pub use vector::{Type, Vector};
pub use words::Words;
