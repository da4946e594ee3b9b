//! The tables and models that players use: the user's own where there are any, or else the built-in ones.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use serde::Deserialize;
use shakmaty::Square;
use xxhash_rust::xxh3::xxh3_64;

use super::{book::Openings, fate::FateCounts};
use crate::{
    book::Book,
    engine::Weights,
    fates::FateTables,
    learn::{BlindNet, MentalNet, Model, MoveTree},
    replay::PieceId,
    table::TableError,
};

const FATES: &[u8] = include_bytes!("../../assets/fates.csv");
const BOOK: &[u8] = include_bytes!("../../assets/book.csv");
const FATES_FILE: &str = "fates.arrow";
const BOOK_FILE: &str = "book.arrow";
const TESTED: &str = "the built-in tables are tested";

/// A table or model in memory.
pub struct Loaded<T> {
    pub value: Arc<T>,
    pub(super) fingerprint: u64,
    /// For the user, if it may not be the one they expect.
    pub note: Option<String>,
}

/// Loads each thing once, when a player first needs it.
#[derive(Default)]
pub struct Library {
    from: Option<PathBuf>,
    /// If that is one file: the name that a folder would have it under.
    file: Option<&'static str>,
    fates: OnceLock<Loaded<FateCounts>>,
    book: OnceLock<Loaded<Openings>>,
    blind: OnceLock<Loaded<BlindNet>>,
    tree: OnceLock<Loaded<MoveTree>>,
    mental: OnceLock<Loaded<MentalNet>>,
    weights: OnceLock<Loaded<Weights>>,
}

impl Library {
    /// `from` is an output folder, or one table or model.
    pub fn new(from: Option<&Path>) -> Result<Self, TableError> {
        from.map(|path| fs::metadata(path).map_err(TableError::io(path))).transpose()?;
        let file = from.filter(|path| !path.is_dir()).map(identify).transpose()?;
        Ok(Self { from: from.map(Path::to_owned), file, ..Self::default() })
    }

    pub(super) fn fates(&self) -> Result<&Loaded<FateCounts>, TableError> {
        once(&self.fates, || {
            let holds_fates =
                |path: &&Path| if path.is_dir() { FateTables::is_in(path) } else { self.file == Some(FATES_FILE) };
            let own = self.from.as_deref().filter(holds_fates);
            let counts = own.map_or_else(|| Ok(built_in_fates()), read_fates)?;
            let numbers = counts.as_flattened().iter().flat_map(|&(lived, died)| [lived, died]);
            let fingerprint = xxh3_64(&numbers.flat_map(u64::to_le_bytes).collect::<Vec<_>>());
            let pieces = counts.iter().filter(|squares| squares.iter().any(|&fates| fates != (0, 0))).count();
            let note = match own {
                Some(path) => (pieces < 32).then(|| format!("{} has only {pieces} of the 32 pieces", path.display())),
                None => Some(self.built_in_note("fates table", "Lichess games", "fates")),
            };
            Ok(Loaded { value: Arc::new(counts), fingerprint, note })
        })
    }

    pub(super) fn book(&self) -> Result<&Loaded<Openings>, TableError> {
        once(&self.book, || {
            if let Some(path) = self.file_named(BOOK_FILE) {
                let book = Book::open(&path)?;
                let fingerprint = xxh3_64(book.run().id.as_bytes());
                return Ok(Loaded { value: Arc::new(Openings::Own(Box::new(book))), fingerprint, note: None });
            }
            let rows = csv::Reader::from_reader(BOOK).deserialize().collect::<Result<_, _>>().expect(TESTED);
            let note = Some(self.built_in_note("book", "masters' games", "book"));
            Ok(Loaded { value: Arc::new(Openings::BuiltIn(rows)), fingerprint: xxh3_64(BOOK), note })
        })
    }

    pub fn blind(&self) -> Result<&Loaded<BlindNet>, TableError> {
        once(&self.blind, || self.model())
    }

    pub(super) fn tree(&self) -> Result<&Loaded<MoveTree>, TableError> {
        once(&self.tree, || self.model())
    }

    pub fn mental(&self) -> Result<&Loaded<MentalNet>, TableError> {
        once(&self.mental, || self.model())
    }

    pub(super) fn weights(&self) -> Result<&Loaded<Weights>, TableError> {
        once(&self.weights, || self.model())
    }

