//! A sum of floats that loses nothing, and so is the same in whatever order threads add to it.

#[derive(Clone, Debug, Default)]
pub(super) struct ExactSum {
    /// Whole numbers, each in units of `2^(32 * bin - 1075)`, by rising bin. A float takes 85 of their bits, which leaves
    /// room for 2^42 additions.
    bins: Vec<(u8, i128)>,
    /// The sum of the infinities and not-a-numbers, or 0.
    beyond: f64,
}

impl ExactSum {
    pub fn add(&mut self, value: f64) {
        if !value.is_finite() {
            self.beyond += value;
        } else if value != 0.0 {
            let (exponent, fraction) = (value.to_bits() >> 52 & 0x7ff, value.to_bits() & ((1 << 52) - 1));
            let (exponent, digits) = if exponent == 0 { (1, fraction) } else { (exponent, fraction | 1 << 52) };
            let units = i128::from(digits) << (exponent % 32);
            self.add_units((exponent / 32) as u8, if value < 0.0 { -units } else { units });
        }
    }

    fn add_units(&mut self, bin: u8, units: i128) {
        match self.bins.binary_search_by_key(&bin, |(bin, _)| *bin) {
            Ok(index) => self.bins[index].1 += units,
            Err(index) => self.bins.insert(index, (bin, units)),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.beyond += other.beyond;
        other.bins.iter().for_each(|&(bin, units)| self.add_units(bin, units));
    }

    pub fn total(&self) -> f64 {
        // In two steps, since the smallest unit is itself too small for a float.
        let value = |&(bin, units): &(u8, i128)| {
            units as f64 * 2_f64.powi(16 * i32::from(bin) - 537) * 2_f64.powi(16 * i32::from(bin) - 538)
        };
        self.bins.iter().map(value).fold(self.beyond, |total, value| total + value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_is_the_same_in_any_order_and_keeps_small_terms() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut values: Vec<f64> = (0..500).map(|_| (rng.f64() - 0.5) * 10_f64.powi(rng.i32(-300..300))).collect();
        values.extend(values.clone().into_iter().map(|value| -value).chain([0.25, 3.0]));
        for _ in 0..20 {
            rng.shuffle(&mut values);
            let (mut sum, mut other) = (ExactSum::default(), ExactSum::default());
            values.iter().for_each(|&value| if rng.bool() { sum.add(value) } else { other.add(value) });
            sum.merge(&other);
            assert_eq!(sum.total(), 3.25);
        }
    }
}
