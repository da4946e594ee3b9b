//! A line of moves as the page shows it. The page knows no rule of chess.

use serde::Serialize;
use shakmaty::{Chess, Move, Position, san::SanPlus, uci::UciMove};

use crate::replay::fen_of;

/// A position, with the move that led to it unless it is the first.
#[derive(Serialize)]
pub(super) struct Step {
    uci: Option<String>,
    san: Option<String>,
    fen: String,
    check: bool,
}

pub(super) fn steps(start: &Chess, moves: &[Move]) -> Vec<Step> {
    let step = |position: &Chess, uci, san| Step { uci, san, fen: fen_of(position), check: position.is_check() };
    let mut position = start.clone();
    let later = moves.iter().map(|&played| {
        let san = SanPlus::from_move_and_play_unchecked(&mut position, played);
        step(&position, Some(uci(played)), Some(san.to_string()))
    });
    [step(start, None, None)].into_iter().chain(later).collect()
}

pub(super) fn legal(position: &Chess) -> Vec<String> {
    position.legal_moves().into_iter().map(uci).collect()
}

pub(super) fn uci(played: Move) -> String {
    UciMove::from_standard(played).to_string()
}
