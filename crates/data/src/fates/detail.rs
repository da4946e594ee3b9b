//! Counts what `--detail` adds: captures, the moves on which pieces die, and the plies they spend on each square.

use shakmaty::{Color, Position};

use super::Detail;
use crate::{
    pgn::{MAX_PLIES, Start},
    replay::{Game, PieceId, Tracker},
};

/// No count of this many games overflows 32 bits.
const RECENT_GAMES: u32 = u32::MAX / MAX_PLIES as u32;

#[derive(Default)]
pub(super) struct DetailCounter {
    settled: Box<Detail>,
    recent: Box<Recent>,
}

/// The latest games, in counts half as wide, which stay in the nearest cache.
struct Recent {
    games: u32,
    plies: u32,
    /// A piece that reaches a square is credited with all the plies that are left, and gives back the rest when it
    /// leaves. The sums wrap, and their difference does not. In one table, a piece that moves twice running would make
    /// the processor wait on its own store.
    reached: [[u32; 64]; 32],
    left: [[u32; 64]; 32],
    captures: [[u32; 32]; 32],
    /// By move number.
    died: Vec<[u32; 32]>,
    survived: Vec<[u32; 32]>,
}

impl Default for Recent {
    fn default() -> Self {
        let (squares, captures) = ([[0; 64]; 32], [[0; 32]; 32]);
        Self { games: 0, plies: 0, reached: squares, left: squares, captures, died: Vec::new(), survived: Vec::new() }
    }
}

impl DetailCounter {
    #[inline]
    pub fn add(&mut self, game: &Game<'_>) {
        if let Some(last) = game.plies().last() {
            self.settled.mates[last.piece().index()] += u64::from(game.is_checkmate());
        }
        self.recent.add(game);
        if self.recent.games == RECENT_GAMES {
            self.settle();
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.settled.add(&other.finish());
    }

    pub fn finish(mut self) -> Box<Detail> {
        self.settle();
        self.settled
    }

    fn settle(&mut self) {
        fn widen<const N: usize>(sums: &mut [u64; N], more: [u32; N]) {
            sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += u64::from(more));
        }
        let (mut recent, detail) = (std::mem::take(&mut *self.recent), &mut self.settled);
        for piece in PieceId::all() {
            let (reached, left) = (&mut recent.reached[piece.index()], recent.left[piece.index()]);
            reached[piece.home() as usize] = reached[piece.home() as usize].wrapping_add(recent.plies);
            widen(&mut detail.plies[piece.index()], std::array::from_fn(|at| reached[at].wrapping_sub(left[at])));
            widen(&mut detail.captures[piece.index()], recent.captures[piece.index()]);
        }
        for (number, (died, survived)) in recent.died.into_iter().zip(recent.survived).enumerate() {
            widen(&mut detail.at_move(number).died, died);
            widen(&mut detail.at_move(number).survived, survived);
        }
    }
}

impl Recent {
    /// Captures and castlings are set aside without a branch, which would be mispredicted at most of them.
    #[inline(never)]
    fn add(&mut self, game: &Game<'_>) {
        let (plies, fates, last_move) = (game.plies(), game.fates(), game.ply_count().div_ceil(2));
        if self.died.len() <= last_move {
            self.died.resize(last_move + 1, [0; 32]);
            self.survived.resize(last_move + 1, [0; 32]);
        }
        (self.games, self.plies) = (self.games + 1, self.plies + plies.len() as u32);
        let credit = |table: &mut [[u32; 64]; 32], piece: PieceId, square: shakmaty::Square, rest: usize| {
            let sum = &mut table[piece.index()][square as usize];
            *sum = sum.wrapping_add(rest as u32);
        };

        if game.start() == Start::Chess960 {
            for (piece, start) in
                PieceId::all().zip(Tracker::at_start(game.start(), game.start_position().board()).fates())
            {
                credit(&mut self.left, piece, piece.home(), plies.len());
                credit(&mut self.reached, piece, start.square(), plies.len());
            }
        }

        // A game has at most 30 captures and two castlings. Each is noted by the plies left, itself among them.
        let (mut events, mut count) = ([0_u16; 256], 0_u8);
        for (rest, &ply) in (1..plies.len() + 1).rev().zip(plies) {
            credit(&mut self.left, ply.piece(), ply.from(), rest);
            credit(&mut self.reached, ply.piece(), ply.to(), rest);
            events[usize::from(count)] = rest as u16;
            count = count.wrapping_add(ply.touches_two().into());
        }
        let (mut castlings, mut castled) = ([0; 4], 0);
        for rest in events[..count.into()].iter().map(|&rest| usize::from(rest)) {
            let index = plies.len() - rest;
            let (ply, taken) = (plies[index], usize::from(plies[index].is_capture()));
            let victim = ply.victim_if_any();
            credit(&mut self.left, victim, fates[victim.index()].square(), taken * rest);
            self.captures[ply.piece().index()][victim.index()] += taken as u32;
            self.died[index / 2 + 1][victim.index()] += taken as u32;
            castlings[castled % 4] = index;
            castled += 1 - taken;
        }
        for &index in castlings.iter().take(castled) {
            if let Some((rook, from, to)) = plies[index].rook() {
                credit(&mut self.left, rook, from, plies.len() - index);
                credit(&mut self.reached, rook, to, plies.len() - index);
            }
        }

        self.survived[last_move].iter_mut().zip(fates).for_each(|(sum, fate)| *sum += u32::from(!fate.died()));
        for king in Color::ALL.map(|color| PieceId::king(color).index()) {
            self.died[last_move][king] += u32::from(fates[king].died());
        }
    }
}
