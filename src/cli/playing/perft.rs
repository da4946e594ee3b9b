//! `chessland perft`.

use std::io::{self, Write};

use shakmaty::uci::UciMove;

use super::game_of;
use crate::engine::divide;

const EXAMPLES: &str = "\
Examples:
  chessland perft 5
  chessland perft 4 'r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -'
  chessland perft 3 e4 e5";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// In plies
    #[arg(value_parser = clap::value_parser!(u32).range(..=12))]
    depth: u32,
    /// A FEN, or moves from the start [default: the start]
    #[arg(value_name = "FEN")]
    position: Vec<String>,
}

impl Args {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let (game, mut out) = (game_of(&self.position)?, io::stdout().lock());
        let counts = if self.depth == 0 { Vec::new() } else { divide(game.position(), self.depth) };
        let mut counts: Vec<_> =
            counts.into_iter().map(|(first, paths)| (UciMove::from_standard(first).to_string(), paths)).collect();
        counts.sort();
        counts.iter().try_for_each(|(first, paths)| writeln!(out, "{first}: {paths}"))?;
        let total = u64::from(self.depth == 0) + counts.iter().map(|(_, paths)| paths).sum::<u64>();
        Ok(writeln!(out, "\nNodes searched: {total}")?)
    }
}
