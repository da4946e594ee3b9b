//! The routes that the page's explorer uses.

use std::collections::{BTreeMap, HashMap};

use axum::{
    Json,
    extract::{Query, State},
    http::header,
    response::{Html, IntoResponse},
};
use clap::ValueEnum;
use serde::Deserialize;
use serde_json::{Value, json};
use shakmaty::{Chess, Position, Role, Square, san::SanPlus};

use super::{Answer, Body, Params, Shared, refusal::Refusal, steps};
use crate::{
    book::{
        Book,
        explore::{Described, Explorer},
    },
    draw::{self, MapView, Metric, Recipe, Subject, role_name},
    replay::{Line, PieceId, Tracker, fen_of},
};

/// The report's script and style are inline. It gets an origin of its own, away from the seats' tokens.
const REPORT_POLICY: &str = "sandbox allow-scripts allow-popups; frame-ancestors 'none'";

pub(super) async fn info(State(server): Shared) -> Answer {
    let from = server.settings.from.to_string_lossy().into_owned();
    let tables = server.fresh_tables().await?;
    let recipes = tables.fates.iter().flat_map(|fates| Metric::ALL.map(|metric| Recipe::new(metric, fates)));
    let metrics = recipes.filter(Recipe::is_possible).filter_map(|recipe| recipe.metric.to_possible_value());
    let book = tables.book.as_ref().map(|book| {
        let explorer = Explorer::new(book);
        let slices: Vec<_> = book.run().by.iter().enumerate().map(|(at, key)| (key, explorer.labels(at))).collect();
        let (source, min_games, max_ply) = (draw::source(book.run()), book.info.min_games, book.info.max_ply);
        json!({ "source": source, "min_games": min_games, "max_ply": max_ply, "slices": slices, "lower_bounds": book.info.lower_bounds })
    });
    let is_missing_some = book.is_none() || tables.fates.is_none();
    Ok(Json(json!({
        "out_flag": if is_missing_some && from != "out" { format!(" --out {from}") } else { String::new() },
        "book": book,
        "metrics": metrics.map(|metric| metric.get_name().to_owned()).collect::<Vec<_>>(),
        "report": tables.has_any(),
        "players": tables.roster.list().into_iter().filter(|player| player.available).collect::<Vec<_>>(),
    })))
}

pub(super) async fn report(State(server): Shared) -> Result<impl IntoResponse, Refusal> {
    let tables = server.fresh_tables().await?;
    let html = tokio::task::spawn_blocking(move || tables.report().map(str::to_owned)).await??;
    Ok(([(header::CONTENT_SECURITY_POLICY, REPORT_POLICY)], Html(html)))
}

/// `fen`, `moves` and `ply` give the position. Any other parameter picks a slice of the book.
pub(super) async fn explore(State(server): Shared, params: Params<HashMap<String, String>>) -> Answer {
    let Query(mut params) = params?;
    let (fen, moves) = (params.remove("fen"), params.remove("moves").unwrap_or_default());
    let mut line = Line::from_uci(fen.as_deref(), &moves).map_err(Refusal::bad_request)?;
    let steps = steps::steps(&line.start, &line.moves);
    if let Some(ply) = params.remove("ply") {
        line.moves.truncate(ply.parse().map_err(|_| Refusal::bad_request("ply must be a whole number"))?);
    }
    let book = server.tables().book.as_ref().map(|book| book_view(book, &line, &params)).transpose()?;
    let (ply, legal) = (line.moves.len(), steps::legal(&line.end()));
    Ok(Json(json!({ "steps": steps, "ply": ply, "legal": legal, "pieces": identities(&line), "book": book })))
}

fn book_view(book: &Book, line: &Line, slices: &HashMap<String, String>) -> Result<Value, Refusal> {
    let mut explorer = Explorer::new(book);
    for (key, wanted) in slices {
        let column = super::lichess::column(book, key, key)?;
        explorer = explorer.only(column, |label| label == wanted);
    }
    let Described { position, answer, examples, opening } = explorer.describe(line)?;
    let mut moves = Vec::new();
    for (next, example) in answer.moves.iter().zip(examples) {
        let example =
            example.map(|game| json!({ "label": game.label(), "link": game.link.as_deref().and_then(draw::link) }));
        moves.push(json!({
            "uci": steps::uci(next.played),
            "san": SanPlus::from_move(position.clone(), next.played).to_string(),
            "white": next.results.white,
            "draws": next.results.draws,
            "black": next.results.black,
            "mean_rating": next.mean_rating,
            "example": example,
        }));
    }
    let total = answer.total;
    Ok(json!({
        "in_book": answer.in_book, "white": total.white, "draws": total.draws, "black": total.black,
        "opening": opening, "moves": moves,
    }))
}

/// Who stands on each square. A FEN does not say which knight is which, so after one a piece stands for its kind.
fn identities(line: &Line) -> BTreeMap<String, String> {
    let (mut position, mut tracker) = (line.start.clone(), Tracker::default());
    let is_from_start = position.board() == Chess::new().board();
    for &played in &line.moves {
        if is_from_start {
            tracker.play(position.board(), played);
        }
        position.play_unchecked(played);
    }
    let identity = |square: Square, piece: shakmaty::Piece| {
        let is_this_bishop =
            |id: &PieceId| id.role().of(id.color()) == piece && id.home().is_light() == square.is_light();
        let known = match piece.role {
            _ if is_from_start => tracker.piece_on(square),
            Role::Bishop => PieceId::all().find(is_this_bishop),
            _ => None,
        };
        known.map_or_else(|| format!("{}-{}s", piece.color, role_name(piece.role)), |id| id.to_string())
    };
    position.board().iter().map(|(square, piece)| (square.to_string(), identity(square, piece))).collect()
}

#[derive(Deserialize)]
pub(super) struct MapRequest {
    piece: String,
    metric: Metric,
}

pub(super) async fn map(State(server): Shared, request: Params<MapRequest>) -> Answer<MapView> {
    let (Query(request), tables) = (request?, server.tables());
    let subject: Subject = request.piece.parse().map_err(Refusal::bad_request)?;
    let recipe = tables.fates.as_ref().map(|fates| Recipe::new(request.metric, fates)).filter(Recipe::is_possible);
    let missing = || Refusal::not_found("this map needs the tables that `chessland fates INPUT --detail` makes");
    Ok(Json(MapView::new(&recipe.ok_or_else(missing)?, subject)))
}

#[derive(Deserialize)]
pub(super) struct Pasted {
    text: String,
}

/// A pasted FEN or PGN as the parameters of [`explore`].
pub(super) async fn read(pasted: Body<Pasted>) -> Answer {
    let line = Line::parse(&pasted?.text).map_err(Refusal::bad_request)?;
    let fen = Some(fen_of(&line.start)).filter(|fen| *fen != fen_of(&Chess::new()));
    Ok(Json(json!({ "fen": fen, "moves": line.moves.into_iter().map(steps::uci).collect::<Vec<_>>() })))
}
