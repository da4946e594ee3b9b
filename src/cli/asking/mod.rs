//! The commands that ask about plies.

mod count;
mod plies;
mod reference;
mod table;

use std::io::{self, Write};

use super::Misuse;
use crate::{ask::Condition, questions};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Count(count::Args),
    Plies(plies::Args),
    /// List the ready questions that `count --ask` runs by name
    #[command(after_help = "Example:\n  chessland count --demo --ask who-mates")]
    Questions {
        /// Print the columns and functions as the manual has them
        #[arg(long, hide = true)]
        reference: bool,
    },
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Count(args) => args.run(),
            Self::Plies(args) => args.run(),
            Self::Questions { reference: true } => Ok(io::stdout().write_all(reference::markdown().as_bytes())?),
            Self::Questions { .. } => {
                let mut out = io::stdout().lock();
                for (name, saved) in questions::shipped() {
                    writeln!(out, "{name:<20}  {}\n{:<20}    {}", saved.title, "", saved.flags())?;
                }
                Ok(())
            }
        }
    }
}

/// One condition from every `--where`.
fn condition(texts: &[String]) -> Result<Option<Condition>, Misuse> {
    Condition::all_of(texts).map_err(|error| Misuse(format!("--where: {error}")))
}
