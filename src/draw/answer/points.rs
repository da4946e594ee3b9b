//! What a picture of an answer shows: a value with its interval for each group, in one or more series.

use chessland_data::words::figure;

use crate::{
    ask::Type,
    count::{Answer, AnswerRow},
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
    pub note: Option<String>,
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
        let note = (series.len() > COLORS.len())
            .then(|| format!("The {} commonest of {} series.", COLORS.len(), series.len()));
        series.sort_by_key(|(_, plies)| std::cmp::Reverse(*plies));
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
                    let interval = match (mean.map(|mean| mean.kind()), found.error.filter(|error| error.is_finite())) {
                        // A share of none or of all has no spread, and is still not certain.
                        (Some(Type::Bool), Some(0.0) | None) => {
                            Some(wilson(found.value, found.plies.min(row.games) as f64))
                        }
                        (Some(Type::Bool), Some(error)) => {
                            Some(wilson(found.value, found.value * (1.0 - found.value) / (error * error)))
                        }
                        (_, error) => error.map(|error| (found.value - Z * error, found.value + Z * error)),
                    };
                    (found.value, interval, found.plies)
                }
                None => {
                    // A group's plies come in clumps, one for each game, and only the clumps are independent.
                    let total = if series.len() > 1 { series[index].1 } else { answer.plies } as f64;
                    let share = row.plies as f64 / total;
                    (share, Some(wilson(share, total * row.games as f64 / row.plies as f64)), row.plies)
                }
            };
            Some(Point { place: row.values().next()?, series: index, value, interval, plies })
        };
        let name = |cell: Option<Cell<'_>>| cell.map(|cell| shortened(&cell.to_string(), 24)).unwrap_or_default();
        Self {
            measure: match mean {
                Some(mean) if mean.kind() == Type::Bool => format!("How often: {}", mean.name()),
                Some(mean) => format!("Mean {}", mean.name()),
                None if series.len() > 1 => "Share of each series' plies".to_owned(),
                None => "Share of the plies".to_owned(),
            },
            is_share: mean.is_none_or(|mean| mean.kind() == Type::Bool),
            is_mean: mean.is_some(),
            points: answer.rows.iter().filter_map(point).collect(),
            series: series.iter().map(|(cell, _)| name(*cell)).collect(),
            note,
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
    pub fn legend(&self, svg: &mut Svg, mut y: f64) -> f64 {
        if self.series.len() < 2 {
            return y;
        }
        let (font, mut x) = (Font::sized(12.0), super::MARGIN);
        for (index, name) in self.series.iter().enumerate() {
            if x + 18.0 + font.width(name) > super::WIDTH - super::MARGIN {
                (x, y) = (super::MARGIN, y + 20.0);
            }
            svg.rect((x, y), (12.0, 12.0), self.color(index));
            svg.text((x + 18.0, y + 6.0), font, name);
            x += 36.0 + font.width(name);
        }
        y + 28.0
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
