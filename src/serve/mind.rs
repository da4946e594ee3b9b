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
    /// The squares that the guess has wrong.
    mistakes: Vec<String>,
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
        let mistakes = mind.guess.iter().flat_map(|guess| guess.mistakes(position.board()));
        let mistakes: Vec<String> = mistakes.map(|square| square.to_string()).collect();
        // One move alone has nothing to be compared with.
        let has_scores = mind.scores.len() > 1;
        let notes = [
            mind.note.map(|note| format!("{}{}.", note[..1].to_uppercase(), &note[1..])),
            mind.guess.as_ref().map(|_| {
                let wrong = count_of(mistakes.len() as u64, "square");
                format!("It sees only which squares are occupied, and guessed {wrong} wrong.")
            }),
            mind.line.as_ref().map(|line| {
                format!("Depth {}, {}: {} for its side.", line.depth, count_of(line.nodes, "position"), line.score)
            }),
            has_scores.then(|| format!("Scores: {}.", mind.meaning)),
        ];
        let notes: Vec<String> = notes.into_iter().flatten().collect();
        Self {
            player: player.to_owned(),
            ply: game.moves().len(),
            scores: scores.filter(|_| has_scores).collect(),
            guess: mind.guess.as_ref().map(|guess| guess.fen()),
            mistakes,
            line: mind.line.as_ref().map(|line| line.san(position).join(" ")),
            note: (!notes.is_empty()).then(|| notes.join(" ")),
        }
    }
}
