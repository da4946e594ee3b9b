//! Files that a release wrote must open in every later one. Those in tests/format-1 are never made again.

use crate::{common::Dir, fixtures::read};

#[test]
fn format_1_opens() {
    let (dir, stored) = (Dir::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1"));
    let file = |name: &str| format!("{stored}/{name}");
    for packed in ["games.parquet", "games.arrow"] {
        assert_eq!(read(&dir, &[&file(packed)]), ["1-0 e2e4 d7d5 e4d5", "0-1 e2e4 e7e5"]);
        dir.ok(&["fates", &file(packed)]);
        assert_eq!(dir.json("out/fates.json")["games"]["counted"], 2);
    }
    dir.ok(&["merge", stored, stored, "--allow-repeats", "--out", "twice"]);
    for (folder, times) in [(stored, 1), ("twice", 2)] {
        let position: serde_json::Value =
            serde_json::from_str(&dir.ok(&["query", "e4", "--from", folder, "--format", "json"])).unwrap();
        assert_eq!([&position["white"], &position["draws"], &position["black"]], [times, 0, times]);
        assert!(dir.ok(&["query", "e4", "--from", folder]).contains("Ann - Bo"));
    }
    let deaths = crate::fixtures::rows(&dir, "twice/captures.arrow");
    assert_eq!(["piece", "victim", "captures"].map(|column| &deaths[0][column][..]), ["e2", "d7", "2"]);
}

#[test]
fn a_journal_of_format_1_opens() {
    let dir = Dir::new();
    dir.write("out/tournament.journal", include_bytes!("../format-1/tournament.journal"));
    let ran = dir.run(&["tournament", "--join", "--format", "csv"]);
    // Another version keeps the games, but plays its own.
    assert!(
        ["2 of 2 games are in", "keeps 2 more games"].iter().any(|note| ran.stderr.contains(note)),
        "{}",
        ran.stderr
    );
    assert!(ran.stdout.contains("cccp,100"));
}
