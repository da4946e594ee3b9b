//! The players that read their moves off the digits of pi or e.

use std::sync::{Mutex, PoisonError};

use num_bigint::BigUint;
use shakmaty::{Chess, Move, Position};

use super::{Player, Turn, simple::spelling};
use crate::engine::EngineError;

#[derive(Clone, Copy)]
pub(super) enum Constant {
    Pi,
    E,
}

impl Constant {
    /// The constant times `2^bits`, to within 2.
    fn scaled(self, bits: u64) -> BigUint {
        // The most precise value so far of each, with its bits.
        static KNOWN: Mutex<[(u64, BigUint); 2]> = Mutex::new([(0, BigUint::ZERO), (0, BigUint::ZERO)]);
        // Each term of a series is off by less than 2 in its last place, and there are far fewer than 2^50.
        const GUARD: u64 = 64;

        let known = &mut KNOWN.lock().unwrap_or_else(PoisonError::into_inner)[self as usize];
        if known.0 < bits {
            let precision = bits.next_power_of_two();
            let one = BigUint::from(1u8) << (precision + GUARD);
            let value = match self {
                Self::Pi => arccot(5, &one) * 16u8 - arccot(239, &one) * 4u8,
                Self::E => terms(one, |index| index).sum(),
            };
            *known = (precision, value >> GUARD);
        }
        &known.1 >> (known.0 - bits)
    }
}

/// `first`, and each term divided by `divisor(index of the next)`, until nothing is left.
fn terms(first: BigUint, divisor: impl Fn(u64) -> u64) -> impl Iterator<Item = BigUint> {
    (1..).scan(first, move |term, index| {
        let next = &*term / divisor(index);
        (term.bits() > 0).then(|| std::mem::replace(term, next))
    })
}

fn arccot(x: u64, one: &BigUint) -> BigUint {
    let mut sums = [BigUint::ZERO; 2];
    for (index, power) in terms(one / x, |_| x * x).enumerate() {
        sums[index % 2] += power / (2 * index + 1);
    }
    let [added, subtracted] = sums;
    added - subtracted
}

/// How a choice among `n` moves is read.
#[derive(Clone, Copy)]
pub(super) enum Reading {
    /// One digit in base `n`.
    Rational,
    /// Just enough bits, again until they are below `n`.
    Binary,
}

/// Reads a constant's fractional part in a base that changes from digit to digit.
#[derive(Clone)]
pub(super) struct Digits {
    constant: Constant,
    reading: Reading,
    /// The product of the bases so far. What is left to read is the fractional part of the constant times this.
    scale: BigUint,
}

impl Digits {
    pub(super) fn new(constant: Constant, reading: Reading) -> Self {
        Self { constant, reading, scale: 1u8.into() }
    }

    fn index_below(&mut self, count: usize) -> usize {
        let base = match self.reading {
            Reading::Rational => count,
            Reading::Binary => count.next_power_of_two(),
        };
        std::iter::repeat_with(|| self.digit(base)).find(|&index| index < count).expect("the digits never end")
    }

    /// Takes more bits of the constant until their error cannot change the digit.
    fn digit(&mut self, base: usize) -> usize {
        self.scale *= base;
        let slack = &self.scale * 2u8;
        let mut bits = self.scale.bits() + 16;
        loop {
            let product = self.constant.scaled(bits) * &self.scale;
            let whole = (&product - &slack) >> bits;
            if whole == (product + &slack) >> bits {
                return usize::try_from(whole % base).expect("a remainder is below its base");
            }
            bits += 64;
        }
    }
}

impl Player for Digits {
    fn observe(&mut self, before: &Chess, _: Move) {
        self.index_below(before.legal_moves().len());
    }

    fn choose(&mut self, turn: &mut Turn) -> Result<Move, EngineError> {
        let (mut moves, legal_moves) = (turn.moves.to_vec(), turn.position().legal_moves());
        moves.sort_by_cached_key(|&legal| spelling(legal, &legal_moves));
        // The digit is used up when the move is observed.
        let index = self.clone().index_below(moves.len());
        let shown = [(moves[index], index as f64)];
        turn.show(|mind| mind.score("the next digit, an index into the moves from A to z", 1.0, shown.into_iter()));
        Ok(moves[index])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decimals(constant: Constant, count: usize) -> String {
        let mut digits = Digits::new(constant, Reading::Rational);
        (0..count).map(|_| digits.digit(10).to_string()).collect()
    }

    #[test]
    fn base_ten_gives_the_known_decimals() {
        assert_eq!(decimals(Constant::E, 30), "718281828459045235360287471352");
        let pi = decimals(Constant::Pi, 1000);
        assert!(pi.starts_with("14159265358979323846") && pi.ends_with("2164201989"));
        // Six nines in a row need more bits than the first try has.
        assert_eq!(&pi[760..768], "49999998");
    }
}
