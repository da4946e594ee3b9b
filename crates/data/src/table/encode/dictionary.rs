//! Numbers the distinct values of a column.

use std::hash::Hash;

use hashbrown::HashMap;

/// A column that has shown this many values, nearly all distinct, is better off without a dictionary.
const TRIAL: usize = 2048;
const CACHE_BITS: u32 = 12;

pub(super) struct Dictionary<V> {
    pub values: Vec<V>,
    numbers: HashMap<V, u16>,
    /// In front of `numbers`, for values that fit a word. A number of `u32::MAX` is none.
    cache: Box<[(u64, u32); 1 << CACHE_BITS]>,
}

impl<V: Copy + Eq + Hash> Dictionary<V> {
    pub fn new() -> Self {
        let cache = vec![(0, u32::MAX); 1 << CACHE_BITS].try_into().expect("the length is right");
        Self { values: Vec::new(), numbers: HashMap::new(), cache }
    }

    /// A value's number, or `None` if the dictionary should be given up. `seen` is how many values came before it.
    #[inline(never)]
    pub fn number(&mut self, value: V, seen: usize) -> Option<u16> {
        let next = u16::try_from(self.values.len())
            .ok()
            .filter(|&distinct| seen < TRIAL || usize::from(distinct) < seen - seen / 16)?;
        Some(*self.numbers.entry(value).or_insert_with(|| {
            self.values.push(value);
            next
        }))
    }

    /// The same for a value that `word` tells from every other.
    #[inline(always)]
    pub fn cached_number(&mut self, word: u64, value: impl FnOnce() -> V, seen: usize) -> Option<u16> {
        let slot = (word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - CACHE_BITS)) as usize;
        match self.cache[slot] {
            (cached, number) if cached == word && number != u32::MAX => Some(number as u16),
            _ => self.number(value(), seen).inspect(|&number| self.cache[slot] = (word, number.into())),
        }
    }
}
