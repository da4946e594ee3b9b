//! A statistic of one's own: which piece makes a game's first capture?
//!
//!     cargo run --release --example first_blood -- [ARCHIVE]

use chessland::{Collector, Game, Input, PieceId, Scan, ScanError};

#[derive(Default)]
struct FirstBlood([u64; 32]);

impl Collector for FirstBlood {
    fn add(&mut self, game: &Game<'_>) {
        if let Some(ply) = game.plies().iter().find(|ply| ply.victim().is_some()) {
            self.0[ply.piece().index()] += 1;
        }
    }

    fn merge(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, more)| *sum += more);
    }
}

fn main() -> Result<(), ScanError> {
    let input = std::env::args_os().nth(1).map_or_else(Input::demo, Input::new);
    let (FirstBlood(games), summary) = Scan::new([input]).run(FirstBlood::default)?;
    for piece in PieceId::all() {
        println!("{piece} {} of {}", games[piece.index()], summary.games.counted);
    }
    Ok(())
}
