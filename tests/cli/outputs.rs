//! What `-o` may write to, and users' text in what is written.

use crate::{
    common::Dir,
    fixtures::{archive, lines},
};

#[test]
fn no_command_overwrites_what_it_reads() {
    let dir = Dir::new();
    dir.write("in/games.pgn", archive(20));
    dir.ok(&["fates", "in"]);
    dir.ok(&["book", "in"]);
    for (command, file) in [
        ("games in/games.pgn", "in/../in/games.pgn"),
        ("games in", "in/games.pgn"),
        ("heatmap --format csv --from out/fates.parquet", "out/fates.parquet"),
        ("report --from out/fates.arrow", "out/fates.arrow"),
        ("polyglot", "out/book.arrow"),
    ] {
        let (before, args) = (dir.read(file), command.split(' ').chain(["-o", file]).collect::<Vec<_>>());
        assert!(dir.fails(&args, 2).contains("is being read"), "{command}");
        assert_eq!(dir.read(file), before);
    }
    for command in ["heatmap", "report", "polyglot"] {
        assert!(!dir.ok(&[command, "-o", "-"]).is_empty() && !dir.path("-").exists(), "{command}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_link_is_written_through() {
    let dir = Dir::new();
    dir.write("far/games.jsonl", "old");
    std::os::unix::fs::symlink("far/games.jsonl", dir.path("near.jsonl")).unwrap();
    std::os::unix::fs::symlink("/proc/self/fd/1", dir.path("stdout.jsonl")).unwrap();
    let expected = dir.ok(&["games", "--demo", "--first=1"]);
    dir.ok(&["games", "--demo", "--first=1", "-o", "near.jsonl"]);
    let mut redirected = dir.command(&["games", "--demo", "--first=1", "-o", "stdout.jsonl"]);
    assert!(redirected.stdout(std::fs::File::create(dir.path("caught")).unwrap()).status().unwrap().success());
    assert_eq!([dir.read("far/games.jsonl"), dir.read("caught")], [expected.as_bytes(); 2]);
    assert!(dir.path("near.jsonl").is_symlink() && dir.path("stdout.jsonl").is_symlink());
}

#[test]
fn no_format_passes_control_characters_on() {
    let (dir, name) = (Dir::new(), "Bo\x1b[31m\x07\x7f\u{9b}0m");
    let game = |moves| format!("[White \"{name}\"]\n[Black \"Al\"]\n[Opening \"{name}\"]\n\n1. e4 {moves} 1-0\n\n");
    dir.write("games.pgn", game("e5") + &game("c5"));
    dir.ok(&["book", "games.pgn"]);
    for command in ["query e4", "query games.pgn", "top", "rate games.pgn", "games games.pgn"] {
        let formats = if command.starts_with("games") { ["pgn", "jsonl", "csv"] } else { ["table", "json", "csv"] };
        for format in formats {
            let text = dir.ok(&command.split(' ').chain(["--format", format]).collect::<Vec<_>>());
            let names_a_player = (command, format) != ("top", "table");
            assert_eq!(text.contains("Bo"), names_a_player, "{text:?}");
            assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
        }
    }
    dir.ok(&["games", "games.pgn", "-o", "games.arrow"]);
    for input in ["games.pgn", "games.arrow"] {
        assert_eq!(lines(&dir.ok(&["games", input]))[0]["white"], name);
    }
}
