//! A position as a person types it: a FEN or EPD, moves in any dialect, or a pasted game.

use shakmaty::{CastlingMode, Chess, Move, Position, PositionError, fen::Fen};

use super::read_move;
use crate::pgn::{self, SkipReason};

pub(crate) struct Line {
    pub start: Chess,
    pub moves: Vec<Move>,
    /// After the moves.
    pub position: Chess,
}

/// Reads a FEN or EPD, moves from the start, or a FEN followed by `moves` and moves. The error says what is wrong.
pub(crate) fn parse_line(text: &str) -> Result<Line, String> {
    let text = text.trim();
    let text = ["position ", "fen ", "startpos", "moves "]
        .iter()
        .fold(text, |text, word| text.strip_prefix(word).unwrap_or(text).trim_start());
    let is_fen = text.split_whitespace().next().is_some_and(|board| board.matches('/').count() > 3);
    let (fen, movetext) = if is_fen {
        text.split_once(" moves ").map_or((Some(text), ""), |(fen, moves)| (Some(fen), moves))
    } else {
        (None, text)
    };
    let (tagged, tokens) = if movetext.is_empty() { (None, Vec::new()) } else { pgn::pasted(movetext)? };
    let start = fen.or(tagged.as_deref()).map_or(Ok(Chess::default()), parse_fen)?;
    let mut line = Line { position: start.clone(), start, moves: Vec::new() };
    for (token, written) in tokens {
        let legal = read_move(&line.position, token).map_err(|reason| {
            let (number, dots) = (line.position.fullmoves(), line.position.turn().fold_wb(".", "..."));
            format!(
                "{number}{dots} {written} is {}",
                if reason == SkipReason::AmbiguousMove { "ambiguous" } else { "illegal" }
            )
        })?;
        line.position.play_unchecked(legal);
        line.moves.push(legal);
    }
    Ok(line)
}

/// The counters are optional, EPD's operations are passed over, and a needless en passant square is forgiven.
fn parse_fen(text: &str) -> Result<Chess, String> {
    let parsed = Fen::from_ascii(text.as_bytes())
        .or_else(|_| text.split_whitespace().take(4).collect::<Vec<_>>().join(" ").parse());
    let position = parsed.map_err(|error| format!("not a FEN: {error}"))?.into_position(CastlingMode::Standard);
    position.or_else(PositionError::ignore_invalid_ep_square).map_err(|error| error.to_string())
}
