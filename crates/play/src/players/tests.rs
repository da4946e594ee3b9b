use shakmaty::{Position, san::San};

use super::{seat::Thought, *};
use crate::engine::{Limits, LiveGame, parse_fen, parse_move};

fn game(fen: &str, moves: &str) -> LiveGame {
    let mut game = if fen.is_empty() { LiveGame::default() } else { LiveGame::new(parse_fen(fen).unwrap()) };
    moves.split_whitespace().for_each(|text| game.play(parse_move(game.position(), text).unwrap()));
    game
}

fn think(spec: &str, game: &LiveGame, seed: u64) -> Thought {
    let entrant = Roster::new(None).unwrap().by_spec(spec).unwrap();
    Opponent::new(entrant, seed).think(game, &Limits::default()).unwrap().unwrap()
}

/// Every move that a player makes over many seeds.
fn choices(spec: &str, game: &LiveGame) -> String {
    let san = |seed| San::from_move(game.position(), think(spec, game, seed).choice).to_string();
    Vec::from_iter((0..40).map(san).collect::<std::collections::BTreeSet<_>>()).join(" ")
}

#[test]
fn each_player_does_what_its_line_says() {
    let rook = "6k1/5ppp/8/8/8/8/n7/R3K3 w - - 0 1";
    for (player, fen, moves, expected) in [
        ("same_color", "7k/8/8/8/8/8/8/K7 w", "", "Ka2 Kb1"),
        ("opposite_color", "7k/8/8/8/8/8/8/K7 w", "", "Kb2"),
        ("first_move", "", "", "a4"),
        ("first_move", "", "e4", "a5"),
        ("alphabetical", "", "", "Na3"),
        ("huddle", "7k/8/8/8/R7/8/8/K7 w", "", "Ra2"),
        ("swarm", "7k/8/8/8/8/N7/8/K7 w", "", "Nc4"),
        ("suicide_king", "7k/8/8/8/8/8/8/K7 w", "", "Kb2"),
        ("pacifist", "7k/8/8/8/8/8/1r6/K1n5 w", "", "Kxb2"),
        ("pacifist", "7k/8/8/8/8/1p6/p7/K7 w", "", "Kb2"),
        ("generous", "7k/8/8/p7/8/8/1P6/K7 w", "", "b4"),
        ("no_i_insist", "7k/6pp/8/8/8/8/8/K5Q1 w", "", "Qxg7"),
        ("reverse_starting", "7k/8/8/8/8/8/8/RK6 w", "", "Ra8"),
        ("sym_mirror_y", "", "e4", "e5"),
        ("sym_180", "", "e4", "d5"),
        ("cccp", rook, "", "Rxa2"),
        ("cccp", rook, "Rd1 Nb4", "Rd8"),
        ("min_oppt_moves", rook, "Rd1 Nb4", "Rd8"),
        ("equalizer", "7k/8/8/8/8/8/P7/K7 w", "a3 Kg8", "Kb1 Kb2"),
        ("minimax", rook, "Rd1 Nb4", "Rd8"),
        ("minimax,pruning=on,depth=2", rook, "", "Rxa2"),
        ("mental", rook, "Rd1 Nb4", "Rd8"),
        ("first_move,random=1", "7k/8/8/8/8/8/8/K7 w", "", "Ka2 Kb1 Kb2"),
    ] {
        assert_eq!(choices(player, &game(fen, moves)), expected, "{player} in {fen} after {moves}");
    }
}

#[test]
fn single_player_mates_in_four_from_the_start() {
    let mut position = shakmaty::Chess::new();
    for left in (1..=4).rev() {
        let thought = think("single_player", &LiveGame::new(position.clone()), left);
        assert_eq!(thought.mind.scores, [(thought.choice, left as f64)]);
        position.play_unchecked(thought.choice);
        if left > 1 {
            position = position.swap_turn().unwrap();
        }
    }
    assert!(position.is_checkmate());
}

#[test]
fn every_built_in_player_moves_legally_from_odd_positions() {
    let roster = Roster::new(None).unwrap();
    let own = roster.list().into_iter().filter(|listing| listing.family != "outside");
    for entrant in own.map(|listing| roster.by_name(&listing.name).unwrap()) {
        let mut opponent = Opponent::new(entrant.clone(), 8);
        for fen in ["r3k2r/1P6/8/3pP3/8/8/6p1/R3K2R w KQkq d6 0 1", "QQ6/8/7k/8/8/8/8/KBB2B2 b - - 120 200"] {
            let mut game = game(fen, "");
            while game.moves().len() < 4
                && let Some(thought) = opponent.think(&game, &Limits::nodes(300)).unwrap()
            {
                assert!(game.position().is_legal(thought.choice), "{} in {fen}", entrant.name);
                game.play(thought.choice);
            }
        }
    }
}

#[test]
fn being_watched_does_not_change_a_move() {
    let (roster, game) = (Roster::new(None).unwrap(), game("", "e4 d5"));
    for name in ["huddle", "safe", "rare:2019", "equalizer", "book:weighted"] {
        let mut seat = roster.by_name(name).unwrap().seat(game.start(), fastrand::Rng::with_seed(9).u64(..));
        (0..2).for_each(|ply| seat.observe(game.taken_back(2 - ply).position(), game.moves()[ply]));
        let unwatched = seat.choose(&game, &game.position().legal_moves(), &Limits::default()).unwrap();
        assert_eq!(unwatched, think(name, &game, 9).choice, "{name}");
    }
}

#[test]
fn a_name_alone_reaches_no_program_or_option() {
    let roster = Roster::new(None).unwrap();
    for name in ["uci:/bin/sh", "alphabeta,depth=80", "stockfish999m", " cccp", ""] {
        assert!(matches!(roster.by_name(name), Err(RosterError::Unknown { .. })), "{name}");
    }
}

#[test]
fn a_wrong_option_is_named() {
    let roster = Roster::new(None).unwrap();
    for (spec, message) in [
        ("cccp,depth=3", "there is no option \"depth\"; it has random, name"),
        ("cccp,random=2", "random must be from 0 to 1"),
        ("cccp,swarm", "players are separated by spaces"),
        ("alphabeta,table=maybe", "table must be on or off"),
        ("random", "similar: random_move"),
    ] {
        let error = roster.by_spec(spec).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
}
