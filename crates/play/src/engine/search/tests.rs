use shakmaty::Position;

use super::*;
use crate::{
    engine::{Weights, parse_fen, parse_move},
    learn::Model,
};

const BUSY: &str = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1";
const PLAIN: Techniques =
    Techniques { pruning: false, ordering: false, table: false, deepening: false, quiescence: false, selective: false };

fn game(fen: &str) -> LiveGame {
    LiveGame::new(parse_fen(fen).unwrap())
}

fn search(game: &LiveGame, techniques: Techniques, limits: &Limits) -> Line {
    Searcher::new(techniques, Arc::new(Weights::built_in()), 4).search(
        game,
        &game.position().legal_moves(),
        limits,
        &mut |_| (),
    )
}

fn first_move(game: &LiveGame, limits: &Limits) -> (String, Score) {
    let line = search(game, Techniques::ALL, limits);
    (line.san(game.position()).remove(0), line.score)
}

#[test]
fn pruning_and_ordering_keep_the_value_and_save_a_hundredfold() {
    let plain = search(&game(BUSY), PLAIN, &Limits::depth(4));
    let fast = search(&game(BUSY), Techniques { pruning: true, ordering: true, ..PLAIN }, &Limits::depth(4));
    assert_eq!(plain.nodes, 48 + 2_039 + 97_862 + 4_085_603);
    assert_eq!(fast.score, plain.score);
    assert!(fast.nodes * 100 <= plain.nodes, "{} nodes", fast.nodes);
}

#[test]
fn no_exact_technique_changes_the_value() {
    let mut rng = fastrand::Rng::with_seed(4);
    let mut game = LiveGame::default();
    while game.ending().is_none() {
        if game.moves().len() % 9 == 0 {
            let [pruning, ordering, table, deepening] = [(); 4].map(|()| rng.bool());
            let techniques = Techniques { pruning, ordering, table, deepening, ..PLAIN };
            let [plain, fast] = [PLAIN, techniques].map(|uses| search(&game, uses, &Limits::depth(3)).score);
            assert_eq!(plain, fast, "{techniques:?}");
        }
        game.play(rng.choice(game.position().legal_moves()).unwrap());
    }
}

#[test]
fn it_counts_the_moves_to_mate_for_either_side() {
    let mut ladder = game("8/7k/R7/1R6/8/8/8/K7 w - - 0 1");
    assert_eq!(first_move(&ladder, &Limits::depth(8)), ("Rb7+".to_owned(), Score::Mate(2)));
    ladder.play(parse_move(ladder.position(), "Rb7").unwrap());
    assert_eq!(first_move(&ladder, &Limits::depth(8)).1, Score::Mate(-1));
}

#[test]
fn it_solves_fine_70() {
    let (best, score) = first_move(&game("8/k7/3p4/p2P1p2/P2P1P2/8/8/K7 w - - 0 1"), &Limits::nodes(1_000_000));
    assert_eq!(best, "Kb1");
    assert!(score.pawns() > 3.0, "{score}");
}

#[test]
fn the_losing_side_takes_a_third_repetition() {
    let mut game = game("6k1/8/8/8/8/8/q7/6KN w - - 0 1");
    for text in "Ng3 Kh8 Nh1 Kg8 Ng3 Kh8 Nh1 Kg8".split(' ') {
        game.play(parse_move(game.position(), text).unwrap());
    }
    assert_eq!(first_move(&game, &Limits::depth(4)), ("Ng3".to_owned(), Score::Centipawns(0)));
}

#[test]
fn the_winning_side_resets_the_fifty_move_count() {
    let (best, score) = first_move(&game("7k/8/8/8/8/8/P7/KQ6 w - - 99 80"), &Limits::depth(4));
    assert!(best.starts_with('a') && score.pawns() > 5.0, "{best} {score}");
}

#[test]
fn any_limit_leaves_a_legal_line() {
    let game = game(BUSY);
    for nodes in [0, 1, 2, 50, 3_000] {
        let line = search(&game, Techniques::ALL, &Limits::nodes(nodes));
        assert!(line.nodes <= nodes && !line.moves.is_empty());
        line.moves.iter().fold(game.position().clone(), |position, &next| position.play(next).unwrap());
    }
}

#[test]
fn exchanges_see_through_batteries() {
    for (fen, text, won) in [
        ("4k3/8/2p5/3p4/8/8/3R4/4K3 w", "Rxd5", -400),
        ("3rk3/8/8/3p4/8/8/3R4/3RK3 w", "Rxd5", 100),
        ("4k3/8/2p5/8/8/2N5/8/4K3 w", "Nd5", -325),
    ] {
        let position = parse_fen(fen).unwrap();
        assert_eq!(exchange(&position, parse_move(&position, text).unwrap()), won, "{fen}");
    }
}
