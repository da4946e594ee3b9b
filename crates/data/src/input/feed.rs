//! Opens the inputs one after another, and hands out their text in order.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    path::Path,
    sync::Arc,
};

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{
    Block, Closing, InputError, Item, Opening, Piece, Shard,
    buffer::Pool,
    frames,
    http::Download,
    input::Place,
    shard,
    sniff::{self, Kind},
    source::{Bytestream, Odometer},
    stream::{self, TextStream},
    zip::Zip,
};
use crate::table::{Part, Source, map_range};

/// A plain file is mapped this much at a time, so that its pages are released as the scan goes.
const SEGMENT: u64 = 4 << 20;
/// How much of a stream's start stands for its content.
const STREAM_SAMPLE: usize = 64 << 10;

/// A place in a run's inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub item: usize,
    /// Which file of a zip.
    pub member: usize,
    /// In the text; for a table, in rows.
    pub offset: u64,
    /// A frame at or before that: its place in the file and in the text.
    pub frame: Option<(u64, u64)>,
}

pub struct Feed {
    items: Vec<Item>,
    /// A shard's range of each item.
    ranges: Option<Vec<Range<u64>>>,
    /// Where the run starts.
    from: Position,
    next_item: usize,
    ready: VecDeque<Piece>,
    name: String,
    reading: Option<Reading>,
    zip: Option<(Zip, Odometer, Opening)>,
    blocks: Pool,
    frames: Pool,
}

enum Reading {
    Mapped {
        file: Arc<File>,
        range: Range<u64>,
        closing: Closing,
    },
    Frames {
        stream: Bytestream,
        until: NextShard,
    },
    Stream(TextStream),
    /// What follows the frames that could be decoded side by side.
    LastFrames(TextStream, NextShard),
}

/// The frame at which a shard stops, and the file, to read on to the next shard's first game.
type NextShard = Option<(u64, File)>;

impl Feed {
    pub fn new(items: Vec<Item>, shard: Option<Shard>, from: Position) -> Result<Self, InputError> {
        let ranges = shard.map(|shard| shard.ranges(&items)).transpose()?;
        let (ready, name, blocks, frames) = Default::default();
        Ok(Self { items, ranges, from, next_item: from.item, ready, name, reading: None, zip: None, blocks, frames })
    }

    /// How many pzstd frames are being decoded, or still have a reader.
    pub fn frames_in_use(&self) -> usize {
        self.frames.borrowers()
    }

    /// How many of the inputs' own bytes there are to read, if that is known.
    pub fn size(&self) -> Option<u64> {
        match &self.ranges {
            Some(ranges) => Some(ranges.iter().map(|range| range.end - range.start).sum()),
            None => self.items.iter().map(|item| item.size).sum(),
        }
    }

    /// Whether the input in hand was found in a folder or a zip, and not named by the user.
    pub fn may_pass_over(&self) -> bool {
        self.zip.is_some() || self.items[self.next_item - 1].in_folder
    }

    pub fn next(&mut self) -> Result<Option<Piece>, InputError> {
        while self.ready.is_empty() {
            let step = if let Some(reading) = self.reading.take() {
                self.read(reading)
            } else if let Some((zip, odometer, opening)) = self.zip.take() {
                self.open_member(zip, odometer, opening)
            } else if self.next_item < self.items.len() {
                self.next_item += 1;
                self.open(self.next_item - 1)
            } else {
                return Ok(None);
            };
            step.map_err(|error| InputError::new(&self.name, error))?;
        }
        Ok(self.ready.pop_front())
    }

