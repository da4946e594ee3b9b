//! `chessland query`, `top` and `polyglot`.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use serde_json::{Value, json};

use super::{after, has_line, words};
use crate::common::Dir;

fn lines(dir: &Dir, command: &str) -> Vec<Value> {
    let text = dir.ok(&words(&format!("{command} --format json")));
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn totals_include_the_games_that_ended_there() {
    let dir = after("book --by speed");
    let answer = &lines(&dir, "query e4")[0];
    assert_eq!([&answer["white"], &answer["draws"], &answer["black"]], [1, 1, 1]);
    assert_eq!(answer["key"], "823c9b50fd114196");
    let example = json!({ "input": "games.pgn", "offset": 0, "label": "https://example.org/1" });
    let reply = json!({ "uci": "d7d5", "san": "d5", "white": 1, "draws": 0, "black": 1, "mean_rating": 1600, "example": example });
    assert_eq!(answer["moves"], json!([reply]));

    let text = dir.ok(&words("query e4"));
    assert!(has_line(&text, "4 . . . . P . . .") && has_line(&text, "3 games reached this position"), "{text}");
    assert!(text.lines().any(|line| line.starts_with("(end)")));
    assert!(dir.ok(&words("query e4 d5 exd5")).contains("B01 Scandinavian Defense\n"));
    assert!(dir.ok(&words("query d4")).contains("fewer than 2 games"));
}

#[test]
fn a_slice_has_its_own_counts_and_examples() {
    let dir = after("book --by speed");
    let text = dir.ok(&words("query e4 --speed bullet --format csv"));
    assert_eq!(text.lines().count(), 2);
    assert!(text.contains(",d7d5,d5,0,0,1,,'=Bo"), "{text}");
    assert!(dir.fails(&words("query --rating 1600"), 2).contains("--by rating"));
}

#[test]
fn a_program_can_ask_one_question_at_a_time() {
    let dir = after("book");
    let mut command = dir.command(&words("query - --format json"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (question, in_book) in [("\u{feff}e4\r\n", true), ("\n# a comment\nd4\n", false)] {
        input.write_all(question.as_bytes()).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&output.next().unwrap().unwrap()).unwrap()["in_book"], in_book);
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_batch_keeps_its_order_and_has_examples_on_request() {
    let dir = after("book");
    let ask = |command: &str| dir.run_with(&words(command), "e4\nd4\ne4 d5\n".repeat(2000).as_bytes()).stdout;
    let singles =
        ["query e4", "query d4", "query e4 d5"].map(|query| dir.ok(&words(&format!("{query} --format json"))));
    assert!(ask("query - --format json --examples") == singles.concat().repeat(2000));
    let table = ask("query --format csv");
    assert_eq!((table.matches("key,fen").count(), table.lines().count()), (1, 1 + 4 * 2000));
    assert!(!table.contains("example.org"));
}

#[test]
fn mistakes_are_named() {
    let dir = after("book");
    assert!(dir.fails(&words("query e4 e4"), 2).contains("1... e4 is not a legal move"));
    assert!(dir.fails(&words("query missing.pgn"), 1).contains("missing.pgn"));
    assert!(dir.fails(&words("top --from nowhere"), 1).contains("nowhere"));
    assert!(dir.fails(&words("polyglot -o a.bin --min-games 9"), 1).contains("no move"));
    let ran = dir.run_with(&words("query -"), b"e4\nKe2\n");
    assert!(ran.code == Some(1) && ran.stderr.contains("line 2: 1. Ke2"), "{}", ran.stderr);
}

#[test]
fn each_legal_game_says_where_it_left_the_book() {
    let games = lines(&after("book"), "query games.pgn");
    let found: Vec<_> =
        games.iter().map(|game| json!([game["plies_in_book"], game["left_with"], game["games"]])).collect();
    assert_eq!(json!(found), json!([[3, "Qxd5", 2], [3, "Nf6", 2], [1, null, 3], [0, "d4", 4], [2, "Nc3", 2]]));
}

#[test]
fn a_position_that_no_line_reaches_is_listed_by_key_and_still_exported() {
    let dir = Dir::new();
    let games = ["e4 e5 2. Nf3 Nf6 3. Be2 Be7", "Nf3 Nf6 2. e3 e6 3. Be2 Be7 4. e4 e5"];
    let game = |(moves, number)| format!("[White \"A\"]\n\n1. {moves} {number}. O-O 1-0\n\n");
    dir.write("games.pgn", games.into_iter().zip([4, 5]).map(game).collect::<String>());
    dir.ok(&words("book games.pgn"));
    let top = lines(&dir, "top");
    assert_eq!(top.iter().map(|row| row["line"].is_null()).filter(|&unreached| unreached).count(), 2);
    assert_eq!(dir.ok(&words("top --format epd")).lines().count(), 1);

    dir.ok(&words("polyglot -o book.bin"));
    let mut moves: Vec<u16> =
        dir.read("book.bin").chunks(16).map(|entry| u16::from_be_bytes([entry[8], entry[9]])).collect();
    moves.sort_unstable();
    // e1h1, g1f3 and e2e4.
    assert_eq!(moves, [4 << 6 | 7, 6 << 6 | 21, 12 << 6 | 28]);
}
