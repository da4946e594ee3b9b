//! Games that come as records and not as PGN: rows of a table, JSON objects, lines of moves.
//!
//! Each record is made into the PGN of one game and read alone, so that a bad one never costs its neighbours.

pub(super) mod columns;
pub(super) mod csv;
pub(super) mod json;
mod lichess;
pub(super) mod lines;
mod movetext;
mod reader;
mod values;
