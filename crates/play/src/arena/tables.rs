//! The tables that a set of results makes.

use super::{Bound, Ratings, Results};
use crate::table::{Columns, Format, Outputs, Run, TableError};

/// `tournament` and `ratings` as Arrow and Parquet.
pub fn write_tables(results: &Results, ratings: &Ratings, run: &Run, outputs: &mut Outputs) -> Result<(), TableError> {
    outputs.keep_previous();
    let pairs: Vec<_> = results.pairs.iter().collect();
    let tournament = Columns::of(&pairs)
        .text("white", |((white, _), _)| &results.names[*white])
        .text("black", |((_, black), _)| &results.names[*black])
        .signed("white_wins", |(_, tally)| tally.all[0])
        .signed("draws", |(_, tally)| tally.all[1])
        .signed("black_wins", |(_, tally)| tally.all[2])
        .signed("distinct_games", |(_, tally)| tally.evidence.iter().sum());
    outputs.table("tournament", &tournament.finish_checked(run, Format::Tournament))?;

    let table = Columns::of(&ratings.players)
        .text("player", |rating| &rating.player)
        .number_or_null("elo", |rating| Some(rating.elo))
        .number_or_null("elo_error", |rating| Some(rating.elo_error))
        .number_or_null("p_champion", |rating| Some(rating.p_champion))
        .signed("games", |rating| rating.wins + rating.draws + rating.losses)
        .signed("wins", |rating| rating.wins)
        .signed("draws", |rating| rating.draws)
        .signed("losses", |rating| rating.losses)
        .signed("pool", |rating| rating.pool as u64)
        .text_or_null("weaker_dilution", |rating| rating.weaker_dilution.as_ref())
        .text_or_null("stronger_dilution", |rating| rating.stronger_dilution.as_ref())
        .text_or_null("bound", |rating| rating.bound.map(Bound::name));
    outputs.table("ratings", &table.finish_checked(run, Format::Ratings))
}
