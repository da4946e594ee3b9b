//! Where a book's games start. Nothing else in the book knows that this is usually the standard position.

use shakmaty::{Chess, Position};

use crate::replay::{Game, Line, MoveCode, key_of, retrace};

/// The position that walks through the book begin with.
pub(super) fn root() -> Chess {
    Chess::new()
}

/// The FEN to store with a game, or `None` for the standard start, which is the only one that a scan counts.
pub(super) fn fen(_game: &Game<'_>) -> Option<String> {
    None
}

/// A stored game's moves, played from its start.
pub(super) fn line(fen: Option<&str>, moves: impl Iterator<Item = MoveCode>) -> Result<Line, String> {
    let moves: Vec<String> = moves.filter_map(MoveCode::uci).map(|uci| uci.to_string()).collect();
    Line::from_uci(fen, &moves.join(","))
}

/// Fills `keys` with those of a stored game's positions, as [`Game::keys`] gave them.
#[inline]
pub(super) fn keys(
    fen: Option<&str>,
    moves: impl Iterator<Item = MoveCode>,
    keys: &mut Vec<u64>,
) -> Result<(), String> {
    keys.clear();
    if fen.is_none() {
        retrace(moves, keys);
        return Ok(());
    }
    let Line { start: mut position, moves } = line(fen, moves)?;
    keys.push(key_of(&position));
    for played in moves {
        position.play_unchecked(played);
        keys.push(key_of(&position));
    }
    Ok(())
}
