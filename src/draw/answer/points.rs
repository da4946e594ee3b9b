//! What a picture of an answer shows: a value with its interval for each group, in one or more series.

use chessland_data::words::figure;

use super::Frame;
use crate::{
    ask::{Expression, Type},
    count::{Answer, AnswerRow, Mean},
    draw::{
        Rgb, percent, shortened,
        svg::{Font, Svg},
    },
    table::Cell,
};

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLORS: [u32; 7] = [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x444444];
/// A 95% interval is this many standard errors to each side.
const Z: f64 = 1.96;
/// The spread of fewer games than this says little about the spread of more.
const SMALL_GROUP: u64 = 30;
/// A board of fewer plies would set the scale for all.
const LEAST_PLIES: u64 = 20;
const MOST_NAMED: usize = 8;

pub(super) struct Point<'a> {
    pub place: Cell<'a>,
    pub series: usize,
    pub value: f64,
    pub interval: Option<(f64, f64)>,
    /// The plies that the value rests on.
    pub plies: u64,
}

pub(super) struct Plot<'a> {
    pub measure: String,
    pub is_share: bool,
    pub is_mean: bool,
    /// The values of the second expression, or one empty name.
    pub series: Vec<String>,
    pub points: Vec<Point<'a>>,
    pub notes: Vec<String>,
}

impl<'a> Plot<'a> {
    pub fn of(answer: &'a Answer) -> Self {
        let (question, mean) = (&answer.question, answer.question.means.first());
        let series_of = |row: &'a AnswerRow| row.values().nth(1);
        // The largest series are drawn, in their values' order.
        let mut totals = std::collections::BTreeMap::<Option<String>, (Option<Cell<'_>>, u64)>::new();
        for row in answer.rows.iter().filter(|row| row.means.first().is_none_or(Option::is_some)) {
            totals.entry(series_of(row).map(|cell| cell.to_string())).or_insert((series_of(row), 0)).1 += row.plies;
        }
        let mut series: Vec<_> = totals.into_values().collect();
        let name = |cell: Option<Cell<'_>>| cell.map(|cell| shortened(&cell.to_string(), 24)).unwrap_or_default();
        let (is_split, mut notes) = (series.len() > 1, Vec::new());
        series.sort_by_key(|(_, plies)| std::cmp::Reverse(*plies));
        let large = series.partition_point(|(_, plies)| *plies >= LEAST_PLIES);
        if question.by[0].is_square() && (1..series.len()).contains(&large) {
            notes.push(left_out(series.drain(large..).map(|(cell, _)| name(cell)).collect()));
        }
        if series.len() > COLORS.len() {
            notes.push(format!("The {} commonest of {} series.", COLORS.len(), series.len()));
        }
        series.truncate(COLORS.len());
        let listed = question.by.get(1).map_or(&[][..], |by| by.listed_values());
        let rank = |cell: Cell<'_>| listed.iter().position(|word| cell == Cell::Text(word)).unwrap_or(listed.len());
        series.sort_by(|(a, _), (b, _)| {
            a.zip(*b).map_or(std::cmp::Ordering::Equal, |(a, b)| rank(a).cmp(&rank(b)).then(a.order(b)))
        });

        let point = |row: &'a AnswerRow| {
            let index = series.iter().position(|(cell, _)| *cell == series_of(row))?;
            let (value, interval, plies) = match row.means.first() {
                Some(found) => {
                    let found = found.filter(|found| found.value.is_finite())?;
                    (found.value, interval(mean?, found, found.plies.min(row.games)), found.plies)
                }
                None => {
                    // A group's plies come in clumps, one for each game, and only the clumps are independent.
                    let total = if is_split { series[index].1 } else { answer.plies } as f64;
                    let share = row.plies as f64 / total;
                    (share, Some(wilson(share, total * row.games as f64 / row.plies as f64)), row.plies)
                }
            };
            Some(Point { place: row.values().next()?, series: index, value, interval, plies })
        };
        Self {
            measure: match mean {
                Some(mean) if mean.kind() == Type::Bool => format!("How often: {}", mean.name()),
                Some(mean) => format!("Mean {}", mean.name()),
                None if is_split => "Share of each series' plies".to_owned(),
                None => "Share of the plies".to_owned(),
            },
            is_share: mean.is_none_or(|mean| mean.kind() == Type::Bool),
            is_mean: mean.is_some(),
            points: answer.rows.iter().filter_map(point).collect(),
            series: series.iter().map(|(cell, _)| name(*cell)).collect(),
            notes,
        }
    }

