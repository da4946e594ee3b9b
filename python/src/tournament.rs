//! Tournaments in which Python functions play.

use std::path::PathBuf;

use chessland::{
    Cancel, Player, Tournament,
    shakmaty::{CastlingMode, Chess, EnPassantMode, Move, Position, fen::Fen, san::SanPlus, uci::UciMove},
};
use pyo3::prelude::*;

use crate::{errors::raised, job::Job, tables::Batch};

#[derive(FromPyObject)]
pub enum Entrant {
    Named(String),
    /// A name, and a function from a FEN and the legal moves to a move's text.
    Function(String, Py<PyAny>),
}

fn ask(function: &Py<PyAny>, position: &Chess) -> Result<Move, String> {
    let fen = Fen::from_position(position, EnPassantMode::Legal).to_string();
    let legal: Vec<String> =
        position.legal_moves().iter().map(|legal| legal.to_uci(CastlingMode::Standard).to_string()).collect();
    let text = Python::try_attach(|py| function.call1(py, (fen, legal))?.extract::<String>(py));
    let text = text.and_then(Result::ok).unwrap_or_default();
    let as_uci = text.parse::<UciMove>().ok().and_then(|uci| uci.to_move(position).ok());
    as_uci.or_else(|| text.parse::<SanPlus>().ok()?.san.to_move(position).ok()).ok_or(text)
}

/// Its one item is the table of ratings with the list of forfeits.
#[pyfunction]
pub fn tournament(
    entrants: Vec<Entrant>,
    games: u32,
    seed: u64,
    threads: Option<usize>,
    against_roster: bool,
    out: Option<PathBuf>,
) -> PyResult<Job> {
    let players = entrants.into_iter().map(|entrant| match entrant {
        Entrant::Named(name) => Player::named(&name).map_err(raised),
        Entrant::Function(name, function) => Ok(Player::fallible(&name, move |position| ask(&function, position))),
    });
    let (cancel, players) = (Cancel::default(), players.collect::<PyResult<Vec<_>>>()?);
    let mut tournament =
        Tournament::new(players).games(games).seed(seed).against_roster(against_roster).cancelled_by(cancel.clone());
    if let Some(threads) = threads {
        tournament = tournament.threads(threads);
    }
    if let Some(folder) = out {
        tournament = tournament.out(folder);
    }
    Ok(Job::start(cancel, move |outbox| {
        let standings = tournament.run()?;
        outbox.send((Batch(standings.table), standings.forfeits)).map(|()| None)
    }))
}
