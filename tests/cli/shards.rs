//! `--shard` and `chessland merge`.

use crate::{
    common::Dir,
    fixtures::{GAMES, archive, assert_same, pzstd, read, tables},
};

fn both(dir: &Dir, args: &[&str], out: &str, min_games: &str) {
    dir.ok(&[&["fates", "--detail", "--by", "speed", "--out", out], args].concat());
    dir.ok(&[&["book", "--by", "speed", "--min-games", min_games, "--out", out], args].concat());
}

#[test]
fn merged_shards_equal_the_single_run() {
    let dir = Dir::new();
    // A comment left open, and a cut-off end, may each fall on a shard's edge.
    let text = archive(100) + "[Event \"x\"]\n\n1. e4 {oops 1-0\n\n" + &GAMES[100..180].concat();
    dir.write("plain", &text);
    let frames = pzstd(text.as_bytes(), 30_000);
    dir.write("frames", &frames[..frames.len() - 100]);
    dir.write("stream", zstd::encode_all(archive(30).as_bytes(), 1).unwrap());
    dir.write("many", "[White \"a\"]\n\n1. e4 1-0\n\n[White \"b\"]\n\n1. d4 0-1\n\n".repeat(20_000));
    dir.ok(&["games", "many", "-o", "packed.parquet"]);
    for (inputs, counts) in [
        (&["plain"][..], &[2, 7][..]),
        (&["frames"], &[3, 11]),
        (&["packed.parquet"], &[2, 5]),
        (&["stream", "frames", "plain"], &[1, 4]),
    ] {
        both(&dir, inputs, "single", "2");
        for count in counts {
            let mut folders: Vec<String> = (1..=*count).map(|index| format!("shard-{index}")).collect();
            folders.iter().zip(1..).for_each(|(folder, index)| {
                both(&dir, &[inputs, &["--shard", &format!("{index}/{count}")]].concat(), folder, "1")
            });
            folders.reverse();
            dir.ok(
                &[&["merge", "--out", "merged"][..], &folders.iter().map(String::as_str).collect::<Vec<_>>()].concat()
            );
            assert_same(&tables(&dir, "merged"), &tables(&dir, "single"), &format!("{inputs:?} in {count}"));
        }
    }
}

#[test]
fn every_game_is_in_one_shard_whatever_its_quirks() {
    let dir = Dir::new();
    let cases = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pgn-cases");
    let names = [
        "20b-game-quoted-in-comment",
        "57a-unclosed-comment",
        "20a-event-line-in-comment",
        "57b-unclosed-comment-later-brace",
        "09a-blank-line-in-tags",
        "48b-tags-only",
        "58a-unclosed-variation",
        "10a-no-tags",
        "21-semicolon-comments",
    ];
    let text = names.map(|name| std::fs::read(cases.join(name).with_extension("pgn")).unwrap()).concat();
    dir.write("plain", &text);
    dir.write("frames", pzstd(&text, 130));
    for input in ["plain", "frames"] {
        let sharded: Vec<String> =
            (1..=60).flat_map(|index| read(&dir, &[input, "--shard", &format!("{index}/60")])).collect();
        assert_eq!(sharded, read(&dir, &[input]), "{input}");
    }
}

#[test]
fn months_add_up_and_mistakes_are_refused() {
    let dir = Dir::new();
    dir.write("one.pgn", archive(60));
    dir.write("two.pgn", GAMES[60..120].concat());
    dir.write("copy.pgn", archive(60));
    for name in ["one", "two", "copy"] {
        both(&dir, &[&format!("{name}.pgn")], name, "1");
    }
    both(&dir, &["one.pgn", "two.pgn"], "single", "2");
    let ran = dir.run(&["merge", "one", "two", "--out", "sum"]);
    assert!(ran.stderr.contains("still in book") && !dir.path("sum/depth.arrow").exists(), "{}", ran.stderr);
    assert_same(&tables(&dir, "sum"), &tables(&dir, "single"), "months");

    assert!(dir.fails(&["merge", "one", "two", "copy"], 1).contains("copy.pgn was counted in one too"));
    assert!(dir.fails(&["merge", "sum", "two"], 1).contains("two.pgn was counted in sum too"));
    dir.ok(&["merge", "one", "copy", "--allow-repeats"]);
    both(&dir, &["two.pgn", "--speed", "blitz"], "blitz", "1");
    assert!(dir.fails(&["merge", "one", "blitz"], 1).contains("--speed blitz"));
    both(&dir, &["two.pgn"], "pruned", "2");
    assert!(dir.fails(&["merge", "one", "pruned"], 1).contains("--lower-bounds"));
    dir.ok(&["merge", "one", "pruned", "--lower-bounds"]);
    assert_eq!(dir.json("out/book.json")["lower_bounds"], true);
}

#[test]
fn results_within_the_input_folder_do_not_move_the_cuts() {
    let dir = Dir::new();
    dir.write("games.pgn", archive(90));
    both(&dir, &["."], "whole", "2");
    (1..=3).for_each(|index| both(&dir, &[".", "--shard", &format!("{index}/3")], &format!("part-{index}"), "1"));
    dir.ok(&["merge", "part-1", "part-2", "part-3"]);
    assert_same(&tables(&dir, "out"), &tables(&dir, "whole"), "a folder with its results");

    dir.write("more.pgn", archive(40));
    both(&dir, &[".", "--shard", "3/3"], "part-3", "1");
    assert!(dir.fails(&["merge", "part-1", "part-2", "part-3", "--allow-repeats"], 1).contains("different inputs"));
}

#[test]
fn lists_in_another_order_are_the_same_settings() {
    let dir = Dir::new();
    dir.ok(&["fates", "--demo", "--result", "1-0,0-1", "--speed", "blitz,unknown", "--out", "one"]);
    dir.ok(&["fates", "--demo", "--speed", "Unknown, blitz", "--result", "0-1,1-0", "--out", "other"]);
    dir.ok(&["merge", "one", "other", "--allow-repeats"]);
}

#[test]
fn a_book_of_lower_bounds_never_says_that_no_game_got_there() {
    let dir = Dir::new();
    for name in ["one", "other"] {
        dir.write("games.pgn", format!("[Event \"{name}\"]\n\n1. a4 h5 1-0\n\n1. e4 0-1\n"));
        dir.ok(&["book", "games.pgn", "--out", name]);
    }
    dir.ok(&["merge", "one", "other", "--lower-bounds", "--min-games=1"]);
    assert!(dir.ok(&["query", "a4", "h5"]).contains("may still have reached"));
}
