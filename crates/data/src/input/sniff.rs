//! What an input is, by its first bytes.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::{
    options::ReadOptions,
    records::{csv, lines},
};

/// How many bytes [`kind`] wants.
pub(super) const HEAD: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Pgn,
    Csv,
    Json,
    /// Moves alone, with no tags or numbers.
    Moves,
    Utf16(&'static Encoding),
    Zstd,
    Gzip,
    Bzip2,
    Xz,
    Zip,
    Tar,
    SevenZip,
    Table,
    /// Not games, and why not.
    Foreign(&'static str),
}

/// The name only words a refusal: of ChessBase's files, which have no signature, and of a CSV without a known column.
pub(super) fn kind(head: &[u8], name: &str, options: &ReadOptions) -> Kind {
    // A file that is emptied under a program that goes on writing it starts with zeros.
    let padding = head.iter().take_while(|&&byte| byte == 0).count();
    if padding >= 16 && !head[padding..].contains(&0) {
        return Kind::Pgn;
    }
    let holds = |text: &str| memchr::memmem::find(head, text.as_bytes()).is_some();
    let text = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head).trim_ascii_start().to_ascii_lowercase();
    let is_markup = [&b"<!doctype"[..], b"<html", b"<head", b"<body", b"<?xml", b"<!--", b"<title", b"<h1"]
        .iter()
        .any(|tag| text.starts_with(tag));
    let zeros_at = |parity: usize| head.iter().skip(parity).step_by(2).filter(|&&byte| byte == 0).count();
    let is_utf16 = |parity: usize| zeros_at(parity) * 3 > head.len() && zeros_at(1 - parity) * 50 < head.len();
    match head {
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Kind::Zstd,
        [0x1f, 0x8b, ..] => Kind::Gzip,
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => Kind::Bzip2,
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Kind::Xz,
        [b'P', b'K', 3, 4, ..]
            if ["[Content_Types].xml", "docProps/", "mimetypeapplication/"].into_iter().any(holds) =>
        {
            Kind::Foreign("this is an office document: save a spreadsheet as CSV, and a text as plain text")
        }
        _ if matches!(head.get(257..263), Some(b"ustar\0" | b"ustar ")) && head[..257].contains(&0) => Kind::Tar,
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Kind::Zip,
        [b'P', b'A', b'R', b'1', ..]
        | [b'A', b'R', b'R', b'O', b'W', b'1', ..]
        | [0xff, 0xff, 0xff, 0xff, _, _, _, 0, ..] => Kind::Table,
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Kind::Foreign("this is UTF-32 text: save it as UTF-8"),
        [0xff, 0xfe, ..] => Kind::Utf16(UTF_16LE),
        [0xfe, 0xff, ..] => Kind::Utf16(UTF_16BE),
        [b'S', b'c', b'i', b'd', b'.', ..] => {
            Kind::Foreign("this is a Scid database, not PGN: export it as PGN from Scid")
        }
        [b'7', b'z', 0xbc, 0xaf, ..] => Kind::SevenZip,
        [b'R', b'a', b'r', b'!', ..] => Kind::Foreign("this is a RAR archive, not PGN: unpack it first"),
        [b'%', b'P', b'D', b'F', ..] => Kind::Foreign("this is a PDF document, not PGN"),
        [b'{', b'\\', b'r', b't', b'f', ..] => Kind::Foreign("this is an RTF document, not PGN: save it as plain text"),
        _ if is_markup => {
            Kind::Foreign("this is an HTML or XML page, not PGN: a download may have saved an error page")
        }
        _ if is_json(&text) => Kind::Json,
        _ if is_utf16(1) => Kind::Utf16(UTF_16LE),
        _ if is_utf16(0) => Kind::Utf16(UTF_16BE),
        _ if csv::is_table(head, name, options) => Kind::Csv,
        _ if head.contains(&0) && !holds("\"]") => {
            match name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase().as_str() {
                "cbh" | "cbg" | "cbv" | "cba" | "cbp" | "cbt" | "cbf" | "cbz" | "2cbh" | "2cbg" | "2cbz" => {
                    Kind::Foreign("this is a ChessBase database, not PGN: export it as PGN from ChessBase")
                }
                _ => Kind::Foreign(
                    "this is binary data, not PGN: if it is a ChessBase or Scid database, export it as PGN",
                ),
            }
        }
        _ if lines::are_moves(head) => Kind::Moves,
        _ => Kind::Pgn,
    }
}

fn is_json(text: &[u8]) -> bool {
    let object = text.strip_prefix(b"[").unwrap_or(text).trim_ascii_start().strip_prefix(b"{");
    let key = object.and_then(|object| object.trim_ascii_start().strip_prefix(b"\""));
    key.and_then(|key| key.split(|&byte| byte == b'"').nth(1))
        .is_some_and(|after| after.trim_ascii_start().starts_with(b":"))
}
