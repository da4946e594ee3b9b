//! Reads a game's movetext again, for what the tokens leave out: each move's text, clock and evaluation.

use std::ops::Range;

use super::{
    Notes,
    lexer::{self, Item},
};

/// The place and the notes of each mainline move.
pub fn mainline(movetext: &[u8]) -> Vec<(Range<usize>, Notes)> {
    let mut moves: Vec<(Range<usize>, Notes)> = Vec::new();
    let mut depth = 0_usize;
    for (item, start, end) in lexer::items(movetext, 0).take_while(|(item, ..)| *item != Item::Section) {
        match (item, moves.last_mut()) {
            (Item::Open, _) => depth += 1,
            (Item::Close, _) => depth = depth.saturating_sub(1),
            (Item::Move(_), _) if depth == 0 => moves.push((start..end, Notes::default())),
            (Item::Comment, Some((_, notes))) if depth == 0 => notes.read(&movetext[start..end]),
            _ => {}
        }
    }
    moves
}
