//! Words among the moves that say nothing about them. Each depends on its neighbours, so the lexer cannot tell them.

use super::chars::skip_blanks;

/// Whether a word may be part of how a game ended, as in `White resigns` or `Draw agreed`. No move may follow it.
pub(super) fn is_closing(word: &[u8]) -> bool {
    const WORDS: &str = "resigns resign resigned resignation mate mates checkmate stalemate draw drawn agreed agreement \
        repetition wins won loses lost forfeit forfeits forfeited time white black and on by game";
    let word = &word[..word.iter().rposition(|byte| !b".,!".contains(byte)).map_or(0, |last| last + 1)];
    WORDS.split(' ').any(|known| known.as_bytes().eq_ignore_ascii_case(word))
}

/// Whether the word from `at` to `end` is one of Scid's or ChessBase's marks, such as `D` for a diagram.
pub(super) fn is_annotation(text: &[u8], at: usize, end: usize) -> bool {
    match &text[at..end] {
        // Before a square it could as well be a piece's letter, set apart by a slip.
        b"D" | b"N" => !matches!(
            text[skip_blanks(text, end)..],
            [b'a'..=b'h', b'1'..=b'8', ..] | [b'x' | b':', ..] | [b'a'..=b'h', b'x', ..]
        ),
        b"TN" | b"RR" | b"->" | b"|^" | b"<=>" | b"/\\" | b"\\/" | b">=" | b"<=" | b"><" | b"_|_" | b"^^" => true,
        _ => false,
    }
}
