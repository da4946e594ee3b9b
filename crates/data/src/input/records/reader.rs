//! Takes records from a stream on one thread, and leaves the making of their games to any.

use std::io::{self, BufRead, Read};

use crate::{
    input::{
        bytestream::{Bytestream, Odometer},
        error::{at_offset, invalid, is_cut},
        piece::{Closing, Content, Opening, Pgns, Piece, Reader},
    },
    pgn::MAX_GAME_BYTES,
};

/// How much input, and at most how many records, make one job.
const BATCH_BYTES: usize = 256 << 10;
const BATCH_RECORDS: usize = 1024;
/// A record that goes on for longer has lost its end.
pub(super) const LONGEST_RECORD: u64 = 2 * MAX_GAME_BYTES as u64;

pub(super) struct Record {
    size: usize,
    /// Makes its PGN, or says why it holds no game.
    game: Box<dyn FnOnce() -> Result<String, String> + Send>,
}

impl Record {
    pub fn new(size: usize, game: impl FnOnce() -> Result<String, String> + Send + 'static) -> Self {
        Self { size, game: Box::new(game) }
    }
}

struct Records {
    records: Box<dyn Iterator<Item = io::Result<Record>> + Send>,
    odometer: Odometer,
    note: Option<String>,
    /// The number of the next record, and of the first that this run wants.
    row: u64,
    from: u64,
    closing: Option<Closing>,
}

/// `note` tells the user how the records are understood.
pub(super) fn games(
    records: impl Iterator<Item = io::Result<Record>> + Send + 'static,
    note: String,
    odometer: Odometer,
    opening: Opening,
) -> Content {
    let from = opening.position.offset;
    let reader = Records { records: Box::new(records), odometer, note: Some(note), row: 0, from, closing: None };
    Content::Games(opening, Box::new(reader))
}

impl Reader for Records {
    fn next(&mut self) -> io::Result<Piece> {
        if let Some(note) = self.note.take() {
            return Ok(Piece::Note(note));
        }
        let (mut batch, mut size) = (Vec::new(), 0);
        while self.closing.is_none() && size < BATCH_BYTES && batch.len() < BATCH_RECORDS {
            match self.records.next() {
                Some(Ok(record)) => {
                    if self.row >= self.from {
                        size += record.size;
                        batch.push(record.game);
                    }
                    self.row += 1;
                }
                Some(Err(error)) if is_cut(&error) => self.closing = Some(Closing::Cut),
                Some(Err(error)) => return Err(at_offset(error, self.odometer.get())),
                None => self.closing = Some(Closing::Whole),
            }
        }
        if let Some(closing) = self.closing.filter(|_| batch.is_empty()) {
            return Ok(Piece::End(closing));
        }
        let (first, progress) = (self.row - batch.len() as u64, self.odometer.take_progress());
        Ok(Piece::Rows(Box::new(move || {
            Ok(Pgns { games: Pgns::column(batch.into_iter().map(|game| game())), first, progress })
        })))
    }
}

/// The lines of a stream, without their ends, which may be LF, CRLF or CR.
pub(super) fn lines(mut stream: Bytestream) -> impl Iterator<Item = io::Result<Vec<u8>>> + Send {
    let head = stream.peek(64 << 10);
    let end = if head.contains(&b'\r') && !head.contains(&b'\n') { b'\r' } else { b'\n' };
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        match (&mut stream).take(LONGEST_RECORD).read_until(end, &mut line) {
            Ok(0) => None,
            Ok(length) if length as u64 == LONGEST_RECORD => Some(Err(invalid("a line is longer than 32 MiB"))),
            Ok(_) => {
                line.truncate(line.trim_ascii_end().len());
                Some(Ok(line))
            }
            Err(error) => Some(Err(error)),
        }
    })
}

pub(super) fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text)
}

pub(super) fn skip_bom(stream: &mut Bytestream) {
    if stream.peek(3) == b"\xef\xbb\xbf" {
        stream.consume(3);
    }
}
