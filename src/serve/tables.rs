//! What the server has read from its folder.

use std::{
    path::{Path, PathBuf},
    sync::OnceLock,
    time::SystemTime,
};

use super::refusal::Refusal;
use crate::{
    book::Book,
    draw,
    fates::{FateTables, SliceTables},
    players::Roster,
    table::TableError,
};

/// A run of any command that changes what is served replaces one of these.
const WATCHED: [&str; 3] = ["fates.arrow", "book.arrow", "ratings.arrow"];

pub(super) struct Tables {
    pub fates: Option<SliceTables>,
    pub book: Option<Book>,
    pub roster: Roster,

    from: PathBuf,
    stamps: [Option<SystemTime>; WATCHED.len()],
    report: OnceLock<Result<Option<String>, TableError>>,
}

impl Tables {
    pub(super) fn open(from: &Path) -> Result<Self, TableError> {
        let stamps = stamps(from);
        let (has_fates, has_book) = draw::tables_at(from);
        let book = has_book.then(|| Book::open(from)).transpose()?;
        let fates = has_fates.then(|| FateTables::open(from)).transpose()?.map(|tables| tables.total());
        let roster = Roster::new(Some(from).filter(|from| from.exists()))?;

        Ok(Self { fates, book, roster, from: from.to_owned(), stamps, report: OnceLock::new() })
    }

    pub(super) fn is_stale(&self) -> bool {
        stamps(&self.from) != self.stamps
    }

    pub(super) fn has_any(&self) -> bool {
        self.fates.is_some() || self.stamps.iter().any(Option::is_some)
    }

    pub(super) fn book(&self) -> Result<&Book, Refusal> {
        self.book.as_ref().ok_or_else(|| Refusal::not_found("there is no book yet: `chessland book INPUT` makes one"))
    }

    /// Made once, when first asked for.
    pub(super) fn report(&self) -> Result<&str, Refusal> {
        match self.report.get_or_init(|| draw::report(&self.from)) {
            Ok(Some(html)) => Ok(html),
            Ok(None) => Err(Refusal::not_found("there are no tables yet: `chessland fates INPUT` makes some")),
            Err(error) => Err(Refusal::failure(error)),
        }
    }
}

fn stamps(from: &Path) -> [Option<SystemTime>; WATCHED.len()] {
    WATCHED.map(|name| {
        let path = if from.is_file() { from.to_owned() } else { from.join(name) };
        path.metadata().and_then(|file| file.modified()).ok()
    })
}
