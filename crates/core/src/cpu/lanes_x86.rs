//! Four lanes in AVX2 and eight in AVX-512.
//!
//! SAFETY, for every block here: these types are private to `cpu`, which hands them only to work that it runs with a
//! `Kernel` for their instructions. Loads are unaligned and stay within their arrays.

use std::{
    arch::x86_64::*,
    ops::{BitAnd, BitOr, BitXor, Not},
};

use super::lanes::{Lanes, MAX_LANES};

/// Methods that are one expression of intrinsics each.
macro_rules! methods {
    ($(fn $name:ident $arguments:tt -> $output:ty = $body:expr;)*) => {
        $(#[inline(always)] fn $name $arguments -> $output { unsafe { $body } })*
    };
}

macro_rules! bit_operators {
    ($type:ident, $and:ident, $or:ident, $xor:ident) => {
        impl BitAnd for $type {
            type Output = Self;
            methods! { fn bitand(self, other: Self) -> Self = Self($and(self.0, other.0)); }
        }
        impl BitOr for $type {
            type Output = Self;
            methods! { fn bitor(self, other: Self) -> Self = Self($or(self.0, other.0)); }
        }
        impl BitXor for $type {
            type Output = Self;
            methods! { fn bitxor(self, other: Self) -> Self = Self($xor(self.0, other.0)); }
        }
        impl Not for $type {
            type Output = Self;
            #[inline(always)]
            fn not(self) -> Self {
                self ^ Self::splat(u64::MAX)
            }
        }
    };
}

/// For a byte shuffle: in each 128 bits, the first byte of each lane eight times.
const SECOND_LANE: i64 = 0x0808_0808_0808_0808;

#[derive(Clone, Copy)]
pub(super) struct Avx2(__m256i);

bit_operators!(Avx2, _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256);

impl Lanes for Avx2 {
    const COUNT: usize = 4;
    type Mask = Self;

    methods! {
        fn splat(value: u64) -> Self = Self(_mm256_set1_epi64x(value as i64));
        fn widen(values: &[u32; MAX_LANES]) -> Self = Self(_mm256_cvtepu32_epi64(_mm_loadu_si128(values.as_ptr().cast())));
        fn narrow(self) -> [u32; MAX_LANES] = bytemuck::cast(_mm256_permutevar8x32_epi32(self.0, _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0)));
        fn minus(self, other: Self) -> Self = Self(_mm256_sub_epi64(self.0, other.0));
        fn up_by(self, bits: Self) -> Self = Self(_mm256_sllv_epi64(self.0, bits.0));
        fn down_by(self, bits: Self) -> Self = Self(_mm256_srlv_epi64(self.0, bits.0));
        fn meets(self, other: Self) -> Self = !Self(_mm256_cmpeq_epi64((self & other).0, _mm256_setzero_si256()));
        fn select(mask: Self, yes: Self, no: Self) -> Self = Self(_mm256_blendv_epi8(no.0, yes.0, mask.0));
        fn bits(mask: Self) -> u32 = _mm256_movemask_pd(_mm256_castsi256_pd(mask.0)) as u32;
        fn spread(self) -> Self = Self(_mm256_shuffle_epi8(self.0, _mm256_setr_epi64x(0, SECOND_LANE, 0, SECOND_LANE)));
        fn same_bytes(self, other: Self) -> Self = Self(_mm256_cmpeq_epi8(self.0, other.0));
        fn sum_bytes(self) -> Self = Self(_mm256_sad_epu8(self.0, _mm256_setzero_si256()));
    }

    #[inline(always)]
    fn to_array(self) -> [u64; MAX_LANES] {
        bytemuck::cast([self.0; 2])
    }

    #[inline(always)]
    fn when(self, mask: Self) -> Self {
        self & mask
    }

    /// Counts the bits below it, four at a time from a table.
    #[inline(always)]
    fn index(self) -> Self {
        const NIBBLES: u64 = 0x0f0f_0f0f_0f0f_0f0f;
        let counts: __m256i = bytemuck::cast([[0_u8, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4]; 2]);
        let below = self.minus(Self::splat(1));
        let (low, high) = (below.masked(NIBBLES), below.down(4).masked(NIBBLES));
        Self(unsafe { _mm256_add_epi8(_mm256_shuffle_epi8(counts, low.0), _mm256_shuffle_epi8(counts, high.0)) })
            .sum_bytes()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Avx512(__m512i);

bit_operators!(Avx512, _mm512_and_si512, _mm512_or_si512, _mm512_xor_si512);

impl Lanes for Avx512 {
    const COUNT: usize = 8;
    type Mask = __mmask8;

    methods! {
        fn splat(value: u64) -> Self = Self(_mm512_set1_epi64(value as i64));
        fn widen(values: &[u32; MAX_LANES]) -> Self = Self(_mm512_cvtepu32_epi64(bytemuck::cast(*values)));
        fn narrow(self) -> [u32; MAX_LANES] = bytemuck::cast(_mm512_cvtepi64_epi32(self.0));
        fn minus(self, other: Self) -> Self = Self(_mm512_sub_epi64(self.0, other.0));
        fn up_by(self, bits: Self) -> Self = Self(_mm512_sllv_epi64(self.0, bits.0));
        fn down_by(self, bits: Self) -> Self = Self(_mm512_srlv_epi64(self.0, bits.0));
        fn meets(self, other: Self) -> __mmask8 = _mm512_test_epi64_mask(self.0, other.0);
        fn select(mask: __mmask8, yes: Self, no: Self) -> Self = Self(_mm512_mask_blend_epi64(mask, no.0, yes.0));
        fn spread(self) -> Self = Self(_mm512_shuffle_epi8(self.0, _mm512_set4_epi64(SECOND_LANE, 0, SECOND_LANE, 0)));
        fn same_bytes(self, other: Self) -> Self = Self(_mm512_movm_epi8(_mm512_cmpeq_epi8_mask(self.0, other.0)));
        fn sum_bytes(self) -> Self = Self(_mm512_sad_epu8(self.0, _mm512_setzero_si512()));
        fn to_array(self) -> [u64; MAX_LANES] = std::mem::transmute::<__m512i, [u64; MAX_LANES]>(self.0);
        fn index(self) -> Self = Self(_mm512_lzcnt_epi64(self.0)) ^ Self::splat(63);
        fn highest(self, _step: u32) -> Self = Self::splat(1 << 63).down_by(Self(_mm512_lzcnt_epi64(self.0)));
    }

    #[inline(always)]
    fn bits(mask: __mmask8) -> u32 {
        mask.into()
    }
}
