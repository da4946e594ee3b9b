//! `chessland book`

use std::collections::{BTreeMap, HashMap};

use shakmaty::{Chess, EnPassantMode, Position, uci::UciMove, zobrist::Zobrist64};

use crate::{
    common::Dir,
    fixtures::{archive, assert_same, lines, rows, tables},
};

#[test]
fn the_book_equals_one_big_map() {
    let dir = Dir::new();
    dir.write("games.pgn", archive(400) + "1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8 5. h4 1-0\n\n1. a3 a6 2. Ra2 Ra7 3. Ra1 Ra8 4. Ra2 0-1\n\n0-1\n");
    for (min_games, max_ply) in [(1, 999), (2, 999), (5, 7)] {
        let (mut cells, mut reached, mut paths) =
            (BTreeMap::<(u64, String), [u64; 6]>::new(), HashMap::<u64, u64>::new(), Vec::new());
        for (ordinal, game) in lines(&dir.ok(&["games", "games.pgn", "--include-skipped"])).iter().enumerate() {
            let Some(result) = ["1-0", "1/2-1/2", "0-1"].iter().position(|result| game["result"] == *result) else {
                continue;
            };
            let rating =
                game["white_elo"].as_u64().zip(game["black_elo"].as_u64()).map(|(white, black)| (white + black) / 2);
            let (mut position, mut path) = (Chess::default(), Vec::new());
            for uci in game["uci"].as_str().unwrap().split_whitespace().chain([""]).take(max_ply + 1) {
                let key = position.zobrist_hash::<Zobrist64>(EnPassantMode::PseudoLegal).0;
                if !path.contains(&key) {
                    let cell = cells.entry((key, uci.to_owned())).or_insert([0, 0, 0, 0, 0, ordinal as u64]);
                    cell[result] += 1;
                    (cell[3], cell[4]) = (cell[3] + rating.unwrap_or(0), cell[4] + u64::from(rating.is_some()));
                    *reached.entry(key).or_default() += 1;
                }
                path.push(key);
                if let Ok(uci) = uci.parse::<UciMove>() {
                    position.play_unchecked(uci.to_move(&position).unwrap());
                }
            }
            paths.push(path);
        }
        cells.retain(|(key, _), _| reached[key] >= min_games);

        dir.ok(&["book", "games.pgn", "--min-games", &min_games.to_string(), "--max-ply", &max_ply.to_string()]);
        let numbers = |table: &str, columns: &[&str]| -> Vec<Vec<u64>> {
            rows(&dir, table)
                .iter()
                .map(|row| columns.iter().map(|&column| row[column].parse().unwrap()).collect())
                .collect()
        };
        let counts = numbers("out/book.arrow", &["key", "white", "draws", "black", "rating_sum", "rated", "example"]);
        assert!(counts.is_sorted_by_key(|row| row[0]));
        let book = counts
            .iter()
            .zip(rows(&dir, "out/book.arrow"))
            .map(|(counts, row)| ((counts[0], row["move"].clone()), counts[1..].try_into().unwrap()));
        assert!(book.collect::<BTreeMap<_, [u64; 6]>>() == cells && counts.len() == cells.len());

        let mut spectrum = BTreeMap::new();
        reached.values().for_each(|&games| *spectrum.entry(games).or_insert(0) += 1);
        assert_eq!(
            numbers("out/spectrum.arrow", &["games", "positions"]),
            spectrum.iter().map(|(games, count)| vec![*games, *count]).collect::<Vec<_>>()
        );
        let at_ply = |ply: usize| paths.iter().filter_map(move |path| path.get(ply));
        let depth = (0..).map(|ply| {
            vec![at_ply(ply).count() as u64, at_ply(ply).filter(|key| reached[key] >= min_games).count() as u64]
        });
        assert_eq!(
            numbers("out/depth.arrow", &["games", "in_book"]),
            depth.take_while(|row| row[0] > 0).collect::<Vec<_>>()
        );
        let examples: std::collections::BTreeSet<u64> = cells.values().map(|cell| cell[5]).collect();
        assert_eq!(numbers("out/book-games.arrow", &["game"]).concat(), Vec::from_iter(examples));
    }
}

