//! `GET /lichess`, with the parameters and the JSON of the Lichess opening explorer.

use std::cmp::Reverse;

use axum::{
    Json,
    extract::{Query, State},
};
use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, san::SanPlus, uci::UciMove};

use super::{Answer, Params, Shared, refusal::Refusal};
use crate::{
    book::{
        Book, ExampleGame,
        explore::{Described, Explorer, Results},
    },
    draw,
    pgn::GameResult,
    replay::Line,
};

const SPEEDS: [&str; 6] = ["ultrabullet", "bullet", "blitz", "rapid", "classical", "correspondence"];
const RATINGS: [&str; 9] = ["0", "1000", "1200", "1400", "1600", "1800", "2000", "2200", "2500"];
/// Lichess's defaults for `since` and `until`, which clients send to mean no limit.
const ALL_MONTHS: [Month; 2] = [(1952, 1), (3000, 12)];
const TOP_GAMES: usize = 4;

type Month = (u16, u8);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Request {
    variant: Option<String>,
    fen: Option<String>,
    #[serde(default)]
    play: String,
    speeds: Option<String>,
    ratings: Option<String>,
    since: Option<String>,
    until: Option<String>,
    moves: Option<usize>,
    top_games: Option<usize>,
    history: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Response {
    #[serde(flatten)]
    total: Results,
    moves: Vec<MoveRow>,
    top_games: Vec<GameRow>,
    recent_games: [GameRow; 0],
    opening: Option<OpeningRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    history: Option<Vec<MonthRow>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct MoveRow {
    uci: String,
    san: String,
    average_rating: Option<u64>,
    #[serde(flatten)]
    results: Results,
    /// Only for a move that one game played.
    game: Option<GameRow>,
}

#[derive(Serialize)]
struct GameRow {
    uci: String,
    id: String,
    winner: Option<&'static str>,
    white: PlayerRow,
    black: PlayerRow,
    year: Option<u16>,
    month: Option<String>,
}

#[derive(Serialize)]
struct PlayerRow {
    name: String,
    rating: Option<u16>,
}

#[derive(Serialize)]
struct OpeningRow {
    eco: String,
    name: String,
}

#[derive(Serialize)]
struct MonthRow {
    month: String,
    #[serde(flatten)]
    results: Results,
}

pub(super) async fn explore(
    State(server): Shared,
    request: Params<Request>,
    pairs: Params<Vec<(String, String)>>,
) -> Answer<Response> {
    let (Query(mut request), tables) = (request?, server.tables());
    // Older clients repeat `speeds[]` and `ratings[]`. Ignoring those would give unfiltered counts without a word.
    for (name, value) in pairs?.0 {
        let list = match name.as_str() {
            "speeds[]" => &mut request.speeds,
            "ratings[]" => &mut request.ratings,
            _ => continue,
        };
        list.get_or_insert_default().extend([",", &value]);
    }
    if let Some(variant) =
        request.variant.as_ref().filter(|it| !matches!(it.as_str(), "standard" | "chess" | "fromPosition"))
    {
        return Err(Refusal::bad_request(format!("the book holds standard chess only, and no {variant:?}")));
    }
    let line = Line::from_uci(request.fen.as_deref(), &request.play).map_err(Refusal::bad_request)?;
    let book = tables.book("lichess")?;
    let explorer = filtered(book, &request)?;
    let Described { position, answer, examples, opening } = explorer.describe(&line)?;

    let both = || answer.moves.iter().zip(&examples);
    let moves = both().take(request.moves.unwrap_or(12)).map(|(next, example)| MoveRow {
        uci: UciMove::from_chess960(next.played).to_string(),
        san: SanPlus::from_move(position.clone(), next.played).to_string(),
        average_rating: next.mean_rating,
        results: next.results,
        game: example.as_ref().filter(|_| next.results.games() == 1).map(|game| game_row(next.played, game)),
    });
    let mut top_games: Vec<_> = both().filter_map(|(next, game)| Some((next.played, game.as_ref()?))).collect();
    top_games.sort_by_key(|(_, game)| {
        Reverse([game.white_elo, game.black_elo].into_iter().flatten().map(u32::from).sum::<u32>())
    });
    top_games.truncate(request.top_games.unwrap_or(TOP_GAMES).min(TOP_GAMES));
    let wants_history = request.history.is_some_and(|flag| flag.eq_ignore_ascii_case("true") || flag == "1");
    Ok(Json(Response {
        total: answer.total,
        moves: moves.collect(),
        top_games: top_games.into_iter().map(|(played, game)| game_row(played, game)).collect(),
        recent_games: [],
        opening: opening.map(|it| OpeningRow { eco: it.eco.to_owned(), name: it.name.to_owned() }),
        history: wants_history.then(|| history(book, &explorer, &position)).transpose()?,
    }))
}

/// Where a slice's labels have a key, which a parameter needs.
pub(super) fn column(book: &Book, key: &str, parameter: &str) -> Result<usize, Refusal> {
    book.run().by.iter().position(|found| found == key).ok_or_else(|| {
        Refusal::bad_request(format!(
            "{parameter} needs a book sliced by {key}: make one with `chessland book --by {key}`"
        ))
    })
}

fn filtered<'a>(book: &'a Book, request: &Request) -> Result<Explorer<'a>, Refusal> {
    let mut explorer = Explorer::new(book);
    for (key, list, known) in [("speed", &request.speeds, &SPEEDS[..]), ("rating", &request.ratings, &RATINGS[..])] {
        let list = list.as_deref().unwrap_or("").to_ascii_lowercase();
        let wanted: Vec<&str> = list.split(',').map(str::trim).filter(|value| !value.is_empty()).collect();
        if let Some(odd) = wanted.iter().find(|value| !known.contains(value)) {
            return Err(Refusal::bad_request(format!("{key}s: {odd:?} is not one of {}", known.join(", "))));
        }
        if !wanted.is_empty() && !known.iter().all(|value| wanted.contains(value)) {
            let column = column(book, key, &format!("{key}s"))?;
            explorer = explorer.only(column, |label| wanted.contains(&label));
        }
    }
    let since = month(request.since.as_deref(), 1)?.filter(|&since| since != ALL_MONTHS[0] && since.0 > 0);
    let until = month(request.until.as_deref(), 12)?.filter(|&until| until < ALL_MONTHS[1]);
    if since.is_some() || until.is_some() {
        let whole_years = since.is_none_or(|(_, month)| month == 1) && until.is_none_or(|(_, month)| month == 12);
        let by_year = column(book, "year", "").ok().filter(|_| whole_years);
        let column =
            by_year.map_or_else(|| column(book, "month", if since.is_some() { "since" } else { "until" }), Ok)?;
        let is_within =
            |date: Month| since.is_none_or(|since| since <= date) && until.is_none_or(|until| date <= until);
        explorer = explorer.only(column, |label| month(Some(label), 1).is_ok_and(|date| date.is_some_and(is_within)));
    }
    Ok(explorer)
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

fn history(book: &Book, explorer: &Explorer, position: &Chess) -> Result<Vec<MonthRow>, Refusal> {
    let months = explorer.totals_along(position, column(book, "month", "history")?)?.into_iter();
    let known = months.filter(|(month, _)| *month != "unknown");
    Ok(known.map(|(month, results)| MonthRow { month, results }).collect())
}

fn game_row(played: Move, game: &ExampleGame) -> GameRow {
    GameRow {
        uci: UciMove::from_chess960(played).to_string(),
        id: match &game.link {
            Some(link) => link.strip_prefix("https://lichess.org/").unwrap_or(link).to_owned(),
            None => format!("{}:{}", draw::file_name(&game.input), game.offset),
        },
        winner: game.result.and_then(GameResult::winner).map(|winner| winner.fold_wb("white", "black")),
        white: PlayerRow { name: game.white.clone(), rating: game.white_elo },
        black: PlayerRow { name: game.black.clone(), rating: game.black_elo },
        year: game.date.map(|date| date.year),
        month: game.date.and_then(|date| Some(format!("{:04}-{:02}", date.year, date.month?))),
    }
}
