//! Colour scales that keep their order for colour-blind readers, and in grey.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rgb(pub u8, pub u8, pub u8);

impl Rgb {
    pub(crate) const fn hex(code: u32) -> Self {
        Self((code >> 16) as u8, (code >> 8) as u8, code as u8)
    }

    pub(crate) fn is_dark(self) -> bool {
        let linear = |channel: u8| (f64::from(channel) / 255.0).powf(2.2);
        0.2126 * linear(self.0) + 0.7152 * linear(self.1) + 0.0722 * linear(self.2) <= 0.24
    }

    /// Black or white, whichever reads better on this colour.
    pub(crate) fn ink(self) -> Self {
        Self::hex(if self.is_dark() { 0xffffff } else { 0x14171c })
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.0, self.1, self.2)
    }
}

/// Evenly spaced colours, with straight lines between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scale(&'static [u32]);

impl Scale {
    /// Pale yellow through green to deep blue: how often.
    pub(crate) const AMOUNT: Self = Self(&[0xfcfbdc, 0xcfeab5, 0x7fcbb9, 0x39a3c1, 0x2464aa, 0x16255f]);
    /// Pale yellow through red to deep purple: how deadly.
    pub(crate) const HEAT: Self = Self(&[0xfff6d6, 0xfdcd85, 0xf68d54, 0xd5475a, 0x8c2370, 0x34104f]);
    /// Orange for less, blue for more.
    pub(crate) const DIVERGING: Self = Self(&[0x8a3a06, 0xdd7f22, 0xf8cb92, 0xf7f5f0, 0xa9cde4, 0x4690c2, 0x124a86]);

    /// The colour at a place from 0 to 1.
    pub(crate) fn at(self, place: f64) -> Rgb {
        let place = place.clamp(0.0, 1.0) * (self.0.len() - 1) as f64;
        let index = (place as usize).min(self.0.len() - 2);
        let (low, high) = (Rgb::hex(self.0[index]), Rgb::hex(self.0[index + 1]));
        let mix = |a: u8, b: u8| (f64::from(a) + (f64::from(b) - f64::from(a)) * (place - index as f64)).round() as u8;
        Rgb(mix(low.0, high.0), mix(low.1, high.1), mix(low.2, high.2))
    }
}
