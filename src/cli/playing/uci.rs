//! `chessland uci`.

use std::io;

use super::{Source, players::NAMING};
use crate::arena::serve_uci;

const EXAMPLES: &str = "\
Examples:
  chessland uci alphabeta                 the command to give a GUI, cutechess, fastchess or lichess-bot
  chessland uci safe --from out           on your own tables
  echo 'go depth 8' | chessland uci alphabeta,book=off";

#[derive(clap::Args)]
#[command(after_help = format!("{EXAMPLES}\n\n{NAMING}"))]
pub(in crate::cli) struct Args {
    /// Who plays
    player: String,
    #[command(flatten)]
    source: Source,
    /// Makes its random choices repeatable [default: a new one each time]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
}

impl Args {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let entrant = self.source.entrant(&self.player)?;
        Ok(serve_uci(&entrant, self.seed.unwrap_or_else(|| fastrand::u64(..)), io::stdin().lock(), io::stdout())?)
    }
}
