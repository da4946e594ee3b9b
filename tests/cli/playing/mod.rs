//! The playing commands, without Stockfish.

mod tournament;

use std::fs::File;

use crate::common::Dir;

/// Runs a command line as if Stockfish were not installed. Returns its stdout and stderr.
fn run(dir: &Dir, line: &str, input: &str, code: i32) -> (String, String) {
    dir.write("stdin", input);
    let mut command = dir.command(&line.split(' ').collect::<Vec<_>>());
    let output = command.env("CHESSLAND_STOCKFISH", "").stdin(File::open(dir.path("stdin")).unwrap()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert_eq!(output.status.code(), Some(code), "{line}: {stderr}");
    (stdout, stderr)
}

fn succeeds(line: &str, input: &str) -> (String, String) {
    run(&Dir::new(), line, input, 0)
}

fn fails(dir: &Dir, line: &str, code: i32, message: &str) {
    let (_, stderr) = run(dir, line, "", code);
    assert!(stderr.contains(message), "{line}: {stderr}");
}

fn uci(player: &str, script: &str) -> Vec<String> {
    succeeds(&format!("uci {player}"), script).0.lines().map(str::to_owned).collect()
}

fn best_moves(player: &str, script: &str) -> Vec<String> {
    uci(player, script).iter().filter_map(|line| line.strip_prefix("bestmove ")).map(str::to_owned).collect()
}

#[test]
fn perft_matches_the_published_counts() {
    for (fen, depth, paths) in [
        ("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", 5, 4_865_609),
        ("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -", 4, 4_085_603),
        ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", 6, 11_030_083),
        ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 5, 15_833_292),
        ("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 4, 2_103_487),
        ("r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 10", 4, 3_894_594),
        ("1. e4 e5", 0, 1),
    ] {
        let (counts, _) = succeeds(&format!("perft {depth} {fen}"), "");
        assert!(counts.ends_with(&format!("Nodes searched: {paths}\n")), "{fen}: {counts}");
    }
    assert!(succeeds("perft 3", "").0.contains("e2e4: 600\n"));
    fails(&Dir::new(), "perft 2 8/8/8/8/8/8/8/K7 w - -", 2, "king");
}

#[test]
fn players_lists_what_each_needs() {
    let (list, notes) = succeeds("players", "");
    let line = |name: &str| list.lines().find(|line| line.starts_with(name)).unwrap();
    assert!(line("safe:2019").contains("fates") && line("worstfish").contains("Stockfish (missing)"));
    assert!(notes.contains("apt-get install stockfish"));
}

#[test]
fn uci_greets_and_skips_what_it_does_not_know() {
    let lines = uci("cccp", "\u{feff}uci\r\nxyzzy\n\njoho isready\nsetoption name Nope value 1\nquit\nisready\n");
    assert!(lines[0].starts_with("id name chessland"));
    assert_eq!(lines[lines.len() - 3..], ["uciok", "readyok", "info string error: there is no option \"Nope\""]);
}

#[test]
fn uci_never_answers_for_a_position_that_it_refused() {
    let script = "position startpos moves e2e5\ngo\nposition fen 8/8/8/8 w\ngo\n\
        position startpos moves f2f3 e7e5 g2g4 d8h4\ngo\nposition startpos moves d2d4\ngo wtime -5 btime x\n";
    assert_eq!(best_moves("cccp", script), ["0000", "0000", "0000", "d7d5"]);
}

#[test]
fn uci_follows_a_game_back_and_forth() {
    let script = "position startpos moves g1f3 g7g5\ngo\nposition startpos\ngo\ngo\nposition startpos moves g1f3\ngo\n";
    assert_eq!(best_moves("rational_pi", script), ["d2d3", "g1f3", "g1f3", "g7g5"]);
}

#[test]
fn every_go_gets_one_answer() {
    for script in [
        "go infinite\nstop\n",
        "go infinite\n",
        "go ponder depth 2\nponderhit\n",
        "go depth 70\nquit\n",
        "go nodes 0\n",
    ] {
        assert_eq!(best_moves("alphabeta,book=off", script).len(), 1, "{script}");
    }
}

#[test]
fn a_seed_repeats_uci_moves() {
    let script = format!("setoption name Seed value 5\n{}", "go\n".repeat(12));
    assert_eq!(best_moves("random_move", &script), best_moves("random_move", &script));
}

#[test]
fn play_shows_scores_takes_back_and_ends() {
    let (game, _) = succeeds("play first_move", "undo\nKe2\nd4\nundo\ne2e4\nBc4\nQh5\nQxf7#\n");
    for shown in [
        "no move of yours",
        "\"Ke2\" is not a legal move",
        "first_move plays 1... a5",
        "a5 1, a6 2",
        "You win by checkmate",
    ] {
        assert!(game.contains(shown), "{shown}: {game}");
    }
    assert!(game.ends_with("1. e4 a5 2. Bc4 a4 3. Qh5 a3 4. Qxf7# 1-0\n"), "{game}");
}

#[test]
fn unblind_reads_a_mask_in_any_spelling() {
    let bits = format!("{}/00000000/00000000/00001000/00000000/11110111/11111111", "11111111/11111111");
    for position in ["e4", "0xffff00001000efff", "FFFF00001000EFFF", &bits] {
        let (guess, _) = succeeds(&format!("unblind {position}"), "");
        assert!(guess.contains("guess  rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -"), "{guess}");
        assert_eq!(guess.contains("0 of 32 pieces are wrong"), position == "e4");
    }
    fails(&Dir::new(), "unblind 0xffffffffffffffff", 2, "2 to 32 pieces");
}

#[test]
fn the_mental_sheet_has_a_row_for_every_input_that_can_occur() {
    let (sheet, _) = succeeds("mental", "");
    let rows = sheet.lines().filter(|line| line.starts_with("  my ") || line.starts_with("  their "));
    assert_eq!(rows.count(), 772 - 32);
}

#[test]
fn a_file_is_known_by_its_content() {
    let (dir, model) = (Dir::new(), include_bytes!("../../../crates/play/assets/mental.safetensors"));
    dir.write("mine", model);
    assert!(run(&dir, "mental e4 --from mine", "", 0).1.contains("using the model mine"));
    dir.write("cut.safetensors", &model[..model.len() / 2]);
    dir.write("junk.json", "{}");
    for file in ["cut.safetensors", "junk.json"] {
        fails(&dir, &format!("uci alphabeta --from {file}"), 1, file);
    }
    dir.ok(&["fates", "--demo"]);
    dir.write("facebook.arrow", dir.read("out/fates.arrow"));
    assert!(!run(&dir, "uci safe --from facebook.arrow", "", 0).1.contains("built-in"));
}

#[test]
fn a_fixed_depth_that_is_cut_short_still_sees_a_mate_in_one() {
    let script = "position fen 6k1/5ppp/8/8/8/2n5/5PPP/3R2K1 w - - 0 1\ngo nodes 5000\n";
    assert_eq!(best_moves("minimax,depth=8", script), ["d1d8"]);
}
