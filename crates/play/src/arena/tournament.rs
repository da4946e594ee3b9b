//! Plays every game that the journal lacks, and turns the journal into results and PGN.

use std::{
    io::{self, BufWriter, Write},
    sync::{Arc, Mutex, PoisonError},
    thread,
};

use shakmaty::{Chess, Color, Position};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Entry, Journal, Record, Repeats, Results, Scorebook, game::play_game};
use crate::{
    engine::EngineError,
    players::Entrant,
    replay::{Line, fen_of},
    table::{Outputs, TableError},
};

/// One game of the schedule.
#[derive(Clone, Copy)]
struct Fixture<'a> {
    white: &'a Entrant,
    black: &'a Entrant,
    opening: &'a Line,
    round: u32,
    seed: u64,
    id: u64,
}

/// The games that each ordered pair plays.
#[derive(Clone)]
pub struct Schedule {
    pub rounds: u32,
    pub seed: u64,
    /// A round has one opening, and they come in turn. There is at least one, which may have no moves.
    pub openings: Arc<[Line]>,
}

pub struct Tournament {
    /// With distinct names.
    players: Vec<Entrant>,
    pairs: Vec<(usize, usize)>,
    schedule: Schedule,
}

impl Tournament {
    pub const PGN: &'static str = "tournament.pgn";

    /// `players` are those of the entry, built.
    pub fn new(players: Vec<Entrant>, entry: &Entry, schedule: Schedule) -> Self {
        let runs_gauntlet = |index: usize| entry.gauntlet.contains(&players[index].name);
        let plays = |&(white, black): &(usize, usize)| match entry.gauntlet.is_empty() {
            true => white != black || entry.self_play,
            false => white != black && (runs_gauntlet(white) || runs_gauntlet(black)),
        };
        let count = players.len();
        let pairs = (0..count).flat_map(|white| (0..count).map(move |black| (white, black))).filter(plays).collect();
        Self { players, pairs, schedule }
    }

    /// Each newcomer plays its own opponents, with both colours.
    pub fn of_matches(matches: Vec<(Entrant, Vec<Entrant>)>, schedule: Schedule) -> Self {
        let (mut players, mut pairs) = (Vec::new(), Vec::new());
        for (newcomer, opponents) in matches {
            let own = players.len();
            players.push(newcomer);
            for opponent in opponents {
                let known = players.iter().position(|player: &Entrant| player.name == opponent.name);
                let other = known.unwrap_or(players.len());
                players.extend(known.is_none().then_some(opponent));
                pairs.extend([(own, other), (other, own)]);
            }
        }
        Self { players, pairs, schedule }
    }

    pub fn games(&self) -> u64 {
        self.pairs.len() as u64 * u64::from(self.schedule.rounds)
    }

    /// How many of its games the journal has.
    pub fn played(&self, journal: &Journal) -> u64 {
        self.fixtures().filter(|fixture| journal.has(fixture.id)).count() as u64
    }

    /// Plays the other games, and tells `finished` of each.
    pub fn play(
        &self,
        journal: &mut Journal,
        threads: usize,
        finished: impl Fn(&Record) + Sync,
    ) -> Result<(), TableError> {
        self.play_while(journal, threads, &|| true, finished)
    }