    fn open(&mut self, index: usize) -> io::Result<()> {
        let item = self.items[index].clone();
        self.name.clone_from(&item.name);
        let range = self.ranges.as_ref().map(|ranges| ranges[index].clone());
        if range.as_ref().is_some_and(Range::is_empty) && item.size != Some(0) {
            return Ok(());
        }
        let position =
            if index == self.from.item { self.from } else { Position { item: index, ..Position::default() } };
        let fingerprint = item.fingerprint().map_err(|error| io::Error::other(error.problem))?;
        let source = Source { name: item.name.clone(), fingerprint, part: None };
        let mut opening = Opening { source, position, skip: position.offset, offset: 0 };
        let mut size = 0;
        let mut stream = match &item.place {
            Place::Path(path) => Bytestream::new(File::open(path)?),
            Place::Stdin => Bytestream::new(io::stdin()),
            Place::Memory(content) => Bytestream::new(io::Cursor::new(content.clone())),
            Place::Url => {
                let download = Download::open(&item.name)?;
                size = download.size.unwrap_or(0);
                self.items[index].size = download.size;
                Bytestream::new(download)
            }
        };
        if item.size.is_none() {
            opening.source.fingerprint = format!("{:016x}", xxh3_64_with_seed(stream.peek(STREAM_SAMPLE), size));
        }

        let kind = sniff::kind(stream.peek(sniff::HEAD), &item.name);
        let has_frames = frames::starts_frames(&mut stream, &item.name);
        if let (Place::Path(path), Some(size @ 1..)) = (&item.place, item.size) {
            let range = range.clone().unwrap_or(0..size);
            opening.source.part =
                (range != (0..size)).then_some(Part { start: range.start, end: range.end, size, text: None });
            match kind {
                Kind::Text => return self.open_mapped(File::open(path)?, range, size, opening),
                Kind::Zstd if has_frames => return self.open_frames(path, range, size, opening),
                Kind::Table => {
                    self.table(opening, File::open(path)?);
                    return Ok(());
                }
                // What cannot be split goes whole to the shard that has its first byte.
                _ if range.start > 0 => return Ok(()),
                _ => opening.source.part = None,
            }
        }
        if has_frames {
            self.start(opening, Reading::Frames { stream, until: None });
            return Ok(());
        }
        let odometer = stream.odometer();
        self.open_stream(stream, odometer, opening, item.in_folder)
    }

    /// A checkpoint at the end of a text names the next member, which only a zip has.
    fn was_read(&self, opening: &Opening) -> bool {
        self.zip.is_none() && opening.position.member > 0
    }

    fn start(&mut self, opening: Opening, reading: Reading) {
        if !self.was_read(&opening) {
            self.ready.push_back(Piece::Start(opening));
            self.reading = Some(reading);
        }
    }

    fn table(&mut self, opening: Opening, file: File) {
        if !self.was_read(&opening) {
            self.ready.extend([Piece::Start(opening), Piece::Table(file), Piece::End(Closing::Whole)]);
        }
    }

    fn open_mapped(&mut self, file: File, range: Range<u64>, size: u64, mut opening: Opening) -> io::Result<()> {
        let start = shard::plain_boundary(&file, range.start, size)?.max(opening.position.offset);
        let end = shard::plain_boundary(&file, range.end, size)?;
        (opening.offset, opening.skip) = (start, 0);
        let closing = if end < size { Closing::Shard } else { Closing::Whole };
        self.start(opening, Reading::Mapped { file: Arc::new(file), range: start..end, closing });
        Ok(())
    }

    fn open_frames(&mut self, path: &Path, range: Range<u64>, size: u64, mut opening: Opening) -> io::Result<()> {
        let mut file = File::open(path)?;
        let [start, end] = [range.start, range.end]
            .map(|cut| if cut == size { Ok(size) } else { shard::frame_boundary(&file, cut, size) });
        let (start, end) = (start?, end?);
        if start == end {
            return Ok(());
        }
        opening.source.part = ((start, end) != (0, size)).then_some(Part { start, end, size, text: Some(0) });
        if start > 0 {
            opening.source.name = Part::name_from(&opening.source.name, start);
            opening.skip = opening.skip.max(shard::overlap(File::open(path)?, start)?.0.len() as u64);
        }
        let (place, offset) = opening.position.frame.unwrap_or((start, 0));
        (opening.offset, opening.skip) = (offset, opening.skip.saturating_sub(offset));
        file.seek(SeekFrom::Start(place))?;
        let until = if end < size { Some((end, File::open(path)?)) } else { None };
        self.start(opening, Reading::Frames { stream: Bytestream::starting_at(file.take(end - place), place), until });
        Ok(())
    }

    fn open_stream(
        &mut self,
        stream: Bytestream,
        odometer: Odometer,
        opening: Opening,
        may_pass: bool,
    ) -> io::Result<()> {
        let is_member = self.zip.is_some();
        let reported = if is_member { odometer.get() } else { 0 };
        match stream::unwrap(stream, &self.name)? {
            (Kind::Zip, stream) if !is_member => {
                self.zip = Some((
                    Zip::new(stream),
                    odometer,
                    Opening { position: Position { member: 0, ..opening.position }, ..opening },
                ))
            }
            (Kind::Zip, _) => return Err(super::invalid("a zip within a zip: unzip the outer one first")),
            (Kind::Foreign(problem), _) if may_pass => {
                self.ready.push_back(Piece::PassedOver(InputError::new(&self.name, problem)))
            }
            (Kind::Foreign(problem), _) => return Err(super::invalid(problem)),
            // A table is read from its end, so it has to be a file.
            (Kind::Table, mut stream) => {
                let mut file = tempfile::tempfile()?;
                io::copy(&mut stream, &mut file)?;
                self.table(opening, file);
            }
            (_, stream) => self.start(opening, Reading::Stream(TextStream::new(stream, odometer, reported))),
        }
        Ok(())
    }

