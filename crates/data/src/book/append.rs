//! Whether a book can grow, and by which inputs.

use super::{
    Book, BookOptions,
    format::KEPT,
    store::{Block, Indexed},
};
use crate::{
    pgn::SkipReason,
    scan::{Filter, Scan, ScanError, Summary},
    table::{Source, TableError},
};

impl BookOptions {
    /// The options for appending to the book in `out`. What these leave unsaid is as that book was built, and so is
    /// `min_games`, which may be changed afterwards.
    pub fn appending(self) -> Result<Self, ScanError> {
        let book = open_appendable(&self)?;
        Ok(Self {
            slicer: if self.slicer.keys().is_empty() { book.slicer.clone() } else { self.slicer },
            max_ply: self.max_ply.or(book.info.max_ply),
            min_games: book.info.min_games,
            keep_games: self.keep_games || book.info.keeps_games,
            parquet: self.parquet || self.out.join("book.parquet").exists(),
            appendable: true,
            append: true,
            ..self
        })
    }
}

fn open_appendable(options: &BookOptions) -> Result<Book, TableError> {
    if !Book::is_in(&options.out) {
        let problem = "there is no book here to append to: make one with `chessland book --appendable INPUT`";
        return Err(TableError::invalid(&options.out, problem));
    }
    let book = Book::open(&options.out)?;
    if !book.info.appendable {
        let problem = "this book is not appendable: build it again from all its inputs, each of them whole, with `chessland book --appendable`";
        return Err(TableError::invalid(&options.out, problem));
    }
    Ok(book)
}

/// The flag that keeps a scan's book from growing, since its effect depends on the games that came before.
pub(super) fn obstacle(scan: &Scan) -> Option<&str> {
    let mut flags = scan.filter.flags().iter().filter_map(|flag| flag.split(' ').next());
    flags.find(|flag| ["--dedup", "--first"].contains(flag)).or(scan.shard.map(|_| "--shard"))
}

/// What shows that an input was cut off. Its whole has another fingerprint, so appending that would count games twice.
pub(super) fn cut_off(summary: &Summary) -> Option<&str> {
    let warned = summary.warnings.iter().find_map(|warning| warning.split_once(" is cut off"));
    let ends_in_a_game = summary.games.skipped.contains_key(&SkipReason::Truncated);
    warned.map(|(input, _)| input).or(match &summary.inputs[..] {
        _ if !ends_in_a_game => None,
        [only] => Some(&only.name),
        _ => Some("one of the inputs"),
    })
}

/// Keeps the first part of an input out of a book that is meant to grow.
pub(super) fn refuse_cut_off(summary: &Summary, options: &BookOptions) -> Result<(), TableError> {
    let Some(input) = cut_off(summary).filter(|_| options.appendable) else { return Ok(()) };
    let problem = format!(
        "{input} is cut off, and appending the whole of it later would count its games twice: nothing was written. \
         Give the whole input or, if there is no more of it, what `chessland games INPUT -o whole.pgn` saves of it"
    );
    Err(TableError::invalid(&options.out, problem))
}

/// The book that a build adds to.
pub(super) struct Earlier {
    pub book: Book,
}

impl Earlier {
    /// Also returns the scan with the book's filters.
    pub fn open(scan: &Scan, options: &BookOptions) -> Result<(Self, Scan), ScanError> {
        let earlier = Self { book: open_appendable(options)? };
        let (book, given) = (&earlier.book, scan.filter.flags());
        let built_with = BookOptions {
            slicer: book.slicer.clone(),
            max_ply: book.info.max_ply,
            keep_games: book.info.keeps_games,
            temp_dir: None,
            ..options.clone()
        };
        let is_alike = built_with.settings() == BookOptions { temp_dir: None, ..options.clone() }.settings();
        if !is_alike || !(given.is_empty() || given == book.run().filters) {
            return Err(ScanError::misuse(format!(
                "--append keeps the settings that {} was built with ({}): leave the others out",
                options.out.display(),
                [&built_with.settings()[..], &book.run().filters].concat().join(" ")
            )));
        }
        let mut filter = Filter::default();
        for flag in &book.run().filters {
            let (name, value) = flag.split_once(' ').unwrap_or((flag, ""));
            filter = filter.with(name.trim_start_matches('-'), value)?;
        }
        let skim = filter.reading.skim;
        filter.reading = scan.filter.reading.clone();
        filter.reading.skim = skim;
        earlier.copy()?;
        earlier.refuse_repeats(&scan.sources()?)?;
        Ok((earlier, scan.clone().filter(filter)))
    }

    fn copy(&self) -> Result<&Indexed, TableError> {
        self.book.kept.as_ref().ok_or_else(|| self.book.lacks(KEPT))
    }

    /// The copy of its games. An append that was killed may have left more games in the file.
    pub fn blocks(&self) -> Result<impl Iterator<Item = Result<Block, TableError>> + Send, TableError> {
        let (copy, games) = (self.copy()?, self.book.info.games.read);
        let blocks = (0..copy.batch_count()).map(|number| copy.block(number));
        Ok(blocks.take_while(move |block| !block.as_ref().is_ok_and(|block| block.first >= games)))
    }

    /// A stream has a fingerprint only once it has been read, but a URL is known by its name too.
    pub fn refuse_repeats(&self, inputs: &[Source]) -> Result<(), TableError> {
        for (index, input) in inputs.iter().enumerate() {
            let is_same = |old: &&Source| match input.fingerprint.is_empty() {
                true => old.name == input.name && input.name.contains("://"),
                false => old.fingerprint == input.fingerprint,
            };
            let problem = if let Some(old) = self.book.run().inputs.iter().find(is_same) {
                format!("{} is already in this book, as {}", input.name, old.name)
            } else if let Some(twin) = inputs[..index].iter().find(is_same) {
                format!("{} is the same as {}, and would be counted twice", input.name, twin.name)
            } else {
                continue;
            };
            return Err(TableError::invalid(self.book.path(), format!("{problem}: nothing was appended")));
        }
        Ok(())
    }
}
