//! The `book` job: one scan of the inputs, and a count for each range of keys.
//!
//! The scan copies the games, and records as many buckets as fit in the memory and a little disk. For the other buckets
//! the copy is replayed. So a checkpoint is only the copy's length, and an appended book is counted from the old copy
//! and the new.

use std::{
    fs,
    ops::Range,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, Once, PoisonError, atomic::Ordering::Relaxed},
};

use arrow_schema::{Schema, SchemaRef};
use serde::{Deserialize, Serialize};

use super::{
    BookInfo, BookOptions, Figures,
    append::{self, Earlier},
    collector::{BookCollector, Shared},
    copy::{self, Plays, column},
    counting::{BUCKETS, Counting, DEEP, RECORD, Recorder, SliceNumbers, Spill, on_threads},
    disk::{self, disk_error},
    examples::Entries,
    legacy::Legacy,
    log::{self, Log},
    store::Block,
    write::BookWriter,
};
use crate::{
    scan::{Checkpoints, Cursor, InOrder, Progress, Scan, ScanError, Summary},
    table::{Format, Outputs, Run, TableError},
};

const LOG: &str = "copy";

/// What a build says of itself as it goes.
pub enum Event {
    /// Early in a build that will not fit in memory: about how much temporary disk it will take in `folder`.
    DiskNeeded { folder: PathBuf, needed: u64, free: Option<u64> },
    /// Buckets done, of all.
    Counting(u64, u64),
}

/// What a checkpoint holds.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Saved {
    /// The log's length, and how many positions its games have.
    copied: u64,
    positions: u64,
    #[serde(flatten)]
    legacy: Legacy,
}

/// Builds a book and puts it in place.
pub fn build(
    scan: &Scan,
    options: &BookOptions,
    tell: &(dyn Fn(Event) + Sync),
) -> Result<((BookInfo, Figures), Summary), ScanError> {
    if let Some(flag) = append::obstacle(scan).filter(|_| options.appendable) {
        return Err(ScanError::misuse(format!("a book that is built with {flag} cannot be appendable")));
    }
    let (earlier, scan) = match options.append {
        true => Earlier::open(scan, options).map(|(earlier, scan)| (Some(earlier), scan))?,
        false => (None, scan.clone()),
    };
    let earlier_id = earlier.as_ref().map(|earlier| earlier.book.run().id.clone());
    let mut settings = options.settings();
    settings.extend(earlier_id.iter().map(|id| format!("--append to the book of run {id}")));
    let (mut checkpoints, found) =
        Checkpoints::open::<Saved>(&scan, &options.out, "book", Format::BookCheckpoint, settings, options.resume)?;
    // Only now is the folder this run's alone.
    if earlier_id.is_some() && earlier_id.as_ref() != Some(&super::Book::open(&options.out)?.run().id) {
        return Err(TableError::invalid(&options.out, "another chessland has just changed this book: try again").into());
    }
    let outputs = Outputs::new(&options.out)?;
    checkpoints.adopt(disk::spill_folder(options)?)?;
    let folder = checkpoints.data_folder().to_owned();
    let is_on_disk = !disk::is_in_memory(&folder);
    if !is_on_disk {
        checkpoints.switch_off();
    }
    let is_fresh = found.is_none() && earlier.is_none();
    let (cursor, saved) = found.unwrap_or_default();
    let schema = Arc::new(Schema::new(copy::fields(options.keep_games)));
    let mut job = Job { scan: &scan, options, tell, earlier, folder, is_on_disk, schema, saved };

    let slices = SliceNumbers(Mutex::new(job.saved.legacy.slices.clone()));
    // Games from before this scan are only in the copy, so then every bucket waits for a replay.
    let spill = job.new_spill(if is_fresh { 0..BUCKETS } else { 0..0 })?;
    let recorders = (0..scan.threads).map(|_| Recorder::new(&slices, options.record_memory() / scan.threads as u64));
    let mut recorders = recorders.collect::<Result<Vec<_>, _>>().map_err(|error| job.failed(error))?;
    let summary = job.read(&mut checkpoints, cursor, &mut recorders, &spill)?;
    let has_games = || super::Book::open(&options.out).is_ok_and(|last| last.info.games.counted > 0);
    scan.require_games(&summary, || !options.append && has_games())?;
    append::refuse_cut_off(&summary, options)?;
    let (run, info) = job.describe(&summary)?;
    let figures = job.count(recorders, spill, &slices, outputs, run, &info)?;
    checkpoints.finish();
    Ok(((info, figures), summary))
}

struct Job<'a> {
    scan: &'a Scan,
    options: &'a BookOptions,
    tell: &'a (dyn Fn(Event) + Sync),
    earlier: Option<Earlier>,
    /// For the temporary files.
    folder: PathBuf,
    is_on_disk: bool,
    /// The copy's.
    schema: SchemaRef,
    saved: Saved,
}

