//! A row for each game, in input order.

mod text;

use std::{
    io::{self, Write},
    path::Path,
};

use arrow_array::RecordBatch;

use crate::{
    packed::{self, Container, Extras, PackedWriter},
    replay::{Chunk, Game, Status},
    scan::{Consumer, InOrder, Needs, Scan, ScanError, Summary},
    table::{Run, TableError},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Format {
    /// A JSON object on each line
    Jsonl,
    Csv,
    /// Standard PGN, mainline only
    Pgn,
    /// An Arrow IPC file with -o, and a stream without
    Arrow,
    /// An Arrow IPC stream
    ArrowStream,
    Parquet,
}

impl Format {
    /// The format that a file's name asks for.
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "jsonl" | "ndjson" | "json" => Self::Jsonl,
            "csv" => Self::Csv,
            "pgn" => Self::Pgn,
            "arrow" | "feather" | "ipc" => Self::Arrow,
            "arrows" => Self::ArrowStream,
            "parquet" => Self::Parquet,
            _ => return None,
        })
    }

    pub fn container(self) -> Option<Container> {
        match self {
            Self::Jsonl | Self::Csv | Self::Pgn => None,
            Self::Arrow => Some(Container::ArrowFile),
            Self::ArrowStream => Some(Container::ArrowStream),
            Self::Parquet => Some(Container::Parquet),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Export {
    pub format: Format,
    pub extras: Extras,
    pub include_skipped: bool,
}

enum Destination<W: Write + Send> {
    Text(W),
    Packed(Box<PackedWriter<W>>),
}

enum Piece {
    Text(Vec<u8>),
    Rows(RecordBatch),
}

struct Exporter<'a, W: Write + Send> {
    export: Export,
    destination: &'a InOrder<Piece, Destination<W>>,
    name: &'a Path,
}

impl Export {
    /// Scans and writes. `name` is what errors call the destination.
    pub fn run(self, scan: &Scan, mut out: impl Write + Send, name: &Path) -> Result<Summary, ScanError> {
        let run = Run { inputs: scan.sources()?, ..scan.new_run(&Default::default())? };
        let destination = match self.format.container() {
            Some(container) => {
                PackedWriter::new(out, container, self.extras, &run).map(|writer| Destination::Packed(Box::new(writer)))
            }
            None if self.format == Format::Csv => {
                text::csv_header(self.extras, &mut out).map(|()| Destination::Text(out))
            }
            None => Ok(Destination::Text(out)),
        };
        let destination = InOrder::new(destination.map_err(TableError::io(name))?);
        let mut exporters: Vec<_> =
            (0..scan.threads).map(|_| Exporter { export: self, destination: &destination, name }).collect();
        let summary = scan.consume(&mut exporters)?;
        match destination.into_inner() {
            Destination::Text(mut out) => out.flush(),
            Destination::Packed(writer) => writer.finish(),
        }
        .map_err(TableError::io(name))?;
        Ok(summary)
    }

    fn piece(self, games: &[Game<'_>]) -> io::Result<Piece> {
        let write = match self.format {
            Format::Jsonl => text::jsonl,
            Format::Csv => text::csv,
            Format::Pgn => text::pgn,
            _ => return Ok(Piece::Rows(packed::to_batch(games, self.extras))),
        };
        let mut text = Vec::new();
        write(games, self.extras, &mut text)?;
        Ok(Piece::Text(text))
    }
}

impl<W: Write + Send> Consumer for Exporter<'_, W> {
    fn needs(&self) -> Needs {
        Needs { comments: self.export.extras.clocks || self.export.extras.evals, ..Needs::EVERYTHING }
    }

    fn consume(&mut self, chunk: Chunk<'_>, turn: u64) -> Result<(), ScanError> {
        let games = chunk.games();
        let is_shown = |game: &Game| {
            game.status() == Status::Ok || (self.export.include_skipped && game.status() != Status::Filtered)
        };
        let written = self.export.piece(&games.filter(is_shown).collect::<Vec<_>>()).and_then(|piece| {
            self.destination.hand_in(turn, piece, |destination, piece| match (destination, piece) {
                (Destination::Text(out), Piece::Text(text)) => out.write_all(&text),
                (Destination::Packed(writer), Piece::Rows(rows)) => writer.write(rows),
                _ => unreachable!("one format makes both"),
            })
        });
        Ok(written.map_err(TableError::io(self.name))?)
    }
}