    /// The same, but no game begins once `goes_on` says no.
    pub fn play_while(
        &self,
        journal: &mut Journal,
        threads: usize,
        goes_on: &(dyn Fn() -> bool + Sync),
        finished: impl Fn(&Record) + Sync,
    ) -> Result<(), TableError> {
        // Without a schedule, the workers stop.
        let shared = Mutex::new((Some(self.fixtures()), journal));
        let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || {
            let (schedule, journal) = &mut *lock();
            schedule.as_mut()?.find(|fixture| !journal.has(fixture.id))
        };
        let work = || {
            while let Some(fixture) = next().filter(|_| goes_on()) {
                let record = fixture.play();
                finished(&record);
                let (schedule, journal) = &mut *lock();
                journal.add(record).inspect_err(|_| *schedule = None)?;
            }
            Ok(())
        };
        thread::scope(|scope| {
            let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    /// The results of the games, all played, and the number of forfeits.
    pub fn results(&self, journal: &Journal) -> Result<(Results, u64), TableError> {
        let (mut scorebook, mut forfeits) = (Scorebook::new(Repeats::CountOnce), 0);
        for fixture in self.fixtures() {
            let record = journal.get(fixture.id)?;
            let start = xxh3_64(fen_of(&fixture.opening.start).as_bytes());
            let moves = (!record.moves.is_empty()).then(|| xxh3_64_with_seed(record.moves.as_bytes(), start));
            scorebook.record(&record.white, &record.black, record.result, moves);
            forfeits += u64::from(record.is_forfeit());
        }
        Ok((scorebook.finish(), forfeits))
    }

    /// Writes the games, all played, in the schedule's order.
    pub fn write_games(&self, journal: &Journal, outputs: &mut Outputs) -> Result<(), TableError> {
        let path = outputs.destination(Self::PGN);
        let mut pgn = BufWriter::new(outputs.create(Self::PGN)?);
        for fixture in self.fixtures() {
            write_pgn(&journal.get(fixture.id)?, &fixture.opening.start, &mut pgn).map_err(TableError::io(&path))?;
        }
        pgn.flush().map_err(TableError::io(&path))
    }

    /// Round by round, so that an interrupted run has been fair to all.
    fn fixtures(&self) -> impl Iterator<Item = Fixture<'_>> + Send {
        (1..=self.schedule.rounds).flat_map(move |round| {
            let opening = &self.schedule.openings[(round as usize - 1) % self.schedule.openings.len()];
            // A game from the start keeps the id that it has in the journals of runs without openings.
            let opening_id = match *opening == Line::default() {
                true => 0,
                false => xxh3_64(format!("{} {}", fen_of(&opening.start), opening.movetext()).as_bytes()),
            };
            self.pairs.iter().map(move |&(white, black)| {
                let (white, black) = (&self.players[white], &self.players[black]);
                let seed = xxh3_64_with_seed(
                    format!("{}\n{}\n{round}", white.name, black.name).as_bytes(),
                    self.schedule.seed,
                );
                let id = xxh3_64([seed, white.fingerprint, black.fingerprint].map(u64::to_le_bytes).as_flattened());
                Fixture { white, black, opening, round, seed, id: id ^ opening_id }
            })
        })
    }
}

impl Fixture<'_> {
    fn play(self) -> Record {
        let played = play_game(self.white, self.black, self.opening, self.seed);
        let (ending, termination) = match &played.end {
            Ok(ending) => (ending.name().to_owned(), Record::NORMAL),
            Err(failure) => {
                let culprit = played.game.position().turn().fold_wb(self.white, self.black);
                let termination = match failure {
                    EngineError::IllegalMove(_) => "rules infraction",
                    EngineError::Hung(_) => "time forfeit",
                    _ => "abandoned",
                };
                (format!("{} forfeits: {failure}", culprit.name), termination)
            }
        };
        let mut moves = String::new();
        for san in played.game.san() {
            san.append_to_string(&mut moves);
            moves.push(' ');
        }
        moves.pop();
        Record {
            id: self.id,
            white: self.white.name.clone(),
            black: self.black.name.clone(),
            round: self.round,
            result: played.winner().map_or(1, |winner: Color| winner.fold_wb(0, 2)),
            ending,
            termination: termination.to_owned(),
            moves,
        }
    }
}

/// There is no date, so that the same seed gives the same file.
fn write_pgn(record: &Record, start: &Chess, out: &mut impl Write) -> io::Result<()> {
    let result = ["1-0", "1/2-1/2", "0-1"][record.result];
    for (tag, value) in [
        ("Event", "chessland tournament"),
        ("Site", "?"),
        ("Date", "????.??.??"),
        ("Round", &record.round.to_string()),
        ("White", &record.white),
        ("Black", &record.black),
        ("Result", result),
        ("Termination", &record.termination),
        ("Ending", &record.ending),
    ] {
        writeln!(
            out,
            "[{tag} \"{}\"]",
            value.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ")
        )?;
    }
    if *start != Chess::new() {
        writeln!(out, "[SetUp \"1\"]\n[FEN \"{}\"]", fen_of(start))?;
    }
    let mut column = None;
    let mut put = |word: &str| {
        let fits = column.filter(|column| column + word.len() < 79);
        column = Some(fits.map_or(0, |column| column + 1) + word.len());
        out.write_all(if fits.is_some() { b" " } else { b"\n" }).and_then(|()| out.write_all(word.as_bytes()))
    };
    let first = 2 * u64::from(start.fullmoves().get()) + u64::from(start.turn().is_black());
    for (ply, san) in (first..).zip(record.moves.split_whitespace()) {
        if ply % 2 == 0 || ply == first {
            put(&format!("{}{}", ply / 2, if ply % 2 == 0 { "." } else { "..." }))?;
        }
        put(san)?;
    }
    put(result)?;
    out.write_all(b"\n\n")
}
