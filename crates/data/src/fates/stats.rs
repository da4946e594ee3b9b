//! Rates, error bars and rankings, derived from the counts.

use shakmaty::Square;

use super::{Detail, SliceTables};
use crate::{replay::PieceId, table::Example};

/// With games in fewer buckets than this, their spread says nothing.
const MIN_BUCKETS: usize = 5;

/// Student's t for a two-sided 95% interval, by the number of buckets from [`MIN_BUCKETS`].
const T_95: [f64; 28] = [
    2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228, 2.201, 2.179, 2.160, 2.145, 2.131, 2.120, 2.110, 2.101, 2.093,
    2.086, 2.080, 2.074, 2.069, 2.064, 2.060, 2.056, 2.052, 2.048, 2.045, 2.042, 2.040,
];

/// How often a piece is alive at the end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Survival {
    pub piece: PieceId,
    /// From 0 to 1.
    pub rate: f64,
    /// Half the width of the 95% interval. Too few players, or a fate that never varied, give none.
    pub error: Option<f64>,
}

/// A piece's deaths on one square, promoted or not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Death<'a> {
    pub piece: PieceId,
    pub square: Square,
    pub games: u64,
    /// A game with the piece unpromoted if there is one, since that is the harder journey.
    pub example: Option<&'a Example>,
}

/// The deaths that happened at all, rarest first, and then by piece and square.
pub struct RarestDeaths<'a> {
    pub deaths: Vec<Death<'a>>,
    /// How many are as rare as the first.
    pub ties: usize,
}

impl SliceTables {
    /// `None` if the table has no game for the piece.
    pub fn survival(&self, piece: PieceId) -> Option<Survival> {
        let (survived, died) =
            self.cells_of(piece).fold((0, 0), |(a, b), (_, cell)| (a + cell.survived, b + cell.died));
        let rate = (survived + died > 0).then(|| survived as f64 / (survived + died) as f64)?;
        Some(Survival { piece, rate, error: self.error(piece, rate).filter(|_| survived > 0 && died > 0) })
    }

    /// The clustered standard error of a ratio: a player's games are not independent, but buckets of players are.
    fn error(&self, piece: PieceId, rate: f64) -> Option<f64> {
        let buckets = || self.buckets.iter().filter(|bucket| bucket.games > 0);
        let t = T_95.get(buckets().count().checked_sub(MIN_BUCKETS)?)?;
        let (count, games) = (buckets().count() as f64, buckets().map(|bucket| bucket.games as f64).sum::<f64>());
        let residuals = buckets().map(|bucket| bucket.survived[piece.index()] as f64 - rate * bucket.games as f64);
        Some(t * (count / (count - 1.0) * residuals.map(|residual| residual * residual).sum::<f64>()).sqrt() / games)
    }

    /// The pieces, likeliest to survive first.
    pub fn ranking(&self) -> Vec<Survival> {
        let mut ranking: Vec<_> = PieceId::all().filter_map(|piece| self.survival(piece)).collect();
        ranking.sort_by(|a, b| b.rate.total_cmp(&a.rate).then_with(|| by_name(a.piece.home(), b.piece.home())));
        ranking
    }

    pub fn rarest_deaths(&self) -> RarestDeaths<'_> {
        let mut deaths: Vec<Death> = Vec::new();
        for (place, cell) in self.cells.iter().filter(|(_, cell)| cell.died > 0) {
            let (piece, square) = (place.piece, place.square);
            match deaths.last_mut() {
                Some(last) if (last.piece, last.square) == (piece, square) => last.games += cell.died,
                _ => deaths.push(Death { piece, square, games: cell.died, example: cell.died_example.as_ref() }),
            }
        }
        deaths.sort_by(|a, b| {
            a.games.cmp(&b.games).then(by_name(a.piece.home(), b.piece.home())).then(by_name(a.square, b.square))
        });
        let ties = deaths.iter().take_while(|death| death.games == deaths[0].games).count();
        RarestDeaths { deaths, ties }
    }
}

/// The order of the squares' names, which is the order that SQL gives the tables' strings.
fn by_name(a: Square, b: Square) -> std::cmp::Ordering {
    a.coords().cmp(&b.coords())
}

impl Detail {
    /// The chance that one of these pieces is alive after each move number, were games never to end (Kaplan-Meier).
    ///
    /// The curve stops where fewer than `min_games` games still have the piece on the board.
    pub fn survival_curve(&self, pieces: &[PieceId], min_games: u64) -> Vec<f64> {
        let sum = |counts: &[u64; 32]| pieces.iter().map(|piece| counts[piece.index()]).sum::<u64>();
        let counts = || self.moves.iter().map(|counts| (sum(&counts.died), sum(&counts.survived)));
        let mut at_risk: u64 = counts().map(|(died, survived)| died + survived).sum();
        let mut alive = 1.0;
        let curve = counts().map_while(|(died, survived)| {
            (at_risk >= min_games.max(1)).then(|| {
                alive *= 1.0 - died as f64 / at_risk as f64;
                at_risk -= died + survived;
                alive
            })
        });
        curve.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fates::Place;

    fn count(slice: &mut SliceTables, piece: &str, square: Square, promoted: bool, survived: u64, died: u64) {
        let cell = slice.cells.entry(Place { piece: piece.parse().unwrap(), square, promoted }).or_default();
        (cell.survived, cell.died) = (survived, died);
    }

    #[test]
    fn the_error_bar_is_the_spread_between_buckets_and_not_the_number_of_games() {
        let piece = PieceId::from_index(0);
        for scale in [1, 1000] {
            let mut slice = SliceTables::default();
            count(&mut slice, "a1", Square::A1, false, 25 * scale, 25 * scale);
            assert_eq!(slice.survival(piece).unwrap().error, None);
            for (bucket, survived) in slice.buckets.iter_mut().zip([4, 4, 5, 6, 6]) {
                (bucket.games, bucket.survived[0]) = (10 * scale, survived * scale);
            }
            // These rates have a standard deviation of 0.1.
            let error = slice.survival(piece).unwrap().error.unwrap();
            assert!((error - 2.776 * 0.1 / 5f64.sqrt()).abs() < 1e-9, "{error}");
        }
    }

    #[test]
    fn rarest_deaths_add_promotions_and_order_ties_by_name() {
        let mut slice = SliceTables::default();
        count(&mut slice, "b1", Square::A3, false, 0, 2);
        count(&mut slice, "a2", Square::B4, false, 0, 1);
        count(&mut slice, "a2", Square::B4, true, 0, 1);
        count(&mut slice, "a2", Square::A7, false, 0, 2);
        count(&mut slice, "a1", Square::A1, false, 1, 3);
        count(&mut slice, "a1", Square::A2, false, 1, 0);
        let rarest = slice.rarest_deaths();
        let names: Vec<_> = rarest.deaths.iter().map(|death| format!("{} {}", death.piece, death.square)).collect();
        assert_eq!((names.join(", ").as_str(), rarest.ties), ("a2 a7, a2 b4, b1 a3, a1 a1", 3));
    }

    #[test]
    fn a_game_that_ends_is_not_a_death() {
        let mut detail = Detail::default();
        (detail.at_move(1).died[0], detail.at_move(1).survived[0]) = (2, 4);
        (detail.at_move(2).died[0], detail.at_move(2).survived[0]) = (1, 1);
        assert_eq!(detail.survival_curve(&[PieceId::from_index(0)], 1), [1.0, 0.75, 0.375]);
        assert_eq!(detail.survival_curve(&[PieceId::from_index(0)], 3), [1.0, 0.75]);
    }
}
