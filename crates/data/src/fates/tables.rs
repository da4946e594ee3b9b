//! The counts that `fates` keeps. They are whole numbers only, so that they add exactly.

use std::collections::{BTreeMap, HashMap, HashSet};

use shakmaty::Square;

use crate::{
    replay::PieceId,
    scan::{GameCounts, Slicer},
    table::{Example, Run},
};

/// Games are dealt into this many buckets by White's name, and error bars come from the spread between them.
pub const BUCKETS: usize = 32;

/// Everything that one run of `fates` found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FateTables {
    pub run: Run,
    /// Absent when read from a single table.
    pub games: Option<GameCounts>,
    /// In display order. A run without `--by` has one slice without labels, or none if it counted no game.
    pub slices: Vec<SliceTables>,
}

/// The counts over the games of one slice.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SliceTables {
    /// One for each key in [`Run::by`].
    pub labels: Vec<String>,
    /// Only the places where some game left the piece.
    pub cells: BTreeMap<Place, Cell>,
    /// All zero when read from a single table.
    pub buckets: Box<[Bucket; BUCKETS]>,
    pub detail: Option<Box<Detail>>,
}

/// Where a piece was captured or stood at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub piece: PieceId,
    pub square: Square,
    pub promoted: bool,
}

/// The games that left a piece in one [`Place`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cell {
    pub survived: u64,
    pub died: u64,
    pub survived_example: Option<Example>,
    pub died_example: Option<Example>,
}

/// The games of one bucket, and how many of them each piece survived.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bucket {
    pub games: u64,
    pub survived: [u64; 32],
}

/// What `--detail` adds. Arrays of 32 are indexed by [`PieceId::index`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Detail {
    /// `captures[taker][victim]`.
    pub captures: [[u64; 32]; 32],
    /// The games that each piece ended by making the mating move. Castling is the king's move.
    pub mates: [u64; 32],
    /// Indexed by move number, and ending with the last that has a count.
    pub moves: Vec<MoveCounts>,
    /// `plies[piece][square]`: the positions, one after each ply, in which the piece stood there.
    pub plies: [[u64; 64]; 32],
}

/// How each piece's games ended at one move number. A game's own is that of its last ply, or 0 if it has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MoveCounts {
    /// Captured on this move, or the king of a game lost on it.
    pub died: [u64; 32],
    /// Alive when the game ended on this move.
    pub survived: [u64; 32],
}

impl FateTables {
    /// All slices as one, without labels.
    pub fn total(&self) -> SliceTables {
        self.sum(|_| true)
    }

    /// The slices whose labels pass a test, as one without labels. Each example is the first in input order.
    pub fn sum(&self, wanted: impl Fn(&[String]) -> bool) -> SliceTables {
        let inputs: HashMap<&str, usize> =
            self.run.inputs.iter().enumerate().rev().map(|(index, input)| (input.name.as_str(), index)).collect();
        let order = |game: &Example| (inputs.get(game.input.as_str()).copied(), game.offset);
        let mut sum = SliceTables::default();
        for slice in self.slices.iter().filter(|slice| wanted(&slice.labels)) {
            sum.add_with(slice, |kept, other| order(other) < order(kept));
        }
        sum
    }

    /// The labels that the slices have for one key, in display order.
    pub fn labels(&self, key: usize) -> Vec<String> {
        let mut seen = HashSet::new();
        let mut labels: Vec<String> =
            self.slices.iter().map(|slice| &slice.labels[key]).filter(|label| seen.insert(*label)).cloned().collect();
        // A later key's labels first appear in whatever order the earlier keys' slices have them.
        if let Some(slicer) = Slicer::named(&self.run.by[key..=key]) {
            labels.sort_by_cached_key(|label| slicer.parse(&[label]));
        }
        labels
    }

    /// A slice for each label of one key, summed over the other keys.
    pub fn along(&self, key: usize) -> Vec<SliceTables> {
        let sum = |label: &String| SliceTables { labels: vec![label.clone()], ..self.sum(|it| it[key] == *label) };
        self.labels(key).iter().map(sum).collect()
    }

    /// Adds games that come later in the input, and were sliced by the same keys.
    ///
    /// New slices go last, and `run` stays as it is. The detail tables are kept only if both sides have them.
    pub fn add(&mut self, later: &Self) {
        self.games = self.games.take().zip(later.games.as_ref()).map(|(mut games, more)| {
            games += more;
            games
        });
        let mut places: HashMap<Vec<String>, usize> =
            self.slices.iter().enumerate().map(|(index, slice)| (slice.labels.clone(), index)).collect();
        for slice in &later.slices {
            let index = *places.entry(slice.labels.clone()).or_insert_with(|| {
                self.slices.push(SliceTables { labels: slice.labels.clone(), ..SliceTables::default() });
                self.slices.len() - 1
            });
            self.slices[index].add(slice);
        }
        if !self.has_detail() {
            self.slices.iter_mut().for_each(|slice| slice.detail = None);
        }
    }

    /// Whether the detail tables cover every game.
    pub fn has_detail(&self) -> bool {
        !self.slices.is_empty() && self.slices.iter().all(|slice| slice.detail.is_some())
    }
}

