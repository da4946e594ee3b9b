//! The commands that play chess, rate players and train them.

mod board;
mod mental;
mod perft;
mod play;
mod players;
mod rate;
mod standings;
mod tournament;
mod train;
mod uci;
mod unblind;

use std::{
    collections::BTreeSet,
    io::{self, Write},
    path::PathBuf,
};

use anyhow::Context;

use super::{Misuse, term, viewing::paint::columns};
use crate::{
    engine::LiveGame,
    input::Input,
    learn::Measurement,
    players::{Entrant, Library, Roster, RosterError},
    replay::Line,
    scan::{Collector, Scan},
};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the players
    Players(players::Args),
    /// Play a game against a player, and see its reasons
    Play(play::Args),
    /// Run a player as a UCI engine
    Uci(uci::Args),
    /// Play players against each other and rate them
    Tournament(tournament::Args),
    /// Rate the players of any archive
    Rate(rate::Args),
    /// Learn a player's model from an archive
    Train(train::Args),
    /// Count the move paths of a given length
    Perft(perft::Args),
    /// Guess a board from its occupied squares, as the blind players do
    Unblind(unblind::Args),
    /// Print the weights of the player `mental`, or work out a position with them
    Mental(mental::Args),
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Players(args) => args.run(),
            Self::Play(args) => args.run(),
            Self::Uci(args) => args.run(),
            Self::Tournament(args) => args.run(),
            Self::Rate(args) => args.run(),
            Self::Train(args) => args.run(),
            Self::Perft(args) => args.run(),
            Self::Unblind(args) => args.run(),
            Self::Mental(args) => args.run(),
        }
    }
}

/// Where players get their tables and models.
#[derive(clap::Args)]
struct Source {
    /// A folder of tables and models, or one such file [default: the built-in ones]
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
}

impl Source {
    fn roster(&self) -> anyhow::Result<Roster> {
        Ok(Roster::new(self.from.as_deref())?)
    }

    fn library(&self) -> anyhow::Result<Library> {
        Ok(Library::new(self.from.as_deref())?)
    }

    fn entrant(&self, spec: &str) -> anyhow::Result<Entrant> {
        Ok(entrants(&self.roster()?, &[spec.to_owned()])?.remove(0))
    }
}

/// Builds players, starts their engines, and says once what they have to say.
fn entrants(roster: &Roster, specs: &[String]) -> anyhow::Result<Vec<Entrant>> {
    let build = |spec: &String| {
        roster.by_spec(spec).map_err(|error| match error {
            RosterError::Unknown { .. } | RosterError::BadOption { .. } => Misuse(error.to_string()).into(),
            _ => anyhow::Error::from(error),
        })
    };
    let entrants: Vec<Entrant> = specs.iter().map(build).collect::<Result<_, _>>()?;
    entrants.iter().try_for_each(|entrant| entrant.prepare().with_context(|| entrant.name.clone()))?;
    let notes: BTreeSet<&String> = entrants.iter().flat_map(|entrant| &entrant.notes).collect();
    notes.into_iter().for_each(|note| term::note(note));
    Ok(entrants)
}

/// A FEN, or moves from the start. No words are the start itself.
fn game_of(words: &[String]) -> Result<LiveGame, Misuse> {
    let line = Line::parse(&words.join(" ")).map_err(Misuse)?;
    let mut game = LiveGame::new(line.start);
    line.moves.into_iter().for_each(|played| game.play(played));
    Ok(game)
}

/// Runs a collector over inputs that a model is measured on.
fn collect_unfiltered<C: Collector>(inputs: &[PathBuf], new: impl FnMut() -> C) -> anyhow::Result<C> {
    let (collector, summary) = Scan::new(inputs.iter().map(Input::new)).run(new)?;
    summary.warnings.iter().for_each(|warning| term::warn(&term::plain(warning)));
    Ok(collector)
}

fn print_measurement(out: &mut impl Write, Measurement { title, rows }: &Measurement) -> io::Result<()> {
    let names = rows.iter().take(1).flat_map(|(_, figures)| figures).map(|(name, _)| (*name).to_owned());
    let mut lines = vec![[String::new()].into_iter().chain(names).collect()];
    for (contender, figures) in rows {
        lines.push(
            [format!("  {contender}")].into_iter().chain(figures.iter().map(|(_, value)| value.clone())).collect(),
        );
    }
    writeln!(out, "\n{title}")?;
    print_columns(out, &lines, "<>")
}

fn print_columns(out: &mut impl Write, rows: &[Vec<String>], align: &str) -> io::Result<()> {
    columns(rows, align).iter().try_for_each(|line| writeln!(out, "{line}"))
}

fn row<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(str::to_owned).to_vec()
}
