//! Users' text in what is written out: it must stay text in a terminal and in a spreadsheet.

use std::io::{self, Write};

use arrow_array::RecordBatch;
use serde::Serialize;

use super::cells::{Cell, Cells};

/// Whether a terminal might obey a character, or reorder a line for it.
pub fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A field that a spreadsheet will not run as a formula, and that a terminal will not obey.
pub fn csv_text(text: &str) -> String {
    let is_formula = text.len() > 1 && text.trim_start().starts_with(['=', '+', '-', '@']);
    is_formula.then_some('\'').into_iter().chain(text.chars().map(|c| if is_unsafe(c) { ' ' } else { c })).collect()
}

/// Compact JSON that also escapes the [unsafe](is_unsafe) characters which JSON allows as they are.
pub fn write_json(out: impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Escaping))?)
}

/// [`write_json`], and a line end.
pub fn write_json_line(mut out: impl Write, value: &impl Serialize) -> io::Result<()> {
    write_json(&mut out, value).and_then(|()| out.write_all(b"\n"))
}

/// A table's rows as CSV, where null is an empty field.
pub fn csv_rows(table: &RecordBatch, out: &mut Vec<u8>) -> io::Result<()> {
    let (cells, mut csv) = (Cells::of(table), csv::Writer::from_writer(out));
    for row in 0..table.num_rows() {
        csv.write_record(cells.row(row).map(|cell| match cell {
            Cell::Null => String::new(),
            Cell::Text(text) => csv_text(text),
            other => other.to_string(),
        }))?;
    }
    csv.flush()
}

/// A table's rows as a JSON object on each line, with the keys in the columns' order.
pub fn json_rows(table: &RecordBatch, out: &mut Vec<u8>) -> io::Result<()> {
    struct Object<'a>(&'a RecordBatch, &'a Cells<'a>, usize);
    impl Serialize for Object<'_> {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let Self(table, cells, row) = self;
            serializer.collect_map(table.schema_ref().fields().iter().map(|field| field.name()).zip(cells.row(*row)))
        }
    }
    let cells = Cells::of(table);
    (0..table.num_rows()).try_for_each(|row| write_json_line(&mut *out, &Object(table, &cells, row)))
}

struct Escaping;

impl serde_json::ser::Formatter for Escaping {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        if text.bytes().all(|byte| byte < 0x7f) {
            return out.write_all(text.as_bytes());
        }
        text.chars()
            .try_for_each(|c| if is_unsafe(c) { write!(out, "\\u{:04x}", c as u32) } else { write!(out, "{c}") })
    }
}
