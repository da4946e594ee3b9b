//! Parquet's ways of packing whole numbers.

pub(super) fn varint(mut value: u64, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

fn zigzag(value: i64, out: &mut Vec<u8>) {
    varint((value << 1 ^ value >> 63) as u64, out);
}

/// A run of one value, in the hybrid encoding.
pub(super) fn run(value: u16, count: usize, width: u32, out: &mut Vec<u8>) {
    varint((count as u64) << 1, out);
    out.extend_from_slice(&value.to_le_bytes()[..width.div_ceil(8) as usize]);
}

/// The hybrid of runs and bit-packed groups of eight. Each value has `width` bits, from 1 to 16.
pub(super) fn hybrid(values: &[u16], width: u32, out: &mut Vec<u8>) {
    let (mut groups, tail) = values.as_chunks::<8>();
    let is_run = |group: &[u16; 8]| *group == [group[0]; 8];
    while let Some(first) = groups.first() {
        let length = if is_run(first) {
            let length = groups.iter().take_while(|group| *group == first).count();
            run(first[0], 8 * length, width, out);
            length
        } else {
            // A single group of one value is not worth ending the packed ones for.
            let length =
                groups.array_windows().position(|[one, next]| one == next && is_run(one)).unwrap_or(groups.len());
            pack(&groups[..length], width, out);
            length
        };
        groups = &groups[length..];
    }
    if !tail.is_empty() {
        pack(&[std::array::from_fn(|index| tail.get(index).copied().unwrap_or(0))], width, out);
    }
}

fn pack(groups: &[[u16; 8]], width: u32, out: &mut Vec<u8>) {
    varint((groups.len() as u64) << 1 | 1, out);
    let (start, step) = (out.len(), width as usize);
    out.resize(start + groups.len() * step + 16, 0);
    for (index, &[a, b, c, d, e, f, g, h]) in groups.iter().enumerate() {
        let two = |low: u16, high: u16| u64::from(low) | u64::from(high) << width;
        let (low, high) = (two(a, b) | two(c, d) << (2 * width), two(e, f) | two(g, h) << (2 * width));
        let packed = u128::from(low) | u128::from(high) << (4 * width);
        out[start + index * step..][..16].copy_from_slice(&packed.to_le_bytes());
    }
    out.truncate(start + groups.len() * step);
}

/// `DELTA_BINARY_PACKED`: blocks of 128 differences, each above its block's least, in four parts of their own width.
pub(super) fn delta(values: &[i64], out: &mut Vec<u8>) {
    [128, 4, values.len() as u64].into_iter().for_each(|number| varint(number, out));
    zigzag(values.first().copied().unwrap_or(0), out);
    let differences: Vec<i64> = values.array_windows().map(|[one, next]| next.wrapping_sub(*one)).collect();
    for block in differences.chunks(128) {
        let least = block.iter().copied().min().unwrap_or(0);
        zigzag(least, out);
        let widths = out.len();
        out.extend([0; 4]);
        for (index, part) in block.chunks(32).enumerate() {
            let above = |at: usize| part.get(at).map_or(0, |difference| difference.wrapping_sub(least) as u64);
            let width = u64::BITS - (0..32).fold(0, |all, at| all | above(at)).leading_zeros();
            out[widths + index] = width as u8;
            let (mut held, mut bits) = (0_u128, 0);
            for at in 0..32 {
                (held, bits) = (held | u128::from(above(at)) << bits, bits + width);
                while bits >= 32 {
                    out.extend_from_slice(&(held as u32).to_le_bytes());
                    (held, bits) = (held >> 32, bits - 32);
                }
            }
        }
    }
}
