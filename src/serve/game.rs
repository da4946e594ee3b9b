//! One game on the server: who holds its seats, and what each of them may do.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shakmaty::{ByColor, Color, KnownOutcome, Move, Position};

use super::{mind::MindView, refusal::Refusal, steps};
use crate::{
    engine::{LiveGame, parse_move},
    players::Mind,
};

/// Who sits on one side, as anyone may see it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum Seat {
    Open,
    Person,
    Player { name: String },
}

/// What a seat's holder can ask for.
pub(super) enum Action<'a> {
    Move(&'a str),
    TakeBack,
    Resign,
    /// Offers a draw, or accepts the one offered.
    Draw,
}

pub(super) struct Game {
    pub code: String,
    /// Rises with every change.
    pub version: u64,
    pub live: LiveGame,
    seats: ByColor<Seat>,
    /// Each token with its colour. That of a game between two players has none, and only makes them move.
    tokens: Vec<(String, Option<Color>)>,
    /// A result that the rules did not force.
    conceded: Option<(KnownOutcome, &'static str)>,
    draw_offer: Option<Color>,
    minds: ByColor<Option<MindView>>,
}

impl Game {
    /// A game whose maker holds `token`, and the colour that goes with it.
    pub(super) fn new(code: String, seats: ByColor<Seat>, token: String) -> Result<(Self, Option<Color>), Refusal> {
        let color = match (&seats.white, &seats.black) {
            (Seat::Player { .. }, Seat::Player { .. }) => None,
            (Seat::Person, Seat::Open | Seat::Player { .. }) => Some(Color::White),
            (Seat::Open | Seat::Player { .. }, Seat::Person) => Some(Color::Black),
            _ => return Err(Refusal::bad_request("a game takes one person's seat, or two players")),
        };
        let (live, tokens, minds) = (LiveGame::default(), vec![(token, color)], ByColor::default());
        Ok((Self { code, version: 0, live, seats, tokens, conceded: None, draw_offer: None, minds }, color))
    }

    /// Gives the open seat to the holder of a token.
    pub(super) fn join(&mut self, token: String) -> Result<Color, Refusal> {
        let color = self.open_seat().ok_or_else(|| Refusal::conflict("both seats are taken"))?;
        self.seats[color] = Seat::Person;
        self.tokens.push((token, Some(color)));
        self.version += 1;
        Ok(color)
    }

    pub(super) fn act(&mut self, token: &str, action: Action) -> Result<(), Refusal> {
        let color = self.holder(token)?.ok_or_else(|| Refusal::forbidden("only the two players move in this game"))?;
        let against_player = matches!(self.seats[!color], Seat::Player { .. });
        if !matches!(action, Action::TakeBack) {
            self.check_in_play()?;
        }
        match action {
            Action::Move(_) if self.live.position().turn() != color => {
                return Err(Refusal::conflict("it is not your move"));
            }
            Action::Move(text) => {
                self.live.play(parse_move(self.live.position(), text).map_err(Refusal::bad_request)?);
                self.draw_offer = self.draw_offer.filter(|&offerer| offerer == color);
            }
            Action::TakeBack if !against_player => return Err(Refusal::forbidden("only a player lets you take back")),
            Action::TakeBack => self.take_back(color)?,
            Action::Resign => self.conceded = Some((KnownOutcome::Decisive { winner: !color }, "resignation")),
            Action::Draw if against_player => return Err(Refusal::conflict("players never agree to a draw")),
            Action::Draw if self.draw_offer == Some(!color) => self.conceded = Some((KnownOutcome::Draw, "agreement")),
            Action::Draw => self.draw_offer = Some(color),
        }
        self.version += 1;
        Ok(())
    }

    /// Returns to before the colour's last move.
    fn take_back(&mut self, color: Color) -> Result<(), Refusal> {
        let plies = if self.live.position().turn() == color { 2 } else { 1 };
        if plies > self.live.moves().len() {
            return Err(Refusal::conflict("you have no move to take back"));
        }
        (self.live, self.conceded, self.minds) = (self.live.taken_back(plies), None, ByColor::default());
        Ok(())
    }

    /// The player that is to move, for the holder of any of the game's tokens.
    pub(super) fn player_to_move(&self, token: &str) -> Result<&str, Refusal> {
        self.holder(token)?;
        self.check_in_play()?;
        match &self.seats[self.live.position().turn()] {
            Seat::Player { name } => Ok(name),
            _ => Err(Refusal::conflict("it is a person's move")),
        }
    }

    /// Plays what a player chose when the game was at `version`.
    pub(super) fn play_thought(
        &mut self,
        version: u64,
        player: &str,
        choice: Move,
        mind: &Mind,
    ) -> Result<(), Refusal> {
        if version != self.version {
            return Err(Refusal::conflict("the game changed while the player was thinking"));
        }
        self.minds[self.live.position().turn()] = Some(MindView::new(player, &self.live, mind));
        self.live.play(choice);
        self.version += 1;
        Ok(())
    }

    fn holder(&self, token: &str) -> Result<Option<Color>, Refusal> {
        // Every byte is compared, so that timing tells nothing of a token.
        let matches = |held: &str| {
            held.len() == token.len() && held.bytes().zip(token.bytes()).fold(0, |bits, (a, b)| bits | (a ^ b)) == 0
        };
        let held = self.tokens.iter().find(|(held, _)| matches(held));
        held.map(|(_, color)| *color).ok_or_else(|| Refusal::forbidden("you hold no seat in this game"))
    }

