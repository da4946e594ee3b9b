//! `chessland tournament`.

use std::{collections::BTreeSet, num::NonZero, path::PathBuf, thread};

use anyhow::bail;
use indicatif::{ProgressBar, ProgressStyle};

use super::{
    Source, entrants,
    players::NAMING,
    standings::{Standings, anchor},
};
use crate::{
    arena::{Entry, Journal, Ratings, Tournament},
    cli::{Misuse, term},
    draw::{count_of, grouped},
    players::{Entrant, Roster},
    table::{Outputs, Run},
};

const EXAMPLES: &str = "\
Examples:
  chessland tournament cccp swarm random_move --games 100
  chessland tournament huddle --join                   adds a player, and plays only its games
  chessland tournament --games 1                       the whole roster
  chessland tournament safe book --from out            on your own tables
  chessland tournament --gauntlet mental cccp minimax  only mental's games

A run that was stopped resumes when the same command is given again.";

#[derive(clap::Args)]
#[command(after_help = format!("{EXAMPLES}\n\n{NAMING}"))]
pub(in crate::cli) struct Args {
    /// Who plays [default: the whole roster]
    #[arg(value_name = "PLAYER")]
    players: Vec<String>,
    /// Games for each ordered pair: twice this many between two players [default: 10]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Entry::MAX_GAMES)))]
    games: Option<u32>,
    /// The same seed gives the same games [default: 1]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Enter this player, and play only the games that it is in. May be repeated
    #[arg(long, value_name = "PLAYER")]
    gauntlet: Vec<String>,
    /// Leave out each player's games against itself, which ratings do not use
    #[arg(long)]
    no_self_play: bool,
    /// Add the players to the folder's last tournament, with its settings
    #[arg(long, conflicts_with = "fresh")]
    join: bool,
    /// Forget the games that the folder's journal holds
    #[arg(long)]
    fresh: bool,
    #[command(flatten)]
    source: Source,
    /// The folder for the tables, the games, the picture and the journal
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
    /// Games to play at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    #[command(flatten)]
    standings: Standings,
}

impl Args {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let roster = self.source.roster()?;
        // Otherwise the journal is opened last, so that a mistyped command changes nothing.
        let joined = (self.join && self.out.join(Journal::FILE).exists())
            .then(|| Journal::open(&self.out, false))
            .transpose()?;
        let (entry, players) = self.entry(&roster, joined.as_ref())?;
        let anchor = anchor(entry.anchor.as_deref(), players.iter().map(|player| player.name.as_str()))?;
        let tournament = Tournament::new(players, &entry);
        if tournament.games() == 0 {
            bail!(Misuse("there is no game to play: name a second player".to_owned()));
        }
        let mut outputs = Outputs::new(&self.out)?;
        let mut journal = joined.map_or_else(|| Journal::open(&self.out, self.fresh), Ok)?;
        journal.enter(&entry)?;
        self.play(&tournament, &mut journal)?;

        let (results, forfeits) = tournament.write_games(&journal, &mut outputs)?;
        let ratings = Ratings::of(&results, anchor.as_ref());
        super::standings::write_results(&results, &ratings, &Run::new(), &mut outputs)?;
        outputs.commit()?;
        if forfeits > 0 {
            term::warn(&format!(
                "{} ended by forfeit: see the Ending tags in {}",
                count_of(forfeits, "game"),
                Tournament::PGN
            ));
        }
        let games = count_of(tournament.games(), "game");
        term::note(&format!(
            "wrote {games} to {}: tournament.pgn, .arrow and .png, and ratings.arrow",
            self.out.display()
        ));
        self.standings.print(&results, &ratings, 0, usize::MAX)
    }

    fn entry(&self, roster: &Roster, joined: Option<&Journal>) -> anyhow::Result<(Entry, Vec<Entrant>)> {
        let mut entry = match joined.and_then(Journal::last_entry) {
            Some(earlier) => earlier.clone(),
            None if self.join => bail!("{}: there is no tournament here to join", self.out.display()),
            None => Entry { self_play: true, games: 10, seed: 1, ..Entry::default() },
        };
        // A journal may have come from anyone, so only the command line can name a program or an engine's options.
        let is_risky =
            |spec: &&String| [Roster::PROGRAM_PREFIX, "option.", "arg="].iter().any(|part| spec.contains(part));
        let named = || self.gauntlet.iter().chain(&self.players);
        if let Some(spec) = entry.players.iter().filter(is_risky).find(|spec| !named().any(|given| given == *spec)) {
            bail!(Misuse(format!("to run it again, name the tournament's outside engine too: '{spec}'")));
        }
        let everyone = if self.players.is_empty() && !self.join { whole_roster(roster) } else { Vec::new() };
        for spec in named().chain(&everyone) {
            if !entry.players.contains(spec) {
                entry.players.push(spec.clone());
            }
        }
        let players = entrants(roster, &entry.players)?;
        let mut names = BTreeSet::new();
        if let Some(twin) = players.iter().find(|player| !names.insert(&player.name)) {
            bail!(Misuse(format!("two players are called {:?}: give one ,name=OTHER", twin.name)));
        }
        for (spec, player) in entry.players.iter().zip(&players) {
            if self.gauntlet.contains(spec) && !entry.gauntlet.contains(&player.name) {
                entry.gauntlet.push(player.name.clone());
            }
        }
        entry.self_play &= !self.no_self_play;
        (entry.games, entry.seed) = (self.games.unwrap_or(entry.games), self.seed.unwrap_or(entry.seed));
        entry.anchor = self.standings.anchor.clone().or(entry.anchor);
        Ok((entry, players))
    }

    fn play(&self, tournament: &Tournament, journal: &mut Journal) -> anyhow::Result<()> {
        let (games, played) = (tournament.games(), tournament.played(journal));
        if played > 0 {
            term::note(&format!("{} of {} are in the journal already", grouped(played), count_of(games, "game")));
        }
        if let others @ 1.. = journal.games() - played {
            term::note(&format!(
                "the journal keeps {} of other players, seeds or tables",
                count_of(others, "more game")
            ));
        }
        let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} games, {eta} left")?;
        let progress = ProgressBar::new(games - played).with_style(style);
        let threads = self.threads.map_or_else(|| thread::available_parallelism().map_or(1, NonZero::get), usize::from);
        let outcome = tournament.play(journal, threads, |game| {
            if game.is_forfeit() {
                let warning = format!("{} against {}, round {}: {}", game.white, game.black, game.round, game.ending);
                progress.suspend(|| term::warn(&warning));
            }
            progress.inc(1);
        });
        progress.finish_and_clear();
        Ok(outcome?)
    }
}

fn whole_roster(roster: &Roster) -> Vec<String> {
    let (present, absent): (Vec<_>, Vec<_>) = roster.list().into_iter().partition(|listing| listing.available);
    if !absent.is_empty() {
        let how = Roster::HOW_TO_ADD_STOCKFISH;
        term::note(&format!("{} players are left out for want of Stockfish: {how}", absent.len()));
    }
    present.into_iter().map(|listing| listing.name).collect()
}
