//! What the blind network has to beat: remembering the commonest board for each mask.

use std::cmp::Reverse;

use hashbrown::HashMap;
use shakmaty::{Bitboard, Board, Color, Position};

use super::Lesson;
use crate::learn::{
    Guess,
    blind::{CLASSES, piece_of},
};

/// How often a board occurred.
#[derive(Default)]
struct Seen {
    times: u64,
    white_to_move: u64,
    /// From its first occurrence. The order breaks ties.
    first: (u64, Bitboard),
}

pub(super) struct Lookup {
    boards: HashMap<Bitboard, HashMap<Board, Seen>>,
    /// For a mask never seen: by square, how often each piece stood there.
    pieces: [[u64; CLASSES]; 64],
}

impl Lookup {
    /// Reads every position of the games, but keeps only the masks that it will be asked about.
    pub(super) fn new(games: &[&Lesson], asked: impl Iterator<Item = Bitboard>) -> Self {
        let mut lookup =
            Self { boards: asked.map(|mask| (mask, HashMap::new())).collect(), pieces: [[0; CLASSES]; 64] };
        for (position, order) in games.iter().flat_map(|game| game.positions()).zip(0..) {
            let board = position.board();
            for class in 0..CLASSES {
                board.by_piece(piece_of(class)).for_each(|square| lookup.pieces[usize::from(square)][class] += 1);
            }
            if let Some(boards) = lookup.boards.get_mut(&board.occupied()) {
                let first = (order, position.castles().castling_rights());
                let seen = boards.entry(board.clone()).or_insert(Seen { first, ..Seen::default() });
                seen.times += 1;
                seen.white_to_move += u64::from(position.turn().is_white());
            }
        }
        lookup
    }

    pub(super) fn guess(&self, occupied: Bitboard) -> Guess {
        let known = self.boards.get(&occupied).into_iter().flatten();
        if let Some((board, seen)) = known.max_by_key(|(_, seen)| (seen.times, Reverse(seen.first.0))) {
            let turn = Color::from_white(2 * seen.white_to_move >= seen.times);
            return Guess { board: board.clone(), turn, castling: seen.first.1 };
        }
        let commonest = |square| (0..CLASSES).max_by_key(|&class| self.pieces[usize::from(square)][class]).unwrap_or(0);
        let board = occupied.into_iter().map(|square| (square, piece_of(commonest(square)))).collect();
        Guess { board, turn: Color::White, castling: Bitboard::EMPTY }
    }
}
