//! What `fates` prints.

use super::{after, has_line, words};

#[test]
fn it_ranks_the_pieces_and_accounts_for_every_game() {
    let text = after("fates").ok(&words("fates games.pgn"));
    for line in [
        "7 p100.0 p100.0 p100.0 p 50.0 p100.0 p100.0 p100.0 p100.0",
        "Rarest deaths (3 tie at 1 game each)",
        "e2 pawn on d5 1 https://example.org/1",
        "4 games counted of 6 read",
        "1 unfinished",
        "1 skipped: illegal-move",
    ] {
        assert!(has_line(&text, line), "{line}\n{text}");
    }
    assert!(text.contains("=Bo\u{fffd}[31m") && !text.contains('\x1b'));
}

#[test]
fn slices_stand_side_by_side_or_else_one_to_a_row() {
    let dir = after("fates");
    let text = dir.ok(&words("fates games.pgn --by speed"));
    assert!(has_line(&text, "speed bullet blitz") && has_line(&text, "games 1 3"), "{text}");
    let narrow = dir.command(&words("fates games.pgn --by speed")).env("COLUMNS", "20").output().unwrap().stdout;
    assert!(has_line(&String::from_utf8_lossy(&narrow), "bullet 1 93.8 100.0 100.0 100.0 100.0 50.0 a1 e1"));
}
