//! Moves alone, with no tags or numbers: a game to a line, or to a paragraph.

use std::io;

use super::{
    movetext,
    reader::{self, LONGEST_RECORD, Record},
};
use crate::{
    input::{
        bytestream::{Bytestream, Odometer},
        error::invalid,
        piece::{Content, Opening},
    },
    pgn::decode,
    replay::Line,
};

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '\t', ',']).filter(|word| !word.is_empty())
}

/// Whether a line's first moves are legal from the start.
fn opens_game(line: &str, moves: usize) -> bool {
    let opening: Vec<&str> = words(line).take(moves).collect();
    line.trim_start().starts_with(char::is_alphabetic) && Line::parse_any(&opening.join(" ")).is_ok()
}

/// Whether a text that starts so is bare moves.
pub fn are_moves(head: &[u8]) -> bool {
    if memchr::memchr3(b'[', b'{', b'(', head).is_some() {
        return false;
    }
    let text = decode(reader::without_bom(head));
    let has_numbers = text.split_ascii_whitespace().any(|word| word.starts_with("1.") || word == "1");
    !has_numbers && opens_game(text.trim_start().split(['\n', '\r']).next().unwrap_or_default(), 2)
}

/// Whether most of the lines that follow another could start a game. The lines of a wrapped game cannot.
fn has_game_on_each_line(head: &[u8]) -> bool {
    let text = decode(head).replace("\r\n", "\n");
    let lines: Vec<&str> = text.split(['\n', '\r']).map(str::trim).take(200).collect();
    let followers = lines.windows(2).filter(|pair| !pair[0].is_empty() && !pair[1].is_empty()).map(|pair| pair[1]);
    let starts: Vec<bool> = followers.map(|line| words(line).count() > 2 && opens_game(line, 6)).collect();
    2 * starts.iter().filter(|&&starts| starts).count() > starts.len()
}

pub fn open(mut stream: Bytestream, odometer: Odometer, opening: Opening) -> Content {
    reader::skip_bom(&mut stream);
    let by_line = has_game_on_each_line(stream.peek(64 << 10));
    let mut lines = reader::lines(stream);
    let mut next_game = move || -> io::Result<String> {
        let mut game = String::new();
        while let Some(line) = lines.next().transpose()? {
            game.push_str(&decode(&line));
            if game.len() as u64 > LONGEST_RECORD {
                return Err(invalid("a paragraph is longer than 32 MiB"));
            } else if !game.is_empty() && (by_line || line.is_empty() || movetext::has_result(&game)) {
                break;
            } else if !line.is_empty() {
                game.push(' ');
            }
        }
        Ok(game)
    };
    let record = |moves: String| {
        Record::new(moves.len(), move || {
            let mut pgn = String::new();
            movetext::write(moves.trim(), &mut pgn).map(|()| pgn)
        })
    };
    let records =
        std::iter::from_fn(move || next_game().map(|game| (!game.is_empty()).then(|| record(game))).transpose());
    let note = format!("read bare moves, a game to a {}", if by_line { "line" } else { "paragraph" });
    reader::games(records, note, odometer, opening)
}
