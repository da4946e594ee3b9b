//! A stored book's answers, as tables.

use std::{path::PathBuf, sync::Arc};

use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray, UInt64Array};
use chessland::{
    BookPosition, Cancel, ScanError, parse_position,
    shakmaty::{Chess, Move, Position, san::SanPlus},
};
use pyo3::prelude::*;

use crate::{errors::raised, job::Job, tables::Batch};

#[pyclass(frozen, module = "chessland._native")]
pub struct Book(pub chessland::Book);

fn counts<T>(rows: &[T], count: impl Fn(&T) -> Option<u64>) -> ArrayRef {
    Arc::new(rows.iter().map(|row| count(row).map(|count| count as i64)).collect::<Int64Array>())
}

fn texts<T>(rows: &[T], text: impl Fn(&T) -> Option<String>) -> ArrayRef {
    Arc::new(rows.iter().map(text).collect::<StringArray>())
}

fn batch(columns: impl IntoIterator<Item = (&'static str, ArrayRef)>) -> Batch {
    let columns = columns.into_iter().map(|(name, column)| (name, column, true));
    Batch(RecordBatch::try_from_iter_with_nullable(columns).expect("every column has a value for each row"))
}

fn uci(position: &Chess, played: Move) -> String {
    played.to_uci(position.castles().mode()).to_string()
}

impl Book {
    fn find(&self, text: &str) -> Result<(Chess, BookPosition), ScanError> {
        let position = parse_position(text)?;
        self.0.position(&position).map(|found| (position, found))
    }
}

#[pymethods]
impl Book {
    #[new]
    fn open(path: PathBuf) -> PyResult<Self> {
        chessland::Book::open(path).map(Self).map_err(raised)
    }

    /// The position's key and totals, and a row for each move.
    fn query(&self, text: &str) -> PyResult<(u64, [u64; 3], Batch)> {
        let (position, BookPosition { key, white, draws, black, moves, .. }) = self.find(text).map_err(raised)?;
        let table = batch([
            ("uci", texts(&moves, |next| Some(uci(&position, next.played)))),
            ("san", texts(&moves, |next| Some(SanPlus::from_move(position.clone(), next.played).to_string()))),
            ("white", counts(&moves, |next| Some(next.white))),
            ("draws", counts(&moves, |next| Some(next.draws))),
            ("black", counts(&moves, |next| Some(next.black))),
            ("mean_rating", counts(&moves, |next| next.mean_rating)),
        ]);
        Ok((key, [white, draws, black], table))
    }

    /// A row for each position, which is all null for a missing one.
    fn lookup(this: Py<Self>, positions: Vec<Option<String>>) -> Job {
        let cancel = Cancel::default();
        Job::start(cancel.clone(), move |outbox| {
            let mut rows = Vec::with_capacity(positions.len());
            for (index, text) in positions.iter().enumerate() {
                cancel.check()?;
                let in_its_place =
                    |error: ScanError| ScanError::new(error.kind(), format!("position {index}: {error}"));
                let found = text.as_deref().map(|text| this.get().find(text)).transpose().map_err(in_its_place)?;
                rows.push(found.map(|(position, found)| {
                    let commonest = found.moves.first().map(|next| uci(&position, next.played));
                    (found.key, [found.white, found.draws, found.black], commonest)
                }));
            }
            let keys: UInt64Array = rows.iter().map(|row| Some(row.as_ref()?.0)).collect();
            let table = batch([
                ("position", texts(&positions, Option::clone)),
                ("key", Arc::new(keys) as ArrayRef),
                ("white", counts(&rows, |row| Some(row.as_ref()?.1[0]))),
                ("draws", counts(&rows, |row| Some(row.as_ref()?.1[1]))),
                ("black", counts(&rows, |row| Some(row.as_ref()?.1[2]))),
                ("move", texts(&rows, |row| row.as_ref()?.2.clone())),
            ]);
            outbox.send(table).map(|()| None)
        })
    }
}
