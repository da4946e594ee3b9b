//! What the comments after a move say: its clock and its evaluation.

use wide::u8x16;

/// An engine's verdict on the position after a move, from White's side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Eval {
    /// An advantage in pawns.
    Pawns(f32),
    /// Mate in this many moves; negative if Black mates.
    Mate(i16),
}

impl Eval {
    #[doc(hidden)]
    #[inline]
    pub fn pawns(self) -> Option<f32> {
        if let Self::Pawns(pawns) = self { Some(pawns) } else { None }
    }

    #[doc(hidden)]
    #[inline]
    pub fn mate(self) -> Option<i16> {
        if let Self::Mate(moves) = self { Some(moves) } else { None }
    }
}

/// What the comments after a move say.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Notes {
    /// `[%clk]`, in seconds.
    pub clock: Option<f32>,
    /// `[%eval]`.
    pub eval: Option<Eval>,
}

impl std::fmt::Display for Notes {
    /// As a comment in Lichess's form, or nothing.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if *self == Self::default() {
            return Ok(());
        }
        f.write_str("{ ")?;
        match self.eval {
            Some(Eval::Pawns(pawns)) => write!(f, "[%eval {pawns}] ")?,
            Some(Eval::Mate(moves)) => write!(f, "[%eval #{moves}] ")?,
            None => {}
        }
        if let Some(clock) = self.clock {
            let milliseconds = (f64::from(clock) * 1000.0).round() as u64;
            let (seconds, fraction) = (milliseconds / 1000, format!(".{:03}", milliseconds % 1000));
            let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
            write!(f, "[%clk {}:{:02}:{:02}{fraction}] ", seconds / 3600, seconds / 60 % 60, seconds % 60)?;
        }
        f.write_str("}")
    }
}

impl Notes {
    /// Takes in one comment. What it does not mention stays.
    pub(super) fn read(&mut self, comment: &[u8]) {
        self.clock = command(comment, "[%clk").and_then(clock).or(self.clock);
        self.eval = command(comment, "[%eval").and_then(eval).or(self.eval);
    }

    /// Takes in the text from one move to the next, which has only whole comments and a move number besides.
    #[inline(always)]
    pub(super) fn read_between(&mut self, text: &[u8]) {
        match lichess_clock(text) {
            Some(seconds) => self.clock = Some(seconds as f32),
            None => self.read_comments(text),
        }
    }

    #[inline(never)]
    fn read_comments(&mut self, mut text: &[u8]) {
        while let Some(open) = memchr::memchr(b'{', text) {
            let close = memchr::memchr(b'}', &text[open..]).map_or(text.len(), |close| open + close + 1);
            self.read(&text[open..close]);
            text = &text[close..];
        }
    }
}

/// The seconds of the shape that nearly every ply of Lichess has: `e4 { [%clk 0:03:00] } 1... `.
#[inline(always)]
fn lichess_clock(text: &[u8]) -> Option<i32> {
    const SHAPE: u8x16 = u8x16::from_array(*b"{ [%clk 0:00:00]");
    const MOST: u8x16 = u8x16::from_array([0, 0, 0, 0, 0, 0, 0, 0, 9, 0, 9, 9, 0, 9, 9, 0]);
    let open = u8x16::from_array(*text.first_chunk()?).simd_eq(u8x16::splat(b'{')).to_bitmask().trailing_zeros();
    let (comment, rest) = text.get(open as usize..)?.split_first_chunk::<16>()?;
    let values = u8x16::from_array(*comment) - SHAPE;
    // What follows is too short for another command.
    let is_shaped = open < 16 && values.min(MOST) == values && rest.len() < 10 && rest.starts_with(b" }");
    let digit = |index: usize| i32::from(comment[index] & 15);
    is_shaped.then(|| digit(8) * 3600 + digit(10) * 600 + digit(11) * 60 + digit(13) * 10 + digit(14))
}

/// What follows a command's name, and whether a comma cut it short.
fn command<'a>(comment: &'a [u8], name: &str) -> Option<(&'a str, bool)> {
    let start = memchr::memchr_iter(b'[', comment).find(|&at| comment[at..].starts_with(name.as_bytes()))?;
    let rest = &comment[start + name.len()..];
    let end = rest.iter().position(|byte| matches!(byte, b']' | b',')).unwrap_or(rest.len());
    Some((str::from_utf8(rest[..end].trim_ascii()).ok()?, rest.get(end) == Some(&b',')))
}

fn clock((text, _): (&str, bool)) -> Option<f32> {
    let seconds = text.split(':').try_fold(0.0, |total, part| Some(total * 60.0 + part.parse::<f64>().ok()?))?;
    Some(seconds as f32).filter(|seconds| seconds.is_finite() && *seconds >= 0.0)
}

fn eval((text, has_depth): (&str, bool)) -> Option<Eval> {
    if let Some(moves) = text.strip_prefix('#') {
        return moves.parse().ok().map(Eval::Mate);
    }
    // ChessBase writes whole centipawns and a depth, `35,18`. Near 32,767 they are its own codes, and not a score.
    if let (Ok(centipawns), true) = (text.parse::<i32>(), has_depth) {
        return (centipawns.unsigned_abs() < 30_000).then(|| Eval::Pawns(centipawns as f32 / 100.0));
    }
    text.parse().ok().filter(|pawns: &f32| pawns.is_finite()).map(Eval::Pawns)
}