    fn open_seat(&self) -> Option<Color> {
        self.seats.find(|seat| *seat == Seat::Open)
    }

    fn check_in_play(&self) -> Result<(), Refusal> {
        match (self.outcome(), self.open_seat()) {
            (Some(_), _) => Err(Refusal::conflict("the game is over")),
            (None, Some(_)) => Err(Refusal::conflict("the game waits for a second player")),
            (None, None) => Ok(()),
        }
    }

    pub(super) fn outcome(&self) -> Option<(KnownOutcome, &'static str)> {
        let by_rule = || self.live.ending().map(|why| (KnownOutcome::from_winner(self.live.winner()), why.name()));
        self.conceded.or_else(by_rule)
    }

    /// Everything but the tokens.
    pub(super) fn view(&self) -> Value {
        let in_play = self.check_in_play().is_ok();
        json!({
            "code": self.code,
            "version": self.version,
            "seats": { "white": self.seats.white, "black": self.seats.black },
            "steps": steps::steps(self.live.start(), self.live.moves()),
            "legal": if in_play { steps::legal(self.live.position()) } else { Vec::new() },
            "outcome": self.outcome().map(|(result, reason)| json!({ "result": result.as_str(), "reason": reason })),
            "draw_offer": self.draw_offer.filter(|_| in_play).map(|color| color.to_string()),
            "minds": { "white": self.minds.white, "black": self.minds.black },
        })
    }

    pub(super) fn pgn(&self) -> String {
        let result = self.outcome().map_or("*", |(result, _)| result.as_str());
        // A player's name comes from the roster, so no value needs escaping.
        let name = |color| if let Seat::Player { name } = &self.seats[color] { name.as_str() } else { "?" };
        let tags = [("Event", "chessland game"), ("Site", "?"), ("Date", "????.??.??"), ("Round", "-")];
        let sides = [("White", name(Color::White)), ("Black", name(Color::Black)), ("Result", result)];
        let mut pgn = String::new();
        for (tag, value) in tags.into_iter().chain(sides) {
            let _ = writeln!(pgn, "[{tag} \"{value}\"]");
        }
        let moves = self.live.san().enumerate().map(|(ply, san)| match ply % 2 {
            0 => format!("{}. {san}", ply / 2 + 1),
            _ => san.to_string(),
        });
        let words: Vec<String> = moves.chain([result.to_owned()]).collect();
        // Eight plies keep a line within PGN's 80 columns.
        words.chunks(8).fold(pgn, |pgn, line| pgn + "\n" + &line.join(" ")) + "\n"
    }
}

#[cfg(test)]
mod tests {
    use axum::http::StatusCode;

    use super::*;

    fn game(white: Seat, black: Seat) -> Game {
        Game::new("CODE".to_owned(), ByColor { white, black }, "maker".to_owned()).unwrap().0
    }

    fn status(outcome: Result<(), Refusal>) -> StatusCode {
        outcome.map_or_else(|refusal| refusal.status, |()| StatusCode::OK)
    }

    #[test]
    fn only_the_seat_to_move_may_move_and_only_legally() {
        let mut game = game(Seat::Person, Seat::Open);
        assert_eq!(status(game.act("maker", Action::Move("e2e4"))), 409);
        assert_eq!(game.join("friend".to_owned()), Ok(Color::Black));
        assert_eq!(game.join("third".to_owned()).unwrap_err().status, 409);
        for (token, uci, expected) in [
            ("third", "e2e4", 403),
            ("", "e2e4", 403),
            ("friend", "e2e4", 409),
            ("maker", "e2e5", 400),
            ("maker", "f2f3", 200),
            ("friend", "e7e5", 200),
            ("maker", "g2g4", 200),
            ("friend", "d8h4", 200),
            ("maker", "a2a3", 409),
        ] {
            assert_eq!(status(game.act(token, Action::Move(uci))), expected, "{token} {uci}");
        }
        assert_eq!(status(game.act("maker", Action::TakeBack)), 403);
        assert!(game.pgn().ends_with("[Result \"0-1\"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n"));
        assert!(!game.view().to_string().contains("maker"));
    }

    #[test]
    fn a_draw_needs_both_sides_and_a_move_declines_it() {
        let mut game = game(Seat::Person, Seat::Open);
        game.join("friend".to_owned()).unwrap();
        for (token, action) in [("friend", Action::Draw), ("friend", Action::Draw), ("maker", Action::Move("e2e4"))] {
            game.act(token, action).unwrap();
        }
        game.act("maker", Action::Draw).unwrap();
        assert_eq!(game.outcome(), None);
        game.act("friend", Action::Draw).unwrap();
        assert_eq!(game.outcome(), Some((KnownOutcome::Draw, "agreement")));
    }

    #[test]
    fn a_thought_about_a_move_taken_back_is_not_played() {
        let mut game = game(Seat::Person, Seat::Player { name: "swarm".to_owned() });
        assert_eq!(status(game.act("maker", Action::TakeBack)), 409);
        game.act("maker", Action::Move("e2e4")).unwrap();
        let (version, choice) = (game.version, game.live.position().legal_moves()[0]);
        game.act("maker", Action::TakeBack).unwrap();
        assert_eq!(status(game.play_thought(version, "swarm", choice, &Mind::default())), 409);
        assert_eq!(game.live.moves(), []);
    }
}
