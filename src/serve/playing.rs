//! The routes under `/api/games`.

use std::time::{Duration, Instant};

use axum::{
    Json,
    extract::{Path, Query, State},
    http::header,
    response::IntoResponse,
};
use serde::Deserialize;
use serde_json::{Value, json};
use shakmaty::{ByColor, Color};

use super::{
    Answer, Body, Params, Segments, Shared,
    game::{Action, Game, Seat},
    refusal::Refusal,
    rooms::{Room, new_code, new_token},
};
use crate::{engine::Limits, players::Opponent};

/// A wait for a change ends after this long, which is shorter than proxies and browsers put up with.
const LONGEST_WAIT: Duration = Duration::from_secs(25);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Seats {
    white: Seat,
    black: Seat,
}

#[derive(Deserialize)]
pub(super) struct Wait {
    after: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Request {
    token: String,
    uci: String,
}

pub(super) async fn create(State(server): Shared, seats: Body<Seats>) -> Answer {
    let Json(Seats { white, black }) = seats?;
    let (seats, tables) = (ByColor { white, black }, server.tables());
    for seat in seats.iter() {
        // Names only: a specification could give an engine's path or options.
        if let Seat::Player { name } = seat
            && !tables.roster.list().iter().any(|player| player.available && player.name == *name)
        {
            return Err(Refusal::bad_request(format!("this server has no player named {name:?}")));
        }
    }
    let (code, token) = (new_code()?, new_token()?);
    let (game, color) = Game::new(code.clone(), seats, token.clone())?;
    server.rooms.add(game, Instant::now())?;
    Ok(ticket(&code, &token, color))
}

fn ticket(code: &str, token: &str, color: Option<Color>) -> Json<Value> {
    Json(json!({ "code": code, "token": token, "color": color.map(|color| color.to_string()) }))
}

/// The game, once its version is above `after`.
pub(super) async fn show(State(server): Shared, code: Segments<String>, wait: Params<Wait>) -> Answer {
    let (Path(code), Query(Wait { after })) = (code?, wait?);
    let mut game = server.rooms.find(&code, Instant::now())?.game.subscribe();
    if let Some(seen) = after {
        // Whether it changed, expired or the time ran out, the answer is the game as it stands.
        let _ = tokio::time::timeout(LONGEST_WAIT, game.wait_for(|game| game.version > seen)).await;
    }
    Ok(Json(game.borrow().view()))
}

pub(super) async fn pgn(State(server): Shared, code: Segments<String>) -> Result<impl IntoResponse, Refusal> {
    let pgn = server.rooms.find(&code?, Instant::now())?.game.borrow().pgn();
    Ok(([(header::CONTENT_TYPE, "application/x-chess-pgn")], pgn))
}

pub(super) async fn act(State(server): Shared, path: Segments<(String, String)>, request: Body<Request>) -> Answer {
    let (Path((code, action)), Json(Request { token, uci })) = (path?, request?);
    let room = server.rooms.find(&code, Instant::now())?;
    let action = match action.as_str() {
        "join" => {
            let token = new_token()?;
            return room.change(|game| game.join(token.clone()).map(|color| ticket(&game.code, &token, Some(color))));
        }
        "advance" => return advance(&server, &room, &token).await,
        "move" => Action::Move(&uci),
        "take-back" => Action::TakeBack,
        "resign" => Action::Resign,
        "draw" => Action::Draw,
        _ => return Err(Refusal::not_found("the actions are join, move, advance, take-back, resign and draw")),
    };
    room.change(|game| game.act(&token, action).map(|()| Json(game.view())))
}

/// Has the player whose turn it is make its move.
async fn advance(server: &super::Server, room: &Room, token: &str) -> Answer {
    let (name, live, version) = {
        let game = room.game.borrow();
        (game.player_to_move(token)?.to_owned(), game.live.clone(), game.version)
    };
    let turn = room.thinking.clone().try_acquire_owned().map_err(|_| Refusal::conflict("the player is thinking"))?;
    let core = server.cores.clone().acquire_owned().await.map_err(Refusal::failure)?;
    let (tables, limits, player) = (server.tables(), Limits::time(server.settings.think), name.clone());
    // The permits go with the search, which runs on even if the request is dropped.
    let thought = tokio::task::spawn_blocking(move || {
        let _permits = (turn, core);
        let entrant = tables.roster.by_name(&player).map_err(Refusal::failure)?;
        Opponent::new(entrant, fastrand::u64(..)).think(&live, &limits).map_err(Refusal::failure)
    });
    let thought = thought.await??.ok_or_else(|| Refusal::conflict("the game is over"))?;
    room.change(|game| game.play_thought(version, &name, thought.choice, &thought.mind).map(|()| Json(game.view())))
}
