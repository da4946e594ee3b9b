//! Writes the fates tables. Rows that would hold only zeros are left out.

use arrow_array::RecordBatch;
use serde::{Deserialize, Serialize};
use shakmaty::Square;

use super::{Cell, Detail, FateTables, Place, SliceTables};
use crate::{
    replay::PieceId,
    scan::GameCounts,
    table::{Columns, Format, Outputs, Run, TableError},
};

pub(super) const DETAIL_TABLES: [&str; 3] = ["captures", "lifetimes", "occupancy"];

/// `fates.json`.
#[derive(Serialize, Deserialize)]
pub(super) struct Summary {
    pub games: GameCounts,
    pub run: Option<Run>,
}

/// A row with the slice that it belongs to.
type Sliced<'a, R> = (&'a SliceTables, R);

impl FateTables {
    /// Every table, with its name.
    pub fn tables(&self) -> Vec<(&'static str, RecordBatch)> {
        let mut tables = vec![("fates", self.fates_table()), ("survival", self.survival_table())];
        if self.has_detail() {
            let detail = [self.captures_table(), self.lifetimes_table(), self.occupancy_table()];
            tables.extend(DETAIL_TABLES.into_iter().zip(detail));
        }
        tables
    }

    /// Stages every table, and retires those that an earlier run wrote and this one does not.
    pub fn write(&self, outputs: &mut Outputs) -> Result<(), TableError> {
        self.tables().iter().rev().try_for_each(|(stem, table)| outputs.table(stem, table))?;
        for stem in DETAIL_TABLES {
            outputs.retire(format!("{stem}.arrow"));
            outputs.retire(format!("{stem}.parquet"));
        }
        outputs.retire("fates.json");
        match &self.games {
            Some(games) => outputs.json("fates.json", &Summary { games: games.clone(), run: Some(self.run.clone()) }),
            None => Ok(()),
        }
    }

    fn fates_table(&self) -> RecordBatch {
        let rows: Vec<Sliced<(&Place, &Cell)>> =
            self.rows(|slice| slice.cells.iter().filter(|(_, cell)| cell.survived > 0 || cell.died > 0));
        let mut columns = self
            .labelled(&rows)
            .text("piece", |(_, (place, _))| place.piece.to_string())
            .text("square", |(_, (place, _))| place.square.to_string())
            .flag("promoted", |(_, (place, _))| place.promoted)
            .signed("survived", |(_, (_, cell))| cell.survived)
            .signed("died", |(_, (_, cell))| cell.died);
        for (fate, died) in [("survived", false), ("died", true)] {
            columns = columns
                .text_or_null(&format!("{fate}_example"), |(_, (_, cell))| cell.example(died).map(|game| &game.label))
                .text_or_null(&format!("{fate}_input"), |(_, (_, cell))| cell.example(died).map(|game| &game.input))
                .signed_or_null(&format!("{fate}_offset"), |(_, (_, cell))| cell.example(died).map(|game| game.offset));
        }
        columns.finish_checked(&self.run, Format::Fates)
    }

    fn survival_table(&self) -> RecordBatch {
        let rows =
            self.rows(|slice| per_piece(slice.buckets.len()).filter(|&(_, bucket)| slice.buckets[bucket].games > 0));
        self.labelled(&rows)
            .text("piece", |(_, (piece, _))| piece.to_string())
            .signed("bucket", |&(_, (_, bucket))| bucket as u64)
            .signed("games", |&(slice, (_, bucket))| slice.buckets[bucket].games)
            .signed("survived", |&(slice, (piece, bucket))| slice.buckets[bucket].survived[piece.index()])
            .finish_checked(&self.run, Format::Fates)
    }

    fn captures_table(&self) -> RecordBatch {
        let rows = self.detail_rows(
            |_| 32,
            |detail, piece, victim| {
                let mated = PieceId::king(!piece.color()).index() == victim;
                [detail.captures[piece.index()][victim], if mated { detail.mates[piece.index()] } else { 0 }]
            },
        );
        self.labelled(&rows)
            .text("piece", |(_, (piece, ..))| piece.to_string())
            .text("victim", |&(_, (_, victim, _))| PieceId::from_index(victim).to_string())
            .signed("captures", |(_, (.., [captures, _]))| *captures)
            .signed("mates", |(_, (.., [_, mates]))| *mates)
            .finish_checked(&self.run, Format::Fates)
    }

    fn lifetimes_table(&self) -> RecordBatch {
        let rows = self.detail_rows(
            |detail| detail.moves.len(),
            |detail, piece, number| {
                [detail.moves[number].died[piece.index()], detail.moves[number].survived[piece.index()]]
            },
        );
        self.labelled(&rows)
            .text("piece", |(_, (piece, ..))| piece.to_string())
            .signed("move", |&(_, (_, number, _))| number as u64)
            .signed("died", |(_, (.., [died, _]))| *died)
            .signed("survived", |(_, (.., [_, survived]))| *survived)
            .finish_checked(&self.run, Format::Fates)
    }

    fn occupancy_table(&self) -> RecordBatch {
        let rows = self.detail_rows(|_| 64, |detail, piece, square| [detail.plies[piece.index()][square]]);
        self.labelled(&rows)
            .text("piece", |(_, (piece, ..))| piece.to_string())
            .text("square", |&(_, (_, square, _))| Square::ALL[square].to_string())
            .signed("plies", |(_, (.., [plies]))| *plies)
            .finish_checked(&self.run, Format::Fates)
    }

    fn rows<'a, I: Iterator>(&'a self, of: impl Fn(&'a SliceTables) -> I) -> Vec<Sliced<'a, I::Item>> {
        self.slices.iter().flat_map(|slice| of(slice).map(move |row| (slice, row))).collect()
    }

    /// The rows of a table that has `width` entries for each piece.
    fn detail_rows<const N: usize>(
        &self,
        width: impl Fn(&Detail) -> usize + Copy,
        counts: impl Fn(&Detail, PieceId, usize) -> [u64; N] + Copy,
    ) -> Vec<Sliced<'_, (PieceId, usize, [u64; N])>> {
        self.rows(|slice| {
            let rows = slice.detail.iter().flat_map(move |detail| {
                per_piece(width(detail)).map(move |(piece, index)| (piece, index, counts(detail, piece, index)))
            });
            rows.filter(|(.., counts)| *counts != [0; N])
        })
    }

    /// A table that starts with a column for each key of `--by`.
    fn labelled<'a, R>(&self, rows: &'a [Sliced<'a, R>]) -> Columns<'a, Sliced<'a, R>> {
        let keys = self.run.by.iter().enumerate();
        keys.fold(Columns::of(rows), |columns, (index, key)| columns.text(key, |(slice, _)| &slice.labels[index]))
    }
}

fn per_piece(width: usize) -> impl Iterator<Item = (PieceId, usize)> {
    PieceId::all().flat_map(move |piece| (0..width).map(move |index| (piece, index)))
}