impl Job<'_> {
    fn failed(&self, error: std::io::Error) -> ScanError {
        disk_error(&self.folder, error)
    }

    fn earlier_info(&self) -> BookInfo {
        self.earlier.as_ref().map(|earlier| earlier.book.info.clone()).unwrap_or_default()
    }

    fn new_spill(&self, active: Range<usize>) -> Result<Spill, ScanError> {
        let folder = self.folder.join("spill");
        // A killed run may have left files here.
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder).map_err(|error| self.failed(error))?;
        Ok(Spill::new(self.is_on_disk.then_some(folder), BUCKETS, active, self.options.temp_limit.unwrap_or(u64::MAX)))
    }

    /// Scans the inputs into the log, and records the buckets that `spill` has room for.
    fn read(
        &mut self,
        checkpoints: &mut Checkpoints,
        cursor: Cursor,
        recorders: &mut Vec<Recorder<'_>>,
        spill: &Spill,
    ) -> Result<Summary, ScanError> {
        let log = Log::open(&self.folder.join(LOG), self.saved.copied).map_err(|error| self.failed(error))?;
        let before = self.earlier_info();
        let shared = Shared {
            options: self.options,
            folder: &self.folder,
            spill,
            schema: &self.schema,
            log: InOrder::new(log),
            games_before: before.games.read,
            inputs_before: self.earlier.as_ref().map_or(0, |earlier| earlier.book.run().inputs.len() as u64),
            positions: self.saved.positions.into(),
            copied: self.saved.copied.into(),
        };
        let state = || Saved {
            copied: shared.log.with(|log| log.length),
            positions: shared.positions.load(Relaxed),
            legacy: self.saved.legacy.clone(),
        };
        let announced = Once::new();
        let announce = |share_done: f64| {
            announced.call_once(|| {
                let scaled = |count: u64| (count as f64 / share_done) as u64;
                let positions = before.visits + scaled(shared.positions.load(Relaxed));
                let need = disk::need(self.options, &self.folder, positions, scaled(shared.copied.load(Relaxed)));
                need.into_iter().for_each(self.tell);
            })
        };
        let watch = |progress: Progress| {
            // The games that the scan has numbered run a little ahead of those that have been copied.
            let (copied, numbered) = (shared.positions.load(Relaxed), progress.plies + progress.games);
            let is_telling = progress.games >= 10_000 && progress.bytes > 0 && copied > 0;
            if let Some(total) = progress.total_bytes.filter(|_| is_telling) {
                let lag = if self.options.max_ply.is_some() {
                    1.0
                } else {
                    (copied as f64 / numbered as f64).clamp(0.8, 1.0)
                };
                announce(lag * progress.bytes as f64 / total as f64);
            }
        };
        let mut collectors: Vec<_> =
            recorders.drain(..).map(|recorder| BookCollector::new(&shared, recorder)).collect();
        let summary = checkpoints.scan(self.scan, cursor, &mut collectors, &watch, |_| {
            shared.log.with(|log| log.sync()).map_err(|error| self.failed(error))?;
            Ok(state())
        })?;
        // A stream's size, and a small input's, is known only now.
        announce(1.0);
        recorders.extend(collectors.into_iter().map(|collector| collector.recorder));
        self.saved = state();
        Ok(summary)
    }

    /// What made the whole book, with any earlier part.
    fn describe(&self, summary: &Summary) -> Result<(Run, BookInfo), ScanError> {
        let (mut run, before) = (self.scan.new_run(&self.options.slicer)?, self.earlier_info());
        if let Some(earlier) = &self.earlier {
            earlier.refuse_repeats(&summary.inputs)?;
            run.inputs.clone_from(&earlier.book.run().inputs);
        }
        run.inputs.extend_from_slice(&summary.inputs);
        let mut info = BookInfo {
            min_games: self.options.min_games,
            max_ply: self.options.max_ply,
            lower_bounds: false,
            games: before.games,
            appendable: self.options.stores_games()
                && append::obstacle(self.scan).is_none()
                && append::cut_off(summary).is_none(),
            keeps_games: self.options.keep_games,
            visits: before.visits + self.saved.positions,
            continues: self.earlier.as_ref().map(|earlier| earlier.book.run().id.clone()),
        };
        info.games += &summary.games;
        Ok((run, info))
    }

    /// The copy of all the book's games, in order.
    fn blocks(&self) -> Result<impl Iterator<Item = Result<Block, ScanError>> + Send, ScanError> {
        let earlier = self.earlier.as_ref().map(Earlier::blocks).transpose()?.into_iter().flatten();
        let folder: &Path = &self.folder;
        let new = log::blocks(&folder.join(LOG), self.saved.copied).map_err(|error| self.failed(error))?;
        Ok(earlier.map(|block| Ok(block?)).chain(new.map(|block| block.map_err(|error| disk_error(folder, error)))))
    }

    /// Records the buckets from `first` on, as many as there is room for, by replaying the copy.
    fn replay(&self, recorders: &mut [Recorder<'_>], first: usize, positions: u64) -> Result<Spill, ScanError> {
        let allowance = disk::spill_allowance(positions, self.saved.copied);
        // More than will fit on the disk, since the spill drops what it must. In memory, blocks are partly empty.
        let on_disk = allowance.min(self.options.temp_limit.unwrap_or(u64::MAX)) as f64 * 1.3;
        let room = on_disk.max(self.options.record_memory() as f64 * 0.8);
        let buckets = (room / (positions.max(1) * RECORD as u64) as f64 * BUCKETS as f64).clamp(1.0, BUCKETS as f64);
        let spill = self.new_spill(first..BUCKETS.min(first + buckets as usize))?;
        spill.allow(allowance);

        let blocks = Mutex::new(self.blocks()?);
        let next = || blocks.lock().unwrap_or_else(PoisonError::into_inner).next();
        let invalid = |problem: String| TableError::invalid(&self.folder, problem);
        on_threads(recorders, |recorder| {
            recorder.begin(&spill);
            let mut keys = Vec::new();
            while let Some(block) = next() {
                self.scan.cancel.check()?;
                let batch = block?.decode(&self.schema, &Plays::COLUMNS).map_err(invalid)?;
                let plays = Plays::of(&batch);
                for row in 0..plays.len() {
                    plays.keys(row, self.options.plies(), &mut keys).map_err(invalid)?;
                    let outcome = plays.outcome(row).map_err(invalid)?;
                    recorder.add(outcome, &keys, plays.move_bytes(row), &spill).map_err(|error| self.failed(error))?;
                }
            }
            Ok::<_, ScanError>(())
        })?;
        Ok(spill)
    }

    /// Counts what the scan recorded and then every other bucket, and writes the book.
    fn count(
        &self,
        mut recorders: Vec<Recorder<'_>>,
        mut spill: Spill,
        slices: &SliceNumbers,
        outputs: Outputs,
        run: Run,
        info: &BookInfo,
    ) -> Result<Figures, ScanError> {
        let (options, legacy) = (self.options, &self.saved.legacy);
        if spill.active().is_empty() {
            spill = self.replay(&mut recorders, 0, info.visits)?;
        }
        // Every game has now been recorded once.
        let mut lengths = vec![0; DEEP + 1];
        for counted in recorders.iter().map(|recorder| &recorder.lengths).chain([&legacy.lengths]) {
            lengths.iter_mut().zip(counted).for_each(|(sum, more)| *sum += more);
        }
        let slices = slices.all();
        let values = (0..run.by.len()).map(|index| slices.iter().map(|&it| options.slicer.value(it, index)).collect());
        let values = values.collect();
        let mut writer = BookWriter::new(outputs, run, info.clone(), options.slicer.clone(), values, options.parquet)?;

        let legacy = (!legacy.spilled.is_empty()).then(|| Spill::of_format_1(&self.folder, BUCKETS, &legacy.spilled));
        let legacy = legacy.transpose().map_err(|error| self.failed(error))?;
        let mut counting = Counting {
            options,
            slices: &slices,
            legacy: legacy.as_ref(),
            writer: &writer,
            tell: self.tell,
            cancel: &self.scan.cancel,
            figures: Figures::default(),
            in_book: Vec::new(),
        };
        loop {
            counting.pass(&recorders, &spill).map_err(|error| self.failed(error))?;
            self.scan.cancel.check()?;
            match spill.active().end {
                BUCKETS => break,
                next => spill = self.replay(&mut recorders, next, info.visits)?,
            }
        }
        drop(recorders);
        let Counting { mut figures, in_book, .. } = counting;
        let reached = (0..DEEP).take(options.plies().saturating_add(1)).map(|ply| lengths[ply..].iter().sum::<u64>());
        let reached = reached.take_while(|&games| games > 0);
        figures.depth = reached.zip(in_book).collect();

        self.write_games(&mut writer)?;
        writer.finish(&figures)?;
        Ok(figures)
    }

    /// Picks the examples from the copy, and stores it if the book is to keep it.
    fn write_games(&self, writer: &mut BookWriter) -> Result<(), ScanError> {
        let failed = |error| disk_error(&self.options.out, error);
        let mut kept = self.options.stores_games().then(|| writer.kept_games(&self.schema)).transpose()?;
        let mut examples = writer.examples()?;
        self.saved.legacy.each_note(&self.folder, |entry| examples.offer(entry)).map_err(failed)?;
        let columns: Vec<usize> = (0..column::SLICE).collect();
        for block in self.blocks()? {
            self.scan.cancel.check()?;
            let block = block?;
            kept.as_mut().map_or(Ok(()), |kept| kept.add_block(&block)).map_err(failed)?;
            let batch = block.decode(&self.schema, &columns).map_err(|it| TableError::invalid(&self.folder, it))?;
            let entries = Entries::of(&batch);
            for (row, &game) in entries.games().iter().enumerate() {
                if examples.wants(game) {
                    examples.offer(&entries.get(row)).map_err(failed)?;
                }
            }
        }
        kept.map_or(Ok(()), |kept| kept.finish()).and_then(|()| examples.finish()).map_err(failed)
    }
}
