//! The 64 numbers of a heatmap, whatever they are then drawn on.

use shakmaty::Square;

use super::{Subject, legend::Legend};
use crate::fates::SliceTables;

/// Danger is judged on this many plies for each game that a rate would need.
const PLIES_PER_GAME: u64 = 5;

/// What a heatmap shows of each square.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Metric {
    /// Where it dies, in % of games
    Dies,
    /// Where it stands alive at the end, in % of games
    Survives,
    /// Where it ends, dead or alive, in % of games
    Ends,
    /// How often it is alive, in % of the games that it ends there
    Survival,
    /// Deaths per 100 plies spent there (needs `fates --detail`)
    Danger,
    /// As in "Survival in chessland": shaded by the rank of `ends`, with `survival` printed
    Paper,
}

impl Metric {
    pub(crate) const ALL: [Self; 6] =
        [Self::Survival, Self::Dies, Self::Survives, Self::Ends, Self::Danger, Self::Paper];

    /// As the explorer and the report offer it.
    pub(crate) fn menu_name(self) -> &'static str {
        match self {
            Self::Survival => "Odds by square",
            Self::Dies => "Where it dies",
            Self::Survives => "Where it survives",
            Self::Ends => "Where it ends",
            Self::Danger => "Danger per ply",
            Self::Paper => "The paper's style",
        }
    }

    /// Follows the subject's name in a title.
    pub(crate) fn title(self, plural: bool) -> &'static str {
        let (one, many) = match self {
            Self::Dies => ("where it dies", "where they die"),
            Self::Survives => ("where it survives", "where they survive"),
            Self::Ends => ("where it ends", "where they end"),
            Self::Survival => ("its odds on each square", "their odds on each square"),
            Self::Danger => ("where it is in danger", "where they are in danger"),
            Self::Paper => ("its fates", "their fates"),
        };
        if plural { many } else { one }
    }

    /// What the numbers are. Those of a group are shares of its pieces, and not of games.
    pub(crate) fn meaning(self, of_group: bool) -> &'static str {
        match self {
            Self::Dies if of_group => "% of these pieces that die on the square",
            Self::Survives if of_group => "% of these pieces that are alive on the square at the end",
            Self::Ends if of_group => "% of these pieces that end on the square, dead or alive",
            Self::Survival | Self::Paper if of_group => "% alive, of these pieces that end on the square",
            Self::Dies => "% of games in which a piece dies on the square",
            Self::Survives => "% of games in which a piece is alive on the square at the end",
            Self::Ends => "% of games in which a piece ends on the square, dead or alive",
            Self::Survival | Self::Paper => "% alive, of the games in which a piece ends on the square",
            Self::Danger => "Deaths per 100 plies that a piece spends on the square",
        }
    }

    /// Whether the number is a ratio of two counts of the square, which is noise when they are small.
    pub(crate) fn is_rate(self) -> bool {
        matches!(self, Self::Survival | Self::Paper | Self::Danger)
    }
}

/// What is known of one square. Values are in percent, or percentage points for a difference.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reading {
    /// The rules keep the piece off it.
    Unreachable,
    /// No game gives it a number.
    NeverSeen,
    /// The number rests on too few games to trust.
    TooFew(f64),
    Value(f64),
}

impl Reading {
    pub(crate) fn number(self) -> Option<f64> {
        match self {
            Self::TooFew(number) | Self::Value(number) => Some(number),
            Self::Unreachable | Self::NeverSeen => None,
        }
    }

    /// The name of its kind in CSV and JSON.
    pub(crate) fn status(self) -> &'static str {
        match self {
            Self::Unreachable => "unreachable",
            Self::NeverSeen => "never-seen",
            Self::TooFew(_) => "too-few",
            Self::Value(_) => "ok",
        }
    }
}

/// One square of a heatmap.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tile {
    pub reading: Reading,
    /// The number is `100 * count / total`, less the same of the other games for a difference.
    pub count: u64,
    pub total: u64,
    /// In the paper's style: the rank of how often the piece ends here, from 0 to 1.
    pub rank: f64,
    /// In the paper's style: one of the four squares with the best odds.
    pub best: bool,
}

/// One board.
pub(crate) struct Heatmap {
    pub subject: Subject,
    /// The slice that it is of, if slices stand side by side.
    pub slice: Option<Panel>,
    /// Over all squares, from 0 to 1; for a difference, the change in it.
    pub survival: Option<f64>,
    /// Indexed by square.
    pub tiles: [Tile; 64],
}

/// One of the slices that stand side by side.
#[derive(Clone)]
pub(crate) struct Panel {
    pub key: String,
    pub label: String,
    pub games: u64,
}

/// Boards on one scale.
pub(crate) struct Heatmaps {
    pub boards: Vec<Heatmap>,
    pub legend: Legend,
    /// For the title of a difference: `bullet minus blitz`.
    pub contrast: Option<String>,
    /// In place of the title that says what they show.
    pub own_title: Option<String>,
}

/// What to draw, and from which games.
#[derive(Clone, Copy)]
pub(crate) struct Recipe<'a> {
    pub metric: Metric,
    pub games: &'a SliceTables,
    /// Games whose numbers are subtracted.
    pub minus: Option<&'a SliceTables>,
    pub min_games: u64,
}

impl<'a> Recipe<'a> {
    pub(crate) const MIN_GAMES: u64 = 20;

