//! Tables of short random games, for tests.

use std::ops::Range;

use shakmaty::{Chess, Position};

use super::{BUCKETS, FateTables, Place, SliceTables};
use crate::{
    replay::{PieceId, Tracker},
    scan::GameCounts,
    table::{Example, Run},
};

/// One drawn game for each seed, with detail, and sliced by a made-up speed if asked.
pub fn random_tables(seeds: Range<u64>, sliced: bool) -> FateTables {
    let by = if sliced { vec!["speed".to_owned()] } else { Vec::new() };
    let run = Run { id: "test".to_owned(), by, ..Run::default() };
    let mut tables = FateTables { run, games: Some(GameCounts::default()), slices: Vec::new() };
    for seed in seeds {
        let mut slice = random_game(seed);
        slice.labels.extend(sliced.then(|| ["bullet", "blitz", "rapid"][seed as usize % 3].to_owned()));
        let games = Some(GameCounts { read: 1, counted: 1, ..GameCounts::default() });
        tables.add(&FateTables { run: Run::default(), games, slices: vec![slice] });
    }
    tables
}

fn random_game(seed: u64) -> SliceTables {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (mut position, mut tracker, mut slice) = (Chess::new(), Tracker::default(), SliceTables::default());
    let detail = slice.detail.insert(Box::default());
    let mut number = 0;
    for _ in 0..rng.usize(0..200) {
        let Some(chosen) = rng.choice(position.legal_moves()) else { break };
        number = position.fullmoves().get() as usize;
        let ply = tracker.play(position.board(), chosen);
        position.play_unchecked(chosen);
        if let Some(victim) = ply.victim() {
            detail.captures[ply.piece().index()][victim.index()] += 1;
            detail.at_move(number).died[victim.index()] += 1;
        }
        detail.mates[ply.piece().index()] += u64::from(position.is_checkmate());
        for (plies, fate) in detail.plies.iter_mut().zip(tracker.fates()) {
            plies[usize::from(fate.square())] += u64::from(!fate.died());
        }
    }
    let bucket = &mut slice.buckets[seed as usize % BUCKETS];
    bucket.games = 1;
    for (piece, fate) in PieceId::all().zip(tracker.fates()) {
        let cell = slice.cells.entry(Place { piece, square: fate.square(), promoted: fate.promoted() }).or_default();
        let example = Some(Example { input: "random.pgn".to_owned(), offset: seed, label: format!("game {seed}") });
        if fate.died() {
            (cell.died, cell.died_example) = (1, example);
        } else {
            (cell.survived, cell.survived_example) = (1, example);
            bucket.survived[piece.index()] = 1;
            detail.at_move(number).survived[piece.index()] += 1;
        }
    }
    slice
}
