//! One game between two players.

use shakmaty::{ByColor, Color, Position};

use crate::{
    engine::{Ending, EngineError, Limits, LiveGame},
    players::Entrant,
    replay::Line,
};

pub(super) struct Played {
    pub game: LiveGame,
    /// An error is a forfeit by the side to move.
    pub end: Result<Ending, EngineError>,
}

impl Played {
    pub(super) fn winner(&self) -> Option<Color> {
        matches!(self.end, Ok(Ending::Checkmate) | Err(_)).then(|| !self.game.position().turn())
    }
}

pub(super) fn play_game(white: &Entrant, black: &Entrant, opening: &Line, seed: u64) -> Played {
    let (mut game, limits) = (LiveGame::new(opening.start.clone()), Limits::default());
    let mut seeds = fastrand::Rng::with_seed(seed);
    let mut seats = ByColor { white, black }.map(|entrant| entrant.seat(game.start(), seeds.u64(..)));
    let mut given = opening.moves.iter().copied();
    let end = loop {
        let moves = game.position().legal_moves();
        if let Some(ending) = game.ending_given(&moves) {
            break Ok(ending);
        }
        match given.next().map_or_else(|| seats[game.position().turn()].choose(&game, &moves, &limits), Ok) {
            Ok(chosen) => {
                seats.white.observe(game.position(), chosen);
                seats.black.observe(game.position(), chosen);
                game.play(chosen);
            }
            Err(failure) => break Err(failure),
        }
    };
    Played { game, end }
}
