//! Thirty-two lanes in AVX2. With AVX-512 the same code has twice the registers, and logic of three inputs.
//!
//! SAFETY, for every block here: this type is private to `cpu`, which hands it only to work that it runs with a `Kernel`
//! for its instructions. Nothing here touches memory.

use std::{
    arch::x86_64::*,
    ops::{BitAnd, BitOr, BitXor},
};

use bytemuck::{Pod, Zeroable, cast};

use super::lanes::Lanes;

/// Methods that are one expression of intrinsics each.
macro_rules! methods {
    ($(fn $name:ident $arguments:tt -> $output:ty = $body:expr;)*) => {
        $(#[inline(always)] fn $name $arguments -> $output { unsafe { $body } })*
    };
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Avx2(__m256i);

impl BitAnd for Avx2 {
    type Output = Self;
    methods! { fn bitand(self, other: Self) -> Self = Self(_mm256_and_si256(self.0, other.0)); }
}

impl BitOr for Avx2 {
    type Output = Self;
    methods! { fn bitor(self, other: Self) -> Self = Self(_mm256_or_si256(self.0, other.0)); }
}

impl BitXor for Avx2 {
    type Output = Self;
    methods! { fn bitxor(self, other: Self) -> Self = Self(_mm256_xor_si256(self.0, other.0)); }
}

const POWERS: [u8; 8] = [1, 2, 4, 8, 16, 32, 64, 128];

impl Lanes for Avx2 {
    methods! {
        fn splat(value: u8) -> Self = Self(_mm256_set1_epi8(value as i8));
        fn from_sixteens(part: impl Fn(usize) -> [u8; 16]) -> Self = Self(_mm256_set_m128i(cast(part(16)), cast(part(0))));
        fn plus(self, other: Self) -> Self = Self(_mm256_add_epi8(self.0, other.0));
        fn minus(self, other: Self) -> Self = Self(_mm256_sub_epi8(self.0, other.0));
        fn least(self, other: Self) -> Self = Self(_mm256_min_epu8(self.0, other.0));
        fn most(self, other: Self) -> Self = Self(_mm256_max_epu8(self.0, other.0));
        fn equals(self, other: Self) -> Self = Self(_mm256_cmpeq_epi8(self.0, other.0));
        fn above(self, other: Self) -> Self = Self(_mm256_cmpgt_epi8(self.0, other.0));
        fn but(self, other: Self) -> Self = Self(_mm256_andnot_si256(other.0, self.0));
        fn pairs_up(self, bits: u32) -> Self = Self(_mm256_sll_epi16(self.0, _mm_cvtsi32_si128(bits as i32)));
        fn pairs_down(self, bits: u32) -> Self = Self(_mm256_srl_epi16(self.0, _mm_cvtsi32_si128(bits as i32)));
        fn zip(self, other: Self) -> [Self; 2] = [Self(_mm256_unpacklo_epi8(self.0, other.0)), Self(_mm256_unpackhi_epi8(self.0, other.0))];
        fn bits(self) -> u32 = _mm256_movemask_epi8(self.0) as u32;
        fn bit(self) -> Self = Self(_mm256_shuffle_epi8(cast([POWERS; 4]), self.0));
        fn distance(self, other: Self) -> Self = Self(_mm256_abs_epi8(self.minus(other).0));
    }
}
