//! The games of a book that was built with `--keep-games`: one by its id, those behind a position, or one player's.

mod game;
mod names;
mod player;
mod reached;
mod scanned;

pub use game::KeptGame;
pub use player::Player;
pub(super) use reached::Ranking;
pub use reached::{Order, Reached};

use super::{
    Book,
    format::{INDEX, KEPT},
    store::Indexed,
};
use crate::table::TableError;

impl Book {
    /// Whether the book has its games, and their files are beside it.
    pub fn has_games(&self) -> bool {
        self.kept_files().is_ok()
    }

    /// The games and their index.
    fn kept_files(&self) -> Result<(&Indexed, &Indexed), TableError> {
        if !self.info.keeps_games {
            let problem = "this book does not keep its games: build it with `chessland book --keep-games`";
            return Err(TableError::invalid(self.path(), problem));
        }
        let games = self.kept.as_ref().ok_or_else(|| self.lacks(KEPT))?;
        Ok((games, self.index.as_ref().ok_or_else(|| self.lacks(INDEX))?))
    }
}
