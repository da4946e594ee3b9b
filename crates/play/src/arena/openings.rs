//! The openings that a tournament's games start with.

use std::{fs, path::Path};

use chessland_core::{
    cpu::Kernel,
    pgn::{End, Games, Reader, Rest},
};
use shakmaty::Position;

use crate::{replay::Line, table::TableError};

/// Reads a file of games in PGN, or of positions as EPD or FEN with one on each line.
pub fn read_openings(path: &Path) -> Result<Vec<Line>, TableError> {
    let bytes = fs::read(path).map_err(TableError::io(path))?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let mut openings = Vec::new();
    for (start, opening) in split(&text) {
        let invalid = |cause: String| {
            let number = text[..start].replace("\r\n", "\n").split(['\n', '\r']).count();
            TableError::invalid(path, format!("the opening at line {number}: {cause}"))
        };
        let line = Line::parse(opening).map_err(invalid)?;
        if line.end().is_game_over() {
            return Err(invalid("the game is already over".to_owned()));
        }
        openings.push(line);
    }
    if openings.is_empty() {
        return Err(TableError::invalid(path, "there is no opening in it: give a plain PGN or EPD file"));
    }
    Ok(openings)
}

/// The text of each opening, and where it starts.
fn split(text: &str) -> Vec<(usize, &str)> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for line in text.split_inclusive(['\n', '\r']) {
        if !line.trim().is_empty() && !line.trim_start().starts_with('#') {
            lines.push((start, line));
        }
        start += line.len();
    }
    let first_word = lines.first().and_then(|(_, line)| line.split_whitespace().next()).unwrap_or_default();
    if first_word.matches('/').count() == 7 {
        return lines;
    }
    let mut games = Games::default();
    Reader::new(Kernel::default()).read(text.as_bytes(), Rest::default(), End::Input, &mut games);
    let places = games.list.iter().map(|game| game.start as usize..game.end as usize);
    places.map(|place| (text.floor_char_boundary(place.start), text.get(place).unwrap_or("?"))).collect()
}
