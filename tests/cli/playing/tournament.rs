//! `tournament` and `rate`.

use std::{fs, process::Stdio, thread, time::Duration};

use super::{fails, run, succeeds};
use crate::common::Dir;

fn tournament(dir: &Dir, words: &str) -> (String, String) {
    run(dir, &format!("tournament {words}"), "", 0)
}

fn pgn(dir: &Dir) -> String {
    fs::read_to_string(dir.path("out/tournament.pgn")).unwrap()
}

#[test]
fn a_seed_gives_the_same_games_at_any_thread_count() {
    let folders = [(); 3].map(|()| Dir::new());
    let players = "swarm safe book:weighted alphabeta,nodes=100 --games 2";
    let [one, four, other] = [(0, "--threads 1"), (1, "--threads 4"), (2, "--seed 2")].map(|(index, options)| {
        let (ratings, notes) = tournament(&folders[index], &format!("{players} {options}"));
        assert!(notes.contains("built-in fates table") && notes.contains("built-in book"), "{notes}");
        (ratings, pgn(&folders[index]))
    });
    assert_eq!(one, four);
    assert_ne!(one.1, other.1);
    assert_eq!(one.1.matches("[Event ").count(), 4 * 4 * 2);
}

#[test]
fn a_killed_run_resumes_to_the_same_result() {
    let (whole, killed) = (Dir::new(), Dir::new());
    let words = "huddle swarm --games 150 --threads 1";
    let mut run = killed.command(&format!("tournament {words}").split(' ').collect::<Vec<_>>());
    let mut run = run.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let journal = killed.path("out/tournament.journal");
    while fs::metadata(&journal).map_or(0, |file| file.len()) < 20_000 && run.try_wait().unwrap().is_none() {
        thread::sleep(Duration::from_millis(1));
    }
    run.kill().and_then(|()| run.wait()).unwrap();
    // As if the kill had come in the middle of a line.
    let bytes = fs::read(&journal).unwrap();
    fs::write(&journal, &bytes[..bytes.len() - 7]).unwrap();

    let (ratings, notes) = tournament(&killed, words);
    assert!(notes.contains("of 600 games are in the journal already"), "{notes}");
    assert_eq!((ratings, pgn(&killed)), (tournament(&whole, words).0, pgn(&whole)));
}

#[test]
fn a_newcomer_plays_only_its_own_games() {
    let (joined, whole) = (Dir::new(), Dir::new());
    tournament(&joined, "cccp swarm --games 3 --seed 9");
    let (_, notes) = tournament(&joined, "huddle --join");
    assert!(notes.contains("12 of 27 games are in the journal already"), "{notes}");
    tournament(&whole, "cccp swarm huddle --games 3 --seed 9");
    assert_eq!(pgn(&joined), pgn(&whole));
}

#[test]
fn games_on_other_tables_are_not_reused() {
    let out = Dir::new();
    out.write("mine.csv", "piece,square,survived,died\ng1,h3,5,0\n");
    tournament(&out, "safe cccp --games 1");
    let (_, notes) = tournament(&out, "safe cccp --games 1 --from mine.csv");
    assert!(notes.contains("1 of 4 games are in the journal") && !notes.contains("built-in"), "{notes}");
    assert!(pgn(&out).contains("\n1. Nh3 "));
}

#[test]
fn a_journal_cannot_name_a_program_and_its_damage_is_located() {
    let out = Dir::new();
    tournament(&out, "cccp swarm --games 1");
    let journal = out.path("out/tournament.journal");
    let text = fs::read_to_string(&journal).unwrap();
    fs::write(&journal, text.replacen("\"swarm\"", "\"uci:./engine\"", 1)).unwrap();
    fails(&out, "tournament huddle --join", 2, "name the tournament's outside engine");
    fs::write(&journal, text.replacen("{\"game\"", "{game", 1)).unwrap();
    fails(&out, "tournament cccp swarm", 1, "line 3 is damaged");
    tournament(&out, "cccp swarm --fresh");
}

