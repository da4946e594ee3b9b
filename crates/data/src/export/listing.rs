//! A game as a line of a list for a person.

use serde::Serialize;
use shakmaty::{Position, san::SanPlus};

use crate::{
    pgn::GameResult,
    replay::{Game, Status},
    table::Example,
};

#[derive(Clone, Debug, Serialize)]
pub struct Listed {
    pub white: String,
    pub black: String,
    pub white_elo: Option<u16>,
    pub black_elo: Option<u16>,
    /// Or why it was skipped.
    pub result: &'static str,
    pub date: Option<String>,
    pub plies: usize,
    /// The ply that a search found, from 1, and its move as in `23... Nxf2+`.
    pub matched: Option<(usize, String)>,
    pub example: Example,
}

impl Listed {
    pub fn of(game: &Game<'_>) -> Self {
        let written = |ply: usize| {
            let (before, played) = (game.positions().nth(ply - 1)?, game.plies()[ply - 1].to_move());
            let number = format!("{}{}", before.fullmoves(), before.turn().fold_wb(".", "..."));
            Some((ply, format!("{number} {}", SanPlus::from_move(before, played))))
        };
        let tags = game.tags();
        Self {
            white: tags.white().into_owned(),
            black: tags.black().into_owned(),
            white_elo: tags.white_elo(),
            black_elo: tags.black_elo(),
            result: match game.status() {
                Status::Skipped(reason) => reason.name(),
                _ => game.result().map_or("*", GameResult::name),
            },
            date: tags.date().map(|date| date.to_string()),
            plies: game.ply_count(),
            matched: game.matched_ply().and_then(written),
            example: Example::of(game),
        }
    }
}
