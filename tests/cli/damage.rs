//! Stored tables: damaged, about to be replaced, or about to be replaced by nothing.

use crate::{
    common::Dir,
    fixtures::{archive, assert_same, tables},
    releases::unpack,
};

/// Flips one bit of a file at a time. The answer must stay the same, unless there is an error.
fn assert_flips_are_noticed(dir: &Dir, file: &str, answer: impl Fn() -> Option<String>) {
    let (sound, expected, mut rng) = (dir.read(file), answer().unwrap(), fastrand::Rng::with_seed(15));
    let mut errors = 0;
    for _ in 0..60 {
        let (mut damaged, bit) = (sound.clone(), rng.usize(..sound.len() * 8));
        damaged[bit / 8] ^= 1 << (bit % 8);
        dir.write(file, damaged);
        match answer() {
            Some(found) => assert!(found == expected, "{file}: bit {bit} changes the answer"),
            None => errors += 1,
        }
    }
    assert!(errors > 0, "{file} is not read");
    dir.write(file, sound);
}

#[test]
fn a_flipped_bit_in_a_table_is_an_error_or_harmless() {
    let dir = Dir::new();
    unpack(&dir, "format-2/fates", "out");
    unpack(&dir, "format-2/tournament", "out");
    let open =
        |path: &str| chessland_data::fates::FateTables::open(&dir.path(path)).ok().map(|tables| format!("{tables:?}"));
    for file in ["fates.arrow", "survival.arrow", "captures.arrow", "lifetimes.arrow", "occupancy.arrow", "fates.json"]
    {
        assert_flips_are_noticed(&dir, &format!("out/{file}"), || open("out"));
    }
    for file in ["fates.parquet", "tournament.arrow", "tournament.parquet", "ratings.arrow", "ratings.parquet"] {
        let file = format!("out/{file}");
        let table = || chessland_data::table::read_table(&dir.path(&file)).ok().map(|(table, _)| table);
        assert_flips_are_noticed(&dir, &file, || table().map(|table| as_text(&table)));
    }
}

fn as_text(table: &arrow_array::RecordBatch) -> String {
    let mut text = Vec::new();
    chessland_data::table::json_rows(table, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn every_integer_in_the_small_tables_is_signed() {
    let dir = Dir::new();
    dir.write("games.pgn", archive(20));
    dir.ok(&["fates", "games.pgn", "--detail"]);
    dir.ok(&["rate", "games.pgn", "--out=out"]);
    for name in ["fates", "survival", "captures", "lifetimes", "occupancy", "tournament", "ratings"] {
        let (table, _) = chessland_data::table::read_table(&dir.path(&format!("out/{name}.parquet"))).unwrap();
        let types = || table.columns().iter().map(|column| column.data_type());
        assert!(
            types().any(|kind| kind.is_signed_integer()) && !types().any(|kind| kind.is_unsigned_integer()),
            "{name}"
        );
    }
}

#[test]
fn a_run_that_counts_no_game_says_why_and_replaces_nothing() {
    let dir = Dir::new();
    dir.write("games.pgn", archive(40));
    dir.write("foreign.pgn", "[Event \"a\"]\n\n1. e4 e5 2. Sf3 1-0\n");
    for command in ["fates", "book"] {
        dir.ok(&[command, "games.pgn"]);
        let before = tables(&dir, "out");
        let message = dir.fails(&[command, "games.pgn", "--player=nobody"], 1);
        assert!(message.contains("40 filtered (40 by --player)"), "{message}");
        let message = dir.fails(&[command, "games.pgn", "--plies=9000-"], 1);
        assert!(message.contains("39 by --plies") && message.contains("1 skipped as illegal-move"), "{message}");
        assert_same(&tables(&dir, "out"), &before, command);
        let ran = dir.run(&[command, "games.pgn", "--player=nobody", "--out=new"]);
        assert!(ran.code == Some(0) && ran.stderr.contains("no game was counted"), "{}", ran.stderr);
    }
    dir.ok(&["count", "games.pgn", "--where=ply > 9000"]);
    for command in [&["fates", "--out=none"][..], &["book", "--out=none"], &["games"], &["count"]] {
        assert!(dir.fails(&[command, &["foreign.pgn"]].concat(), 1).contains("no game could be read"));
    }
    assert!(!dir.path("none/fates.arrow").exists() && !dir.path("out/previous").exists());
}

#[test]
fn the_result_that_a_run_replaces_is_kept() {
    let dir = Dir::new();
    dir.write("games.pgn", archive(40));
    let run = |args: &[&str]| {
        dir.ok(&[&["fates", "games.pgn"], args].concat());
        dir.ok(&["book", "games.pgn", args[0]]);
        tables(&dir, "out")
    };
    let first = run(&["--first=5", "--detail"]);
    let second = run(&["--first=6"]);
    assert_same(&tables(&dir, "out/previous"), &first, "the first");
    run(&["--first=7"]);
    assert_same(&tables(&dir, "out/previous"), &second, "the second, without the first's detail");
    dir.ok(&["heatmap", "--from=out/previous"]);
}