    /// `whole` is the opening of the zip itself, and counts its members.
    fn open_member(&mut self, mut zip: Zip, odometer: Odometer, mut whole: Opening) -> io::Result<()> {
        self.name.clone_from(&whole.source.name);
        let name = match zip.next_member() {
            Ok(Some(name)) => name,
            Ok(None) => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                self.ready.push_back(Piece::PassedOver(InputError::new(
                    &self.name,
                    "the zip is cut off, so later files in it are missing",
                )));
                return Ok(());
            }
            Err(error) if error.kind() == io::ErrorKind::Unsupported => return Err(error),
            Err(error) => return Err(io::Error::other(stream::describe(&error, odometer.get()))),
        };
        let Position { item, member, .. } = whole.position;
        let (here, from) = ((item, member), (self.from.item, self.from.member));
        let position = if here == from { self.from } else { Position { item, member, ..Position::default() } };
        let source = Source {
            name: format!("{}/{name}", whole.source.name),
            fingerprint: format!("{}/{member}", whole.source.fingerprint),
            part: None,
        };
        whole.position.member += 1;
        self.zip = Some((zip.clone(), odometer.clone(), whole));
        let is_hidden = name.split('/').any(|part| {
            part.is_empty() || part == "__MACOSX" || (part.starts_with('.') && !matches!(part, "." | ".."))
        });
        if here < from || (is_hidden && !name.starts_with('/')) {
            return Ok(());
        }
        self.name.clone_from(&source.name);
        self.open_stream(
            Bytestream::new(zip),
            odometer,
            Opening { source, position, skip: position.offset, offset: 0 },
            true,
        )
    }

    fn job(&mut self, make: impl FnOnce() -> Result<Block, String> + Send + 'static) {
        let name = self.name.clone();
        self.ready.push_back(Piece::Job(Box::new(move || make().map_err(|problem| InputError::new(&name, problem)))));
    }

    fn read(&mut self, reading: Reading) -> io::Result<()> {
        match reading {
            Reading::Mapped { range, closing, .. } if range.is_empty() => self.ready.push_back(Piece::End(closing)),
            Reading::Mapped { file, range, closing } => {
                let end = range.end.min((range.start / SEGMENT + 1) * SEGMENT);
                self.reading = Some(Reading::Mapped { file: file.clone(), range: end..range.end, closing });
                self.job(move || {
                    let text =
                        map_range(&file, range.start..end).map_err(|error| stream::describe(&error, range.start))?;
                    Ok(Block { text: Bytes::from_owner(text), progress: end - range.start, frame: None })
                });
            }
            Reading::Frames { mut stream, until } => {
                let odometer = stream.odometer();
                if let Some(frame) = frames::take(&mut stream) {
                    let pool = self.frames.clone();
                    self.job(move || frame.decode(&pool));
                    self.reading = Some(Reading::Frames { stream, until });
                } else if io::BufRead::fill_buf(&mut stream)?.is_empty() {
                    self.close_frames(until)?;
                } else {
                    // A frame that is cut off, very large, or not pzstd's.
                    let rest = TextStream::new(stream::zstd(stream)?, odometer.clone(), odometer.get());
                    self.reading = Some(Reading::LastFrames(rest, until));
                }
            }
            Reading::Stream(mut stream) => match self.read_block(&mut stream)? {
                None => self.reading = Some(Reading::Stream(stream)),
                Some(closing) => {
                    self.zip.take_if(|_| closing == Closing::Cut);
                    self.ready.push_back(Piece::End(closing));
                }
            },
            Reading::LastFrames(mut stream, until) => match self.read_block(&mut stream)? {
                None => self.reading = Some(Reading::LastFrames(stream, until)),
                Some(Closing::Whole) => self.close_frames(until)?,
                Some(closing) => self.ready.push_back(Piece::End(closing)),
            },
        }
        Ok(())
    }

    /// Hands out the next block, or says how the text ended.
    fn read_block(&mut self, stream: &mut TextStream) -> io::Result<Option<Closing>> {
        let next = stream.next(&self.blocks).map_err(io::Error::other)?;
        Ok(next.map(|block| self.ready.push_back(Piece::Text(block))).err())
    }

    fn close_frames(&mut self, until: NextShard) -> io::Result<()> {
        if let Some((frame, file)) = until {
            let (text, closing) = shard::overlap(file, frame)?;
            self.ready.push_back(Piece::Overlap(text.into()));
            self.ready.push_back(Piece::End(closing.unwrap_or(Closing::Shard)));
        } else {
            self.ready.push_back(Piece::End(Closing::Frame));
        }
        Ok(())
    }
}
