//! What the benchmarks measure. This is no part of the library's interface, and it panics on a wrong argument.

use super::game::play_game;
use crate::{
    engine::{Limits, LiveGame, parse_fen},
    players::{Opponent, Roster},
    replay::Line,
};

/// Plays a player against itself as a tournament would, and returns the number of plies.
pub fn self_play(player: &str, games: u64) -> u64 {
    let entrant = Roster::new(None).expect("no folder").by_spec(player).expect("a player");
    (0..games).map(|seed| play_game(&entrant, &entrant, &Line::default(), seed).game.moves().len() as u64).sum()
}

/// What one search found.
pub struct Found {
    /// The best move, in SAN.
    pub best: String,
    /// Its value.
    pub score: String,
    /// The last depth completed.
    pub depth: u32,
    /// The positions visited.
    pub nodes: u64,
    /// How long it took.
    pub seconds: f64,
}

/// Has a searching player, with its limits among its options, search a position.
pub fn search(player: &str, fen: &str) -> Found {
    let entrant = Roster::new(None).expect("no folder").by_spec(player).expect("a player");
    let game = LiveGame::new(parse_fen(fen).expect("a position"));
    let thought = Opponent::new(entrant, 0).think(&game, &Limits::default()).expect("no outside engine");
    let line = thought.and_then(|thought| thought.mind.line).expect("a search");
    let best = line.san(game.position()).remove(0);
    Found {
        best,
        score: line.score.to_string(),
        depth: line.depth,
        nodes: line.nodes,
        seconds: line.time.as_secs_f64(),
    }
}
