//! Reads the fates tables back, from an output folder or from a single table.

use std::{collections::HashMap, io, path::Path};

use shakmaty::Square;

use super::{
    BUCKETS, FateTables, Place, Sheet, SliceTables,
    sheet::Column,
    write::{DETAIL_TABLES, Summary},
};
use crate::{
    replay::PieceId,
    table::{Example, Run, TableError},
};

/// In a table from another tool, the columns that are taken for slices.
const SLICE_KEYS: [&str; 7] = ["speed", "rating", "titled", "year", "month", "eco", "result"];
/// Above the move number of any game that is counted.
const MAX_MOVE: usize = 1 << 17;
const A_PIECE: &str = "a piece's starting square";

impl FateTables {
    /// Reads a folder that `fates` wrote, or one table with the columns `piece`, `square`, `survived` and `died`.
    pub fn open(path: &Path) -> Result<Self, TableError> {
        if !path.is_dir() && path.exists() {
            return Self::from_sheet(&Sheet::open(path, "piece")?);
        }
        let Some(fates) = Sheet::in_folder(path, "fates")? else {
            return Err(TableError::invalid(path, "no fates table here: make one with `chessland fates INPUT`"));
        };
        let mut tables = Self::from_sheet(&fates)?;
        let part = |stem| match Sheet::in_folder(path, stem)? {
            Some(sheet) if sheet.run != fates.run => Err(sheet.invalid(OTHER_RUN)),
            sheet => Ok(sheet),
        };
        if let Some(survival) = part("survival")? {
            tables.read_survival(&survival)?;
        }
        match DETAIL_TABLES.map(part) {
            [Ok(None), Ok(None), Ok(None)] => {}
            [captures, lifetimes, occupancy] => {
                let missing = || TableError::invalid(path, "only some of the three tables of --detail are here");
                tables.slices.iter_mut().for_each(|slice| slice.detail = Some(Box::default()));
                tables.read_captures(&captures?.ok_or_else(missing)?)?;
                tables.read_lifetimes(&lifetimes?.ok_or_else(missing)?)?;
                tables.read_occupancy(&occupancy?.ok_or_else(missing)?)?;
            }
        }
        tables.read_summary(&path.join("fates.json"))?;
        Ok(tables)
    }

    /// Whether [`open`](Self::open) would find a table to read.
    pub fn is_in(folder: &Path) -> bool {
        Sheet::find(folder, "fates").is_some()
    }

    fn from_sheet(sheet: &Sheet) -> Result<Self, TableError> {
        let [piece, square, survived, died] = sheet.columns(["piece", "square", "survived", "died"])?;
        let promoted = sheet.optional("promoted");
        let [survived_example, died_example] = ["survived", "died"]
            .map(|fate| ["example", "input", "offset"].map(|part| sheet.optional(&format!("{fate}_{part}"))));
        let run = sheet.run.clone().unwrap_or_else(|| {
            let by = SLICE_KEYS.into_iter().filter(|key| sheet.optional(key).is_some()).map(str::to_owned).collect();
            Run { by, ..Run::default() }
        });
        let mut tables = Self { run, games: None, slices: Vec::new() };
        tables.each_row(sheet, true, |slice, row| {
            let place = Place {
                piece: piece.parse(row, A_PIECE)?,
                square: square.parse(row, "a square")?,
                promoted: promoted.as_ref().map_or(Ok(false), |column| column.flag(row))?,
            };
            let (survived, died) = (survived.count(row)?, died.count(row)?);
            if survived + died > 0 {
                let cell = slice.cells.entry(place).or_default();
                cell.survived += survived;
                cell.died += died;
                cell.survived_example = cell.survived_example.take().or_else(|| example(&survived_example, row));
                cell.died_example = cell.died_example.take().or_else(|| example(&died_example, row));
            }
            Ok(())
        })?;
        if sheet.run.is_none() {
            tables.check_whole().map_err(|problem| sheet.invalid(problem))?;
        }
        Ok(tables)
    }

    /// Each piece has one fate in every game. A table may leave pieces out, but shares of a part of one would mislead.
    fn check_whole(&self) -> Result<(), String> {
        let total = self.total();
        let games = total.games();
        match PieceId::all().map(|piece| (piece, total.games_of(piece))).find(|(_, own)| ![0, games].contains(own)) {
            Some((piece, own)) => {
                Err(format!("it is cut off or filtered: {piece} has fates in {own} of {games} games"))
            }
            None if games == 0 => Err("it counts no game".to_owned()),
            None => Ok(()),
        }
    }

    fn read_survival(&mut self, sheet: &Sheet) -> Result<(), TableError> {
        let [piece, bucket, games, survived] = sheet.columns(["piece", "bucket", "games", "survived"])?;
        self.each_row(sheet, false, |slice, row| {
            let bucket = &mut slice.buckets[bucket.index(row, BUCKETS)?];
            bucket.games = games.count(row)?;
            bucket.survived[piece_index(&piece, row)?] = survived.count(row)?;
            Ok(())
        })
    }

    fn read_captures(&mut self, sheet: &Sheet) -> Result<(), TableError> {
        let [piece, victim, captures, mates] = sheet.columns(["piece", "victim", "captures", "mates"])?;
        self.each_row(sheet, false, |slice, row| {
            let (detail, piece) = (slice.detail.get_or_insert_default(), piece_index(&piece, row)?);
            detail.captures[piece][piece_index(&victim, row)?] += captures.count(row)?;
            detail.mates[piece] += mates.count(row)?;
            Ok(())
        })
    }

