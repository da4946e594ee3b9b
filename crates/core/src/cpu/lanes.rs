//! A few bitboards side by side, one for each game in hand, and the one-lane form that runs anywhere.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use shakmaty::{Bitboard, Square, attacks};

/// The most lanes that any implementation has.
pub(crate) const MAX_LANES: usize = 8;
pub(crate) const EACH_BYTE: u64 = u64::MAX / 255;

/// What a square sees. The sliders' sets hold at least the first occupied square in each direction, and no other
/// occupied one.
pub(crate) struct Sight<L> {
    pub straight: L,
    pub diagonal: L,
    pub knight: L,
    pub king: L,
}

/// Lanes of 64 bits.
pub(crate) trait Lanes:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    const COUNT: usize;
    /// A yes or no for each lane.
    type Mask: Copy
        + BitAnd<Output = Self::Mask>
        + BitOr<Output = Self::Mask>
        + BitXor<Output = Self::Mask>
        + Not<Output = Self::Mask>;

    fn splat(value: u64) -> Self;
    fn widen(values: &[u32; MAX_LANES]) -> Self;
    fn narrow(self) -> [u32; MAX_LANES];
    fn to_array(self) -> [u64; MAX_LANES];
    fn minus(self, other: Self) -> Self;
    /// Shifts by 64 or more give 0.
    fn up_by(self, bits: Self) -> Self;
    fn down_by(self, bits: Self) -> Self;
    /// Whether the two share a bit.
    fn meets(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// Bit `i` is lane `i`'s answer.
    fn bits(mask: Self::Mask) -> u32;
    /// The lowest byte, copied to all eight.
    fn spread(self) -> Self;
    /// All ones in each byte where the two are equal.
    fn same_bytes(self, other: Self) -> Self;
    /// The sum of the bytes, if it is under 256.
    fn sum_bytes(self) -> Self;
    /// The index of the only bit.
    fn index(self) -> Self;

    #[inline(always)]
    fn up(self, bits: u32) -> Self {
        self.up_by(Self::splat(bits.into()))
    }

    #[inline(always)]
    fn down(self, bits: u32) -> Self {
        self.down_by(Self::splat(bits.into()))
    }

    #[inline(always)]
    fn masked(self, bits: u64) -> Self {
        self & Self::splat(bits)
    }

    #[inline(always)]
    fn has(self, bits: u64) -> Self::Mask {
        self.meets(Self::splat(bits))
    }

    #[inline(always)]
    fn any(self) -> Self::Mask {
        self.meets(self)
    }

    /// Itself where the mask says yes, else 0.
    #[inline(always)]
    fn when(self, mask: Self::Mask) -> Self {
        Self::select(mask, self, Self::splat(0))
    }

    #[inline(always)]
    fn lowest(self) -> Self {
        self & Self::splat(0).minus(self)
    }

    /// The highest bit, of bits that lie a multiple of `step` apart on one ray.
    #[inline(always)]
    fn highest(self, step: u32) -> Self {
        let mut below = self.down(step);
        below = below | below.down(step);
        below = below | below.down(2 * step);
        below = below | below.down(4 * step);
        self & !below
    }

    /// Each ray is a constant shifted to the square and kept from wrapping by a mask of files; on it, the nearest
    /// occupied square is the lowest or the highest bit. No lane looks anything up.
    #[inline(always)]
    fn sight(square: Self, occupied: Self) -> Sight<Self> {
        let (file, flipped) = (square.masked(7), square ^ Self::splat(63));
        let east = Self::splat(0xfe).up_by(file).spread() & occupied;
        let west = Self::splat(0x7f).down_by(flipped.masked(7)).spread() & occupied;
        macro_rules! rising {
            ($ray:expr, $within:expr) => {
                (Self::splat($ray).up_by(square) & $within).lowest()
            };
        }
        macro_rules! falling {
            ($ray:expr, $within:expr, $step:expr) => {
                (Self::splat(u64::reverse_bits($ray)).down_by(flipped) & $within).highest($step)
            };
        }
        // A jump's upper half starts at the square and its lower half ends there.
        macro_rules! jumps {
            ($upper:expr, $files:expr) => {
                (Self::splat($upper).up_by(square) | Self::splat(u64::reverse_bits($upper)).down_by(flipped))
                    & Self::splat($files).down_by(flipped.masked(7)).spread()
            };
        }
        const EAST: u64 = 0xfe;
        const NORTH: u64 = 0x0101_0101_0101_0100;
        const NORTH_EAST: u64 = 0x8040_2010_0804_0200;
        const NORTH_WEST: u64 = 0x0002_0408_1020_4080;
        Sight {
            straight: rising!(NORTH, occupied)
                | rising!(EAST, east)
                | falling!(NORTH, occupied, 8)
                | falling!(EAST, west, 1),
            diagonal: rising!(NORTH_EAST, east)
                | rising!(NORTH_WEST, west)
                | falling!(NORTH_EAST, west, 9)
                | falling!(NORTH_WEST, east, 7),
            knight: jumps!(1 << 6 | 1 << 10 | 1 << 15 | 1 << 17, 0x1f << 5),
            king: jumps!(1 << 1 | 1 << 7 | 1 << 8 | 1 << 9, 0x7 << 6),
        }
    }
}

impl Lanes for u64 {
    const COUNT: usize = 1;
    type Mask = bool;

    #[inline(always)]
    fn splat(value: u64) -> Self {
        value
    }

    #[inline(always)]
    fn widen(values: &[u32; MAX_LANES]) -> Self {
        values[0].into()
    }

    #[inline(always)]
    fn narrow(self) -> [u32; MAX_LANES] {
        [self as u32; MAX_LANES]
    }

    #[inline(always)]
    fn to_array(self) -> [u64; MAX_LANES] {
        [self; MAX_LANES]
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        self.wrapping_sub(other)
    }

    #[inline(always)]
    fn up_by(self, bits: Self) -> Self {
        self.unbounded_shl(bits as u32)
    }

    #[inline(always)]
    fn down_by(self, bits: Self) -> Self {
        self.unbounded_shr(bits as u32)
    }

    #[inline(always)]
    fn meets(self, other: Self) -> bool {
        self & other != 0
    }

    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        std::hint::select_unpredictable(mask, yes, no)
    }

    #[inline(always)]
    fn bits(mask: bool) -> u32 {
        mask.into()
    }

    #[inline(always)]
    fn spread(self) -> Self {
        (self & 0xff) * EACH_BYTE
    }

    #[inline(always)]
    fn same_bytes(self, other: Self) -> Self {
        const LOW: u64 = 0x7f * EACH_BYTE;
        let different = self ^ other;
        (!(((different & LOW) + LOW) | different | LOW) >> 7) * 0xff
    }

    #[inline(always)]
    fn sum_bytes(self) -> Self {
        self.wrapping_mul(EACH_BYTE) >> 56
    }

    #[inline(always)]
    fn index(self) -> Self {
        self.trailing_zeros().into()
    }

    /// One lane can afford tables.
    #[inline(always)]
    fn sight(square: Self, occupied: Self) -> Sight<Self> {
        let (square, occupied) = (Square::new(square as u32 & 63), Bitboard(occupied));
        Sight {
            straight: attacks::rook_attacks(square, occupied).0,
            diagonal: attacks::bishop_attacks(square, occupied).0,
            knight: attacks::knight_attacks(square).0,
            king: attacks::king_attacks(square).0,
        }
    }
}
