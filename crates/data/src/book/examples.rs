//! The games that a book's rows point to, in `book-games.arrow`.
//!
//! Which games those are is known only at the end. So every game's details go to a temporary file as it is read, and
//! the table is made from that.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    sync::Arc,
};

use arrow_array::{
    Array, ArrayRef, RecordBatch,
    builder::{StringBuilder, UInt16Builder, UInt64Builder},
    cast::AsArray,
    types::{UInt16Type, UInt64Type},
};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use bytemuck::{Pod, Zeroable};

use super::indexed::IndexedWriter;
use crate::{
    pgn::{self, Date, GameResult, Tag},
    replay::Game,
    table::{Format, Run, arrow_io},
};

const TEXTS: [&str; 7] = ["link", "white", "black", "date", "result", "eco", "opening"];
const BATCH_ROWS: usize = 4096;

/// A game that a book points to. The texts are users'.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ExampleGame {
    /// Its input's name, and its place there.
    pub input: String,
    pub offset: u64,
    /// An http(s) address.
    pub link: Option<String>,
    pub white: String,
    pub black: String,
    pub white_elo: Option<u16>,
    pub black_elo: Option<u16>,
    pub date: Option<Date>,
    pub result: Option<GameResult>,
    pub eco: Option<String>,
    pub opening: Option<String>,
}

impl ExampleGame {
    /// Its link, or else its players and date.
    pub fn label(&self) -> String {
        pgn::label(self.link.as_deref(), &self.white, &self.black, self.date)
    }

    pub(super) fn of(batch: &RecordBatch, row: usize, run: &Run) -> Self {
        let entry = Entry::of(batch, row);
        let [link, white, black, date, result, eco, opening] =
            entry.texts.map(|text| Some(text.to_owned()).filter(|text| !text.is_empty()));
        let [white_elo, black_elo] = entry.head.elos.map(|elo| Some(elo).filter(|&elo| elo > 0));
        Self {
            input: run.inputs.get(entry.head.input as usize).map(|input| input.name.clone()).unwrap_or_default(),
            offset: entry.head.offset,
            link,
            white: white.unwrap_or_default(),
            black: black.unwrap_or_default(),
            white_elo,
            black_elo,
            date: date.and_then(|date| Date::parse(date.as_bytes())),
            result: result.and_then(|result| GameResult::parse(result.as_bytes())),
            eco,
            opening,
        }
    }
}

/// The fixed part of a game's entry in the temporary file. Its texts follow.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Head {
    pub game: u64,
    pub offset: u64,
    pub input: u32,
    /// 0 if unknown.
    elos: [u16; 2],
    lengths: [u8; 8],
}

pub(super) struct Entry<'a> {
    pub head: Head,
    /// Empty if unknown.
    texts: [&'a str; TEXTS.len()],
}

impl<'a> Entry<'a> {
    pub fn of(batch: &'a RecordBatch, row: usize) -> Self {
        let [game, input, offset] =
            [0, 1, 2].map(|column| batch.column(column).as_primitive::<UInt64Type>().value(row));
        let elos = [3, 4]
            .map(|column| batch.column(column).as_primitive::<UInt16Type>())
            .map(|elos| if elos.is_valid(row) { elos.value(row) } else { 0 });
        let texts = std::array::from_fn(|index| batch.column(5 + index).as_string::<i32>().value(row));
        Self { head: Head { game, offset, input: input as u32, elos, ..Head::default() }, texts }
    }
}

/// Appends a game's entry for the temporary file. A text is cut at 255 bytes.
pub(super) fn note(game: &Game<'_>, out: &mut Vec<u8>) {
    let (tags, start) = (game.tags(), out.len());
    let elos = [tags.white_elo().unwrap_or(0), tags.black_elo().unwrap_or(0)];
    let mut head =
        Head { game: game.ordinal(), offset: game.offset(), input: game.input_index() as u32, elos, lengths: [0; 8] };
    out.extend_from_slice(bytemuck::bytes_of(&head));
    let mut lengths = head.lengths.iter_mut();
    let mut add = |text: &[u8]| {
        let text = if text.len() > 255 {
            text[..255].utf8_chunks().next().map_or("", |chunk| chunk.valid()).as_bytes()
        } else {
            text
        };
        out.extend_from_slice(text);
        lengths.next().into_iter().for_each(|length| *length = text.len() as u8);
    };
    let (date, length) = tags.date().map_or(([0; 10], 0), Date::ascii);
    add(&tags.link_tag().map(|tag| tags.utf8(tag)).unwrap_or_default());
    add(&tags.utf8(Tag::White));
    add(&tags.utf8(Tag::Black));
    add(&date[..length]);
    add(game.result().map_or("", GameResult::name).as_bytes());
    add(&tags.utf8(Tag::Eco));
    add(&tags.utf8(Tag::Opening));
    out[start..][..size_of::<Head>()].copy_from_slice(bytemuck::bytes_of(&head));
}

