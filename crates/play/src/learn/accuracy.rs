//! How well a model does, and boards in particular are guessed.

use shakmaty::{Chess, Position};

use super::{BlindNet, Guess, Kings};
use crate::{replay::Game, scan::Collector};

/// Figures on some games, for the model and for what it has to beat.
pub struct Measurement {
    pub title: String,
    /// A contender's name, and each figure's name and value.
    pub rows: Vec<(&'static str, Vec<(&'static str, String)>)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Accuracy {
    pub positions: u64,
    exact: u64,
    wrong_squares: u64,
    wrong_turns: u64,
    wrong_castling: u64,
}

impl Accuracy {
    pub(super) fn add(&mut self, guess: &Guess, truth: &Chess) {
        let mistakes = guess.mistakes(truth.board());
        self.positions += 1;
        self.exact += u64::from(mistakes.is_empty());
        self.wrong_squares += mistakes.count() as u64;
        self.wrong_turns += u64::from(guess.turn != truth.turn());
        self.wrong_castling += (guess.castling ^ truth.castles().castling_rights()).count() as u64;
    }

    /// Each figure's name and value.
    pub fn figures(&self) -> Vec<(&'static str, String)> {
        let mean = |total: u64| total as f64 / self.positions.max(1) as f64;
        vec![
            ("exact boards", format!("{:.2}%", 100.0 * mean(self.exact))),
            ("wrong squares", format!("{:.3}", mean(self.wrong_squares))),
            ("wrong turn", format!("{:.2}%", 100.0 * mean(self.wrong_turns))),
            ("wrong castling rights", format!("{:.3}", mean(self.wrong_castling))),
        ]
    }
}

/// Tries a network on the position after each move of each game.
pub struct Exam<'a> {
    pub net: &'a BlindNet,
    pub kings: Kings,
    pub accuracy: Accuracy,
}

impl Collector for Exam<'_> {
    fn add(&mut self, game: &Game<'_>) {
        let mut position = Chess::new();
        for ply in game.plies() {
            position.play_unchecked(ply.to_move());
            self.accuracy.add(&self.net.guess(position.board().occupied(), self.kings), &position);
        }
    }

    fn merge(&mut self, Self { accuracy: other, .. }: Self) {
        let total = &mut self.accuracy;
        total.positions += other.positions;
        total.exact += other.exact;
        total.wrong_squares += other.wrong_squares;
        total.wrong_turns += other.wrong_turns;
        total.wrong_castling += other.wrong_castling;
    }
}
