//! The players that follow a book of positions.

use std::cmp::Reverse;

use shakmaty::{Chess, EnPassantMode, Move, Position, uci::UciMove, zobrist::Zobrist64};

use super::Turn;

/// Which moves were played in a position, and how often.
pub(super) enum Openings {
    /// Polyglot entries, sorted by key.
    BuiltIn(&'static [[u8; 16]]),
}

impl Openings {
    pub(super) const BUILT_IN: &'static [u8] = include_bytes!("../../assets/players/book.bin");

    pub(super) fn built_in() -> Self {
        Self::BuiltIn(Self::BUILT_IN.as_chunks().0)
    }

    /// The book's moves among the turn's, most played first. Keys can collide, so the others are dropped.
    pub(super) fn moves(&self, turn: &Turn) -> Vec<(Move, f64)> {
        let position = turn.position();
        let legal = |(uci, games): (UciMove, u64)| Some((uci.to_move(position).ok()?, games));
        let mut moves: Vec<_> = self.listed(position).into_iter().filter_map(legal).collect();
        moves.retain(|(legal, _)| turn.moves.contains(legal));
        moves.sort_by_key(|&(_, games)| Reverse(games));
        moves.into_iter().map(|(legal, games)| (legal, games as f64)).collect()
    }

    fn listed(&self, position: &Chess) -> Vec<(UciMove, u64)> {
        let key = position.zobrist_hash::<Zobrist64>(EnPassantMode::PseudoLegal).0;
        match self {
            Self::BuiltIn(entries) => {
                let key = key.to_be_bytes();
                let from_key = &entries[entries.partition_point(|entry| entry[..8] < key[..])..];
                from_key.iter().take_while(|entry| entry[..8] == key).map(polyglot_entry).collect()
            }
        }
    }
}

fn polyglot_entry(entry: &[u8; 16]) -> (UciMove, u64) {
    let [code, weight] = [8, 10].map(|at| u32::from(u16::from_be_bytes([entry[at], entry[at + 1]])));
    let [to, from] = [0, 6].map(|shift| shakmaty::Square::new((code >> shift) & 63));
    let promotion = shakmaty::Role::try_from((code >> 12) + 1).ok().filter(|_| code >> 12 != 0);
    (UciMove::Normal { from, to, promotion }, weight.into())
}

pub(super) fn most_played(openings: &Openings, turn: &mut Turn) -> Move {
    let moves = openings.moves(turn);
    turn.show(|mind| mind.score("games in the book", 1.0, moves.iter().copied()));
    moves.first().map_or_else(|| turn.any_because("out of book"), |&(top, _)| top)
}

pub(super) fn weighted(openings: &Openings, turn: &mut Turn) -> Move {
    let moves = openings.moves(turn);
    if moves.is_empty() { turn.any_because("out of book") } else { turn.sample(&moves) }
}