    pub(crate) fn new(metric: Metric, games: &'a SliceTables) -> Self {
        Self { metric, games, minus: None, min_games: Self::MIN_GAMES }
    }

    /// Whether the tables hold what the metric needs.
    pub(crate) fn is_possible(&self) -> bool {
        self.metric != Metric::Danger || self.minus.into_iter().chain([self.games]).all(|it| it.detail.is_some())
    }

    pub(crate) fn draw(&self, subjects: impl IntoIterator<Item = Subject>) -> Heatmaps {
        let boards: Vec<Heatmap> = subjects.into_iter().map(|subject| self.board(subject)).collect();
        Heatmaps { legend: Legend::new(self, &boards), boards, contrast: None, own_title: None }
    }

    /// For each subject, a board of each slice in place of the recipe's own games. A slice has one label, of `key`.
    pub(crate) fn draw_along(&self, subjects: &[Subject], key: &str, slices: &[SliceTables]) -> Heatmaps {
        let mut boards = Vec::new();
        for subject in subjects {
            for games in slices {
                let slice = Panel { key: key.to_owned(), label: games.labels[0].clone(), games: games.games() };
                boards.push(Heatmap { slice: Some(slice), ..Recipe { games, ..*self }.board(subject.clone()) });
            }
        }
        Heatmaps { legend: Legend::new(self, &boards), boards, contrast: None, own_title: None }
    }

    /// Below this, a square's number is too uncertain to colour: in plies for danger, and otherwise in games.
    pub(super) fn threshold(&self) -> u64 {
        self.min_games.saturating_mul(if self.metric == Metric::Danger { PLIES_PER_GAME } else { 1 })
    }

    fn board(&self, subject: Subject) -> Heatmap {
        let (ours, survival) = self.fractions(self.games, &subject);
        let theirs = self.minus.map(|games| self.fractions(games, &subject));
        let mut tiles = Square::ALL.map(|square| {
            let (count, total) = ours[usize::from(square)];
            let other = theirs.as_ref().map(|(fractions, _)| fractions[usize::from(square)]);
            let reading = match self.reading((count, total), other) {
                Reading::NeverSeen if !subject.reaches(square) => Reading::Unreachable,
                reading => reading,
            };
            Tile { reading, count, total, rank: 0.0, best: false }
        });
        if self.metric == Metric::Paper {
            rank_as_the_paper_does(&mut tiles);
        }
        let survival = match theirs {
            Some((_, other)) => survival.zip(other).map(|(ours, theirs)| ours - theirs),
            None => survival,
        };
        Heatmap { subject, slice: None, survival, tiles }
    }

    /// Each square's count and total, and the share of all fates that are survivals.
    fn fractions(&self, games: &SliceTables, subject: &Subject) -> ([(u64, u64); 64], Option<f64>) {
        let fates = Square::ALL.map(|square| {
            let each = subject.pieces.iter().map(|&piece| games.survived_and_died(piece, square));
            each.fold((0, 0), |sum, (survived, died)| (sum.0 + survived, sum.1 + died))
        });
        let all: u64 = fates.iter().map(|(survived, died)| survived + died).sum();
        let plies = |square: usize| {
            games
                .detail
                .iter()
                .flat_map(|it| subject.pieces.iter().map(move |piece| it.plies[piece.index()][square]))
                .sum()
        };
        let fractions = std::array::from_fn(|square| {
            let (survived, died) = fates[square];
            match self.metric {
                Metric::Dies => (died, all),
                Metric::Survives => (survived, all),
                Metric::Ends => (survived + died, all),
                Metric::Survival | Metric::Paper => (survived, survived + died),
                Metric::Danger => (died, plies(square)),
            }
        });
        (fractions, (all > 0).then(|| fates.iter().map(|(survived, _)| survived).sum::<u64>() as f64 / all as f64))
    }

    fn reading(&self, ours: (u64, u64), theirs: Option<(u64, u64)>) -> Reading {
        let sides = || std::iter::once(ours).chain(theirs);
        let least_total = sides().map(|(_, total)| total).min().unwrap_or(0);
        // A rate rests on its smaller side's total, and a share on the games that were seen on the square.
        let evidence = if self.metric.is_rate() { least_total } else { sides().map(|(count, _)| count).sum() };
        if evidence == 0 || least_total == 0 {
            return Reading::NeverSeen;
        }
        let percent = |(count, total): (u64, u64)| 100.0 * count as f64 / total as f64;
        let number = percent(ours) - theirs.map_or(0.0, percent);
        let uncertain = (self.metric.is_rate() || theirs.is_some()) && evidence < self.threshold();
        if uncertain { Reading::TooFew(number) } else { Reading::Value(number) }
    }
}

fn rank_as_the_paper_does(tiles: &mut [Tile; 64]) {
    let seen: Vec<u64> = tiles.iter().map(|tile| tile.total).filter(|&total| total > 0).collect();
    for tile in tiles.iter_mut() {
        tile.rank = seen.iter().filter(|&&total| total < tile.total).count() as f64 / (seen.len().max(2) - 1) as f64;
    }
    let mut trusted: Vec<&mut Tile> =
        tiles.iter_mut().filter(|tile| matches!(tile.reading, Reading::Value(_))).collect();
    let odds = |tile: &Tile| tile.reading.number().unwrap_or(0.0);
    trusted.sort_by(|a, b| odds(b).total_cmp(&odds(a)).then(b.total.cmp(&a.total)));
    trusted.into_iter().take(4).for_each(|tile| tile.best = true);
}