    fn read_lifetimes(&mut self, sheet: &Sheet) -> Result<(), TableError> {
        let [piece, number, died, survived] = sheet.columns(["piece", "move", "died", "survived"])?;
        self.each_row(sheet, false, |slice, row| {
            let piece = piece_index(&piece, row)?;
            let counts = slice.detail.get_or_insert_default().at_move(number.index(row, MAX_MOVE)?);
            counts.died[piece] += died.count(row)?;
            counts.survived[piece] += survived.count(row)?;
            Ok(())
        })
    }

    fn read_occupancy(&mut self, sheet: &Sheet) -> Result<(), TableError> {
        let [piece, square, plies] = sheet.columns(["piece", "square", "plies"])?;
        self.each_row(sheet, false, |slice, row| {
            let (piece, square) = (piece_index(&piece, row)?, square.parse::<Square>(row, "a square")?);
            slice.detail.get_or_insert_default().plies[piece][usize::from(square)] += plies.count(row)?;
            Ok(())
        })
    }

    fn read_summary(&mut self, path: &Path) -> Result<(), TableError> {
        let summary: Summary = match std::fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            read => serde_json::from_slice(&read.map_err(TableError::io(path))?)
                .map_err(|error| TableError::invalid(path, format!("the file is damaged ({error})")))?,
        };
        if summary.run.is_some_and(|run| run.id != self.run.id) {
            return Err(TableError::invalid(path, OTHER_RUN));
        }
        let games = &summary.games;
        let parts =
            [games.counted, games.filtered, games.unfinished].into_iter().chain(games.skipped.values().copied());
        if parts.map(u128::from).sum::<u128>() != games.read.into() {
            return Err(TableError::invalid(path, "the file is damaged (its counts do not add up)"));
        }
        self.games = Some(summary.games);
        Ok(())
    }

    /// Hands each row to `read` with the slice that its labels name.
    fn each_row(
        &mut self,
        sheet: &Sheet,
        may_add_slices: bool,
        mut read: impl FnMut(&mut SliceTables, usize) -> Result<(), TableError>,
    ) -> Result<(), TableError> {
        let keys = self.run.by.iter().map(|key| sheet.columns([key]).map(|[column]| column));
        let keys = keys.collect::<Result<Vec<_>, _>>()?;
        let mut places: HashMap<Vec<String>, usize> =
            self.slices.iter().enumerate().map(|(index, slice)| (slice.labels.clone(), index)).collect();
        for row in sheet.rows() {
            let labels: Vec<String> = keys.iter().map(|key| key.text(row).to_owned()).collect();
            let index = match places.get(&labels) {
                Some(&index) => index,
                None if may_add_slices => {
                    places.insert(labels.clone(), self.slices.len());
                    self.slices.push(SliceTables { labels, ..SliceTables::default() });
                    self.slices.len() - 1
                }
                None => return Err(sheet.invalid("it has a slice that the fates table lacks")),
            };
            read(&mut self.slices[index], row)?;
        }
        Ok(())
    }
}

const OTHER_RUN: &str = "it comes from another run than the fates table beside it: remove it, or run `fates` again";

fn piece_index(column: &Column, row: usize) -> Result<usize, TableError> {
    column.parse(row, A_PIECE).map(PieceId::index)
}

fn example([label, input, offset]: &[Option<Column>; 3], row: usize) -> Option<Example> {
    let [label, input, offset] = [label, input, offset].map(|column| column.as_ref().map_or("", |it| it.text(row)));
    let example = Example { input: input.to_owned(), offset: offset.parse().unwrap_or(0), label: label.to_owned() };
    (example != Example::default()).then_some(example)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{fates::testing::random_tables, table::Outputs};

    fn save(tables: &FateTables, folder: &Path) {
        let mut outputs = Outputs::new(folder).unwrap();
        tables.write(&mut outputs).unwrap();
        outputs.commit().unwrap();
    }

    #[test]
    fn tables_read_back_as_they_were_written() {
        for (games, sliced) in [(0, false), (1, false), (90, false), (90, true)] {
            let (folder, tables) = (tempfile::tempdir().unwrap(), random_tables(0..games, sliced));
            save(&tables, folder.path());
            assert_eq!(FateTables::open(folder.path()).unwrap(), tables);
            let single = FateTables::open(&folder.path().join("fates.parquet")).unwrap();
            assert_eq!(single.total().cells, tables.total().cells);
        }
    }

    #[test]
    fn a_run_without_detail_retires_the_detail_of_the_last() {
        let (folder, mut tables) = (tempfile::tempdir().unwrap(), random_tables(0..5, false));
        save(&tables, folder.path());
        tables.slices[0].detail = None;
        save(&tables, folder.path());
        assert_eq!(FateTables::open(folder.path()).unwrap(), tables);
    }

    #[test]
    fn tables_of_different_runs_are_not_mixed() {
        for name in ["survival.arrow", "lifetimes.arrow", "fates.json"] {
            let (ours, theirs) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
            let mut tables = random_tables(0..5, false);
            save(&tables, ours.path());
            tables.run.id = "another".to_owned();
            save(&tables, theirs.path());
            std::fs::copy(theirs.path().join(name), ours.path().join(name)).unwrap();
            let error = FateTables::open(ours.path()).unwrap_err().to_string();
            assert!(error.contains(name) && error.contains("another run"), "{error}");
        }
    }
}
