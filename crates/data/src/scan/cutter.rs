//! Cuts the inputs' blocks, which come in any size, into chunks for one thread to read.

use bytes::Bytes;

use super::{error::ScanError, sequencer::Step, supply::Stock};
use crate::{packed::Rows, table::Turns};

/// Games that one thread reads at a time.
pub(super) enum Uncut {
    Text(Bytes),
    Rows(Rows),
}

/// What comes next, with how many of the input's own bytes it stands for.
pub(super) enum Cut {
    Read(Uncut, u64),
    /// It needs no reading, and goes straight to the sequencer.
    Pass(Result<(Step, u64), ScanError>),
}

pub(super) struct Cutter {
    /// Blocks not yet cut, each with the bytes of input that it took.
    pub stock: Turns<Result<(Stock, u64), ScanError>>,
    pub chunk_bytes: usize,
    /// How much of the coming text to pass over.
    skip: u64,
}

impl Cutter {
    pub fn new(chunk_bytes: usize) -> Self {
        Self { stock: Turns::default(), chunk_bytes, skip: 0 }
    }

    /// Takes something off the first block, if that has come.
    pub fn cut(&mut self) -> Option<Cut> {
        match self.stock.front()? {
            Ok((Stock::Text { text, marker }, progress)) => {
                if let Some(marker) = marker.take() {
                    return Some(Cut::Pass(Ok((marker, 0))));
                }
                let skipped = self.skip.min(text.len() as u64);
                // A short last chunk would leave the kernel's lanes idle, so it stays with the one before.
                let usual = if text.len() - text.len() / 3 <= self.chunk_bytes { text.len() } else { self.chunk_bytes };
                let length = if skipped > 0 { skipped as usize } else { usual };
                let share =
                    if length == text.len() { *progress } else { *progress * length as u64 / text.len() as u64 };
                *progress -= share;
                let chunk = text.split_to(length);
                if text.is_empty() {
                    self.stock.pop();
                }
                if skipped > 0 {
                    self.skip -= skipped;
                    return Some(Cut::Pass(Ok((Step::Skipped(skipped), 0))));
                }
                Some(Cut::Read(Uncut::Text(chunk), share))
            }
            Ok((Stock::Rows(rows), progress)) => {
                let front = rows.split_off_front(self.chunk_bytes.div_ceil(512));
                let cut = Cut::Read(Uncut::Rows(front), std::mem::take(progress));
                if rows.is_empty() {
                    self.stock.pop();
                }
                Some(cut)
            }
            _ => Some(Cut::Pass(self.stock.pop()?.map(|(stock, progress)| {
                let Stock::Step(step) = stock else { unreachable!("text and rows are cut above") };
                if let Step::Start(opening) = &step {
                    self.skip = opening.skip;
                }
                (step, progress)
            }))),
        }
    }
}
