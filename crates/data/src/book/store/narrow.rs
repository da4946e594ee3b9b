//! Writes a column of small 64-bit counts as a zstd frame, without searching it for matches.
//!
//! The zstd library spends a quarter of a book's build finding out, row by row, that the high bytes are zero. Here that
//! is known. Each row is one sequence: its low bytes as literals, and then a match of the zeros eight bytes back. When
//! all the sequences of a block are alike, the format (RFC 8878) spends no bits on them. So a frame is a run of such
//! blocks, with a plain block wherever a count is too large. Counts below 128 also get a fixed Huffman code.

const MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
/// A single segment, whose size follows in four bytes.
const FRAME_DESCRIPTOR: u8 = 0b1010_0000;
const PLAIN_BLOCK: u32 = 0;
const COMPRESSED_BLOCK: u32 = 2;
/// Literals in one Huffman stream have their sizes in ten bits, and a code takes up to 11 bits.
const MOST_CODED: usize = 690;
/// A block holds at most 128 KiB.
const MOST_ROWS: usize = 8192;
/// About what a count that is too large costs, in bytes.
const EXCEPTION: usize = 30;

const SYMBOLS: usize = 128;
const LONGEST_CODE: u32 = 11;

/// Most positions of any book were reached by two games.
const fn code_length(symbol: usize) -> u32 {
    match symbol {
        0..3 => symbol as u32 + 1,
        3..5 => 5,
        5..10 => 10,
        _ => LONGEST_CODE,
    }
}

/// Each symbol's code and its length. The format gives the lowest codes to the longest, in the symbols' order.
const CODES: [(u16, u8); SYMBOLS] = {
    let (mut codes, mut next, mut length) = ([(0, 0); SYMBOLS], 0, LONGEST_CODE);
    while length > 0 {
        let mut symbol = 0;
        while symbol < SYMBOLS {
            if code_length(symbol) == length {
                codes[symbol] = (next, length as u8);
                next += 1;
            }
            symbol += 1;
        }
        (next, length) = (next / 2, length - 1);
    }
    codes
};

/// The code as a frame describes it: how many weights follow, and each in four bits. The last symbol's is implied.
const TREE: [u8; 1 + SYMBOLS / 2] = {
    let (mut tree, mut symbol) = ([0; 1 + SYMBOLS / 2], 0);
    tree[0] = 127 + (SYMBOLS - 1) as u8;
    while symbol < SYMBOLS - 1 {
        tree[1 + symbol / 2] |= ((LONGEST_CODE + 1 - code_length(symbol)) as u8) << (4 - symbol % 2 * 4);
        symbol += 1;
    }
    tree
};

/// Appends a frame of the counts, unless they are too large or too few to gain from this. Returns whether it did.
pub(super) fn compress(counts: &[u64], out: &mut Vec<u8>) -> bool {
    let Some(width) = choose_width(counts) else { return false };
    out.extend_from_slice(&MAGIC);
    out.push(FRAME_DESCRIPTOR);
    out.extend_from_slice(&(size_of_val(counts) as u32).to_le_bytes());
    let mut frame = Frame { out, width, last_block: 0, has_offset: false, has_tree: false };
    let fits = |count: &u64| count >> bits(width) == 0;
    let mut rest = counts;
    while !rest.is_empty() {
        // A run copies its zeros from the row before it, so the first count that fits is written in full too.
        let plain = rest.iter().position(fits).map_or(rest.len(), |first| first + 1);
        rest[..plain].chunks(MOST_ROWS).for_each(|counts| frame.add_plain(counts));
        rest = &rest[plain..];
        let run = rest.iter().position(|count| !fits(count)).unwrap_or(rest.len());
        frame.add_run(&rest[..run]);
        rest = &rest[run..];
    }
    frame.out[frame.last_block] |= 1;
    true
}

fn bits(width: usize) -> u32 {
    if width == 1 { SYMBOLS.ilog2() } else { 8 * width as u32 }
}

/// The number of low bytes that makes the smallest frame. A match is at least three bytes long, which leaves five.
fn choose_width(counts: &[u64]) -> Option<usize> {
    let mut best = None;
    for width in (1..=5).filter(|_| counts.len() >= 256) {
        let exceptions = counts.iter().filter(|&&count| count >> bits(width) != 0).count();
        let size = counts.len() * width + exceptions * EXCEPTION;
        if size < best.map_or(counts.len() * 6, |(_, size)| size) {
            best = Some((width, size));
        }
        if exceptions * EXCEPTION <= counts.len() {
            break;
        }
    }
    best.map(|(width, _)| width)
}

struct Frame<'a> {
    out: &'a mut Vec<u8>,
    width: usize,
    /// Where the latest block starts.
    last_block: usize,
    /// Whether an earlier block has made 8 the latest offset, and has described the Huffman code.
    has_offset: bool,
    has_tree: bool,
}

