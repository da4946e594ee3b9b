//! Decides what a free thread does next. No thread waits for another while there is work: whatever is finished early
//! is set aside until its turn.

use std::collections::VecDeque;

use super::{
    cutter::{Cut, Cutter, Uncut},
    error::ScanError,
    sequencer::{Ready, Sequencer, Step},
    supply::Supply,
    worker::Load,
};
use crate::table::Turns;

/// A step for the sequencer, with how many of the input's own bytes it stands for.
pub(super) type Sequenced = Result<(Step, u64), ScanError>;

pub(super) enum Task<'a> {
    /// Get the next block of input.
    Fetch(Box<Supply<'a>>),
    /// Read and replay a chunk, and put it in its place among the steps.
    Read {
        place: u64,
        games: Uncut,
        progress: u64,
        load: Box<Load>,
    },
    Sequence(Box<Sequencer<'a>>, Sequenced),
    /// Show a chunk's games to the thread's consumer.
    Collect {
        turn: u64,
        ready: Ready,
    },
}

pub(super) struct Scheduler<'a> {
    /// These two are absent while a thread has them.
    pub supply: Option<Box<Supply<'a>>>,
    pub sequencer: Option<Box<Sequencer<'a>>>,
    pub is_exhausted: bool,
    pub cutter: Cutter,
    pub steps: Turns<Sequenced>,
    ready: VecDeque<(u64, Ready)>,
    /// The turns since the oldest that is still being collected.
    collecting: Turns<()>,
    #[expect(clippy::vec_box, reason = "loads travel between the queues as boxes")]
    spare: Vec<Box<Load>>,
    /// How many threads have a task.
    pub busy: usize,
    /// Nothing more is to be sequenced: for now, or for good.
    pub is_paused: bool,
    pub is_done: bool,
}

impl<'a> Scheduler<'a> {
    pub fn new(supply: Supply<'a>, sequencer: Sequencer<'a>, chunk_bytes: usize) -> Self {
        Self {
            supply: Some(Box::new(supply)),
            sequencer: Some(Box::new(sequencer)),
            is_exhausted: false,
            cutter: Cutter::new(chunk_bytes),
            steps: Turns::default(),
            ready: VecDeque::new(),
            collecting: Turns::default(),
            spare: Vec::new(),
            busy: 0,
            is_paused: false,
            is_done: false,
        }
    }

    /// Gives sequenced games their turn.
    pub fn offer(&mut self, ready: Ready) {
        self.ready.push_back((self.collecting.reserve(), ready));
    }

    pub fn collected(&mut self, turn: u64, load: Box<Load>) {
        self.collecting.fill(turn, ());
        while self.collecting.pop().is_some() {}
        if load.is_reusable {
            self.spare.push(load);
        }
    }

    /// Later stages come first, so that a chunk tends to stay in one core's cache from start to end.
    pub fn next_task(&mut self, threads: usize) -> Option<Task<'a>> {
        loop {
            if let Some((turn, ready)) = self.ready.pop_front() {
                return Some(Task::Collect { turn, ready });
            }
            if self.is_paused || self.is_done {
                return None;
            }
            // Consumers that keep order hold whatever comes after the oldest turn still out.
            let window = 4 * threads + 4;
            let is_ahead = self.collecting.len() > 2 * window;
            if !is_ahead && self.steps.front().is_some() && self.sequencer.is_some() {
                return Some(Task::Sequence(self.sequencer.take()?, self.steps.pop()?));
            }
            let can_cut = self.steps.len() < window && self.cutter.stock.front().is_some();
            if self.should_fetch(threads, can_cut) {
                return self.supply.take().map(Task::Fetch);
            }
            if !can_cut {
                return None;
            }
            let (cut, place) = (self.cutter.cut()?, self.steps.reserve());
            match cut {
                Cut::Pass(step) => self.steps.fill(place, step),
                Cut::Read(games, progress) => {
                    let fresh = || Box::new(Load { is_reusable: true, ..Load::default() });
                    return Some(Task::Read { place, games, progress, load: self.spare.pop().unwrap_or_else(fresh) });
                }
            }
        }
    }

    fn should_fetch(&self, threads: usize, can_cut: bool) -> bool {
        let Some(supply) = self.supply.as_deref().filter(|_| !self.is_exhausted) else { return false };
        // A stream's decoder is the slowest stage and has one thread at a time, so it must not run dry.
        let wanted_stock = if can_cut { threads } else { threads + 1 };
        // A frame's last chunk keeps all its 32 MiB alive, after it has left the stock. The more threads, the more
        // often frames are finished out of turn.
        let has_room = supply.frames_in_use() < threads + threads / 4 || (self.busy == 0 && !can_cut);
        self.cutter.stock.len() < wanted_stock && has_room
    }
}
