//! A byte for each game in hand, side by side in a vector register, and the form of that which runs anywhere.

use std::ops::{BitAnd, BitOr, BitXor};

use bytemuck::{Pod, Zeroable, cast};
use wide::{i8x16, u8x16, u16x8};

/// The most lanes that any implementation has.
pub(crate) const MAX_LANES: usize = 32;

/// Lanes of one byte. A test gives a mask: all ones in each lane where it holds, and else zero.
pub(crate) trait Lanes: Pod + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> {
    const COUNT: usize = size_of::<Self>();

    fn splat(value: u8) -> Self;
    /// Each 16 lanes in turn, from a function of the first one's number.
    fn from_sixteens(part: impl Fn(usize) -> [u8; 16]) -> Self;
    /// These two wrap around.
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn least(self, other: Self) -> Self;
    fn most(self, other: Self) -> Self;
    fn equals(self, other: Self) -> Self;
    /// For values under 128.
    fn above(self, other: Self) -> Self;
    /// Itself without the other's bits.
    fn but(self, other: Self) -> Self;
    /// Shifts pairs of lanes as 16-bit numbers.
    fn pairs_up(self, bits: u32) -> Self;
    fn pairs_down(self, bits: u32) -> Self;
    /// Within each 16 lanes: the first eight of the two in turn, and then the last eight likewise.
    fn zip(self, other: Self) -> [Self; 2];
    /// Bit `i` is lane `i` of a mask.
    fn bits(self) -> u32;
    /// `1 << self` for values under 8, and anything for others.
    fn bit(self) -> Self;

    #[inline(always)]
    fn masked(self, bits: u8) -> Self {
        self & Self::splat(bits)
    }

    #[inline(always)]
    fn is(self, value: u8) -> Self {
        self.equals(Self::splat(value))
    }

    /// Whether it has every one of these bits.
    #[inline(always)]
    fn has(self, bits: u8) -> Self {
        self.masked(bits).is(bits)
    }

    #[inline(always)]
    fn up(self, bits: u32) -> Self {
        self.masked(0xff >> bits).pairs_up(bits)
    }

    #[inline(always)]
    fn down(self, bits: u32) -> Self {
        self.pairs_down(bits).masked(0xff >> bits)
    }

    #[inline(always)]
    fn distance(self, other: Self) -> Self {
        self.most(other).minus(self.least(other))
    }

    /// For a mask: one value where it holds, and the other elsewhere.
    #[inline(always)]
    fn pick(self, yes: Self, no: Self) -> Self {
        (self & yes) | no.but(self)
    }

    /// Whether a mask holds in any lane.
    #[inline(always)]
    fn any(self) -> bool {
        self.bits() != 0
    }

    #[inline(always)]
    fn lanes(&self) -> &[u8] {
        bytemuck::bytes_of(self)
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [u8] {
        bytemuck::bytes_of_mut(self)
    }
}

/// Sixteen lanes in the vectors that the target always has: NEON on Arm, SSE2 on x86-64.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Portable(u8x16);

macro_rules! operators {
    ($($operator:ident $method:ident)*) => {$(
        impl $operator for Portable {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}
operators!(BitAnd bitand BitOr bitor BitXor bitxor);

/// Methods that are one expression each.
macro_rules! methods {
    ($(fn $name:ident $arguments:tt -> $output:ty = $body:expr;)*) => {
        $(#[inline(always)] fn $name $arguments -> $output { $body })*
    };
}

impl Lanes for Portable {
    methods! {
        fn splat(value: u8) -> Self = Self(u8x16::splat(value));
        fn from_sixteens(part: impl Fn(usize) -> [u8; 16]) -> Self = cast(part(0));
        fn plus(self, other: Self) -> Self = Self(self.0 + other.0);
        fn minus(self, other: Self) -> Self = Self(self.0 - other.0);
        fn least(self, other: Self) -> Self = Self(self.0.min(other.0));
        fn most(self, other: Self) -> Self = Self(self.0.max(other.0));
        fn equals(self, other: Self) -> Self = Self(self.0.simd_eq(other.0));
        fn above(self, other: Self) -> Self = cast(cast::<_, i8x16>(self).simd_gt(cast::<_, i8x16>(other)));
        fn but(self, other: Self) -> Self = Self(self.0 & !other.0);
        fn pairs_up(self, bits: u32) -> Self = cast(cast::<_, u16x8>(self) << bits);
        fn pairs_down(self, bits: u32) -> Self = cast(cast::<_, u16x8>(self) >> bits);
        fn zip(self, other: Self) -> [Self; 2] = [Self(self.0.interleave_low(other.0)), Self(self.0.interleave_high(other.0))];
        fn bits(self) -> u32 = self.0.to_bitmask();
        fn any(self) -> bool = self.0.any();
    }

    #[cfg(target_arch = "aarch64")]
    #[inline(always)]
    fn bit(self) -> Self {
        // SAFETY: every 64-bit Arm has NEON.
        cast(unsafe { std::arch::aarch64::vshlq_u8(cast(Self::splat(1)), cast(self)) })
    }

    /// SSE2 can neither shift by a lane's own count nor look it up.
    #[cfg(not(target_arch = "aarch64"))]
    #[inline(always)]
    fn bit(self) -> Self {
        let low = self.masked(1).plus(Self::splat(1));
        let nibble = self.has(2).pick(low.pairs_up(2), low);
        self.has(4).pick(nibble.pairs_up(4), nibble)
    }
}
