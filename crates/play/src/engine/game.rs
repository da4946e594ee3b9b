//! A game in progress, and the rules that end it without anyone's claim.

use serde::{Deserialize, Serialize};
use shakmaty::{
    CastlingMode, Chess, Color, EnPassantMode, Move, MoveList, Position, PositionError,
    fen::Fen,
    san::{San, SanPlus},
    uci::UciMove,
    zobrist::Zobrist64,
};

/// How the rules end a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Checkmate,
    Stalemate,
    DeadMaterial,
    FivefoldRepetition,
    SeventyFiveMoves,
}

impl Ending {
    pub fn name(self) -> &'static str {
        match self {
            Self::Checkmate => "checkmate",
            Self::Stalemate => "stalemate",
            Self::DeadMaterial => "dead material",
            Self::FivefoldRepetition => "fivefold repetition",
            Self::SeventyFiveMoves => "the 75-move rule",
        }
    }
}

/// A start and the legal moves played from it.
#[derive(Clone, Debug)]
pub struct LiveGame {
    start: Chess,
    position: Chess,
    moves: Vec<Move>,
    /// One for each position so far, the current one last.
    keys: Vec<u64>,
}

impl Default for LiveGame {
    fn default() -> Self {
        Self::new(Chess::new())
    }
}

impl LiveGame {
    pub fn new(start: Chess) -> Self {
        Self { keys: vec![repetition_key(&start)], position: start.clone(), start, moves: Vec::new() }
    }

    pub fn start(&self) -> &Chess {
        &self.start
    }

    pub fn position(&self) -> &Chess {
        &self.position
    }

    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    pub(super) fn keys(&self) -> &[u64] {
        &self.keys
    }

    /// Plays a move that is known to be legal.
    #[inline]
    pub fn play(&mut self, legal: Move) {
        let key = play_keyed(&mut self.position, self.keys[self.moves.len()], legal);
        self.moves.push(legal);
        self.keys.push(key);
    }

    /// The same game, `plies` shorter.
    pub fn taken_back(&self, plies: usize) -> Self {
        let mut game = Self::new(self.start.clone());
        self.moves[..self.moves.len().saturating_sub(plies)].iter().for_each(|&played| game.play(played));
        game
    }

    /// Why the game is over, if it is.
    pub fn ending(&self) -> Option<Ending> {
        self.ending_given(&self.position.legal_moves())
    }

    /// [`ending`](Self::ending) for a caller that has the legal moves.
    #[inline]
    pub(crate) fn ending_given(&self, legal: &MoveList) -> Option<Ending> {
        let quiet_plies = self.position.halfmoves() as usize;
        let board = self.position.board();
        if legal.is_empty() {
            Some(if self.position.is_check() { Ending::Checkmate } else { Ending::Stalemate })
        } else if (board.pawns() | board.rooks_and_queens()).is_empty() && self.position.is_insufficient_material() {
            Some(Ending::DeadMaterial)
        } else if quiet_plies >= 150 {
            Some(Ending::SeventyFiveMoves)
        } else if quiet_plies >= 16 && self.occurrences(quiet_plies) >= 5 {
            Some(Ending::FivefoldRepetition)
        } else {
            None
        }
    }

    /// The side that has given checkmate.
    pub fn winner(&self) -> Option<Color> {
        self.position.is_checkmate().then(|| !self.position.turn())
    }

    /// The moves in SAN.
    pub fn san(&self) -> impl Iterator<Item = SanPlus> + '_ {
        let mut position = self.start.clone();
        self.moves.iter().map(move |&played| SanPlus::from_move_and_play_unchecked(&mut position, played))
    }

    fn occurrences(&self, within_plies: usize) -> usize {
        let now = self.moves.len();
        self.keys[now.saturating_sub(within_plies)..].iter().filter(|&&key| key == self.keys[now]).count()
    }
}

/// Unlike a book's key, this tells positions apart by en passant only when the capture is legal, as the laws do.
pub(super) fn repetition_key(position: &Chess) -> u64 {
    position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal).0
}

