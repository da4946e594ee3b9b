//! Finds nearly all the records of a bucket whose key occurs once, in little enough memory to stay in the cache.

use super::record::Record;

/// A key has two bits in the low half of one word. The high half tells which of those bits were set more than once.
#[derive(Default)]
pub(super) struct Seen {
    words: Vec<u64>,
}

/// The two bits for each value of a key's lowest ten. Without BMI2, a lookup is quicker than two shifts.
static BITS: [u32; 1024] = {
    let (mut bits, mut index) = ([0; 1024], 0);
    while index < 1024 {
        bits[index] = 1 << (index % 32) | 1 << (index / 32);
        index += 1;
    }
    bits
};

/// A key's word among so many, and its bits there. The keys of a bucket share their high bits, so these use the low.
#[inline(always)]
fn place(key: u64, words: usize) -> (usize, u64) {
    ((key >> 10) as usize & (words - 1), BITS[key as usize % BITS.len()].into())
}

impl Seen {
    /// Starts again, for about so many records: a power of two.
    pub fn clear(&mut self, records: usize) {
        self.words.clear();
        self.words.resize(records / 4, 0);
    }

    #[inline(never)]
    pub fn add(&mut self, records: &[Record]) {
        let words = &mut self.words[..];
        for record in records {
            let (word, bits) = place(record.key, words.len());
            words[word] |= bits | (words[word] & bits) << 32;
        }
    }

    /// Copies to `room` every record whose key was added twice, and a few others.
    #[inline(never)]
    pub fn repeated<'a>(&self, records: &[Record], room: &'a mut [Record]) -> &'a [Record] {
        let (words, mut count) = (&self.words[..], 0);
        for &record in records {
            let (word, bits) = place(record.key, words.len());
            room[count] = record;
            count += usize::from(words[word] >> 32 & bits == bits);
        }
        &room[..count]
    }
}