/// Shows every entry of a temporary file.
pub(super) fn read_notes(file: File, mut each: impl FnMut(&Entry<'_>) -> io::Result<()>) -> io::Result<()> {
    let (mut file, mut head, mut bytes) =
        (BufReader::with_capacity(1 << 18, file), Head::default(), [0; 255 * TEXTS.len()]);
    while !file.fill_buf()?.is_empty() {
        file.read_exact(bytemuck::bytes_of_mut(&mut head))?;
        let bytes = &mut bytes[..head.lengths[..TEXTS.len()].iter().map(|&length| usize::from(length)).sum()];
        file.read_exact(bytes)?;
        let mut rest = str::from_utf8(bytes).map_err(io::Error::other)?;
        let texts = std::array::from_fn(|index| {
            let text;
            (text, rest) = rest.split_at_checked(head.lengths[index].into()).unwrap_or_default();
            text
        });
        each(&Entry { head, texts })?;
    }
    Ok(())
}

pub(super) fn schema(run: &Run) -> Schema {
    let numbers = ["game", "input", "offset"].map(|name| Field::new(name, DataType::UInt64, false));
    let elos = ["white_elo", "black_elo"].map(|name| Field::new(name, DataType::UInt16, true));
    let texts = TEXTS.map(|name| Field::new(name, DataType::Utf8, true));
    Schema::new_with_metadata([&numbers[..], &elos, &texts].concat(), run.metadata(Format::BookExamples))
}

pub(super) struct ExampleWriter {
    file: IndexedWriter,
    schema: SchemaRef,
    numbers: [UInt64Builder; 3],
    elos: [UInt16Builder; 2],
    texts: [StringBuilder; TEXTS.len()],
    rows: usize,
}

impl ExampleWriter {
    pub fn new(file: File, parquet: Option<File>, run: &Run) -> io::Result<Self> {
        let (schema, (numbers, elos, texts)) = (Arc::new(schema(run)), Default::default());
        Ok(Self { file: IndexedWriter::new(file, parquet, &schema)?, schema, numbers, elos, texts, rows: 0 })
    }

    /// Games must come in the order of their ordinals.
    pub fn add(&mut self, Entry { head, texts }: &Entry<'_>) -> io::Result<()> {
        self.numbers
            .iter_mut()
            .zip([head.game, head.input.into(), head.offset])
            .for_each(|(column, value)| column.append_value(value));
        self.elos
            .iter_mut()
            .zip(head.elos)
            .for_each(|(column, elo)| column.append_option(Some(elo).filter(|&elo| elo > 0)));
        self.texts
            .iter_mut()
            .zip(texts)
            .for_each(|(column, text)| column.append_option(Some(text).filter(|text| !text.is_empty())));
        self.rows += 1;
        if self.rows == BATCH_ROWS { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        let numbers = self.numbers.iter_mut().map(|column| Arc::new(column.finish()) as ArrayRef);
        let elos = self.elos.iter_mut().map(|column| Arc::new(column.finish()) as ArrayRef);
        let texts = self.texts.iter_mut().map(|column| Arc::new(column.finish()) as ArrayRef);
        self.rows = 0;
        self.file.write(
            &RecordBatch::try_new(self.schema.clone(), numbers.chain(elos).chain(texts).collect()).map_err(arrow_io)?,
        )
    }

    pub fn finish(mut self) -> io::Result<()> {
        if self.rows > 0 {
            self.flush()?;
        }
        self.file.finish()
    }
}
