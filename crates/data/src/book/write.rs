//! Writes a book's files from rows that come in order.

use std::{collections::BTreeSet, io, sync::Arc};

use arrow_array::{ArrayRef, DictionaryArray, Int16Array, Int32Array, RecordBatch, StringArray, UInt64Array};
use arrow_buffer::{BooleanBuffer, NullBuffer};
use arrow_schema::{ArrowError, SchemaRef};
use memmap2::MmapMut;
use serde_json::json;

use super::{
    BookInfo, Figures, Row,
    examples::{Entry, ExampleWriter},
    format::{self, BOOK, EXAMPLES, MOVES},
    indexed::IndexedWriter,
};
use crate::{
    scan::{SliceKey, Slicer},
    table::{Columns, Format, Outputs, Run, TableError, arrow_io},
};

/// A batch ends with the first position that brings it to this many rows, so no position lies in two.
const BATCH_ROWS: usize = 1 << 14;
const COPIES: [&str; 2] = ["book.parquet", "book-games.parquet"];

pub(super) struct BookWriter {
    outputs: Outputs,
    run: Run,
    info: BookInfo,
    parquet: bool,
    file: IndexedWriter,
    schema: SchemaRef,
    slicer: Slicer,
    /// For each key of the slicer: its values in order, and their labels.
    dictionaries: Vec<(Vec<u64>, ArrayRef)>,
    pending: Vec<Row>,
    /// A bit for each game, set if a row points to it.
    is_example: MmapMut,
}

impl BookWriter {
    /// `values` must hold, for each key of the slicer, every value that a row will have.
    pub fn new(
        mut outputs: Outputs,
        run: Run,
        info: BookInfo,
        slicer: Slicer,
        values: Vec<BTreeSet<u64>>,
        parquet: bool,
    ) -> Result<Self, TableError> {
        let schema = Arc::new(format::schema(&run, &info));
        let dictionary = |(key, values): (&SliceKey, BTreeSet<u64>)| {
            let labels = StringArray::from_iter_values(values.iter().map(|&value| key.label(value)));
            (values.into_iter().collect(), Arc::new(labels) as ArrayRef)
        };
        let dictionaries = slicer.keys().iter().zip(values).map(dictionary).collect();
        let (path, copy) = (outputs.destination(BOOK), parquet.then(|| outputs.create(COPIES[0])).transpose()?);
        let file = IndexedWriter::new(outputs.create(BOOK)?, copy, &schema).map_err(TableError::io(&path))?;
        let is_example = MmapMut::map_anon(info.games.read as usize / 8 + 1).map_err(TableError::io(&path))?;
        Ok(Self { outputs, run, info, parquet, file, schema, slicer, dictionaries, pending: Vec::new(), is_example })
    }

    /// Takes the rows of whole positions.
    pub fn add(&mut self, mut rows: &[Row]) -> io::Result<()> {
        while let Some(last) = rows.get(BATCH_ROWS - 1 - self.pending.len()) {
            let (head, rest) = rows.split_at(rows.partition_point(|row| row.key <= last.key));
            self.pending.extend_from_slice(head);
            self.flush()?;
            rows = rest;
        }
        self.pending.extend_from_slice(rows);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        for row in &self.pending {
            let byte = self
                .is_example
                .get_mut(row.example as usize / 8)
                .ok_or_else(|| io::Error::other("a row points past the last game"))?;
            *byte |= 1 << (row.example % 8);
        }
        let batch = self.batch().map_err(arrow_io)?;
        self.pending.clear();
        self.file.write(&batch)
    }

    fn batch(&self) -> Result<RecordBatch, ArrowError> {
        let (rows, moves) = (&self.pending[..], &*MOVES);
        macro_rules! numbers {
            ($($field:ident).+) => {
                Arc::new(UInt64Array::from(rows.iter().map(|row| row.$($field).+).collect::<Vec<_>>())) as ArrayRef
            };
        }
        let has_move = NullBuffer::new(BooleanBuffer::collect_bool(rows.len(), |index| rows[index].code.0 != 0));
        let indices =
            Int16Array::new(rows.iter().map(|row| moves.indices[usize::from(row.code.0)]).collect(), Some(has_move));
        let mut columns = vec![numbers!(key), Arc::new(DictionaryArray::try_new(indices, moves.names.clone())?)];
        for (index, (values, labels)) in self.dictionaries.iter().enumerate() {
            let indices = rows
                .iter()
                .map(|row| values.partition_point(|&value| value < self.slicer.value(row.slice, index)) as i32);
            columns.push(Arc::new(DictionaryArray::try_new(Int32Array::from_iter_values(indices), labels.clone())?));
        }
        columns.extend([
            numbers!(tally.white),
            numbers!(tally.draws),
            numbers!(tally.black),
            numbers!(tally.rating_sum),
            numbers!(tally.rated),
            numbers!(example),
        ]);
        RecordBatch::try_new(self.schema.clone(), columns)
    }

    /// Writes the other files and puts them all in place. `games` must show every game that a row points to, in order.
    pub fn finish(
        mut self,
        figures: &Figures,
        games: impl FnOnce(&mut dyn FnMut(&Entry<'_>) -> io::Result<()>) -> Result<(), TableError>,
    ) -> Result<(), TableError> {
        let path = self.outputs.destination(BOOK);
        if !self.pending.is_empty() {
            self.flush().map_err(TableError::io(&path))?;
        }
        let Self { mut outputs, run, info, parquet, file, is_example, .. } = self;
        file.finish().map_err(TableError::io(&path))?;

        let (path, copy) = (outputs.destination(EXAMPLES), parquet.then(|| outputs.create(COPIES[1])).transpose()?);
        let mut examples = ExampleWriter::new(outputs.create(EXAMPLES)?, copy, &run).map_err(TableError::io(&path))?;
        let is_wanted = |game: u64| is_example.get(game as usize / 8).is_some_and(|byte| byte >> (game % 8) & 1 == 1);
        games(&mut |entry| if is_wanted(entry.head.game) { examples.add(entry) } else { Ok(()) })?;
        examples.finish().map_err(TableError::io(&path))?;

        let spectrum: Vec<_> = figures.spectrum.iter().collect();
        if !info.lower_bounds {
            outputs.table(
                "spectrum",
                &Columns::of(&spectrum)
                    .count("games", |row| *row.0)
                    .count("positions", |row| *row.1)
                    .finish(&run, Format::BookFigures),
            )?;
        }
        let depth: Vec<_> = (0..).zip(&figures.depth).collect();
        if !depth.is_empty() {
            outputs.table(
                "depth",
                &Columns::of(&depth)
                    .count("ply", |row| row.0)
                    .count("games", |row| row.1.0)
                    .count("in_book", |row| row.1.1)
                    .finish(&run, Format::BookFigures),
            )?;
        }
        COPIES
            .iter()
            .chain(&["depth.arrow", "depth.parquet", "spectrum.arrow", "spectrum.parquet"])
            .for_each(|name| outputs.retire(name));
        let summary = json!({
            "games": info.games,
            "positions": figures.positions(info.min_games),
            "min_games": info.min_games,
            "max_ply": info.max_ply,
            "lower_bounds": info.lower_bounds,
            "run": run,
        });
        outputs.json("book.json", &summary)?;
        outputs.commit()
    }
}
