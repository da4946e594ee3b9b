//! The position in a link to an analysis board: Lichess's, chess.com's or chessland's own.

use percent_encoding::percent_decode_str;

pub(super) fn is_link(text: &str) -> bool {
    let starts = ["http://", "https://", "www.", "lichess.org/", "chess.com/"];
    starts.iter().any(|start| text.starts_with(start)) && !text.contains('\n')
}

/// Whether a link leads to a board or a game in a browser, and not to a file of games.
pub fn is_board_link(text: &str) -> bool {
    let lichess_page = text.split_once("lichess.org/").and_then(|(_, path)| path.split(['/', '#', '?']).next());
    let is_lichess_game =
        lichess_page.is_some_and(|id| matches!(id.len(), 8 | 12) && id.chars().all(char::is_alphanumeric));
    let is_chesscom_game = text.contains("chess.com/") && text.contains("/game/");
    let is_board =
        ["lichess.org/analysis", "lichess.org/editor", "chess.com/analysis"].iter().any(|it| text.contains(it));
    is_link(text) && (is_board || is_chesscom_game || (is_lichess_game && !text.contains("database.")))
}

/// A FEN, moves, or both, as they would be typed.
pub(super) fn position_in(link: &str) -> Result<String, String> {
    let plain = |part: &str| percent_decode_str(&part.replace('+', " ")).decode_utf8_lossy().into_owned();
    let parameter = |name| link.split(['?', '&', '#']).find_map(|pair| pair.strip_prefix(name)).map(plain);
    let (fen, moves) = (parameter("fen="), parameter("moves=").or_else(|| parameter("play=")));
    if fen.is_some() || moves.is_some() {
        let plies = parameter("ply=").and_then(|plies| plies.parse().ok()).unwrap_or(usize::MAX);
        let moves: Vec<&str> = moves.iter().flat_map(|moves| moves.split(',')).take(plies).collect();
        return Ok(format!("{} moves {}", fen.unwrap_or_default(), moves.join(" ")));
    }
    let path = link.split(['?', '#']).next().unwrap_or_default();
    let rest = plain(["/analysis/", "/editor/"].iter().find_map(|page| path.split_once(page)).unwrap_or_default().1);
    match (rest.split_once('/'), rest.matches('/').count()) {
        (Some(("pgn", moves)), _) => Ok(moves.replace('_', " ")),
        (Some(("standard" | "fromPosition", fen)), _) => Ok(fen.to_owned()),
        (_, 7) => Ok(rest),
        (Some((variant, _)), 8..) => {
            Err(format!("this is a board for {variant:?}, and only standard chess can be shown"))
        }
        _ => {
            Err("this link holds no position, and a game is not fetched from its page: copy its PGN or FEN".to_owned())
        }
    }
}