impl SliceTables {
    /// Adds games that come later in the input, so that examples already here stay.
    pub fn add(&mut self, later: &Self) {
        self.add_with(later, |_, _| false);
    }

    fn add_with(&mut self, other: &Self, replaces: impl Fn(&Example, &Example) -> bool) {
        // Detail that covers only some of the games would be misread as covering all.
        match (&mut self.detail, &other.detail) {
            (Some(detail), Some(more)) => detail.add(more),
            _ if other.cells.is_empty() => {}
            _ if self.cells.is_empty() => self.detail.clone_from(&other.detail),
            _ => self.detail = None,
        }
        let choose = |kept: &mut Option<Example>, other: &Option<Example>| {
            if other.as_ref().is_some_and(|other| kept.as_ref().is_none_or(|kept| replaces(kept, other))) {
                kept.clone_from(other);
            }
        };
        for (place, more) in &other.cells {
            let cell = self.cells.entry(*place).or_default();
            cell.survived += more.survived;
            cell.died += more.died;
            choose(&mut cell.survived_example, &more.survived_example);
            choose(&mut cell.died_example, &more.died_example);
        }
        for (bucket, more) in self.buckets.iter_mut().zip(other.buckets.iter()) {
            bucket.games += more.games;
            add_each(&mut bucket.survived, &more.survived);
        }
    }

    /// The slices with the most games, in the order given.
    pub fn largest(slices: &[Self], count: usize) -> Vec<&Self> {
        let mut indices: Vec<usize> = (0..slices.len()).collect();
        indices.sort_by_cached_key(|&index| std::cmp::Reverse(slices[index].games()));
        indices.truncate(count);
        indices.sort_unstable();
        indices.into_iter().map(|index| &slices[index]).collect()
    }

    /// One piece's cells, by square.
    pub fn cells_of(&self, piece: PieceId) -> impl Iterator<Item = (&Place, &Cell)> {
        let (first, last) = (Square::A1, Square::H8);
        self.cells
            .range(Place { piece, square: first, promoted: false }..=Place { piece, square: last, promoted: true })
    }

    /// The games in which a piece survived and died on a square, promoted or not.
    pub fn survived_and_died(&self, piece: PieceId, square: Square) -> (u64, u64) {
        let cells = [false, true].into_iter().filter_map(|promoted| self.cells.get(&Place { piece, square, promoted }));
        cells.fold((0, 0), |(survived, died), cell| (survived + cell.survived, died + cell.died))
    }

    /// The number of games. Every piece has one fate in each, but a table from elsewhere may leave pieces out.
    pub fn games(&self) -> u64 {
        PieceId::all().map(|piece| self.games_of(piece)).max().unwrap_or(0)
    }

    /// The games in which a piece has a fate: all, unless another tool left it out.
    pub(crate) fn games_of(&self, piece: PieceId) -> u64 {
        self.cells_of(piece).map(|(_, cell)| cell.survived + cell.died).sum()
    }
}

impl Cell {
    /// The first game in which the piece died here, or else survived here.
    pub fn example(&self, died: bool) -> Option<&Example> {
        if died { self.died_example.as_ref() } else { self.survived_example.as_ref() }
    }
}

impl Default for Detail {
    fn default() -> Self {
        Self { captures: [[0; 32]; 32], mates: [0; 32], moves: Vec::new(), plies: [[0; 64]; 32] }
    }
}

impl Detail {
    /// The counts at a move number, made if need be.
    pub(crate) fn at_move(&mut self, number: usize) -> &mut MoveCounts {
        if self.moves.len() <= number {
            self.moves.resize(number + 1, MoveCounts::default());
        }
        &mut self.moves[number]
    }

    pub fn add(&mut self, other: &Self) {
        add_each(self.captures.as_flattened_mut(), other.captures.as_flattened());
        add_each(&mut self.mates, &other.mates);
        add_each(self.plies.as_flattened_mut(), other.plies.as_flattened());
        for (number, more) in other.moves.iter().enumerate() {
            let counts = self.at_move(number);
            add_each(&mut counts.died, &more.died);
            add_each(&mut counts.survived, &more.survived);
        }
    }
}

fn add_each(sums: &mut [u64], more: &[u64]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

#[cfg(test)]
mod tests {
    use crate::fates::testing::random_tables;

    #[test]
    fn two_halves_add_up_to_the_whole() {
        let mut tables = random_tables(0..25, true);
        tables.add(&random_tables(25..60, true));
        assert_eq!(tables, random_tables(0..60, true));
    }

    #[test]
    fn slices_sum_to_the_unsliced_table_with_its_examples() {
        let sliced = random_tables(0..60, true);
        assert_eq!(sliced.slices.len(), 3);
        assert_eq!(sliced.total(), random_tables(0..60, false).slices[0]);
        assert_eq!(sliced.total().games(), 60);
    }

    #[test]
    fn detail_of_only_some_games_is_dropped() {
        let mut plain = random_tables(5..6, true);
        plain.slices[0].detail = None;
        let mut tables = random_tables(0..5, true);
        tables.add(&plain);
        assert!(tables.slices.iter().all(|slice| slice.detail.is_none()));
    }
}