#[test]
fn without_stockfish_the_roster_says_what_is_missing() {
    let out = Dir::new();
    let (ratings, notes) = tournament(&out, "--gauntlet cccp --games 1");
    assert!(notes.contains("left out for want of Stockfish") && notes.contains("apt-get install stockfish"), "{notes}");
    assert!(ratings.contains("blind_spycheck") && !ratings.contains("stockfish"));
    fails(&Dir::new(), "tournament cccp stockfish5", 1, "stockfish5 needs Stockfish");
}

#[test]
fn a_mistyped_tournament_is_misuse() {
    for (words, message) in [
        ("ccp", "there is no player \"ccp\""),
        ("cccp swarm,name=cccp", "two players are called"),
        ("cccp --no-self-play", "no game to play"),
        ("cccp swarm --anchor huddle", "not among the players"),
    ] {
        fails(&Dir::new(), &format!("tournament {words}"), 2, message);
    }
}

#[test]
fn an_odd_name_survives_the_pgn_and_rate_agrees() {
    let out = Dir::new();
    let (ratings, _) = tournament(&out, "cccp first_move swarm,name=\"<é\\>\"] --games 4 --format json");
    let (rated, notes) = succeeds("rate - --format json --strict", &pgn(&out));
    assert_eq!(ratings, rated);
    assert!(notes.contains("6 repeats"), "{notes}");
}

#[test]
fn rate_counts_bare_results_and_warns_of_pools_and_nameless_games() {
    let game = |white, black, result| {
        format!("[White \"{white}\"]\n[Black \"{black}\"]\n[Result \"{result}\"]\n\n{result}\n\n")
    };
    let games = game("a", "b", "1-0").repeat(300)
        + &game("a", "b", "0-1").repeat(100)
        + &game("=c", "d", "1-0")
        + &game("?", "a", "1-0");
    let (ratings, notes) = succeeds("rate - --anchor b=1500 --format csv", &games);
    assert!(ratings.lines().nth(1).unwrap().starts_with("a,1690."), "{ratings}");
    assert!(ratings.contains("\n'=c,"), "{ratings}");
    assert!(notes.contains("2 pools") && notes.contains("1 game left out"), "{notes}");
}

#[test]
fn joining_keeps_the_anchor_and_an_edited_journal_is_refused() {
    let dir = Dir::new();
    fails(&dir, "tournament cccp --join", 1, "no tournament here");
    assert!(!dir.path("out").exists());
    tournament(&dir, "cccp random_move --games 1 --anchor random_move=439");
    assert!(tournament(&dir, "huddle --join --format csv").0.contains("random_move,439"));
    fails(&dir, "rate --demo --out out", 2, "tournament.pgn");
    fails(&dir, "rate out/tournament.pgn --shard 1/2", 2, "--shard");

    let journal = String::from_utf8(dir.read("out/tournament.journal")).unwrap();
    for (field, edited) in
        [("\"round\":1", "\"round\":2"), ("\"moves\":\"", "\"moves\":\"Ke5 "), ("\"games\":1", "\"games\":4000000000")]
    {
        dir.write("out/tournament.journal", journal.replacen(field, edited, 1));
        fails(&dir, "tournament --join", 1, "is damaged");
    }
}

#[test]
fn the_report_shows_pools_and_the_intervals_of_the_terminal() {
    let (dir, game) = (Dir::new(), |white, black| format!("[White \"{white}\"]\n[Black \"{black}\"]\n\n1. e4 1-0\n\n"));
    dir.write("games.pgn", game("A", "B") + &game("C", "D"));
    let table = dir.ok(&["rate", "games.pgn", "--out", "out"]);
    let interval = table.split_whitespace().find(|word| word.starts_with('±')).unwrap();
    let page = dir.ok(&["report", "-o", "-"]);
    for text in [&format!(">{interval}<"), ">anchor<", "pool 2</small> 1", "No game connects"] {
        assert!(page.contains(text), "{text}");
    }
}