/// Plays a legal move in the position with this key, and returns the new key.
#[inline]
pub(super) fn play_keyed(position: &mut Chess, key: u64, legal: Move) -> u64 {
    let updated = position.update_zobrist_hash(Zobrist64(key), legal, EnPassantMode::Legal);
    position.play_unchecked(legal);
    updated.map_or_else(|| repetition_key(position), |key| key.0)
}

/// A position that any engine can be given. Castling rights and en passant squares that cannot be are dropped.
pub fn parse_fen(text: &str) -> Result<Chess, String> {
    let fen: Fen = text.trim().parse().map_err(|error| format!("{text:?} is not a FEN: {error}"))?;
    fen.into_position(CastlingMode::Standard)
        .or_else(PositionError::ignore_invalid_castling_rights)
        .or_else(PositionError::ignore_invalid_ep_square)
        .map_err(|error| format!("{text:?}: {error}"))
}

/// A legal move in UCI notation.
pub fn parse_uci(position: &Chess, text: &str) -> Option<Move> {
    text.to_ascii_lowercase().parse::<UciMove>().ok()?.to_move(position).ok()
}

/// A legal move in SAN or UCI notation.
pub fn parse_move(position: &Chess, text: &str) -> Result<Move, String> {
    if let Some(legal) = text.parse::<UciMove>().ok().and_then(|uci| uci.to_move(position).ok()) {
        return Ok(legal);
    }
    match text.trim_end_matches(['+', '#', '!', '?']).replace('0', "O").parse::<San>().map(|san| san.to_move(position))
    {
        Ok(Ok(legal)) => Ok(legal),
        Ok(Err(shakmaty::san::SanError::AmbiguousSan)) => Err(format!("{text:?} could be more than one move")),
        _ if text.ends_with(['1', '8'])
            && ["q", "=Q"].iter().any(|queen| parse_move(position, &format!("{text}{queen}")).is_ok()) =>
        {
            Err(format!("{text:?} needs the piece that it promotes to, as in e8=Q or e7e8q"))
        }
        _ => Err(format!("{text:?} is not a legal move here")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn played(fen: &str, moves: &str) -> LiveGame {
        let mut game = if fen.is_empty() { LiveGame::default() } else { LiveGame::new(parse_fen(fen).unwrap()) };
        for text in moves.split_whitespace() {
            assert_eq!(game.ending(), None, "before {text}");
            game.play(parse_move(game.position(), text).unwrap());
        }
        game
    }

    #[test]
    fn each_rule_ends_a_game() {
        let shuffle = "Nf3 Nf6 Ng1 Ng8 ".repeat(4);
        for (fen, moves, ending) in [
            ("", "f3 e5 g4 Qh4#", Ending::Checkmate),
            ("", shuffle.as_str(), Ending::FivefoldRepetition),
            ("7k/8/8/6Q1/8/8/8/K7 w - - 0 1", "Qg6", Ending::Stalemate),
            ("7k/8/8/8/8/8/r7/K1B5 w - - 0 1", "Kxa2", Ending::DeadMaterial),
            ("7k/8/6K1/8/8/8/8/R7 w - - 149 90", "Ra2", Ending::SeventyFiveMoves),
            ("7k/8/6K1/8/8/8/8/R7 w - - 149 90", "Ra8", Ending::Checkmate),
        ] {
            assert_eq!(played(fen, moves).ending(), Some(ending), "{moves}");
        }
    }

    #[test]
    fn a_pinned_en_passant_capture_makes_no_new_position() {
        let game = played("4k3/8/8/8/4p3/8/3P4/K3R3 w - - 0 1", &format!("d4 {}", "Ke7 Kb1 Ke8 Ka1 ".repeat(4)));
        assert_eq!(game.ending(), Some(Ending::FivefoldRepetition));
    }

    #[test]
    fn updated_keys_equal_recomputed_ones() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let mut game = LiveGame::default();
            while game.ending().is_none() {
                game.play(rng.choice(game.position().legal_moves()).unwrap());
                assert_eq!(game.keys().last(), Some(&repetition_key(game.position())));
            }
        }
    }
}
