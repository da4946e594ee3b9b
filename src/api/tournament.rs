//! Tournaments among built-in players, UCI engines and players of the caller's own.

use std::{
    path::PathBuf,
    sync::{Mutex, PoisonError},
};

use arrow_array::RecordBatch;
use shakmaty::{Chess, Move};

use crate::{
    Cancel, ErrorKind, ScanError,
    arena::{self, Entry, Journal, Placement, Ratings, Schedule},
    players::{Entrant, Roster, RosterError},
    replay::Line,
    table::{Outputs, Run, Scratch, TableError},
};

/// Someone who can play any number of games at once.
#[derive(Clone)]
pub struct Player(Entrant);

fn explained(error: RosterError) -> ScanError {
    match error {
        RosterError::Table(error) => error.into(),
        other => ScanError::misuse(other),
    }
}

impl Player {
    /// A player as the command line names it: `cccp`, `alphabeta,depth=3` or `uci:./my-engine`.
    pub fn named(name: &str) -> Result<Self, ScanError> {
        let entrant = Roster::new(None)?.by_spec(name).map_err(explained)?;
        entrant.prepare().map_err(|error| ScanError::misuse(format!("{name}: {error}")))?;
        Ok(Self(entrant))
    }

    /// A function from a position, in which there is a legal move, to its move. An illegal one forfeits the game.
    pub fn new(name: &str, choose: impl Fn(&Chess) -> Move + Send + Sync + 'static) -> Self {
        Self::fallible(name, move |position| Ok(choose(position)))
    }

    /// The same for a function that can fail. It then forfeits the game, and the error says what it tried to play.
    pub fn fallible(name: &str, choose: impl Fn(&Chess) -> Result<Move, String> + Send + Sync + 'static) -> Self {
        Self(Entrant::of_function(name, choose))
    }
}

/// What `chessland tournament` does.
#[derive(Clone)]
pub struct Tournament {
    players: Vec<Entrant>,
    games: u32,
    seed: u64,
    threads: usize,
    on_roster: bool,
    out: Option<PathBuf>,
    cancel: Cancel,
}

/// How a tournament came out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Standings {
    /// The best first.
    pub ratings: Vec<Rating>,
    /// The table `ratings`, which has more columns.
    pub table: RecordBatch,
    /// What happened in each game that was lost by an illegal move or a failure.
    pub forfeits: Vec<String>,
}

/// One player's strength.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rating {
    /// Its name.
    pub player: String,
    /// Its Elo rating, on which `random_move` has 0 if it played.
    pub elo: f64,
    /// Half the width of a 95% interval.
    pub error: f64,
}

impl Tournament {
    /// Each plays ten games with each colour against each of the others.
    pub fn new(players: impl IntoIterator<Item = Player>) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let players = players.into_iter().map(|player| player.0).collect();
        Self { players, games: 10, seed: 1, threads, on_roster: false, out: None, cancel: Cancel::default() }
    }

    /// This many games for each ordered pair.
    pub fn games(self, games: u32) -> Self {
        Self { games: games.clamp(1, Entry::MAX_GAMES), ..self }
    }

    /// The same seed gives the built-in players the same moves.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Plays this many games at once.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.max(1), ..self }
    }

    /// Has each player meet built-in ones of its own strength instead, which are held at their known ratings. That gives
    /// ratings which compare with any other's.
    pub fn against_roster(self, on_roster: bool) -> Self {
        Self { on_roster, ..self }
    }

    /// Also writes the games, the tables and the journal to a folder.
    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        Self { out: Some(folder.into()), ..self }
    }

    /// Lets `cancel` stop it, once the games in play have ended.
    pub fn cancelled_by(self, cancel: Cancel) -> Self {
        Self { cancel, ..self }
    }

    /// Plays the games and rates the players.
    pub fn run(&self) -> Result<Standings, ScanError> {
        let placement = self.on_roster.then(Placement::new).transpose()?;
        self.check_names(placement.as_ref())?;
        let temp = std::env::temp_dir();
        let scratch = self.out.is_none().then(|| Scratch::new_in(&temp)).transpose().map_err(TableError::io(&temp))?;
        let folder = self.out.as_deref().or(scratch.as_ref().map(Scratch::path)).unwrap_or(&temp);
        let (mut outputs, mut journal) = (Outputs::new(folder)?, Journal::open(folder, false)?);

        let forfeits = Mutex::new(Vec::new());
        let mut play = |games: &arena::Tournament, journal: &mut Journal| {
            games.play_while(journal, self.threads, &|| self.cancel.check().is_ok(), |game| {
                let told = game.is_forfeit().then(|| format!("{} against {}: {}", game.white, game.black, game.ending));
                forfeits.lock().unwrap_or_else(PoisonError::into_inner).extend(told);
            })
        };
        let schedule = Schedule { rounds: self.games, seed: self.seed, openings: [Line::default()].into() };
        let games = match &placement {
            None => arena::Tournament::new(self.players.clone(), &Entry::default(), schedule),
            Some(placement) => {
                let mut matches = Vec::new();
                for player in &self.players {
                    let opponents = placement.opponents(player, &schedule, &mut journal, &mut play);
                    self.cancel.check()?;
                    matches.push((player.clone(), opponents.map_err(explained)?));
                }
                arena::Tournament::of_matches(matches, schedule)
            }
        };
        play(&games, &mut journal)?;
        self.cancel.check()?;

        let ((results, _), run) = (games.results(&journal)?, Run::new());
        let ratings = match &placement {
            Some(placement) => Ratings::on_ladder(&results, placement.ladder()),
            None => Ratings::of(&results, None),
        };
        games.write_games(&journal, &mut outputs)?;
        arena::write_tables(&results, &ratings, &run, &mut outputs)?;
        outputs.commit()?;
        let rating =
            |rated: &arena::Rating| Rating { player: rated.player.clone(), elo: rated.elo, error: rated.elo_error };
        Ok(Standings {
            ratings: ratings.players.iter().map(rating).collect(),
            table: crate::read_table(folder.join("ratings.arrow"))?,
            forfeits: forfeits.into_inner().unwrap_or_else(PoisonError::into_inner),
        })
    }

    fn check_names(&self, placement: Option<&Placement>) -> Result<(), ScanError> {
        for (index, Entrant { name, .. }) in self.players.iter().enumerate() {
            let is_on_roster = placement.is_some_and(|placement| placement.ladder().elo(name).is_some());
            if is_on_roster || self.players[..index].iter().any(|earlier| earlier.name == *name) {
                return Err(ScanError::new(ErrorKind::Misuse, format!("two players are called {name:?}: rename one")));
            }
        }
        if self.players.len() < if self.on_roster { 1 } else { 2 } {
            return Err(ScanError::misuse("there is no game to play: add a player"));
        }
        Ok(())
    }
}
