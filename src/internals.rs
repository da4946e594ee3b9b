//! What the benchmarks, the fuzzer and the Python module need beyond the public interface. None of it is promised to stay.

pub use crate::{
    cpu::Kernel,
    questions::{SavedQuestion, shipped as shipped_questions},
    scan::{assert_paths_agree, replay_with_pgn_reader},
};

/// The first place in a text that looks like the start of a game.
pub fn guess_start(text: &[u8]) -> Option<usize> {
    crate::pgn::guess_start(text)
}