impl Frame<'_> {
    fn add_block(&mut self, kind: u32, content: impl FnOnce(&mut Self)) {
        self.last_block = self.out.len();
        self.out.extend_from_slice(&[0; 3]);
        content(self);
        let header = ((self.out.len() - self.last_block - 3) as u32) << 3 | kind << 1;
        self.out[self.last_block..][..3].copy_from_slice(&header.to_le_bytes()[..3]);
    }

    fn add_plain(&mut self, counts: &[u64]) {
        self.add_block(PLAIN_BLOCK, |frame| frame.out.extend(counts.iter().flat_map(|count| count.to_le_bytes())));
    }

    fn add_run(&mut self, mut counts: &[u64]) {
        if !self.has_offset
            && let Some(first) = counts.split_off(..1)
        {
            self.add_sequences(first);
        }
        for counts in counts.chunks(if self.width == 1 { MOST_CODED } else { MOST_ROWS }) {
            self.add_sequences(counts);
        }
    }

    fn add_sequences(&mut self, counts: &[u64]) {
        self.add_block(COMPRESSED_BLOCK, |frame| {
            match frame.width {
                1 if counts.len() >= 16 => frame.add_coded_literals(counts),
                _ => frame.add_plain_literals(counts),
            }
            match counts.len() {
                rows @ ..128 => frame.out.push(rows as u8),
                rows => frame.out.extend_from_slice(&(rows as u16 | 0x8000).to_be_bytes()),
            }
            // One symbol each for the literals' length, the offset and the match's length, and then the extra bits under
            // a closing 1. A frame starts with 8 as its third latest offset, which takes symbol 1 and one extra bit.
            let (offset, extra_bits) = if frame.has_offset { (0, 0b1) } else { (1, 0b11) };
            let (literals, zeros) = (frame.width as u8, 8 - frame.width as u8);
            frame.out.extend_from_slice(&[0b0101_0100, literals, offset, zeros - 3, extra_bits]);
            frame.has_offset = true;
        });
    }

    fn add_plain_literals(&mut self, counts: &[u64]) {
        let size = counts.len() * self.width;
        match size as u32 {
            size @ ..32 => self.out.push((size << 3) as u8),
            size @ ..4096 => self.out.extend_from_slice(&(size << 4 | 0b0100).to_le_bytes()[..2]),
            size => self.out.extend_from_slice(&(size << 4 | 0b1100).to_le_bytes()[..3]),
        }
        // Each count is written whole, and the next overwrites its zeros.
        let start = self.out.len();
        self.out.resize(start + size + 8, 0);
        for (row, count) in counts.iter().enumerate() {
            self.out[start + row * self.width..][..8].copy_from_slice(&count.to_le_bytes());
        }
        self.out.truncate(start + size);
    }

    fn add_coded_literals(&mut self, counts: &[u64]) {
        let start = self.out.len();
        self.out.extend_from_slice(&[0; 3]);
        let kind = if self.has_tree { 3 } else { 2 };
        if !std::mem::replace(&mut self.has_tree, true) {
            self.out.extend_from_slice(&TREE);
        }
        // The stream is read from its end, where a 1 marks its last bit.
        let (mut pending, mut length) = (0_u64, 0);
        for &count in counts.iter().rev() {
            let (code, bits) = CODES[count as usize % SYMBOLS];
            pending |= u64::from(code) << length;
            length += u32::from(bits);
            if length >= 32 {
                self.out.extend_from_slice(&(pending as u32).to_le_bytes());
                (pending, length) = (pending >> 32, length - 32);
            }
        }
        self.out.extend_from_slice(&(pending | 1 << length).to_le_bytes()[..length as usize / 8 + 1]);
        let header = ((self.out.len() - start - 3) as u32) << 14 | (counts.len() as u32) << 4 | kind;
        self.out[start..][..3].copy_from_slice(&header.to_le_bytes()[..3]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_zstd_library_reads_back_any_column() {
        let (mut rng, mut widths) = (fastrand::Rng::with_seed(1), [0; 6]);
        for _ in 0..1500 {
            let (usual_bits, rarity) = (rng.u32(..46), 1 << rng.u32(3..14));
            let rows = if rng.u8(..20) == 0 { rng.usize(..40_000) } else { rng.usize(..3000) };
            let count =
                |_| if rng.u32(..rarity) == 0 { rng.u64(..) >> rng.u32(..64) } else { rng.u64(..1 << usual_bits) };
            let (counts, mut frame) = ((0..rows).map(count).collect::<Vec<u64>>(), Vec::new());
            widths[choose_width(&counts).unwrap_or(0)] += 1;
            if compress(&counts, &mut frame) {
                let expected: Vec<u8> = counts.iter().flat_map(|count| count.to_le_bytes()).collect();
                assert!(zstd::bulk::decompress(&frame, expected.len()).unwrap() == expected);
                assert!(zstd::decode_all(&frame[..]).unwrap() == expected && frame.len() < expected.len());
            }
        }
        assert!(widths.iter().all(|&columns| columns > 50), "{widths:?}");
    }

    #[test]
    fn the_longest_codes_fit_their_block() {
        let (counts, mut frame) = ([127; 3000], Vec::new());
        assert!(compress(&counts, &mut frame));
        assert_eq!(zstd::decode_all(&frame[..]).unwrap(), bytemuck::cast_slice::<u64, u8>(&counts));
    }
}
