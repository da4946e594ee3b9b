//! Turns a cell of moves into PGN's movetext.

use crate::pgn::GameResult;

/// Whether a cell is a whole PGN, and not moves alone.
pub(super) fn has_tags(cell: &str) -> bool {
    let Some(tag) = cell.strip_prefix('[') else { return false };
    let value = tag.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    value.len() < tag.len() && value.trim_start().starts_with(['"', '“', '‘', '\''])
}

fn is_result(word: &str) -> bool {
    word == "*" || GameResult::parse(word.as_bytes()).is_some()
}

/// Whether moves end with a terminator.
pub(super) fn has_result(moves: &str) -> bool {
    moves.split_ascii_whitespace().next_back().is_some_and(is_result)
}

/// Appends the moves and a terminator. It fails if the cell has something other than moves, such as how many there were.
pub(super) fn write(cell: &str, pgn: &mut String) -> Result<(), String> {
    let not_moves = || format!("{cell:.20} is not moves");
    if !cell.is_empty() && cell != "[]" && !is_result(cell) && !cell.bytes().any(|byte| byte.is_ascii_alphabetic()) {
        return Err(not_moves());
    }
    // It would end the game there.
    if cell.strip_suffix('*').unwrap_or(cell).contains('*') && !cell.contains('{') {
        return Err(not_moves());
    }
    // The tuned reader takes only games that start with a number and end with a terminator.
    if !cell.starts_with(|c: char| c.is_ascii_digit()) {
        pgn.push_str("1. ");
    }
    let is_separator = |byte: u8| matches!(byte, b'[' | b']' | b'\'' | b'"' | b',' | b'|' | b';');
    // NumPy wraps a long list over lines.
    let is_list = cell.bytes().fold(false, |found, byte| found | is_separator(byte))
        && !cell.contains('{')
        && (cell.starts_with('[') || !cell.contains('\n'));
    if is_list {
        pgn.extend(cell.chars().map(|c| if c.is_ascii() && is_separator(c as u8) { ' ' } else { c }));
    } else {
        pgn.push_str(cell);
    }
    if !has_result(pgn) {
        pgn.push_str("\n*");
    }
    Ok(())
}
