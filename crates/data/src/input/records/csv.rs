//! CSV and TSV with a header, and a column of moves or of whole PGNs.

use std::{
    io::{self, Read},
    sync::Arc,
};

use csv::{ByteRecord, ReaderBuilder};

use super::{
    columns::{GameColumns, holds_moves},
    movetext,
    reader::{self, LONGEST_RECORD, Record},
};
use crate::{
    input::{
        bytestream::{Bytestream, Odometer},
        error::invalid,
        options::ReadOptions,
        piece::{Content, Opening},
    },
    pgn::decode,
};

const DELIMITERS: [u8; 4] = *b",\t;|";
/// How many rows of titles may come before the header.
const TITLES: usize = 20;

fn parser<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}

fn first_rows(head: &[u8], delimiter: u8) -> impl Iterator<Item = ByteRecord> {
    parser(reader::without_bom(head), delimiter).into_byte_records().map_while(Result::ok).take(TITLES)
}

/// The delimiter, and how many rows come before the one that names a column of moves.
fn find_header(head: &[u8], options: &ReadOptions) -> Option<(u8, usize)> {
    let header = |delimiter: u8| {
        let names_moves =
            |row: &ByteRecord| row.iter().any(|name| name.len() < 100 && holds_moves(&decode(name), &options.columns));
        let (index, row) = first_rows(head, delimiter).enumerate().find(|(_, row)| names_moves(row))?;
        // A line such as `Moves` further down is more likely a heading.
        (row.len() > 1 || index == 0).then_some((row.len(), delimiter, index))
    };
    // Of equals, the last is taken.
    let best = DELIMITERS.into_iter().rev().filter_map(header).max_by_key(|&(columns, ..)| columns);
    best.map(|(_, delimiter, index)| (delimiter, index))
}

/// Whether a text that starts so is a table.
pub fn is_table(head: &[u8], name: &str, options: &ReadOptions) -> bool {
    let text = decode(reader::without_bom(head));
    // In a table, tags lie within a quoted cell, so that their own quotes are doubled.
    let is_tag = |line: &str| movetext::has_tags(line.trim_start()) && line.contains(']') && !line.contains("\"\"");
    if text.split(['\n', '\r']).any(is_tag) {
        return false;
    }
    let file = name.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    let is_named_so = file.split('.').skip(1).any(|ending| matches!(ending, "csv" | "tsv"));
    let first_line = text.lines().next().unwrap_or_default();
    find_header(head, options).is_some() || (is_named_so && first_line.bytes().any(|byte| DELIMITERS.contains(&byte)))
}

pub fn open(
    mut stream: Bytestream,
    odometer: Odometer,
    opening: Opening,
    options: &ReadOptions,
) -> io::Result<Content> {
    reader::skip_bom(&mut stream);
    let head = stream.peek(64 << 10);
    // Without a column of moves, the widest first row serves to tell the user what there is.
    let widest =
        DELIMITERS.into_iter().max_by_key(|&delimiter| first_rows(head, delimiter).next().map(|row| row.len()));
    let (delimiter, titles) = find_header(head, options).unwrap_or((widest.unwrap_or(b','), 0));
    let mut rows = rows(stream, delimiter).skip(titles);
    let header = rows.next().and_then(Result::ok).unwrap_or_default();
    let names: Vec<_> = header.iter().map(decode).collect();
    let columns = match GameColumns::choose(&names, &options.columns, options) {
        Ok(columns) => Arc::new(columns),
        Err(problem) => return Ok(Content::Foreign(problem)),
    };
    let width = names.iter().rposition(|name| !name.trim().is_empty()).map_or(0, |last| last + 1);
    let note = columns.note();
    // Files that were joined repeat their header.
    let is_filler = move |row: &ByteRecord| {
        matches!(row.as_slice().trim_ascii(), b"" | b"\0") || reader::without_bom(row.as_slice()) == header.as_slice()
    };
    let record = move |row: ByteRecord| {
        let columns = columns.clone();
        Record::new(row.as_slice().len(), move || {
            // A row that is cut short, or has a stray delimiter, would put values in the wrong columns.
            if !fits(&row, width) {
                return Err(format!("it has {} cells, and the header {width}", row.len()));
            }
            columns.game(|column| row.get(column).map(decode))
        })
    };
    let records = rows.filter(move |row| !row.as_ref().is_ok_and(&is_filler)).map(move |row| match row {
        Ok(row) if !fits(&row, width) && runs_on(&row) => Err(open_quote(&row)),
        row => row.map(&record),
    });
    Ok(reader::games(records, note, odometer, opening))
}

fn fits(row: &ByteRecord, width: usize) -> bool {
    row.len() >= width && row.iter().skip(width).all(|cell| cell.trim_ascii().is_empty())
}

/// Whether a cell that is not a whole PGN goes on over several lines, and so may have swallowed other rows.
fn runs_on(row: &ByteRecord) -> bool {
    row.iter().any(|cell| cell.trim_ascii().contains(&b'\n') && !movetext::has_tags(decode(cell).trim_start()))
}

fn open_quote(row: &ByteRecord) -> io::Error {
    let line = row.position().map_or(0, csv::Position::line);
    invalid(format!("the row at line {line} runs into the next ones: is a quote left open?"))
}

fn rows(stream: Bytestream, delimiter: u8) -> impl Iterator<Item = io::Result<ByteRecord>> + Send {
    /// It is read after the file. The parser ends a quoted cell at the end of its text without a word, and then this is
    /// a part of that cell and not a row of its own.
    const LAST_LINE: &[u8] = b"\n\0";
    let (mut parser, mut row) = (parser(stream.chain(LAST_LINE).take(LONGEST_RECORD), delimiter), ByteRecord::new());
    std::iter::from_fn(move || {
        parser.get_mut().set_limit(LONGEST_RECORD);
        let line = parser.position().line();
        match parser.read_byte_record(&mut row).map_err(csv::Error::into_kind) {
            Ok(_) if parser.get_ref().limit() == 0 => Some(Err(open_quote(&row))),
            Ok(true) if let Some(cell) = row.iter().next_back().and_then(|cell| cell.strip_suffix(LAST_LINE)) => {
                let is_open = runs_on(&ByteRecord::from(vec![cell]));
                Some(Err(if is_open { open_quote(&row) } else { io::ErrorKind::UnexpectedEof.into() }))
            }
            Ok(is_row) => is_row.then(|| Ok(row.clone())),
            Err(csv::ErrorKind::Io(error)) => Some(Err(error)),
            Err(_) => Some(Err(invalid(format!("line {line} is not CSV")))),
        }
    })
}
