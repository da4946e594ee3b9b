//! The players that follow a book of positions.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use shakmaty::Move;

use super::{Player, Turn};
use crate::{
    book::Book,
    engine::{EngineError, parse_uci},
    replay::key_of,
    table::TableError,
};

/// Which moves were played in a position, and how often.
pub(super) enum Openings {
    /// Rows of key, move and games, sorted by key.
    BuiltIn(Vec<(u64, String, u64)>),
    Own(Box<Book>),
}

impl Openings {
    /// The book's moves among the turn's, in `query`'s order. Keys can collide, so the others are dropped.
    pub(super) fn moves(&self, turn: &Turn) -> Result<Vec<(Move, f64)>, TableError> {
        let position = turn.position();
        let legal = |(uci, games): (String, u64)| Some((parse_uci(position, &uci)?, games));
        let mut moves: Vec<_> = self.listed(key_of(position))?.into_iter().filter_map(legal).collect();
        moves.retain(|(legal, _)| turn.moves.contains(legal));
        moves.sort_by_key(|&(_, games)| Reverse(games));
        Ok(moves.into_iter().map(|(legal, games)| (legal, games as f64)).collect())
    }

    /// The games of all slices, by move.
    fn listed(&self, key: u64) -> Result<BTreeMap<String, u64>, TableError> {
        let mut games = BTreeMap::new();
        match self {
            Self::BuiltIn(rows) => {
                let rows = rows[rows.partition_point(|row| row.0 < key)..].iter().take_while(|row| row.0 == key);
                games.extend(rows.map(|(_, uci, count)| (uci.clone(), *count)));
            }
            Self::Own(book) => {
                for (uci, row) in book.lookup(key)?.iter().filter_map(|row| Some((row.code.uci()?, row))) {
                    *games.entry(uci.to_string()).or_default() += row.tally.games();
                }
            }
        }
        Ok(games)
    }
}

pub(super) struct Bookish {
    pub openings: Arc<Openings>,
    /// Samples by count, and does not always take the most played.
    pub weighted: bool,
}

impl Player for Bookish {
    fn choose(&mut self, turn: &mut Turn) -> Result<Move, EngineError> {
        let moves = self.openings.moves(turn)?;
        Ok(match moves.first() {
            None => turn.any_because("out of book"),
            Some(_) if self.weighted => turn.sample(&moves),
            Some(&(top, _)) => {
                turn.show(|mind| mind.score("games in the book", 1.0, moves.into_iter()));
                top
            }
        })
    }
}
