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
    pub(super) fn read_between(&mut self, text: &[u8], from: usize, to: usize) {
        match text.get(from..from + 32).and_then(|window| lichess_clock(window.first_chunk()?, to.wrapping_sub(from))) {
            Some(seconds) => self.clock = Some(seconds as f32),
            None => self.read_comments(&text[from..to]),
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

/// The seconds of the shape that nearly every ply of Lichess has: `e4 { [%clk 0:03:00] } 1... `. The ply's text starts
/// the window, and has this length.
#[inline(always)]
fn lichess_clock(window: &[u8; 32], length: usize) -> Option<i32> {
    const SHAPE: u8x16 = u8x16::from_array(*b" [%clk 0:00:00] ");
    const MOST: u8x16 = u8x16::from_array([0, 0, 0, 0, 0, 0, 0, 9, 0, 9, 9, 0, 9, 9, 0, 0]);
    let opens = u8x16::from_array(*window.first_chunk()?).simd_eq(u8x16::splat(b'{')).to_bitmask();
    let open = opens.trailing_zeros() as usize;
    let [_, comment @ .., b'}'] = window.get(open..)?.first_chunk::<18>()? else { return None };
    let values = u8x16::from_array(*comment) - SHAPE;
    // What follows must be too short for another command.
    if values.min(MOST) != values || !(18..26).contains(&length.wrapping_sub(open)) {
        return None;
    }
    let digits = u64::from_le_bytes(*comment[7..].first_chunk()?) & 0x000f_0f00_0f0f_000f;
    let [_, _, minutes, _, _, seconds, ..] = (10 * digits + (digits >> 8)).to_le_bytes();
    Some(i32::from(digits as u8) * 3600 + i32::from(minutes) * 60 + i32::from(seconds))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_clock_reads_as_any_comment_does_with_any_byte_changed() {
        for ply in ["e4 { [%clk 1:23:45] } 1... ", "Qa1xb2+ { [%clk 9:99:99] } 100. ", "O-O 1... "] {
            let usual = format!("{ply}e5 {{ [%clk 0:00:07] }} 2. Nf3 {{ [%clk 0:00:08] }}").into_bytes();
            assert_eq!(lichess_clock(usual.first_chunk().unwrap(), ply.len()).is_some(), ply.contains('{'));
            for (at, byte) in (0..ply.len()).flat_map(|at| (0..=255).map(move |byte| (at, byte))) {
                let (mut text, mut quick, mut plain) = (usual.clone(), Notes::default(), Notes::default());
                text[at] = byte;
                quick.read_between(&text, 0, ply.len());
                plain.read_comments(&text[..ply.len()]);
                assert_eq!(quick, plain, "{}", text.escape_ascii());
            }
        }
    }
}
