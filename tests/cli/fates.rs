//! `chessland fates`, and what all commands promise.

use std::{io::Read, process::Stdio};

use serde_json::json;

use crate::{
    common::Dir,
    fixtures::{archive, assert_same, pzstd, rows, tables},
};

#[test]
fn the_counting_rules() {
    let dir = Dir::new();
    let first = "1. e4 a6 2. e5 d5 3. exd6 Nf6 4. dxc7 e6 5. cxb8=Q Be7 6. Nf3 O-O 7. Qxa8 0-1\n\n";
    dir.write(
        "games.pgn",
        format!("{first}[White \"w\"]\n[Black \"b\"]\n[Date \"2024.03.09\"]\n\n1/2-1/2\n\n1. d4 *\n\n1. Ke2 1-0\n"),
    );
    let ran = dir.run(&["fates", "games.pgn"]);
    assert!(ran.stderr.contains("games.pgn, game at offset 142: skipped as illegal-move (1. Ke2)"), "{}", ran.stderr);
    let games = json!({"read": 4, "counted": 2, "filtered": 0, "unfinished": 1, "skipped": {"illegal-move": 1}});
    assert_eq!(dir.json("out/fates.json")["games"], games);
    let table = rows(&dir, "out/fates.arrow");
    let cell = |piece: &str, square: &str, columns: &[&str]| {
        let row = table.iter().find(|row| row["piece"] == piece && row["square"] == square).unwrap();
        columns.iter().map(|&column| row[column].clone()).collect::<Vec<_>>().join(" ")
    };
    let counts = ["promoted", "survived", "died"];
    assert_eq!(cell("d7", "d5", &counts), "false 0 1", "taken en passant where it stood");
    assert_eq!(cell("e2", "a8", &counts), "true 1 0", "keeps its name");
    assert_eq!(cell("h8", "f8", &counts), "false 1 0", "castling moves the rook");
    assert_eq!(cell("e1", "e1", &counts), "false 1 1", "the loser's king dies, and in a draw lives");
    assert_eq!(
        cell("e1", "e1", &["survived_example", "survived_offset"]),
        format!("w - b, 2024-03-09 {}", first.len())
    );
}

#[test]
fn tables_are_the_same_however_they_are_made() {
    let (dir, text) = (Dir::new(), archive(600));
    let run = |args: &[&str]| {
        dir.ok(&[&["fates", "games", "--detail", "--by", "speed"], args].concat());
        tables(&dir, "out")
    };
    dir.write("games", &text);
    let expected = run(&["--threads", "1", "--kernel", "plain", "--verify"]);
    for (threads, size) in [("1", "1M"), ("2", "3000"), ("7", "20K")] {
        assert_same(&run(&["--threads", threads, "--chunk-size", size]), &expected, threads);
    }
    dir.write("games", pzstd(text.as_bytes(), 30_000));
    assert_same(&run(&["--threads", "3"]).placeless(), &expected.placeless(), "compressed");
}

#[test]
fn a_failed_run_leaves_the_last_output() {
    let dir = Dir::new();
    dir.ok(&["fates", "--demo"]);
    let before = tables(&dir, "out");
    dir.write("games.pgn", archive(40));
    assert!(dir.fails(&["fates", "games.pgn", "--strict"], 1).contains("illegal-move (2. Ke3)"));
    // pgn-reader passes over the first move without a word.
    dir.write("dialect.pgn", "[Result \"1-0\"]\n\n1. e2-e4 1-0\n");
    assert!(
        dir.fails(&["fates", "dialect.pgn", "--verify"], 1)
            .contains("dialect.pgn, game at offset 0: the moves differ from ply 1")
    );
    assert_same(&tables(&dir, "out"), &before, "after failures");
    assert_eq!(std::fs::read_dir(dir.path("out")).unwrap().count(), 5);
}

#[test]
fn misuse_exits_with_2() {
    let dir = Dir::new();
    for args in [
        &["--rating", "high"][..],
        &["--fate", "e4 dies"],
        &["--by", "mood"],
        &["--threads", "0"],
        &["--shard", "0/2"],
        &["--position", "e5"],
    ] {
        dir.fails(&[&["fates", "games.pgn"], args].concat(), 2);
    }
    dir.fails(&["fates"], 2);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let dir = Dir::new();
    for format in ["jsonl", "arrow", "parquet"] {
        let mut child = dir
            .command(&["games", "--demo", "--format", format])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 2]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr)), (Some(0), "".into()), "{format}");
    }
}

#[test]
fn users_text_stays_text() {
    let dir = Dir::new();
    dir.write("games.pgn", "[White \"=cmd()\x1b[2J\"]\n[Black \"a\\\"] [Result \\\"0-1\"]\n\n1. e4 d5 2. exd5 1-0\n\n[Event \"x\"]\n1. e4 \x1b[2J 1-0\n");
    for args in [
        &["fates"][..],
        &["games", "--format", "csv", "--include-skipped"],
        &["games", "--format", "pgn", "--include-skipped"],
    ] {
        let ran = dir.run(&[args, &["games.pgn"]].concat());
        assert!(ran.code == Some(0) && !(ran.stdout + &ran.stderr).contains('\x1b'), "{args:?}");
    }
    assert!(dir.ok(&["games", "games.pgn", "--format", "csv"]).contains(",'=cmd()"));
    assert!(dir.ok(&["games", "games.pgn", "--format", "pgn"]).contains("[Black \"a\\\"] [Result \\\"0-1\"]\n"));
}
