//! The tournament's checkpoint: a JSON line for each finished game, appended as it ends.
//!
//! A game's id covers everything that decides its moves, so a run reuses exactly the games that it would play again.

use std::{
    fs::{self, File, TryLockError},
    io::{BufRead, BufReader, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::{Path, PathBuf},
};

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::table::TableError;

const FORMAT_VERSION: u32 = 1;

/// A finished game.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub(super) id: u64,
    pub white: String,
    pub black: String,
    pub round: u32,
    /// 0 if White won, 1 for a draw, 2 if Black won.
    pub(super) result: usize,
    /// The rule that ended it, or who forfeited and why.
    pub ending: String,
    /// As PGN's tag of that name.
    pub(super) termination: String,
    /// In SAN, separated by spaces.
    pub(super) moves: String,
}

impl Record {
    pub(super) const NORMAL: &'static str = "normal";

    /// A game that was changed on the disk must not pass for one that was played.
    fn checksum(&self) -> u64 {
        let Self { id, white, black, round, result, ending, termination, moves } = self;
        xxh3_64(format!("{id}\n{white}\n{black}\n{round}\n{result}\n{ending}\n{termination}\n{moves}").as_bytes())
    }

    fn is_sound(&self, checksum: u64) -> bool {
        self.result <= 2 && self.checksum() == checksum
    }

    pub fn is_forfeit(&self) -> bool {
        self.termination != Self::NORMAL
    }
}

/// What a run was asked to play.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// As the command line names them.
    pub players: Vec<String>,
    /// If there are any, only the pairs with one of these names play.
    pub gauntlet: Vec<String>,
    pub self_play: bool,
    /// For each ordered pair.
    pub games: u32,
    pub seed: u64,
    /// As `--anchor` gave it.
    pub anchor: Option<String>,
    /// Whether it had `--anchors roster`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub on_ladder: bool,
    /// Whether it had `--openings`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_openings: bool,
}

impl Entry {
    pub const MAX_GAMES: u32 = 10_000_000;
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    Format(u32),
    Entry(Entry),
    /// With its [checksum](Record::checksum).
    Game(Record, u64),
}

pub struct Journal {
    path: PathBuf,
    /// Locked, so that two runs cannot share a folder.
    file: File,
    length: u64,
    /// Where each game's line is.
    games: HashMap<u64, Range<u64>>,
    last_entry: Option<Entry>,
}

impl Journal {
    pub const FILE: &'static str = "tournament.journal";

    /// Opens or starts a folder's journal. `fresh` forgets what it held.
    pub fn open(folder: &Path, fresh: bool) -> Result<Self, TableError> {
        let path = folder.join(Self::FILE);
        fs::create_dir_all(folder).map_err(TableError::io(folder))?;
        // Not opened to append, since Windows cannot shorten such a file.
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(&path)
            .map_err(TableError::io(&path))?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(TableError::invalid(folder, "another tournament is running in this folder"));
        }
        let mut journal = Self { path, file, length: 0, games: HashMap::new(), last_entry: None };
        if !fresh {
            journal.read()?;
        }
        // This drops the half line that a kill may leave.
        journal.file.set_len(journal.length).map_err(TableError::io(&journal.path))?;
        if journal.length == 0 {
            journal.append(&Line::Format(FORMAT_VERSION))?;
        }
        Ok(journal)
    }

    pub fn last_entry(&self) -> Option<&Entry> {
        self.last_entry.as_ref()
    }

    pub fn enter(&mut self, entry: &Entry) -> Result<(), TableError> {
        if self.last_entry() != Some(entry) {
            self.append(&Line::Entry(entry.clone()))?;
            self.last_entry = Some(entry.clone());
        }
        Ok(())
    }

    pub fn games(&self) -> u64 {
        self.games.len() as u64
    }

    pub(super) fn has(&self, id: u64) -> bool {
        self.games.contains_key(&id)
    }

    pub(super) fn add(&mut self, record: Record) -> Result<(), TableError> {
        let (id, checksum) = (record.id, record.checksum());
        let place = self.append(&Line::Game(record, checksum))?;
        self.games.insert(id, place);
        Ok(())
    }

    /// A game that it [`has`](Self::has).
    pub(super) fn get(&self, id: u64) -> Result<Record, TableError> {
        let (place, mut file) = (&self.games[&id], &self.file);
        let mut text = vec![0; (place.end - place.start) as usize];
        file.seek(SeekFrom::Start(place.start))
            .and_then(|_| file.read_exact(&mut text))
            .map_err(TableError::io(&self.path))?;
        match serde_json::from_slice(&text) {
            Ok(Line::Game(record, sum)) if record.id == id && record.is_sound(sum) => Ok(record),
            _ => Err(TableError::invalid(&self.path, "it was changed during the run")),
        }
    }

    fn read(&mut self) -> Result<(), TableError> {
        let (mut reader, mut text) = (BufReader::new(&self.file), Vec::new());
        for number in 1.. {
            text.clear();
            reader.read_until(b'\n', &mut text).map_err(TableError::io(&self.path))?;
            if text.last() != Some(&b'\n') {
                break;
            }
            let place = self.length..self.length + text.len() as u64;
            self.length = place.end;
            let invalid = |problem: String| Err(TableError::invalid(&self.path, problem));
            match serde_json::from_slice(&text) {
                Ok(Line::Format(..=FORMAT_VERSION)) => {}
                Ok(Line::Format(newer)) => return invalid(format!("it has format version {newer}: upgrade chessland")),
                Ok(Line::Entry(entry)) if entry.games <= Entry::MAX_GAMES => self.last_entry = Some(entry),
                Ok(Line::Game(record, sum)) if record.is_sound(sum) => drop(self.games.insert(record.id, place)),
                _ => return invalid(format!("line {number} is damaged: delete it, or start again with --fresh")),
            }
        }
        Ok(())
    }

    fn append(&mut self, line: &Line) -> Result<Range<u64>, TableError> {
        let text = serde_json::to_string(line).expect("a line is plain data") + "\n";
        let end = SeekFrom::Start(self.length);
        if let Err(error) = self.file.seek(end).and_then(|_| self.file.write_all(text.as_bytes())) {
            // Should another game still fit on the disk, it must not follow half a line.
            let _ = self.file.set_len(self.length);
            return Err(TableError::io(&self.path)(error));
        }
        let start = self.length;
        self.length += text.len() as u64;
        Ok(start..self.length)
    }
}
