//! `chessland uci`.

use std::io;

use super::{Source, entrants, players::NAMING};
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
        let roster = self.source.roster()?;
        let entrant = entrants(&roster, std::slice::from_ref(&self.player))?.remove(0);
        let with_hash = |megabytes| roster.by_spec(&format!("{},hash={megabytes}", self.player)).ok();
        let seed = self.seed.unwrap_or_else(|| fastrand::u64(..));
        Ok(serve_uci(&entrant, &with_hash, seed, io::stdin().lock(), io::stdout())?)
    }
}
