//! Finds each newcomer opponents of its own strength on a ladder.

use super::{Journal, Ladder, Ratings, Schedule, Tournament};
use crate::{
    players::{Entrant, Roster, RosterError},
    table::TableError,
};

/// Plays a tournament's missing games into the journal.
pub type Play<'a> = dyn FnMut(&Tournament, &mut Journal) -> Result<(), TableError> + 'a;

/// The ladder's players as they were when it was made: with the built-in tables and models.
pub struct Placement {
    ladder: Ladder,
    roster: Roster,
}

impl Placement {
    /// Leaves out the players that Stockfish is missing for.
    pub fn new() -> Result<Self, TableError> {
        let roster = Roster::new(None)?;
        let listings = roster.list();
        let lacks_stockfish = listings.iter().any(|listing| !listing.available);
        // The blind players ask Stockfish if it is there, and their ratings are from when it was.
        let needs_stockfish =
            |name: &str| name.starts_with("blind") || listings.iter().any(|it| it.name == name && !it.available);
        let ladder = Ladder::roster().only(|name| !(lacks_stockfish && needs_stockfish(name)));
        Ok(Self { ladder, roster })
    }

    pub fn ladder(&self) -> &Ladder {
        &self.ladder
    }

    pub fn entrants(&self, names: &[impl AsRef<str>]) -> Result<Vec<Entrant>, RosterError> {
        names.iter().map(|name| self.roster.by_spec(name.as_ref())).collect()
    }

    /// Narrows down a newcomer's strength with a game of each colour against a few players, twice over.
    pub fn opponents(
        &self,
        newcomer: &Entrant,
        schedule: &Schedule,
        journal: &mut Journal,
        play: &mut Play,
    ) -> Result<Vec<Entrant>, RosterError> {
        let mut names = self.ladder.scouts();
        for _ in 0..2 {
            let matches = vec![(newcomer.clone(), self.entrants(&names)?)];
            let trial = Tournament::of_matches(matches, Schedule { rounds: 1, ..schedule.clone() });
            play(&trial, journal)?;
            let ratings = Ratings::on_ladder(&trial.results(journal)?.0, &self.ladder);
            let rating = ratings.players.iter().find(|rating| rating.player == newcomer.name);
            names = self.ladder.around(rating.map_or(0.0, |rating| rating.elo));
        }
        self.entrants(&names)
    }
}
