//! Where a selective search saves its effort. All of it is guesswork that pays on average.

use shakmaty::{Chess, Move, Position};

use super::order::{exchange, gain};

/// What is known of a node before its moves are tried.
#[derive(Clone, Copy)]
pub(super) struct Outlook {
    pub depth: i32,
    /// The static evaluation.
    pub standing: i32,
    /// The mover stands better than at its last turn.
    pub improving: bool,
    /// The node may be on the best line.
    pub is_open: bool,
}

impl Outlook {
    /// So far ahead that the few plies left will not change it.
    pub(super) fn is_far_above(self, beta: i32) -> bool {
        self.depth <= 7 && self.standing - 75 * (self.depth - i32::from(self.improving)) - 15 >= beta
    }

    /// The depth at which to see whether even passing keeps the value at `beta`.
    pub(super) fn depth_after_passing(self, beta: i32) -> i32 {
        self.depth - 4 - self.depth / 4 - ((self.standing - beta) / 200).min(2)
    }

    /// Whether a move that gives no check, with `tried` before it, is not worth a search.
    pub(super) fn is_hopeless(self, position: &Chess, legal: Move, tried: i32, alpha: i32) -> bool {
        let depth = self.depth;
        if depth > 7 {
            return false;
        }
        if gain(legal) > 0 {
            return exchange(position, legal) < -100 * depth;
        }
        let late = tried >= (4 + depth * depth) >> i32::from(!self.improving);
        (!self.is_open && (late || self.standing + 80 + 80 * depth <= alpha)) || exchange(position, legal) < -50 * depth
    }

    /// The plies taken off the search of a quiet move that comes late in the order. `record` is from -2 to 2.
    pub(super) fn reduction(self, tried: i32, record: i32) -> i32 {
        let plies = 0.8 + (self.depth as f32).ln() * (tried as f32).ln() / 2.2;
        (plies as i32 - i32::from(self.is_open) + i32::from(!self.improving && !self.is_open) - record)
            .min(self.depth - 2)
            .max(0)
    }
}

/// With only pawns, having to move is too often the whole problem for a pass to prove anything.
pub(super) fn has_pieces(position: &Chess) -> bool {
    (position.us() & !position.board().pawns() & !position.board().kings()).any()
}