    /// The values of the first expression, in order.
    pub fn places(&self) -> Vec<Cell<'a>> {
        let mut places: Vec<_> = self.points.iter().map(|point| point.place).collect();
        places.sort_by(|a, b| a.order(*b));
        places.dedup();
        places
    }

    pub fn written(&self, value: f64) -> String {
        if self.is_share { percent(value) } else { figure(value) }
    }

    pub fn color(&self, series: usize) -> Rgb {
        Rgb::hex(COLORS[series])
    }

    /// Names the series if there are several, and returns where the chart can start.
    pub fn legend(&self, svg: &mut Svg, frame: Frame, mut y: f64) -> f64 {
        if self.series.len() < 2 {
            return y;
        }
        let (font, mut x) = (Font::sized(12.0), frame.left);
        for (index, name) in self.series.iter().enumerate() {
            if x + 18.0 + font.width(name) > frame.right {
                (x, y) = (frame.left, y + 20.0);
            }
            svg.rect((x, y), (12.0, 12.0), self.color(index));
            svg.text((x + 18.0, y + 6.0), font, name);
            x += 36.0 + font.width(name);
        }
        y + 28.0
    }
}

fn left_out(mut names: Vec<String>) -> String {
    let more = if names.len() > MOST_NAMED { format!(" and {} more", names.len() - MOST_NAMED) } else { String::new() };
    names.truncate(MOST_NAMED);
    format!("Left out, with under {LEAST_PLIES} plies: {}{more}.", names.join(", "))
}

/// The 95% interval of a mean over so many games.
fn interval(asked: &Expression, Mean { value, error, .. }: Mean, games: u64) -> Option<(f64, f64)> {
    // Rounding leaves a trace of spread among equal values.
    let spread = error.filter(|error| error.is_finite() && *error > 1e-7 * value.abs());
    let is_small = games < SMALL_GROUP;
    if asked.kind() == Type::Bool || is_score(asked) {
        // A share of none or of all has no spread, and is still not certain.
        let trials = spread.map_or(games as f64, |error| value * (1.0 - value) / (error * error));
        return Some(wilson(value, if is_small && is_score(asked) { games as f64 } else { trials }));
    }
    let error = if is_small { spread? } else { error.filter(|error| error.is_finite())? };
    let half = student(games.saturating_sub(1)) * error;
    Some((value - half, value + half))
}

fn is_score(asked: &Expression) -> bool {
    asked.name().eq_ignore_ascii_case("score")
}

/// Student's t for a two-sided 95% interval: from a table, and then by Fisher's series, which is within 0.003.
fn student(freedom: u64) -> f64 {
    match freedom {
        0 | 1 => 12.706,
        2 => 4.303,
        3 => 3.182,
        4 => 2.776,
        _ => Z + [2.556, 2.823, 2.372].iter().fold(0.0, |sum, term| (sum + term) / freedom as f64),
    }
}

/// Wilson's interval for a share of so many independent trials.
fn wilson(share: f64, trials: f64) -> (f64, f64) {
    let slack = Z * Z / trials;
    let half = (slack * share * (1.0 - share) + slack * slack / 4.0).sqrt();
    ((share + slack / 2.0 - half) / (1.0 + slack), (share + slack / 2.0 + half) / (1.0 + slack))
}

/// The lowest and the highest of some values, a little apart even if they are equal.
pub(super) fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let (low, high) = (low.clamp(-1e300, 1e300), high.clamp(-1e300, 1e300));
    if low < high { (low, high) } else { (low, low + low.abs().max(1.0) / 10.0) }
}
