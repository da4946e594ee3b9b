//! `chessland players`.

use std::io::{self, Write};

use super::{print_columns, row, standings::Format};
use crate::{cli::term, players::Roster};

pub(super) const NAMING: &str = "\
A player is a name from `chessland players`, or uci:PROGRAM, followed by any options:
  cccp,random=0.25                              any player, with a quarter of its moves random
  alphabeta,movetime=100,name=quick             limits are nodes, depth and movetime (ms)
  alphabeta,depth=4,table=off                   also pruning, ordering, deepening, quiescence, selective, book
  stockfish1m_r512                              a million nodes, and 512 random moves in 65536
  uci:./my-engine,nodes=5000,option.Hash=64     also arg=WORD and timeout=SECONDS";

#[derive(clap::Args)]
#[command(after_help = NAMING)]
pub(in crate::cli) struct Args {
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let (listings, mut out) = (Roster::new(None)?.list(), io::stdout().lock());
        if self.format.print_data(&mut out, &listings)? {
            return Ok(());
        }
        let mut rows = vec![row(["player", "family", "needs", "plays"])];
        for listing in &listings {
            let needs = format!("{}{}", listing.needs, if listing.available { "" } else { " (missing)" });
            rows.push(row([&listing.name, listing.family, &needs, &listing.about]));
        }
        print_columns(&mut out, &rows, "<")?;
        writeln!(out, "\nFates, a book and the models are built in. --from DIR uses your own.\n\n{NAMING}")?;
        if listings.iter().any(|listing| !listing.available) {
            term::note(&format!("\nStockfish was not found: {}", Roster::HOW_TO_ADD_STOCKFISH));
        }
        Ok(())
    }
}
