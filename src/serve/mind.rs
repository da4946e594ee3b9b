//! A player's reasons for a move, worded for the page.

use serde::Serialize;
use shakmaty::{Position, san::SanPlus};

use super::steps::uci;
use crate::{draw::count_of, engine::LiveGame, players::Mind};

#[derive(Serialize)]
pub(super) struct MindView {
    player: String,
    /// The number of plies played before the move.
    ply: usize,
    /// The favourite first.
    scores: Vec<ScoredMove>,
    guess: Option<String>,
    line: Option<String>,
    note: Option<String>,
}

#[derive(Serialize)]
struct ScoredMove {
    uci: String,
    san: String,
    score: f64,
    label: String,
}

impl MindView {
    /// `game` is as it was before the move.
    pub(super) fn new(player: &str, game: &LiveGame, mind: &Mind) -> Self {
        let position = game.position();
        let decimals = if mind.scores.iter().all(|(_, score)| score.fract() == 0.0) { 0 } else { 2 };
        let scores = mind.scores.iter().map(|&(legal, score)| {
            let san = SanPlus::from_move(position.clone(), legal).to_string();
            ScoredMove { uci: uci(legal), san, score: score.clamp(-1e12, 1e12), label: format!("{score:.decimals$}") }
        });
        let notes = [
            mind.note.map(|note| format!("{}{}.", note[..1].to_uppercase(), &note[1..])),
            mind.guess.as_ref().map(|guess| {
                let wrong = count_of(guess.mistakes(position.board()).count() as u64, "square");
                format!("It sees only which squares are occupied, and guessed {wrong} wrong.")
            }),
            mind.line.as_ref().map(|line| {
                format!("Depth {}, {}: {} for its side.", line.depth, count_of(line.nodes, "position"), line.score)
            }),
            (!mind.scores.is_empty()).then(|| format!("Scores: {}.", mind.meaning)),
        ];
        let notes: Vec<String> = notes.into_iter().flatten().collect();
        Self {
            player: player.to_owned(),
            ply: game.moves().len(),
            scores: scores.collect(),
            guess: mind.guess.as_ref().map(|guess| guess.fen()),
            line: mind.line.as_ref().map(|line| line.san(position).join(" ")),
            note: (!notes.is_empty()).then(|| notes.join(" ")),
        }
    }
}
