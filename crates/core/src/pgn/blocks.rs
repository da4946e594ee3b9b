//! 64 bytes of text as bit masks, on each instruction set.

use wide::u8x16;

/// 64 bytes in vector registers. Bit `i` of a mask speaks of byte `i`.
pub(super) trait Block: Copy {
    /// # Safety
    /// The CPU must have the instructions that the implementation uses. Holding a block then proves it.
    unsafe fn load(bytes: &[u8; 64]) -> Self;

    fn equals(self, byte: u8) -> u64;

    fn between(self, low: u8, high: u8) -> u64;

    /// Bit `i` of the answer is the parity of bits 0 to `i`.
    #[inline(always)]
    fn prefix_xor(self, bits: u64) -> u64 {
        [1, 2, 4, 8, 16, 32].into_iter().fold(bits, |bits, shift| bits ^ bits << shift)
    }

    /// Writes `base` plus the index of each set bit to the start of `out`. The rest of `out` may be overwritten.
    #[inline(always)]
    fn places(self, mask: u64, base: u32, out: &mut [u32; 64]) {
        places_by_bits(mask, base, out);
    }
}

/// Writes in fixed steps, because a loop that ends after the last bit is mispredicted at every block.
#[inline(always)]
fn places_by_bits(mut mask: u64, base: u32, out: &mut [u32; 64]) {
    for step in [0..4, 4..14, 14..24, 24..64] {
        for place in &mut out[step] {
            *place = base + mask.trailing_zeros();
            mask &= mask.wrapping_sub(1);
        }
        if mask == 0 {
            break;
        }
    }
}

/// The vectors that the target always has: NEON on Arm, SSE2 on x86-64.
#[derive(Clone, Copy)]
pub(super) struct Portable([u8x16; 4]);

impl Portable {
    #[inline(always)]
    fn mask(self, test: impl Fn(u8x16) -> u8x16) -> u64 {
        self.0.into_iter().rev().fold(0, |mask, bytes| mask << 16 | u64::from(test(bytes).to_bitmask()))
    }
}

impl Block for Portable {
    #[inline(always)]
    unsafe fn load(bytes: &[u8; 64]) -> Self {
        Self(bytemuck::cast(*bytes))
    }

    #[inline(always)]
    fn equals(self, byte: u8) -> u64 {
        self.mask(|bytes| bytes.simd_eq(u8x16::splat(byte)))
    }

    #[inline(always)]
    fn between(self, low: u8, high: u8) -> u64 {
        self.mask(|bytes| bytes.simd_eq(bytes.max(u8x16::splat(low)).min(u8x16::splat(high))))
    }
}

#[cfg(target_arch = "x86_64")]
pub(super) mod x86 {
    //! SAFETY, for every block here: `load` requires the instructions, and every other method takes a loaded block.
    //! Loads and stores are unaligned and stay within the arrays that they are given.

    use std::arch::x86_64::*;

    use super::Block;

    #[derive(Clone, Copy)]
    pub struct Avx2(__m256i, __m256i);

    impl Avx2 {
        #[inline(always)]
        fn same(self, other: Self) -> u64 {
            let low = unsafe { _mm256_movemask_epi8(_mm256_cmpeq_epi8(self.0, other.0)) };
            let high = unsafe { _mm256_movemask_epi8(_mm256_cmpeq_epi8(self.1, other.1)) };
            u64::from(low as u32) | u64::from(high as u32) << 32
        }
    }

    impl Block for Avx2 {
        #[inline(always)]
        unsafe fn load(bytes: &[u8; 64]) -> Self {
            unsafe { Self(_mm256_loadu_si256(bytes.as_ptr().cast()), _mm256_loadu_si256(bytes[32..].as_ptr().cast())) }
        }

        #[inline(always)]
        fn equals(self, byte: u8) -> u64 {
            let byte = unsafe { _mm256_set1_epi8(byte as i8) };
            self.same(Self(byte, byte))
        }

        #[inline(always)]
        fn between(self, low: u8, high: u8) -> u64 {
            unsafe {
                let (low, high) = (_mm256_set1_epi8(low as i8), _mm256_set1_epi8(high as i8));
                self.same(Self(
                    _mm256_min_epu8(_mm256_max_epu8(self.0, low), high),
                    _mm256_min_epu8(_mm256_max_epu8(self.1, low), high),
                ))
            }
        }
    }

    #[derive(Clone, Copy)]
    pub struct Avx512<const VBMI2: bool>(__m512i);

    impl<const VBMI2: bool> Block for Avx512<VBMI2> {
        #[inline(always)]
        unsafe fn load(bytes: &[u8; 64]) -> Self {
            unsafe { Self(_mm512_loadu_si512(bytes.as_ptr().cast())) }
        }

        #[inline(always)]
        fn equals(self, byte: u8) -> u64 {
            unsafe { _mm512_cmpeq_epi8_mask(self.0, _mm512_set1_epi8(byte as i8)) }
        }

        #[inline(always)]
        fn between(self, low: u8, high: u8) -> u64 {
            unsafe {
                _mm512_cmple_epu8_mask(
                    _mm512_sub_epi8(self.0, _mm512_set1_epi8(low as i8)),
                    _mm512_set1_epi8((high - low) as i8),
                )
            }
        }

        #[inline(always)]
        fn prefix_xor(self, bits: u64) -> u64 {
            unsafe {
                _mm_cvtsi128_si64(_mm_clmulepi64_si128::<0>(_mm_cvtsi64_si128(bits as i64), _mm_set1_epi8(-1))) as u64
            }
        }

        #[inline(always)]
        fn places(self, mask: u64, base: u32, out: &mut [u32; 64]) {
            const INDICES: [u8; 64] = {
                let (mut indices, mut index) = ([0; 64], 0);
                while index < 64 {
                    indices[index] = index as u8;
                    index += 1;
                }
                indices
            };
            let bases = unsafe { _mm512_set1_epi32(base as i32) };
            if VBMI2 && mask.count_ones() <= 16 {
                return unsafe {
                    let packed = _mm512_castsi512_si128(_mm512_maskz_compress_epi8(mask, Self::load(&INDICES).0));
                    _mm512_storeu_si512(out.as_mut_ptr().cast(), _mm512_add_epi32(_mm512_cvtepu8_epi32(packed), bases));
                };
            }
            if mask.count_ones() <= 4 {
                return super::places_by_bits(mask, base, out);
            }
            for (quarter, indices) in INDICES.as_chunks::<16>().0.iter().enumerate() {
                let written = (mask & ((1 << (16 * quarter)) - 1)).count_ones() as usize;
                unsafe {
                    let places = _mm512_add_epi32(_mm512_cvtepu8_epi32(bytemuck::cast(*indices)), bases);
                    let packed = _mm512_maskz_compress_epi32((mask >> (16 * quarter)) as u16, places);
                    _mm512_storeu_si512(out[written..][..16].as_mut_ptr().cast(), packed);
                }
            }
        }
    }
}
