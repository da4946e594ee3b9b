//! The parameters of the Lichess opening explorer.

use axum::extract::Query;
use serde::Deserialize;
use shakmaty::Color;

use crate::{
    book::{Book, explore::Explorer},
    pgn::Speed,
    replay::Line,
    scan::SliceKey,
    serve::{Params, refusal::Refusal},
};

/// Lichess's defaults for `since` and `until`, which clients send to mean no limit.
const ALL_MONTHS: [Month; 2] = [(1952, 1), (3000, 12)];
const BANDS: usize = 9;

pub(super) type Month = (u16, u8);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::serve) struct Request {
    variant: Option<String>,
    fen: Option<String>,
    #[serde(default)]
    play: String,
    #[serde(default)]
    speeds: String,
    #[serde(default)]
    ratings: String,
    #[serde(default)]
    modes: String,
    since: Option<String>,
    until: Option<String>,
    pub moves: Option<usize>,
    pub top_games: Option<usize>,
    pub recent_games: Option<usize>,
    history: Option<String>,
    player: Option<String>,
    color: Option<String>,
}

/// The months from `since` to `until`. `None` is no limit.
#[derive(Clone, Copy)]
pub(super) struct Period(pub Option<Month>, pub Option<Month>);

impl Request {
    pub(super) fn new(request: Params<Self>, pairs: Params<Vec<(String, String)>>) -> Result<Self, Refusal> {
        let Query(mut request) = request?;
        // Older clients repeat `speeds[]` and the like. Ignoring those would give unfiltered counts without a word.
        for (name, value) in pairs?.0 {
            match name.as_str() {
                "speeds[]" => request.speeds.extend([",", &value]),
                "ratings[]" => request.ratings.extend([",", &value]),
                "modes[]" => request.modes.extend([",", &value]),
                _ => {}
            }
        }
        Ok(request)
    }

    pub(super) fn line(&self) -> Result<Line, Refusal> {
        match self.variant.as_deref() {
            None | Some("standard" | "chess" | "fromPosition") => {
                Line::from_uci(self.fen.as_deref(), &self.play).map_err(Refusal::bad_request)
            }
            Some(variant) => {
                Err(Refusal::bad_request(format!("the book holds standard chess only, and no {variant:?}")))
            }
        }
    }

    pub(super) fn wants_history(&self) -> bool {
        self.history.as_ref().is_some_and(|flag| ["true", "1", "on", "yes"].contains(&flag.to_lowercase().as_str()))
    }

    pub(super) fn player(&self) -> Result<(&str, Color), Refusal> {
        let name = self.player.as_deref().filter(|name| !name.trim().is_empty());
        let color = self.color.as_ref().and_then(|color| color.to_lowercase().parse().ok());
        name.zip(color).ok_or_else(|| Refusal::bad_request("give a player, and a color: white or black"))
    }

    pub(super) fn speeds(&self) -> Result<Option<Vec<String>>, Refusal> {
        among("speeds", &self.speeds, &Speed::ALL.map(Speed::name))
    }

    pub(super) fn modes(&self) -> Result<Option<Vec<String>>, Refusal> {
        among("modes", &self.modes, &["rated", "casual"])
    }

    /// The labels of the bands that the numbers fall in, unless that is all or none of them.
    fn bands(&self) -> Result<Option<Vec<String>>, Refusal> {
        let mut bands = Vec::new();
        for word in words(&self.ratings) {
            let rating =
                word.parse().map_err(|_| Refusal::bad_request(format!("ratings: {word:?} is not a rating")))?;
            bands.push(SliceKey::band(rating).to_string());
        }
        bands.sort();
        bands.dedup();
        Ok(Some(bands).filter(|bands| (1..BANDS).contains(&bands.len())))
    }

    pub(super) fn period(&self) -> Result<Period, Refusal> {
        let since = month(self.since.as_deref(), 1)?.filter(|&since| since != ALL_MONTHS[0] && since.0 > 0);
        Ok(Period(since, month(self.until.as_deref(), 12)?.filter(|&until| until < ALL_MONTHS[1])))
    }

    /// The slices of a book that the filters leave.
    pub(super) fn explorer<'a>(&self, book: &'a Book) -> Result<Explorer<'a>, Refusal> {
        let mut explorer = Explorer::new(book);
        for (key, wanted) in [("speed", self.speeds()?), ("rating", self.bands()?)] {
            if let Some(wanted) = wanted {
                explorer =
                    explorer.only(column(book, key, &format!("{key}s"))?, |label| wanted.iter().any(|it| it == label));
            }
        }
        let period @ Period(since, until) = self.period()?;
        if since.is_some() || until.is_some() {
            let whole_years = since.is_none_or(|(_, month)| month == 1) && until.is_none_or(|(_, month)| month == 12);
            let parameter = if since.is_some() { "since" } else { "until" };
            let column = match column(book, "month", parameter) {
                Err(_) if whole_years => column(book, "year", parameter)?,
                by_month => by_month?,
            };
            explorer = explorer.only(column, |label| period.holds(month_of(label)));
        }
        Ok(explorer)
    }
}

impl Period {
    /// An unknown date is outside any limit.
    pub(super) fn holds(self, date: Option<Month>) -> bool {
        let Self(since, until) = self;
        since.is_none_or(|since| date.is_some_and(|date| since <= date))
            && until.is_none_or(|until| date.is_some_and(|date| date <= until))
    }
}

fn words(list: &str) -> impl Iterator<Item = String> {
    list.split(',').map(|word| word.trim().to_ascii_lowercase()).filter(|word| !word.is_empty())
}

/// The words of a list, unless they are all or none of those known.
fn among(parameter: &str, list: &str, known: &[&str]) -> Result<Option<Vec<String>>, Refusal> {
    let wanted: Vec<String> = words(list).collect();
    if let Some(odd) = wanted.iter().find(|word| !known.contains(&word.as_str())) {
        return Err(Refusal::bad_request(format!("{parameter}: {odd:?} is not one of {}", known.join(", "))));
    }
    let is_all = known.iter().all(|word| wanted.iter().any(|it| it == word));
    Ok(Some(wanted).filter(|wanted| !wanted.is_empty() && !is_all))
}

/// Where a slice's labels have a key, which a parameter needs.
pub(super) fn column(book: &Book, key: &str, parameter: &str) -> Result<usize, Refusal> {
    book.run().by.iter().position(|found| found == key).ok_or_else(|| {
        Refusal::bad_request(format!(
            "{parameter} needs a book sliced by {key}: make one with `chessland book --by {key}`"
        ))
    })
}

/// The month that a slice's label names, or the first of its year.
pub(super) fn month_of(label: &str) -> Option<Month> {
    month(Some(label), 1).ok().flatten()
}

/// `2024-03`, or a year alone, which stands for its month `implied`.
fn month(text: Option<&str>, implied: u8) -> Result<Option<Month>, Refusal> {
    let Some(text) = text.filter(|text| !text.is_empty()) else { return Ok(None) };
    let (year, month) = text.split_once(['-', '/']).map_or((text, Ok(implied)), |(year, month)| (year, month.parse()));
    match (year.parse(), month) {
        (Ok(year), Ok(month @ 1..=12)) => Ok(Some((year, month))),
        _ => Err(Refusal::bad_request(format!("{text:?} is not a month such as 2024-03"))),
    }
}
