//! Reads a game's movetext again, for what the tokens leave out: each move's text, clock and evaluation.

use std::ops::Range;

use super::lexer::{self, Item};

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
    pub fn pawns(self) -> Option<f32> {
        if let Self::Pawns(pawns) = self { Some(pawns) } else { None }
    }

    #[doc(hidden)]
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

/// The place and the notes of each mainline move.
pub fn mainline(movetext: &[u8]) -> Vec<(Range<usize>, Notes)> {
    let mut moves: Vec<(Range<usize>, Notes)> = Vec::new();
    let mut depth = 0_usize;
    for (item, start, end) in lexer::items(movetext, 0).take_while(|(item, ..)| *item != Item::Section) {
        match (item, moves.last_mut()) {
            (Item::Open, _) => depth += 1,
            (Item::Close, _) => depth = depth.saturating_sub(1),
            (Item::Move(_), _) if depth == 0 => moves.push((start..end, Notes::default())),
            (Item::Comment, Some((_, notes))) if depth == 0 => {
                let comment = &movetext[start..end];
                notes.clock = command(comment, "[%clk").and_then(clock).or(notes.clock);
                notes.eval = command(comment, "[%eval").and_then(eval).or(notes.eval);
            }
            _ => {}
        }
    }
    moves
}

fn command<'a>(comment: &'a [u8], name: &str) -> Option<&'a str> {
    let start = memchr::memchr_iter(b'[', comment).find(|&at| comment[at..].starts_with(name.as_bytes()))?;
    let argument = comment[start + name.len()..].split(|byte| matches!(byte, b']' | b',')).next()?;
    str::from_utf8(argument.trim_ascii()).ok()
}

fn clock(text: &str) -> Option<f32> {
    let seconds = text.split(':').try_fold(0.0, |total, part| Some(total * 60.0 + part.parse::<f64>().ok()?))?;
    Some(seconds as f32).filter(|seconds| seconds.is_finite() && *seconds >= 0.0)
}

fn eval(text: &str) -> Option<Eval> {
    match text.strip_prefix('#') {
        Some(moves) => moves.parse().ok().map(Eval::Mate),
        None => text.parse().ok().filter(|pawns: &f32| pawns.is_finite()).map(Eval::Pawns),
    }
}
