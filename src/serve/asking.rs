//! The routes of the Ask view: questions to the archives that the command line named, and the games behind an answer.

use axum::{
    Json,
    extract::{Path, Query, State},
    http::header,
    response::IntoResponse,
};
use chessland_data::words::figure;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Answer, Body, Params, Segments, Shared,
    jobs::{Job, Outcome},
    reached,
    refusal::Refusal,
    rooms::lock,
};
use crate::{
    ask::{FUNCTIONS, Type, columns},
    count::{self, AnswerRow},
    draw::{self, ImageFormat, count_of, grouped, percent},
    questions::{self, SavedQuestion},
    scan::Scan,
};

const MOST_GROUPS: usize = 100_000;
const MOST_ROWS: usize = 1000;
const MOST_GAMES: usize = 50;

/// What can be asked, and of what.
pub(super) async fn offer(State(server): Shared) -> Json<Value> {
    let archives: Vec<&str> = server.settings.archives.iter().map(|input| draw::file_name(input.name())).collect();
    let columns: Vec<_> = columns().iter().map(|column| (&column.name, &column.help)).collect();
    Json(json!({
        "archives": archives,
        "shipped": questions::shipped().collect::<Vec<_>>(),
        "columns": columns,
        "functions": FUNCTIONS.iter().map(|function| (function.usage, function.help)).collect::<Vec<_>>(),
    }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Request {
    /// By its place among the server's, so that no request names a path.
    archive: usize,
    question: SavedQuestion,
}

pub(super) async fn ask(State(server): Shared, request: Body<Request>) -> Answer {
    let Json(Request { archive, question: saved }) = request?;
    let missing = || Refusal::not_found("this server has no such archive: name it with `chessland serve --archive`");
    let input = server.settings.archives.get(archive).ok_or_else(missing)?;
    let question = saved.question().map_err(Refusal::bad_request)?.max_groups(MOST_GROUPS);
    let scan = Scan::new([input.clone()]).threads(server.spare_cores);
    let id = server.jobs.start(scan, move |scan| {
        let answer = scan.count(&question)?;
        let groups = answer.rows.len();
        let top = saved.top.or((groups > MOST_ROWS).then_some(MOST_ROWS));
        let mut answer = if let Some(top) = top { answer.top(top.min(MOST_ROWS)) } else { answer };
        answer.rows.shrink_to_fit();
        let title = Some(draw::shortened(&saved.title, 200)).filter(|title| !title.is_empty());
        Ok(Outcome::Answer { answer: Box::new(answer), title, groups })
    })?;
    Ok(Json(json!({ "id": id })))
}

#[derive(Deserialize)]
pub(super) struct Row {
    row: usize,
}

/// Starts the search for the games of one row of an answer.
pub(super) async fn games(State(server): Shared, id: Segments<String>, row: Body<Row>) -> Answer {
    let (job, Json(Row { row })) = (server.jobs.find(&id?)?, row?);
    let (answer, _) = answer_of(&job)?;
    let row = answer.rows.get(row).ok_or_else(|| Refusal::not_found("the answer has no such row"))?.clone();
    let question = answer.question.clone();
    let id = server
        .jobs
        .start(job.scan.clone(), move |scan| scan.games_of(&question, &row, MOST_GAMES).map(Outcome::Games))?;
    Ok(Json(json!({ "id": id })))
}

pub(super) async fn cancel(State(server): Shared, id: Segments<String>) -> Answer {
    server.jobs.find(&id?)?.cancel.cancel();
    Ok(Json(json!({})))
}

/// One of `progress`, `failure`, `answer` and `games`.
pub(super) async fn state(State(server): Shared, id: Segments<String>) -> Answer {
    let job = server.jobs.find(&id?)?;
    Ok(Json(match job.outcome.get() {
        None => {
            let progress = *lock(&job.progress);
            let share = progress.total_bytes.map(|total| progress.bytes as f64 / total.max(1) as f64);
            json!({ "progress": { "share": share, "games": progress.games } })
        }
        Some(Err(cause)) => json!({ "failure": cause }),
        Some(Ok(Outcome::Answer { answer, groups, .. })) => json!({ "answer": table(answer, *groups) }),
        Some(Ok(Outcome::Games(members))) => {
            // A list shows the matching move, which is the one after this many plies, and the game opens after it.
            let listed = |(game, ply): &count::Member| {
                let mut listed = reached::listed(game, ply - 1);
                listed["ply"] = json!(ply);
                listed
            };
            json!({ "games": members.iter().map(listed).collect::<Vec<_>>() })
        }
    }))
}

fn answer_of(job: &Job) -> Result<(&count::Answer, Option<&str>), Refusal> {
    match job.outcome.get() {
        Some(Ok(Outcome::Answer { answer, title, .. })) => Ok((answer, title.as_deref())),
        _ => Err(Refusal::conflict("this question has no answer")),
    }
}

/// The figures are written as `count` prints them.
fn table(answer: &count::Answer, groups: usize) -> Value {
    let (by, means) = (&answer.question.by, &answer.question.means);
    let row = |row: &AnswerRow| {
        let mut figures = Vec::new();
        for (mean, asked) in row.means.iter().zip(means) {
            let written = if asked.kind() == Type::Bool { percent } else { figure };
            figures.push(mean.map_or("null".to_owned(), |mean| written(mean.value)));
        }
        figures.extend([grouped(row.plies), percent(row.plies as f64 / answer.plies as f64)]);
        figures.push(row.score().map(percent).unwrap_or_default());
        let values: Vec<String> = row.values().map(|value| draw::shortened(&value.to_string(), 200)).collect();
        json!({ "values": values, "games": row.games, "figures": figures })
    };
    let (summary, shown) = (answer.summary(), answer.rows.len());
    let mut totals = format!(
        "{} in {} of the {} games read.",
        count_of(answer.plies, "ply"),
        grouped(answer.games),
        grouped(summary.games.read)
    );
    if shown < groups {
        totals += &format!(" These are the {} largest of {}.", grouped(shown as u64), count_of(groups as u64, "group"));
    }
    json!({
        "by": by.iter().map(|by| by.name()).collect::<Vec<_>>(),
        "figures": means.iter().map(|mean| mean.name()).chain(["plies", "share", "score"]).collect::<Vec<_>>(),
        "rows": answer.rows.iter().filter(|row| row.plies > 0).map(row).collect::<Vec<_>>(),
        "totals": totals,
        "warnings": summary.warnings,
        "has_chart": answer.plies > 0 && draw::check_drawable(&answer.question).is_ok(),
    })
}

#[derive(Deserialize)]
pub(super) struct Room {
    width: Option<u16>,
}

pub(super) async fn chart(
    State(server): Shared,
    path: Segments<(String, String)>,
    room: Params<Room>,
) -> Result<impl IntoResponse, Refusal> {
    let (Path((id, name)), Query(Room { width })) = (path?, room?);
    let (format, kind) = match name.as_str() {
        "chart.svg" => (ImageFormat::Svg, "image/svg+xml"),
        "chart.png" => (ImageFormat::Png, "image/png"),
        _ => return Err(Refusal::not_found("an answer has a chart.svg and a chart.png")),
    };
    let job = server.jobs.find(&id)?;
    let draw = move |_: &_| {
        let (answer, title) = answer_of(&job)?;
        Ok(draw::chart_within(answer, title, width).map_err(Refusal::bad_request)?.encode(format))
    };
    Ok(([(header::CONTENT_TYPE, kind)], server.slowly(draw).await?))
}

#[derive(Deserialize)]
pub(super) struct Found {
    search: String,
    id: u64,
}

/// One of the games that a search found.
pub(super) async fn found(State(server): Shared, wanted: Params<Found>) -> Answer {
    let Query(Found { search, id }) = wanted?;
    let job = server.jobs.find(&search)?;
    let members = if let Some(Ok(Outcome::Games(members))) = job.outcome.get() { &members[..] } else { &[] };
    let member = members.iter().find(|(game, _)| game.id == id);
    Ok(Json(reached::whole(&member.ok_or_else(|| Refusal::not_found("the search found no such game"))?.0)))
}
