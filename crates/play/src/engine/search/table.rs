//! The transposition table: what earlier visits to a position found.

use shakmaty::Move;

use super::DECIDED;

/// A move in 16 bits: origin, target and promotion. No move has code 0.
pub(super) fn code(legal: Move) -> u16 {
    legal.from().map_or(0, u16::from) | u16::from(legal.to()) << 6 | legal.promotion().map_or(0, u16::from) << 12
}

/// What a stored value says of the true one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bound {
    Exact,
    Lower,
    Upper,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub value: i32,
    pub depth: i32,
    pub bound: Bound,
    /// The best move's [`code`].
    pub best: u16,
}

impl Entry {
    /// Whether the value answers a search to this depth between these bounds.
    pub(super) fn settles(self, depth: i32, alpha: i32, beta: i32) -> bool {
        self.depth >= depth
            && match self.bound {
                Bound::Exact => true,
                Bound::Lower => self.value >= beta,
                Bound::Upper => self.value <= alpha,
            }
    }
}

/// Each slot is a key and a packed entry: plain zeros at first, so that a short search touches few pages.
pub(super) struct Table(Vec<[u64; 2]>);

impl Table {
    pub(super) fn new(megabytes: usize) -> Self {
        Self(vec![[0; 2]; (megabytes << 20) / size_of::<[u64; 2]>()])
    }

    pub(super) fn get(&self, key: u64, ply: usize) -> Option<Entry> {
        let &[stored, packed] = self.0.get(self.index(key))?;
        (stored == key).then(|| Entry {
            value: shift_mate(i32::from(packed as i16), -(ply as i32)),
            best: (packed >> 16) as u16,
            depth: i32::from((packed >> 32) as u8),
            bound: [Bound::Exact, Bound::Lower, Bound::Upper][(packed >> 40) as usize],
        })
    }

    pub(super) fn put(&mut self, key: u64, ply: usize, entry: Entry) {
        if entry.bound != Bound::Exact && self.get(key, ply).is_some_and(|old| old.depth > entry.depth + 2) {
            return;
        }
        let value = shift_mate(entry.value, ply as i32) as u16;
        let packed =
            u64::from(value) | u64::from(entry.best) << 16 | (entry.depth as u64) << 32 | (entry.bound as u64) << 40;
        let index = self.index(key);
        if let Some(slot) = self.0.get_mut(index) {
            *slot = [key, packed];
        }
    }

    fn index(&self, key: u64) -> usize {
        ((u128::from(key) * self.0.len() as u128) >> 64) as usize
    }
}

/// A mate is stored as its distance from the position, which can be met again at another ply.
fn shift_mate(value: i32, plies: i32) -> i32 {
    if value.abs() >= DECIDED { value + value.signum() * plies } else { value }
}