    /// Few users train, so here it is their own model that gets a note.
    fn model<M: Model>(&self) -> Result<Loaded<M>, TableError> {
        let Some(path) = self.file_named(M::FILE) else {
            let other = self.file.filter(|file| ![FATES_FILE, BOOK_FILE].contains(file));
            let note = other.map(|other| format!("--from is a {other}: using the built-in {}", M::FILE));
            return Ok(Loaded { value: Arc::new(M::built_in()), fingerprint: xxh3_64(M::BUILT_IN), note });
        };
        let bytes = fs::read(&path).map_err(TableError::io(&path))?;
        let note = Some(format!("using the model {}", path.display()));
        Ok(Loaded { value: Arc::new(M::read(&path, &bytes)?), fingerprint: xxh3_64(&bytes), note })
    }

    /// The file of this name in the folder, or the one file given if it is of that kind.
    fn file_named(&self, name: &str) -> Option<PathBuf> {
        let from = self.from.as_deref()?;
        match self.file {
            Some(file) => (file == name).then(|| from.to_owned()),
            None => Some(from.join(name)).filter(|path| path.exists()),
        }
    }

    fn built_in_note(&self, table: &str, source: &str, command: &str) -> String {
        match &self.from {
            Some(from) => format!("{} holds no {table}: using the built-in one, from {source}", from.display()),
            None => {
                format!("using the built-in {table}, from {source}; --from DIR uses one from `chessland {command}`")
            }
        }
    }
}

/// What a file holds, by its content. If nothing, its name says which reader's complaint is the likeliest to help.
fn identify(path: &Path) -> Result<&'static str, TableError> {
    fn model<M: Model>(path: &Path) -> Result<(), TableError> {
        // Far above any model, and far below an archive given by mistake.
        let mut bytes = Vec::new();
        File::open(path).and_then(|file| file.take(256 << 20).read_to_end(&mut bytes)).map_err(TableError::io(path))?;
        M::read(path, &bytes).map(drop)
    }
    type Check = fn(&Path) -> Result<(), TableError>;
    let readers: [(&str, Check); 6] = [
        (BOOK_FILE, |path| Book::open(path).map(drop)),
        (BlindNet::FILE, model::<BlindNet>),
        (MentalNet::FILE, model::<MentalNet>),
        (MoveTree::FILE, model::<MoveTree>),
        (Weights::FILE, model::<Weights>),
        (FATES_FILE, |path| FateTables::open(path).map(drop)),
    ];
    let (name, mut complaints) = (path.file_name().unwrap_or_default().to_string_lossy(), Vec::new());
    for (file, check) in readers {
        let (stem, extension) = file.split_once('.').unwrap_or_default();
        match check(path) {
            Ok(()) => return Ok(file),
            Err(error) => complaints.push(((name.ends_with(extension), name.contains(stem)), error)),
        }
    }
    Err(complaints.into_iter().max_by_key(|(likeness, _)| *likeness).expect("there are readers").1)
}

/// A failure is not remembered, so a server can try again once the file is mended.
fn once<T>(cell: &OnceLock<T>, load: impl FnOnce() -> Result<T, TableError>) -> Result<&T, TableError> {
    match cell.get() {
        Some(loaded) => Ok(loaded),
        None => load().map(|loaded| cell.get_or_init(|| loaded)),
    }
}

fn read_fates(path: &Path) -> Result<FateCounts, TableError> {
    let total = FateTables::open(path)?.total();
    if total.games() == 0 {
        return Err(TableError::invalid(path, "the fates table counts no game"));
    }
    let of_piece = |index| Square::ALL.map(|square| total.survived_and_died(PieceId::from_index(index), square));
    Ok(std::array::from_fn(of_piece))
}

fn built_in_fates() -> FateCounts {
    #[derive(Deserialize)]
    struct Row {
        piece: String,
        square: String,
        survived: u64,
        died: u64,
    }

    let mut counts = [[(0, 0); 64]; 32];
    for row in csv::Reader::from_reader(FATES).deserialize() {
        let Row { piece, square, survived, died } = row.expect(TESTED);
        let (piece, square): (PieceId, Square) = (piece.parse().expect(TESTED), square.parse().expect(TESTED));
        counts[piece.index()][square as usize] = (survived, died);
    }
    counts
}
