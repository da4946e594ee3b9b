//! Counting fates, and reading them back.

use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use shakmaty::Square;

use crate::{
    PieceId, Scan, ScanError, SliceKey, Summary,
    fates::{self, FateTables},
    scan::Resume,
};

/// What `chessland fates` does.
#[derive(Clone, Debug, Default)]
pub struct FatesJob {
    by: Vec<SliceKey>,
    detail: bool,
    out: Option<(PathBuf, Resume)>,
}

impl FatesJob {
    /// Counts these slices apart, in one pass.
    pub fn by(self, keys: &[SliceKey]) -> Self {
        Self { by: keys.to_vec(), ..self }
    }

    /// Also counts who captures whom, when pieces die, and the plies that they spend on each square.
    pub fn detail(self, detail: bool) -> Self {
        Self { detail, ..self }
    }

    /// Also writes the tables to a folder, with checkpoints on the way.
    pub fn out(self, folder: impl Into<PathBuf>, resume: Resume) -> Self {
        Self { out: Some((folder.into(), resume)), ..self }
    }

    /// Scans and counts.
    pub fn run(&self, scan: &Scan) -> Result<(Fates, Summary), ScanError> {
        let (tables, summary) = match &self.out {
            Some((folder, resume)) => fates::run(scan, &self.by, self.detail, folder, *resume)?,
            None => fates::count(scan, &self.by, self.detail)?,
        };
        Ok((Fates(tables), summary))
    }
}

/// What became of each piece. Its numbers are summed over any slices, which the tables keep apart.
#[derive(Clone, Debug)]
pub struct Fates(pub(crate) FateTables);

impl Fates {
    /// Reads a folder that a job wrote, or one table of fates.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ScanError> {
        Ok(Self(FateTables::open(path.as_ref())?))
    }

    /// How many games were counted.
    pub fn games(&self) -> u64 {
        self.0.total().games()
    }

    /// The share of games in which a piece was alive at the end, unless there were no games.
    pub fn survival(&self, piece: PieceId) -> Option<f64> {
        Some(self.0.total().survival(piece)?.rate)
    }

    /// In how many games a piece stood on a square at the end, and in how many it died there.
    pub fn survived_and_died(&self, piece: PieceId, square: Square) -> (u64, u64) {
        self.0.total().survived_and_died(piece, square)
    }

    /// The tables by name: `fates`, `survival`, and with detail `captures`, `lifetimes` and `occupancy`.
    pub fn tables(&self) -> Vec<(&'static str, RecordBatch)> {
        self.0.tables()
    }
}
