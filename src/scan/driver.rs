//! Hands out a scan's tasks. No thread waits for another while there is work: whatever is finished early is set aside
//! until its turn.

use std::{
    collections::{BTreeSet, VecDeque},
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use bytes::Bytes;

use super::{
    Consumer, Cursor, Failure, Needs, Scan, ScanError, Summary, reference,
    sequencer::{Ready, Sequencer, Step},
    supply::{Stock, Supply},
    worker::{Load, Worker},
};
use crate::{archive::Position, packed::Rows};

/// How far a scan has come.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    /// Of the inputs' own bytes.
    pub bytes: u64,
    pub total_bytes: Option<u64>,
    pub games: u64,
    pub plies: u64,
}

/// A scan under way.
pub(crate) struct Running<'a> {
    scan: &'a Scan,
    needs: Needs,
    resumed_at: Position,
    state: Mutex<State<'a>>,
    changed: Condvar,
}

/// A queue whose places are given out in order and filled in any order.
struct Slots<T> {
    slots: VecDeque<Option<T>>,
    first: u64,
}

impl<T> Slots<T> {
    fn new() -> Self {
        Self { slots: VecDeque::new(), first: 0 }
    }

    fn reserve(&mut self) -> u64 {
        self.slots.push_back(None);
        self.first + self.slots.len() as u64 - 1
    }

    fn fill(&mut self, place: u64, value: T) {
        self.slots[(place - self.first) as usize] = Some(value);
    }

    fn front(&mut self) -> Option<&mut T> {
        self.slots.front_mut()?.as_mut()
    }

    fn pop(&mut self) -> Option<T> {
        self.front()?;
        self.first += 1;
        self.slots.pop_front()?
    }
}

struct State<'a> {
    /// These two are absent while a thread has them.
    supply: Option<Box<Supply<'a>>>,
    sequencer: Option<Box<Sequencer<'a>>>,
    is_exhausted: bool,
    /// Blocks not yet cut into chunks, each with the bytes of input that it took.
    stock: Slots<Result<(Stock, u64), ScanError>>,
    /// How much of the coming text to pass over.
    skip: u64,
    chunk_bytes: usize,
    steps: Slots<Result<(Step, u64), ScanError>>,
    ready: VecDeque<(u64, Ready)>,
    /// The turns not yet collected, and the next to give out.
    uncollected: BTreeSet<u64>,
    next_turn: u64,
    #[expect(clippy::vec_box, reason = "loads travel between the queues as boxes")]
    spare: Vec<Box<Load>>,
    busy: usize,
    idle: usize,
    /// Nothing more is to be sequenced: for now, or for good.
    is_paused: bool,
    is_done: bool,
    failure: Option<ScanError>,
    progress: Progress,
    check: reference::Check,
}

