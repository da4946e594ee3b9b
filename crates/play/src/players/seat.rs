//! A player as the rest of the program meets it: ready to play, seated at one game, or following whatever game it
//! is shown.

use std::sync::Arc;

use fastrand::Rng;
use shakmaty::{Chess, Move, Position};

use super::{Mind, Player, Turn};
use crate::engine::{EngineError, Lease, Limits, Line, LiveGame};

/// Makes a player for a game from this start.
pub(super) type Maker = Arc<dyn Fn(&Chess) -> Box<dyn Player> + Send + Sync>;

/// A player with its tables loaded, ready for any number of games at once.
#[derive(Clone)]
pub struct Entrant {
    pub name: String,
    /// Changes with whatever changes its play: options, tables, models or program.
    pub fingerprint: u64,
    /// For the user: which built-in tables or stand-ins it uses.
    pub notes: Vec<String>,
    pub(super) make: Maker,
    /// The outside engine that it needs.
    pub(super) engine: Option<Arc<dyn Fn() -> Lease + Send + Sync>>,
}

impl Entrant {
    /// Starts its outside engine, if it has one, so that a wrong path or option shows before any game.
    pub fn prepare(&self) -> Result<(), EngineError> {
        self.engine.as_ref().map_or(Ok(()), |lease| lease().prepare())
    }

    pub fn seat(&self, start: &Chess, seed: u64) -> Seat {
        Seat { player: (self.make)(start), rng: Rng::with_seed(seed) }
    }
}

/// A player in one game. It must be told every move.
pub struct Seat {
    player: Box<dyn Player>,
    rng: Rng,
}

impl Seat {
    #[inline]
    pub(crate) fn observe(&mut self, before: &Chess, played: Move) {
        self.player.observe(before, played);
    }

    /// One of the legal `moves`, of which there is at least one.
    #[inline]
    pub fn choose(&mut self, game: &LiveGame, moves: &[Move], limits: &Limits) -> Result<Move, EngineError> {
        self.player.choose(&mut Turn { game, moves, limits, rng: &mut self.rng, mind: None, report: &mut |_| () })
    }
}

/// A move, and the reasons for it.
#[derive(Clone, Debug)]
pub struct Thought {
    pub choice: Move,
    pub mind: Mind,
}

/// A player that catches up with each game it is shown, and starts afresh if that is not the one it was following.
pub struct Opponent {
    entrant: Entrant,
    seeds: Rng,
    following: Option<(Seat, LiveGame)>,
}

impl Opponent {
    pub fn new(entrant: Entrant, seed: u64) -> Self {
        Self { entrant, seeds: Rng::with_seed(seed), following: None }
    }

    /// Its move, or `None` if there is no legal one. A player keeps its own limits where they are tighter.
    pub fn think(&mut self, game: &LiveGame, limits: &Limits) -> Result<Option<Thought>, EngineError> {
        self.think_among(game, &game.position().legal_moves(), limits, &mut |_| ())
    }

    /// As [`think`](Self::think), among some of the legal moves and with reports of a search's progress.
    pub(crate) fn think_among(
        &mut self,
        game: &LiveGame,
        moves: &[Move],
        limits: &Limits,
        report: &mut dyn FnMut(&Line),
    ) -> Result<Option<Thought>, EngineError> {
        if moves.is_empty() {
            return Ok(None);
        }
        self.following.take_if(|(_, seen)| seen.start() != game.start() || !game.moves().starts_with(seen.moves()));
        let (seat, seen) = self.following.get_or_insert_with(|| {
            (self.entrant.seat(game.start(), self.seeds.u64(..)), LiveGame::new(game.start().clone()))
        });
        for &played in &game.moves()[seen.moves().len()..] {
            seat.observe(seen.position(), played);
            seen.play(played);
        }
        let mut mind = Mind::default();
        let mut turn = Turn { game, moves, limits, rng: &mut seat.rng, mind: Some(&mut mind), report };
        let choice = seat.player.choose(&mut turn)?;
        Ok(Some(Thought { choice, mind }))
    }
}
