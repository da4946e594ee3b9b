//! A book, searched in place.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use arrow_array::{
    Array, RecordBatch,
    cast::AsArray,
    types::{Int16Type, Int32Type, UInt64Type},
};

use super::{
    BookInfo, ExampleGame, Row, Tally,
    examples::{self, Entry},
    format::{self, BOOK, EXAMPLES, INFO_KEY, MOVES},
    indexed::Indexed,
};
use crate::{
    replay::MoveCode,
    scan::Slicer,
    table::{Run, TableError},
};

/// Opening one costs the same whatever its size.
pub struct Book {
    rows: Indexed,
    /// Absent if the book's file stands alone.
    games: Option<Indexed>,
    pub info: BookInfo,
    pub slicer: Slicer,
    /// For each key of the slicer, the value of each entry of its column's dictionary.
    values: Vec<Vec<u64>>,
}

impl Book {
    fn file_in(path: &Path) -> PathBuf {
        if path.is_dir() { path.join(BOOK) } else { path.to_owned() }
    }

    /// Whether a folder holds a book, sound or not.
    pub fn is_in(folder: &Path) -> bool {
        folder.join(BOOK).exists()
    }

    /// The book of an output folder, or one `book.arrow` under any name.
    pub fn open(path: &Path) -> Result<Self, TableError> {
        let file = Self::file_in(path);
        if !file.exists() {
            return Err(TableError::invalid(path, "there is no book here: make one with `chessland book INPUT`"));
        }
        let rows = Indexed::open(&file, "a book")?;
        let not_a_book = || TableError::invalid(&file, "this is not a book as `chessland book` writes it");
        let info = rows
            .schema()
            .metadata()
            .get(INFO_KEY)
            .and_then(|info| serde_json::from_str(info).ok())
            .ok_or_else(not_a_book)?;
        let slicer = Slicer::named(&rows.run.by).ok_or_else(not_a_book)?;
        if rows.schema().fields() != format::schema(&rows.run, &info).fields() {
            return Err(not_a_book());
        }
        let mut values = Vec::new();
        if let Some(batch) = slicer.keys().first().and_then(|_| rows.batches().next()).transpose()? {
            for (key, column) in slicer.keys().iter().zip(&batch.columns()[2..]) {
                let labels = column.as_any_dictionary().values().as_string::<i32>();
                values
                    .push(labels.iter().map(|label| key.parse(label?)).collect::<Option<_>>().ok_or_else(not_a_book)?);
            }
        }
        let games = file.with_file_name(EXAMPLES);
        let games = games.exists().then(|| Indexed::open(&games, "a book's games")).transpose()?;
        let games = games.filter(|games| {
            games.run.id == rows.run.id && games.schema().fields() == examples::schema(&rows.run).fields()
        });
        Ok(Self { rows, games, info, slicer, values })
    }

    pub fn run(&self) -> &Run {
        &self.rows.run
    }

    pub fn path(&self) -> &Path {
        &self.rows.path
    }

    /// The values that the games have for the slicer's key at `index`, in order. `SliceKey::label` names them.
    pub fn slice_values(&self, index: usize) -> &[u64] {
        self.values.get(index).map_or(&[], Vec::as_slice)
    }

    /// A position's rows, by move and then slice. None if fewer than `info.min_games` games reached it.
    pub fn lookup(&self, key: u64) -> Result<Vec<Row>, TableError> {
        Ok(self.rows.find(key)?.map_or(Vec::new(), |(batch, range)| self.decode(batch, range)))
    }

    /// Every row in order, many whole positions at a time, in little memory.
    pub fn chunks(&self) -> impl Iterator<Item = Result<Vec<Row>, TableError>> {
        self.rows.batches().map(|batch| batch.map(|batch| self.decode(&batch, 0..batch.num_rows())))
    }

    /// The game that a row's `example` names. `None` if `book-games.arrow` of the same run is not beside the book.
    pub fn example(&self, game: u64) -> Result<Option<ExampleGame>, TableError> {
        let found = self.games.as_ref().map(|games| games.find(game)).transpose()?.flatten();
        Ok(found.map(|(batch, rows)| ExampleGame::of(batch, rows.start, self.run())))
    }

    pub(super) fn each_example(
        &self,
        mut each: impl FnMut(Entry<'_>) -> Result<(), TableError>,
    ) -> Result<(), TableError> {
        let games = self
            .games
            .as_ref()
            .ok_or_else(|| TableError::invalid(self.path(), format!("{EXAMPLES} of the same run is not beside it")))?;
        games.batches().try_for_each(|batch| {
            batch.and_then(|batch| (0..batch.num_rows()).try_for_each(|row| each(Entry::of(&batch, row))))
        })
    }

    /// The batch has passed its checksum, and the schema is a book's.
    fn decode(&self, batch: &RecordBatch, range: Range<usize>) -> Vec<Row> {
        let numbers = |column: usize| batch.column(column).as_primitive::<UInt64Type>().values();
        let (keys, moves) = (numbers(0), batch.column(1).as_dictionary::<Int16Type>().keys());
        let [white, draws, black, rating_sum, rated, example] =
            std::array::from_fn(|index| numbers(2 + self.values.len() + index));
        let slices: Vec<_> = batch.columns()[2..]
            .iter()
            .zip(&self.values)
            .map(|(column, values)| (column.as_dictionary::<Int32Type>().keys(), values))
            .collect();
        let row = |at: usize| Row {
            key: keys[at],
            code: MOVES
                .codes
                .get(moves.value(at) as usize)
                .copied()
                .filter(|_| moves.is_valid(at))
                .unwrap_or(MoveCode(0)),
            slice: self.slicer.join(slices.iter().map(|(indices, values)| values[indices.value(at) as usize])),
            tally: Tally {
                white: white[at],
                draws: draws[at],
                black: black[at],
                rating_sum: rating_sum[at],
                rated: rated[at],
            },
            example: example[at],
        };
        range.map(row).collect()
    }
}
