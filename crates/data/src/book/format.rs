//! What a book holds, and how its rows lie in columns.

use std::{
    collections::BTreeMap,
    ops::AddAssign,
    sync::{Arc, LazyLock},
};

use arrow_array::{ArrayRef, StringArray};
use arrow_schema::{DataType, Field, Schema};
use serde::{Deserialize, Serialize};
use shakmaty::{Bitboard, Role, Square, attacks};

use crate::{
    replay::MoveCode,
    scan::{GameCounts, Slice},
    table::{Format, Run},
};

pub(super) const BOOK: &str = "book.arrow";
pub(super) const EXAMPLES: &str = "book-games.arrow";
/// In the schema's metadata: a [`BookInfo`].
pub(super) const INFO_KEY: &str = "chessland.book";
/// The columns after `key`, `move` and the slices'.
pub(super) const COUNTS: [&str; 6] = ["white", "draws", "black", "rating_sum", "rated", "example"];

/// The games that played one move in one position, in one slice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Row {
    pub key: u64,
    /// No move where the games ended.
    pub code: MoveCode,
    pub slice: Slice,
    pub tally: Tally,
    /// The first of the games, by its ordinal.
    pub example: u64,
}

impl Row {
    /// The order of a book's rows.
    pub(super) fn place(&self) -> (u64, MoveCode, Slice) {
        (self.key, self.code, self.slice)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub white: u64,
    pub draws: u64,
    pub black: u64,
    /// Of the ratings of the games that have one, and how many those are.
    pub rating_sum: u64,
    pub rated: u64,
}

impl Tally {
    #[inline]
    pub fn games(&self) -> u64 {
        self.white + self.draws + self.black
    }

    pub fn mean_rating(&self) -> Option<u64> {
        (self.rating_sum + self.rated / 2).checked_div(self.rated)
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.white += other.white;
        self.draws += other.draws;
        self.black += other.black;
        self.rating_sum += other.rating_sum;
        self.rated += other.rated;
    }
}

/// How a book was made.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct BookInfo {
    pub min_games: u64,
    pub max_ply: Option<u32>,
    /// It was merged from pruned books, so its counts may be too low and positions may be missing.
    pub lower_bounds: bool,
    pub games: GameCounts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Positions {
    pub distinct: u64,
    pub kept: u64,
}

/// What is learned of all positions, kept or not.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Figures {
    /// For each number of games, how many positions were reached by that many.
    pub spectrum: BTreeMap<u64, u64>,
    /// For each ply: the games that got that far, and those whose position there is in the book. A merged book has none.
    pub depth: Vec<(u64, u64)>,
}

impl Figures {
    pub fn positions(&self, min_games: u64) -> Positions {
        Positions {
            distinct: self.spectrum.values().sum(),
            kept: self.spectrum.range(min_games..).map(|(_, positions)| positions).sum(),
        }
    }
}

/// Every move that any piece could make: the dictionary of the `move` column.
pub(super) struct Moves {
    pub codes: Vec<MoveCode>,
    pub names: ArrayRef,
    /// By code.
    pub indices: Vec<i16>,
}

pub(super) static MOVES: LazyLock<Moves> = LazyLock::new(|| {
    let mut codes = Vec::new();
    for from in Square::ALL {
        for to in attacks::queen_attacks(from, Bitboard::EMPTY) | attacks::knight_attacks(from) {
            let may_promote = from.distance(to) == 1 && matches!((from.rank() as u8, to.rank() as u8), (6, 7) | (1, 0));
            let promotions =
                [Role::Knight, Role::Bishop, Role::Rook, Role::Queen].into_iter().filter(|_| may_promote).map(Some);
            codes.extend([None].into_iter().chain(promotions).map(|promotion| MoveCode::new(from, to, promotion)));
        }
    }
    let mut indices = vec![0; 1 << 15];
    codes.iter().zip(0..).for_each(|(code, index)| indices[usize::from(code.0)] = index);
    let names = StringArray::from_iter_values(codes.iter().filter_map(|code| code.uci()).map(|uci| uci.to_string()));
    Moves { codes, names: Arc::new(names), indices }
});

pub(super) fn schema(run: &Run, info: &BookInfo) -> Schema {
    let labels = |index| DataType::Dictionary(Box::new(index), Box::new(DataType::Utf8));
    let mut fields =
        vec![Field::new("key", DataType::UInt64, false), Field::new("move", labels(DataType::Int16), true)];
    fields.extend(run.by.iter().map(|key| Field::new(key, labels(DataType::Int32), false)));
    fields.extend(COUNTS.map(|name| Field::new(name, DataType::UInt64, false)));
    let mut metadata = run.metadata(Format::Book);
    metadata.insert(INFO_KEY.to_owned(), serde_json::to_string(info).expect("plain data"));
    Schema::new_with_metadata(fields, metadata)
}
