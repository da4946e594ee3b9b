//! A game out of a scan, in the form of a kept one, so that whatever shows the one shows the other.

use super::KeptGame;
use crate::{
    book::{ExampleGame, start},
    pgn::Tag,
    replay::{Game, Line},
};

impl From<&Game<'_>> for KeptGame {
    /// The scan must have asked for everything.
    fn from(game: &Game<'_>) -> Self {
        let tags = game.tags();
        let text = |tag: Tag| tags.known(tag).map(String::from);
        let details = ExampleGame {
            input: game.input().to_owned(),
            offset: game.offset(),
            link: tags.link_tag().and_then(text),
            white: tags.white().into_owned(),
            black: tags.black().into_owned(),
            white_elo: tags.white_elo(),
            black_elo: tags.black_elo(),
            date: tags.date(),
            result: game.result(),
            eco: text(Tag::Eco),
            opening: text(Tag::Opening),
        };
        Self {
            id: game.ordinal(),
            details,
            tags: tags.distinct().into_iter().map(|(name, value)| (name.to_owned(), value.into_owned())).collect(),
            start_fen: start::fen(game),
            line: Line { start: game.start_position(), moves: game.plies().iter().map(|ply| ply.to_move()).collect() },
            notes: game.notes().into_owned(),
        }
    }
}
