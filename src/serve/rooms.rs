//! The open games, by code. There are only so many, and one that nobody touches expires.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use axum::http::StatusCode;
use tokio::sync::{Semaphore, watch};

use super::{game::Game, refusal::Refusal};

/// Without 0, 1, I and O, which people mistake for each other. There are 32, so each is equally likely.
const ALPHABET: &[u8; 32] = b"23456789ABCDEFGHJKLMNPQRSTUVWXYZ";
const CODE_LENGTH: usize = 8;
/// 160 bits.
const TOKEN_LENGTH: usize = 32;

/// A game that requests can wait on.
pub(super) struct Room {
    pub game: watch::Sender<Game>,
    /// Held while a player thinks about this game, so that one game never takes more than one core.
    pub thinking: Arc<Semaphore>,
    changed: Mutex<Instant>,
}

impl Room {
    /// Makes a change, and wakes those who wait if it succeeds.
    pub(super) fn change<T>(&self, change: impl FnOnce(&mut Game) -> Result<T, Refusal>) -> Result<T, Refusal> {
        let mut outcome = None;
        self.game.send_if_modified(|game| outcome.insert(change(game)).is_ok());
        outcome.expect("the closure has run").inspect(|_| *lock(&self.changed) = Instant::now())
    }

    fn idle(&self, now: Instant) -> Duration {
        now.saturating_duration_since(*lock(&self.changed))
    }
}

pub(super) struct Rooms {
    open: Mutex<HashMap<String, Arc<Room>>>,
    limit: usize,
    expiry: Duration,
}

impl Rooms {
    pub(super) fn new(limit: usize, expiry: Duration) -> Self {
        Self { open: Mutex::default(), limit, expiry }
    }

    pub(super) fn add(&self, game: Game, now: Instant) -> Result<(), Refusal> {
        let mut open = lock(&self.open);
        open.retain(|_, room| room.idle(now) < self.expiry);
        if open.contains_key(&game.code) {
            return Err(Refusal::conflict("another game has this code"));
        }
        if open.len() >= self.limit {
            let finished = open.iter().filter(|(_, room)| room.game.borrow().outcome().is_some());
            let oldest = finished.max_by_key(|(_, room)| room.idle(now)).map(|(code, _)| code.clone());
            let full = format!("this server holds at most {} games in play: try again later", self.limit);
            open.remove(&oldest.ok_or_else(|| Refusal::new(StatusCode::TOO_MANY_REQUESTS, full))?);
        }
        let (code, thinking) = (game.code.clone(), Arc::new(Semaphore::new(1)));
        open.insert(code, Arc::new(Room { game: watch::Sender::new(game), thinking, changed: Mutex::new(now) }));
        Ok(())
    }

    pub(super) fn find(&self, code: &str, now: Instant) -> Result<Arc<Room>, Refusal> {
        let room = lock(&self.open).get(&tidied(code)).cloned();
        room.filter(|room| room.idle(now) < self.expiry)
            .ok_or_else(|| Refusal::not_found("no game has this code: it is mistyped, or the game has expired"))
    }
}

/// A code as typed, without its stray spaces and punctuation.
fn tidied(code: &str) -> String {
    code.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_uppercase()
}

/// A random code, or the one that a lost game had.
pub(super) fn new_code(former: Option<String>) -> Result<String, Refusal> {
    match former {
        None => random_word::<CODE_LENGTH>(),
        Some(code) if code.len() == CODE_LENGTH && code.bytes().all(|byte| ALPHABET.contains(&byte)) => Ok(code),
        Some(_) => Err(Refusal::bad_request("this is not a game's code")),
    }
}

pub(super) fn new_token() -> Result<String, Refusal> {
    random_word::<TOKEN_LENGTH>()
}

fn random_word<const LENGTH: usize>() -> Result<String, Refusal> {
    let mut bytes = [0; LENGTH];
    getrandom::fill(&mut bytes).map_err(Refusal::failure)?;
    Ok(bytes.iter().map(|byte| char::from(ALPHABET[usize::from(byte % 32)])).collect())
}

/// What these locks guard is whole after every statement, so a panic elsewhere spoils nothing.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use shakmaty::ByColor;

    use super::*;
    use crate::{
        engine::LiveGame,
        serve::game::{Action, Seat},
    };

    const HOUR: Duration = Duration::from_secs(3600);

    fn game(code: &str) -> Game {
        let seats = ByColor { white: Seat::person(None), black: Seat::Player { name: "swarm".to_owned() } };
        Game::new(code.to_owned(), seats, LiveGame::default(), "token".to_owned()).unwrap().0
    }

    #[test]
    fn an_idle_game_expires_and_frees_its_place() {
        let (rooms, start) = (Rooms::new(1, HOUR), Instant::now());
        rooms.add(game("A"), start).unwrap();
        assert!(rooms.find("a", start + HOUR / 2).is_ok());
        assert_eq!(rooms.add(game("B"), start + HOUR / 2).unwrap_err().status, 429);
        assert_eq!(rooms.find("A", start + HOUR).err().unwrap().status, 404);
        rooms.add(game("B"), start + HOUR).unwrap();
    }

    #[test]
    fn a_finished_game_makes_way_and_one_in_play_does_not() {
        let (rooms, now) = (Rooms::new(2, HOUR), Instant::now());
        rooms.add(game("A"), now).unwrap();
        rooms.add(game("B"), now).unwrap();
        rooms.find("B", now).unwrap().change(|game| game.act("token", Action::Resign)).unwrap();
        rooms.add(game("C"), now).unwrap();
        assert!(rooms.find("A", now).is_ok() && rooms.find("B", now).is_err());
    }
}
