//! Reads a book: what it knows of one position, its most frequent positions, and its moves as a Polyglot file.

mod answer;

mod opening;
mod polyglot;
mod top;
mod walk;

pub use answer::{Answer, Described, Explorer, Results};

pub use opening::Opening;
pub use polyglot::{PolyglotRules, Weight};