#[test]
fn the_book_is_the_same_spilled_split_or_in_passes() {
    let dir = Dir::new();
    // So many games reach the start that its bucket must be split.
    dir.write("games.pgn", archive(500) + &"1. e4 1-0\n\n".repeat(140_000));
    let run = |args: &[&str]| {
        dir.ok(&[&["book", "games.pgn", "--by", "speed,year"], args].concat());
        assert!(
            std::fs::read_dir(dir.path("out")).unwrap().all(|entry| {
                let path = entry.unwrap().path();
                path.is_file() || path.ends_with("previous")
            }),
            "nothing temporary is left"
        );
        (tables(&dir, "out"), rows(&dir, "out/depth.arrow"))
    };
    let expected = run(&["--threads", "1"]);
    let cases: [&[&str]; 3] = [
        &["--threads", "7"],
        &["--memory", "1M", "--threads", "2", "--temp-dir", "spill"],
        &["--memory", "1M", "--temp-limit", "3M"],
    ];
    for args in cases {
        let found = run(args);
        assert_same(&found.0, &expected.0, &format!("{args:?}"));
        assert_eq!(found.1, expected.1);
    }
    assert_eq!(std::fs::read_dir(dir.path("spill")).unwrap().count(), 0);
    assert!(
        dir.fails(&["book", "games.pgn", "--memory", "1M", "--temp-limit", "1M"], 1)
            .contains("--temp-limit is too small")
    );
    assert_same(&tables(&dir, "out"), &expected.0, "after a failure");
    // The passes replay a copy, so a pipe will do.
    let piped =
        dir.run_with(&["book", "-", "--by=speed,year", "--memory=1M", "--temp-limit=3M"], &dir.read("games.pgn"));
    assert!(piped.stderr.contains("of temporary disk"), "{}", piped.stderr);
    assert_same(&tables(&dir, "out").placeless(), &expected.0.placeless(), "from a pipe");
}

#[test]
fn a_damaged_or_newer_book_is_an_error_and_never_a_wrong_count() {
    let (dir, mut rng) = (Dir::new(), fastrand::Rng::with_seed(7));
    dir.write("games.pgn", archive(200));
    dir.ok(&["book", "games.pgn", "--by", "speed"]);
    let query = ["query", "e4", "--format", "json"];
    let (sound, expected) = (dir.read("out/book.arrow"), dir.ok(&query));
    for _ in 0..150 {
        let (mut file, at) = (sound.clone(), rng.usize(..sound.len()));
        if rng.u8(..10) == 0 {
            file.truncate(at)
        } else {
            file[at] ^= 1 << rng.u8(..8)
        }
        dir.write("out/book.arrow", file);
        let ran = dir.run(&query);
        assert!(
            (ran.code == Some(0) && ran.stdout == expected)
                || (ran.code == Some(1) && ran.stderr.contains("book.arrow")),
            "at {at}: {}",
            ran.stderr
        );
    }
    let mut reader = arrow_ipc::reader::FileReader::try_new(std::io::Cursor::new(sound), None).unwrap();
    let mut metadata = reader.schema().metadata().clone();
    metadata.insert("chessland.format".to_owned(), "99".to_owned());
    let mut writer =
        arrow_ipc::writer::FileWriter::try_new(Vec::new(), &reader.schema().as_ref().clone().with_metadata(metadata))
            .unwrap();
    writer.write(&reader.next().unwrap().unwrap()).unwrap();
    dir.write("out/book.arrow", writer.into_inner().unwrap());
    assert!(dir.fails(&query, 1).contains("upgrade chessland"));
}
