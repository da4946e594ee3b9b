//! Users' text in what is written out: it must stay text in a terminal and in a spreadsheet.

use std::io::{self, Write};

use serde::Serialize;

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
