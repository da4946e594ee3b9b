//! A player of one's own, rated against two built-in ones.
//!
//!     cargo run --release --example own_player

use chessland::{
    Player, ScanError, Tournament,
    shakmaty::{Chess, Move, Position},
};

/// Mates if it can, and else takes the largest piece on offer.
fn greedy(position: &Chess) -> Move {
    let mates = |played: Move| position.clone().play(played).is_ok_and(|after| after.is_checkmate());
    let best = position.legal_moves().into_iter().max_by_key(|&played| (mates(played), played.capture()));
    best.expect("a player is asked only when it has a move")
}

fn main() -> Result<(), ScanError> {
    let players = [Player::new("greedy", greedy), Player::named("random_move")?, Player::named("swarm")?];
    for rating in Tournament::new(players).games(20).run()?.ratings {
        println!("{:<12} {:>5.0} ± {:.0}", rating.player, rating.elo, rating.error);
    }
    Ok(())
}
