//! Where a book's games start. Nothing else in the book knows that this is usually the standard position.

use shakmaty::{Chess, Position};

use crate::{
    pgn::Start,
    replay::{Game, Line, MoveCode, fen_of, key_of, retrace},
};

/// The position that walks through the book begin with.
pub(super) fn root() -> Chess {
    Chess::new()
}

/// The FEN to store with a game, or `None` for the standard start.
pub(super) fn fen(game: &Game<'_>) -> Option<String> {
    (game.start() != Start::Standard).then(|| fen_of(&game.start_position()))
}

/// A stored game's moves, played from its start.
pub(super) fn line(fen: Option<&str>, moves: impl Iterator<Item = MoveCode>) -> Result<Line, String> {
    let mut line = Line::parse_any(fen.unwrap_or_default())?;
    let mut position = line.start.clone();
    for uci in moves.filter_map(MoveCode::uci) {
        let played = uci.to_move(&position).map_err(|_| format!("{uci} is not a legal move"))?;
        position.play_unchecked(played);
        line.moves.push(played);
    }
    Ok(line)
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

#[cfg(test)]
mod tests {
    use shakmaty::Square;

    use super::*;

    #[test]
    fn a_game_with_a_start_of_its_own_has_that_positions_keys() {
        let (start, mut found) = ("4k3/8/8/8/8/8/8/4K2R w K - 0 1", Vec::new());
        let castling = MoveCode::new(Square::E1, Square::G1, None);
        keys(Some(start), [castling].into_iter(), &mut found).unwrap();
        assert_eq!(found, [start, "4k3/8/8/8/8/8/8/5RK1 b - -"].map(|fen| key_of(&Line::parse(fen).unwrap().end())));
        assert!(keys(Some(start), [castling, castling].into_iter(), &mut found).is_err());
    }
}