enum Task<'a> {
    Fetch(Box<Supply<'a>>),
    Parse(u64, Chunk, u64, Box<Load>),
    Sequence(Box<Sequencer<'a>>, Result<(Step, u64), ScanError>),
    Collect(u64, Ready),
}

enum Chunk {
    Text(Bytes),
    Rows(Rows),
}

impl<'a> Running<'a> {
    pub fn start(scan: &'a Scan, needs: Needs, cursor: Cursor) -> Result<Self, ScanError> {
        let needs = needs.and(scan.filter.needs()).and(if scan.verify { Needs::EVERYTHING } else { needs });
        let items = crate::archive::list(&scan.inputs)?;
        let supply = Supply::new(scan, needs, items.clone(), cursor.position)?;
        let (resumed_at, progress) = (cursor.position, Progress::default());
        let state = State {
            supply: Some(Box::new(supply)),
            sequencer: Some(Box::new(Sequencer::new(scan, items, cursor))),
            is_exhausted: false,
            stock: Slots::new(),
            skip: 0,
            chunk_bytes: scan.chunk_bytes,
            steps: Slots::new(),
            ready: VecDeque::new(),
            uncollected: BTreeSet::new(),
            next_turn: 0,
            spare: Vec::new(),
            busy: 0,
            idle: 0,
            is_paused: false,
            is_done: false,
            failure: None,
            progress,
            check: reference::Check::default(),
        };
        Ok(Self { scan, needs, resumed_at, state: Mutex::new(state), changed: Condvar::new() })
    }

    /// Scans on a thread for each consumer. At `pause` it stops, with exactly the games before the cursor consumed.
    /// Returns whether the scan is complete.
    pub fn run<C: Consumer>(
        &mut self,
        consumers: &mut [C],
        pause: Option<Instant>,
        watch: &(dyn Fn(Progress) + Sync),
    ) -> Result<bool, ScanError> {
        self.state().is_paused = false;
        let (this, threads) = (&*self, consumers.len());
        if let [only] = consumers {
            this.work(only, threads, pause, watch);
        } else {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            pool.map_err(|error| Failure::Other(format!("cannot start {threads} threads: {error}")))?.scope(|scope| {
                for consumer in consumers {
                    scope.spawn(move |_| this.work(consumer, threads, pause, watch));
                }
            });
        }
        let mut state = self.state();
        state.failure.take().map_or(Ok(state.is_done || !state.is_paused), Err)
    }

    /// Where a paused scan stands.
    pub fn cursor(&mut self) -> &Cursor {
        let state = self.state.get_mut().unwrap_or_else(PoisonError::into_inner);
        &state.sequencer.as_ref().expect("no thread is at work").cursor
    }

    pub fn finish(self) -> Result<Summary, ScanError> {
        let state = self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut summary = state.sequencer.expect("no thread is at work").finish()?;
        summary.verified = state.check.verdict()?;
        Ok(summary)
    }

    fn state(&self) -> MutexGuard<'_, State<'a>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work<C: Consumer>(
        &self,
        consumer: &mut C,
        threads: usize,
        pause: Option<Instant>,
        watch: &(dyn Fn(Progress) + Sync),
    ) {
        /// A collector's panic must not leave the other threads waiting.
        struct Alarm<'b, 'a>(&'b Running<'a>);
        impl Drop for Alarm<'_, '_> {
            fn drop(&mut self) {
                if std::thread::panicking() {
                    self.0.state().failure = Some(Failure::Other("a thread panicked".to_owned()).into());
                }
                self.0.changed.notify_all();
            }
        }
        let _alarm = Alarm(self);
        let mut worker = Worker::new(self.scan, self.needs);
        let mut state = self.state();
        while state.failure.is_none() {
            if let Some(task) = state.next_task(threads) {
                state.busy += 1;
                if state.idle > 0 {
                    self.changed.notify_one();
                }
                drop(state);
                state = self.perform(task, &mut worker, consumer, pause, watch);
                state.busy -= 1;
            } else if state.busy == 0 {
                break;
            } else {
                state.idle += 1;
                state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
                state.idle -= 1;
            }
        }
    }

    /// Does a task without the lock, and returns holding it.
    fn perform<C: Consumer>(
        &self,
        task: Task<'a>,
        worker: &mut Worker<'_>,
        consumer: &mut C,
        pause: Option<Instant>,
        watch: &(dyn Fn(Progress) + Sync),
    ) -> MutexGuard<'_, State<'a>> {
        match task {
            Task::Fetch(mut supply) => {
                let job = supply.next();
                let mut state = self.state();
                state.is_exhausted = !matches!(job, Ok(Some(_)));
                state.progress.total_bytes = supply.size();
                state.supply = Some(supply);
                let Some(job) = job.transpose() else { return state };
                let place = state.stock.reserve();
                drop(state);
                self.changed.notify_one();
                let stock = job.and_then(|job| job());
                let mut state = self.state();
                state.stock.fill(place, stock);
                state
            }
            Task::Parse(place, chunk, progress, mut load) => {
                let step = match chunk {
                    Chunk::Text(text) => {
                        let guess = worker.guess(text, &mut load);
                        Ok(Step::Text(load, guess))
                    }
                    Chunk::Rows(rows) => worker.unpack(&rows, &mut load).map(|()| Step::Rows(load)),
                };
                let mut state = self.state();
                if let Ok(Step::Text(load, Some(_))) = &step {
                    state.chunk_bytes = self.scan.chunk_for(load.text.len() / load.batch.endings.len().max(1));
                }
                state.steps.fill(place, step.map(|step| (step, progress)).map_err(ScanError::from));
                state
            }
            Task::Sequence(mut sequencer, step) => {
                let outcome = step.and_then(|(step, progress)| {
                    sequencer.cursor.progress += progress;
                    sequencer.step(step, worker)
                });
                let mut state = self.state();
                for ready in sequencer.ready.drain(..) {
                    let turn = state.next_turn;
                    state.ready.push_back((turn, ready));
                    state.uncollected.insert(turn);
                    state.next_turn += 1;
                }
                let Cursor { progress, summary, .. } = &sequencer.cursor;
                state.progress =
                    Progress { bytes: *progress, games: summary.games.read, plies: summary.plies, ..state.progress };
                watch(state.progress);
                state.is_done = sequencer.is_done;
                state.is_paused =
                    pause.is_some_and(|pause| Instant::now() >= pause) && sequencer.can_pause(self.resumed_at);
                state.failure = state.failure.take().or(outcome.err());
                state.sequencer = Some(sequencer);
                state
            }
            Task::Collect(turn, Ready { mut load, input, input_index }) => {
                let origin = load.origin(&input, input_index);
                let outcome = consumer.consume(load.batch.iter(&origin), turn);
                let check = self.scan.verify.then(|| reference::Check::of(load.batch.iter(&origin)));
                load.text = Bytes::new();
                let mut state = self.state();
                state.uncollected.remove(&turn);
                state.check.add(check.unwrap_or_default());
                state.failure = state.failure.take().or(outcome.err());
                if load.is_reusable {
                    state.spare.push(load);
                }
                state
            }
        }
    }
}

impl<'a> State<'a> {
    /// Later stages come first, so that a chunk tends to stay in one core's cache from start to end.
    fn next_task(&mut self, threads: usize) -> Option<Task<'a>> {
        loop {
            if let Some((turn, ready)) = self.ready.pop_front() {
                return Some(Task::Collect(turn, ready));
            }
            if self.is_paused || self.is_done {
                return None;
            }
            // Consumers that keep order hold whatever comes after the oldest turn still out.
            let window = 4 * threads + 4;
            let is_ahead = self.uncollected.first().is_some_and(|oldest| self.next_turn - oldest > 2 * window as u64);
            if !is_ahead && self.steps.front().is_some() && self.sequencer.is_some() {
                return Some(Task::Sequence(self.sequencer.take()?, self.steps.pop()?));
            }
            // A stream's decoder is the slowest stage and has one thread at a time, so it must not run dry.
            let can_cut = self.steps.slots.len() < window && self.stock.front().is_some();
            let wanted_stock = if can_cut { threads } else { threads + 1 };
            // A frame's last chunk keeps all its 32 MiB alive, after it has left the stock. The more threads, the more
            // often frames are finished out of turn.
            let frames = threads + threads / 4;
            let has_room = |supply: &Supply<'_>| supply.frames_in_use() < frames || (self.busy == 0 && !can_cut);
            if !self.is_exhausted
                && self.stock.slots.len() < wanted_stock
                && self.supply.as_deref().is_some_and(has_room)
            {
                return self.supply.take().map(Task::Fetch);
            }
            if !can_cut {
                return None;
            }
            if let Some(task) = self.cut() {
                return Some(task);
            }
        }
    }

    fn pass(&mut self, step: Result<(Step, u64), ScanError>) {
        let place = self.steps.reserve();
        self.steps.fill(place, step);
    }

    /// Takes a chunk off the first block, or passes on what needs no reading.
    fn cut(&mut self) -> Option<Task<'a>> {
        let chunk_bytes = self.chunk_bytes;
        let (chunk, progress) = match self.stock.front()? {
            Ok((Stock::Text { text, marker }, progress)) => {
                if let Some(marker) = marker.take() {
                    self.pass(Ok((marker, 0)));
                    return None;
                }
                let skipped = self.skip.min(text.len() as u64);
                let length = if skipped > 0 { skipped as usize } else { text.len().min(chunk_bytes) };
                let share =
                    if length == text.len() { *progress } else { *progress * length as u64 / text.len() as u64 };
                *progress -= share;
                let chunk = text.split_to(length);
                if text.is_empty() {
                    self.stock.pop();
                }
                if skipped > 0 {
                    self.skip -= skipped;
                    self.pass(Ok((Step::Skipped(skipped), 0)));
                    return None;
                }
                (Chunk::Text(chunk), share)
            }
            Ok((Stock::Rows(rows), progress)) => {
                let chunk = (Chunk::Rows(rows.split_off_front(chunk_bytes.div_ceil(512))), std::mem::take(progress));
                if rows.is_empty() {
                    self.stock.pop();
                }
                chunk
            }
            _ => {
                let step = self.stock.pop()?.map(|(stock, progress)| {
                    let Stock::Step(step) = stock else { unreachable!("text and rows are cut above") };
                    if let Step::Start(opening) = &step {
                        self.skip = opening.skip;
                    }
                    (step, progress)
                });
                self.pass(step);
                return None;
            }
        };
        let load = self.spare.pop().unwrap_or_else(|| Box::new(Load { is_reusable: true, ..Load::default() }));
        Some(Task::Parse(self.steps.reserve(), chunk, progress, load))
    }
}
