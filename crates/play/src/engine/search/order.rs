//! Guesses which moves are best, so that they are searched first.

use shakmaty::{Bitboard, Chess, Move, Position, Role};

use super::{MAX_PLY, table::code};
use crate::engine::eval::terms::pawn_attacks;

/// shakmaty's move lists hold no more.
const MOST_MOVES: usize = 270;
const HISTORY_LIMIT: i32 = 1 << 13;

const ARRIVALS: usize = 6 * 64;

fn arrival(legal: Move) -> usize {
    64 * (legal.role() as usize - 1) + legal.to() as usize
}

fn worth(role: Role) -> i32 {
    [100, 325, 325, 500, 950, 10_000][role as usize - 1]
}

/// The material that a move takes or makes.
pub(super) fn gain(legal: Move) -> i32 {
    legal.capture().map_or(0, worth) + legal.promotion().map_or(0, |role| worth(role) - worth(Role::Pawn))
}

/// The centipawns that a move wins once both sides have captured on its square for as long as it pays.
pub fn exchange(position: &Chess, legal: Move) -> i32 {
    fn recapture(position: &Chess, legal: Move, occupied: Bitboard, at_stake: Role, by: shakmaty::Color) -> i32 {
        let board = position.board();
        let attackers = board.attacks_to(legal.to(), by, occupied) & occupied;
        let cheapest = Role::ALL.into_iter().find_map(|role| Some((role, (attackers & board.by_role(role)).first()?)));
        cheapest.map_or(0, |(role, from)| {
            (worth(at_stake) - recapture(position, legal, occupied.without(from), role, !by)).max(0)
        })
    }
    let Some(from) = legal.from().filter(|_| !legal.is_castle()) else { return 0 };
    let occupied = position.board().occupied().without(from);
    gain(legal) - recapture(position, legal, occupied, legal.promotion().unwrap_or(legal.role()), !position.turn())
}

/// Whether a capture or promotion loses no material.
pub(super) fn is_sound(position: &Chess, legal: Move) -> bool {
    gain(legal) >= worth(legal.role()) || exchange(position, legal) >= 0
}

/// Which quiet moves have refuted others lately.
pub(super) struct Memory {
    /// By ply, the last two to do so.
    killers: [[u16; 2]; MAX_PLY + 1],
    /// By side, origin and target.
    history: Vec<i32>,
    /// By the role and target of the move before, and then of the reply.
    replies: Vec<i32>,
    /// For each ply of the path, the role and target of the move that led there. 0 for none.
    arrivals: [usize; MAX_PLY + 2],
}

impl Default for Memory {
    fn default() -> Self {
        Self {
            killers: [[0; 2]; MAX_PLY + 1],
            history: vec![0; 2 << 12],
            replies: vec![0; ARRIVALS * ARRIVALS],
            arrivals: [0; MAX_PLY + 2],
        }
    }
}

impl Memory {
    /// Hears of the move, or the pass, that is searched at a ply.
    pub(super) fn note(&mut self, ply: usize, searched: Option<Move>) {
        self.arrivals[ply + 1] = searched.map_or(0, arrival);
    }

    /// How a quiet move has done, from -2 to 2.
    pub(super) fn record(&self, position: &Chess, quiet: Move, ply: usize) -> i32 {
        self.merit(position, quiet, ply) / (3 * HISTORY_LIMIT / 4)
    }

    fn merit(&self, position: &Chess, quiet: Move, ply: usize) -> i32 {
        self.history[Self::slot(position, quiet)] + self.replies[ARRIVALS * self.arrivals[ply] + arrival(quiet)]
    }

    /// Higher for a move to try sooner.
    pub(super) fn promise(&self, position: &Chess, legal: Move, ply: usize) -> i32 {
        self.promise_given(position, legal, ply, pawn_attacks(position.board(), !position.turn()))
    }

    fn promise_given(&self, position: &Chess, legal: Move, ply: usize, guarded_by_pawns: Bitboard) -> i32 {
        let won = gain(legal);
        if won > 0 {
            let sound = is_sound(position, legal);
            return 8 * won - legal.role() as i32 + if sound { 8 * HISTORY_LIMIT } else { -2 * HISTORY_LIMIT };
        }
        if let Some(age) = self.killers[ply].iter().position(|&killer| killer == code(legal)) {
            return 4 * HISTORY_LIMIT - age as i32;
        }
        let onto_pawn_attack = legal.role() != Role::Pawn && guarded_by_pawns.contains(legal.to());
        self.merit(position, legal, ply) - 2 * HISTORY_LIMIT * i32::from(onto_pawn_attack)
    }

    /// The last of `tried` was too good for the opponent to allow, and the others were not.
    pub(super) fn reward(&mut self, position: &Chess, tried: &[Move], depth: i32, ply: usize) {
        let Some(&best) = tried.last().filter(|&&best| gain(best) == 0) else { return };
        if self.killers[ply][0] != code(best) {
            self.killers[ply] = [code(best), self.killers[ply][0]];
        }
        let step = (150 * depth - 100).min(HISTORY_LIMIT / 6);
        for &quiet in tried.iter().filter(|&&other| gain(other) == 0) {
            let reply = &mut self.replies[ARRIVALS * self.arrivals[ply] + arrival(quiet)];
            for history in [&mut self.history[Self::slot(position, quiet)], reply] {
                *history += (if quiet == best { step } else { -step }) - *history * step / HISTORY_LIMIT;
            }
        }
    }

    fn slot(position: &Chess, legal: Move) -> usize {
        usize::from(position.turn().is_white()) << 12 | usize::from(code(legal) & 0xfff)
    }
}

/// Hands out moves best first. It sorts as it goes, since most nodes need only the first few.
pub(super) struct Ordered<'a> {
    moves: &'a mut [Move],
    promise: [i32; MOST_MOVES],
    handed_out: usize,
}

impl<'a> Ordered<'a> {
    /// Without a `memory` the moves keep their order. `hint` is the last best move's code.
    pub(super) fn new(
        position: &Chess,
        moves: &'a mut [Move],
        memory: Option<&Memory>,
        hint: Option<u16>,
        ply: usize,
    ) -> Self {
        let mut promise = [0; MOST_MOVES];
        if let Some(memory) = memory {
            let guarded = pawn_attacks(position.board(), !position.turn());
            for (promise, &legal) in promise.iter_mut().zip(&*moves) {
                *promise = if hint == Some(code(legal)) {
                    i32::MAX
                } else {
                    memory.promise_given(position, legal, ply, guarded)
                };
            }
        }
        Self { moves, promise, handed_out: 0 }
    }

    pub(super) fn next(&mut self) -> Option<Move> {
        let front = self.handed_out;
        let best = (front..self.moves.len()).min_by_key(|&index| -self.promise[index])?;
        self.moves.swap(front, best);
        self.promise.swap(front, best);
        self.handed_out += 1;
        Some(self.moves[front])
    }

    pub(super) fn tried(&self) -> &[Move] {
        &self.moves[..self.handed_out]
    }
}
