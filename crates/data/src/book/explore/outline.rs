//! A book's keys and moves in a plain temporary file, for walks through all of it.
//!
//! A walk jumps about. In the book itself each jump would decompress a batch, and here it reads a few hundred bytes.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use bytemuck::{Pod, Zeroable};

use super::Explorer;
use crate::{
    book::disk,
    replay::MoveCode,
    table::{TableError, read_at},
};

/// A page ends with the first position that brings it to this many steps.
const PAGE: u64 = 64;

/// One move of a position, over the wanted slices. A position without a wanted game has one step without a move.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(2))]
pub(super) struct Step {
    key: u64,
    games: u64,
    code: u16,
}

impl Step {
    pub fn new(key: u64, code: MoveCode, games: u64) -> Self {
        Self { key, games, code: code.0 }
    }

    pub fn code(self) -> MoveCode {
        MoveCode(self.code)
    }

    pub fn games(self) -> u64 {
        self.games
    }
}

pub(super) struct Outline {
    /// It has no name, so it goes when the process does.
    file: File,
    folder: PathBuf,
    /// Each page's first key, and the number of its first step. `starts` ends with the number of all steps.
    first_keys: Vec<u64>,
    starts: Vec<u64>,
    page: Vec<Step>,
}

impl Outline {
    pub fn new(explorer: &Explorer<'_>) -> Result<Self, TableError> {
        let (file, folder) = temporary_file(explorer.book.path())?;
        let (mut first_keys, mut starts, mut count) = (Vec::new(), Vec::new(), 0);
        let (mut out, mut steps) = (BufWriter::with_capacity(1 << 20, &file), Vec::new());
        explorer.each_position(|key, rows| {
            if starts.last().is_none_or(|start| count - start >= PAGE) {
                first_keys.push(key);
                starts.push(count);
            }
            explorer.steps(key, rows, &mut steps);
            count += steps.len() as u64;
            out.write_all(bytemuck::cast_slice(&steps)).map_err(TableError::io(&folder))
        })?;
        out.flush().map_err(TableError::io(&folder))?;
        drop(out);
        starts.push(count);
        Ok(Self { file, folder, first_keys, starts, page: Vec::new() })
    }

    pub fn len(&self) -> usize {
        self.starts[self.first_keys.len()] as usize
    }

    /// A position's steps, and the number of the first. There are none if the book lacks it.
    pub fn find(&mut self, key: u64) -> Result<(usize, &[Step]), TableError> {
        let Some(page) = self.first_keys.partition_point(|&first| first <= key).checked_sub(1) else {
            return Ok((0, &[]));
        };
        let start = self.starts[page];
        self.page.resize((self.starts[page + 1] - start) as usize, Step::zeroed());
        read_at(&self.file, start * size_of::<Step>() as u64, bytemuck::cast_slice_mut(&mut self.page))
            .map_err(TableError::io(&self.folder))?;
        let first = self.page.partition_point(|step| { step.key } < key);
        let count = self.page[first..].iter().take_while(|step| { step.key } == key).count();
        Ok((start as usize + first, &self.page[first..first + count]))
    }
}

impl Explorer<'_> {
    /// Fills `steps` from a position's rows.
    pub(super) fn steps(&self, key: u64, rows: &[crate::book::Row], steps: &mut Vec<Step>) {
        steps.clear();
        steps.extend(self.by_move(rows).map(|row| Step::new(key, row.code, row.tally.games())));
        if steps.is_empty() && !rows.is_empty() {
            steps.push(Step::new(key, MoveCode::default(), 0));
        }
    }
}

/// In the system's temporary folder, unless that is memory and the book's own folder can be written to.
fn temporary_file(book: &Path) -> Result<(File, PathBuf), TableError> {
    let system = std::env::temp_dir();
    let beside = book.parent().map(|folder| folder.join(".")).filter(|_| disk::is_in_memory(&system));
    if let Some((folder, Ok(file))) = beside.map(|folder| (folder.clone(), tempfile::tempfile_in(folder))) {
        return Ok((file, folder));
    }
    Ok((tempfile::tempfile_in(&system).map_err(TableError::io(&system))?, system))
}
