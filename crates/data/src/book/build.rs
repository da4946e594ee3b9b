//! The `book` job: a scan that scatters and a count, once or for each range of keys.

use std::{
    fs::{self, File},
    io,
    ops::Range,
    path::{Path, PathBuf},
    sync::{
        Condvar, Mutex, PoisonError,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    BookInfo, Figures, Row,
    buckets::{Arena, Bucket, RECORD, Spill},
    collector::{BookCollector, Shared},
    count::Counter,
    disk, examples,
    record::DEEP,
    write::BookWriter,
};
use crate::{
    scan::{Checkpoints, InOrder, Progress, Resume, Scan, ScanError, Slice, Slicer, Summary},
    table::{Format, Outputs, Run, Scratch, TableError},
};

pub(super) const BUCKET_BITS: u32 = 10;
const BUCKETS: usize = 1 << BUCKET_BITS;
/// About what a game's details add to the spill for each of its plies, and a record's own size.
const SPILL_PER_PLY: u64 = RECORD as u64 + 2;

#[derive(Clone, Debug)]
pub struct BookOptions {
    pub out: PathBuf,
    pub slicer: Slicer,
    pub min_games: u64,
    pub max_ply: Option<u32>,
    pub memory: u64,
    pub temp_dir: Option<PathBuf>,
    pub temp_limit: Option<u64>,
    pub parquet: bool,
    pub resume: Resume,
}

/// What a build says of itself as it goes.
pub enum Event {
    /// Buckets done, of all.
    Counting(u64, u64),
    /// The spill will take about `needed` bytes, and the folder's disk has only `free`.
    DiskTooSmall { folder: PathBuf, needed: u64, free: u64 },
}

/// What a checkpoint holds besides the files that it gives the lengths of.
#[derive(Default, Serialize, Deserialize)]
struct Saved {
    spilled: Vec<u64>,
    notes: u64,
    slices: Vec<Slice>,
    lengths: Vec<u64>,
}

pub(super) fn disk_error(folder: &Path, error: io::Error) -> ScanError {
    let error = match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
            io::Error::other(format!(
                "the disk is full ({error}): free some space, or use --temp-dir, --temp-limit, --max-ply or --min-games"
            ))
        }
        _ => error,
    };
    TableError::io(folder)(error).into()
}

impl BookOptions {
    fn settings(&self) -> Vec<String> {
        let by = Some(self.slicer.names().join(",")).filter(|by| !by.is_empty()).map(|by| format!("--by {by}"));
        let temp_dir = self.temp_dir.as_ref().map(|folder| format!("--temp-dir {}", folder.display()));
        [by, self.max_ply.map(|ply| format!("--max-ply {ply}")), temp_dir].into_iter().flatten().collect()
    }

    /// A folder for the spill apart from the output's, if the user chose one or the output's is in memory.
    fn spill_folder(&self) -> Result<Option<Scratch>, ScanError> {
        let fallback = Path::new("/var/tmp");
        let parent = match &self.temp_dir {
            Some(folder) => folder,
            None if disk::is_in_memory(&self.out) && fallback.is_dir() && !disk::is_in_memory(fallback) => fallback,
            None => return Ok(None),
        };
        fs::create_dir_all(parent).map_err(TableError::io(parent))?;
        if disk::is_in_memory(parent) {
            return Err(TableError::invalid(
                parent,
                "this folder is in memory, so spilling to it would gain nothing: give --temp-dir a folder on a disk",
            )
            .into());
        }
        // A later run for the same output finds it again.
        let out = fs::canonicalize(&self.out).map_err(TableError::io(&self.out))?;
        let path = parent.join(format!(".chessland-spill-{:016x}", xxh3_64(out.as_os_str().as_encoded_bytes())));
        Ok(Some(Scratch::claim(&path).map_err(TableError::io(&path))?))
    }
}

/// Builds a book and puts it in place.
pub fn build(
    scan: &Scan,
    options: &BookOptions,
    tell: &(dyn Fn(Event) + Sync),
) -> Result<((BookInfo, Figures), Summary), ScanError> {
    if options.temp_limit.is_some() && !scan.can_be_repeated()? {
        return Err(ScanError::other("--temp-limit needs inputs that can be read again, not a pipe"));
    }
    let resume = Resume { every: options.resume.every.filter(|_| options.temp_limit.is_none()), ..options.resume };
    let (mut checkpoints, found) =
        Checkpoints::open::<Saved>(scan, &options.out, "book", Format::BookCheckpoint, options.settings(), resume)?;
    let outputs = Outputs::new(&options.out)?;
    checkpoints.adopt(options.spill_folder()?)?;
    let folder = checkpoints.data_folder().to_owned();
    let is_on_disk = !disk::is_in_memory(&folder);
    if !is_on_disk {
        checkpoints.switch_off();
    }
    let failed = |error| disk_error(&folder, error);
    let new_spill = |active| {
        Spill::new(is_on_disk.then(|| folder.clone()), BUCKETS, active, options.temp_limit.unwrap_or(u64::MAX))
    };

    let (spill, notes_path) = (new_spill(0..BUCKETS), folder.join("games"));
    let (cursor, saved) = found.unwrap_or_default();
    let notes = File::options().create(true).append(true).open(&notes_path).map_err(failed)?;
    if !saved.spilled.is_empty() {
        spill.restore(saved.spilled).map_err(failed)?;
    }
    if notes.metadata().map_err(failed)?.len() < saved.notes {
        return Err(TableError::invalid(
            &folder,
            "the checkpoint's files are cut short: leave out --resume to start again",
        )
        .into());
    }
    notes.set_len(saved.notes).map_err(failed)?;

    let slices = Mutex::new(saved.slices);
    let known_slices = || slices.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let max_ply = options.max_ply.map_or(usize::MAX, |ply| ply as usize);
    let shared = Shared {
        slicer: &options.slicer,
        max_ply,
        spill: &spill,
        slices: &slices,
        games: Some(InOrder::new(notes)),
        folder: &folder,
    };
    let mut collectors = collectors_for(&shared, scan, options).map_err(failed)?;
    collectors[0].lengths.iter_mut().zip(saved.lengths).for_each(|(games, earlier)| *games = earlier);
    let estimated = AtomicBool::new(options.temp_limit.is_some());
    let watch = |progress: Progress| {
        if let Some(warning) = estimate(progress, options, &folder, &estimated) {
            tell(warning);
        }
    };
    let lengths = |collectors: &[BookCollector]| -> Vec<u64> {
        (0..=DEEP).map(|plies| collectors.iter().map(|collector| collector.lengths[plies]).sum()).collect()
    };
    let summary = checkpoints.scan(scan, cursor, &mut collectors, &watch, |collectors| {
        collectors
            .iter_mut()
            .try_for_each(|collector| spill.take(&mut collector.arena))
            .and_then(|()| spill.sync())
            .map_err(failed)?;
        let notes = shared
            .games
            .as_ref()
            .map_or(Ok(0), |games| games.with(|file| file.sync_data().and_then(|()| Ok(file.metadata()?.len()))));
        Ok(Saved {
            spilled: spill.lengths(),
            notes: notes.map_err(failed)?,
            slices: known_slices(),
            lengths: lengths(collectors),
        })
    })?;

    let run = Run { inputs: summary.inputs.clone(), ..scan.new_run(&options.slicer)? };
    let info = BookInfo {
        min_games: options.min_games,
        max_ply: options.max_ply,
        lower_bounds: false,
        games: summary.games.clone(),
    };
    let (all_slices, lengths) = (known_slices(), lengths(&collectors));
    let values = (0..run.by.len())
        .map(|index| all_slices.iter().map(|&slice| options.slicer.value(slice, index)).collect())
        .collect();
    let writer = BookWriter::new(outputs, run, info.clone(), options.slicer.clone(), values, options.parquet)?;
    let mut counting = Counting {
        options,
        threads: scan.threads,
        slices: &all_slices,
        writer,
        figures: Figures::default(),
        left_book: vec![0; DEEP + 1],
        tell,
    };
    let mut done = counting.pass(collectors, &spill, checkpoints.has_saved()).map_err(failed)?;
    while done.end < BUCKETS {
        let spill = new_spill(done.end..BUCKETS.min(done.end + 2 * done.len()));
        let shared = Shared { spill: &spill, games: None, ..shared };
        let mut collectors = collectors_for(&shared, scan, options).map_err(failed)?;
        let again = scan.consume(&mut collectors)?;
        if (&again.games, &again.inputs, &known_slices()) != (&summary.games, &summary.inputs, &all_slices) {
            return Err(ScanError::other("the inputs changed between two passes"));
        }
        done = counting.pass(collectors, &spill, false).map_err(failed)?;
    }

    let Counting { writer, mut figures, left_book, .. } = counting;
    let reached = (0..DEEP).take(max_ply.saturating_add(1)).map(|ply| lengths[ply..].iter().sum::<u64>());
    figures.depth =
        reached.take_while(|&games| games > 0).zip(left_book).map(|(games, left)| (games, games - left)).collect();
    writer.finish(&figures, |each| {
        File::open(&notes_path).and_then(|file| examples::read_notes(file, each)).map_err(TableError::io(&options.out))
    })?;
    checkpoints.finish();
    Ok(((info, figures), summary))
}

/// Three quarters of the memory are for the records. The rest is for counting them, if they are never spilled.
fn collectors_for<'a>(
    shared: &'a Shared<'a>,
    scan: &Scan,
    options: &BookOptions,
) -> io::Result<Vec<BookCollector<'a>>> {
    (0..scan.threads).map(|_| BookCollector::new(shared, options.memory / 4 * 3 / scan.threads as u64)).collect()
}

/// Once, early in the scan: scales the plies so far to the whole input, and compares that with the free space.
fn estimate(progress: Progress, options: &BookOptions, folder: &Path, done: &AtomicBool) -> Option<Event> {
    let total = progress.total_bytes.filter(|_| progress.games >= 10_000 && progress.bytes > 0)?;
    if done.swap(true, Relaxed) {
        return None;
    }
    let plies = progress.plies.min(options.max_ply.map_or(u64::MAX, |ply| progress.games * u64::from(ply)));
    let needed = (((plies + progress.games) * SPILL_PER_PLY) as f64 * total.saturating_sub(progress.bytes) as f64
        / progress.bytes as f64) as u64;
    let free = disk::free_bytes(folder)?;
    (needed > options.memory && needed > free).then(|| Event::DiskTooSmall {
        folder: folder.parent().unwrap_or(folder).to_owned(),
        needed,
        free,
    })
}

struct Counting<'a> {
    options: &'a BookOptions,
    threads: usize,
    slices: &'a [Slice],
    writer: BookWriter,
    figures: Figures,
    left_book: Vec<u64>,
    tell: &'a (dyn Fn(Event) + Sync),
}

impl Counting<'_> {
    /// Counts a pass's buckets on all threads, and writes their rows in order. Returns which buckets those were.
    fn pass(
        &mut self,
        collectors: Vec<BookCollector<'_>>,
        spill: &Spill,
        keeps_files: bool,
    ) -> io::Result<Range<usize>> {
        let arenas: Vec<Arena> = collectors.into_iter().map(|collector| collector.arena).collect();
        let (active, memory) = (spill.active(), self.options.memory / 8 / self.threads as u64);
        // The writer, whose turn it is, and whether a thread has failed.
        let (desk, turned) = (Mutex::new((&mut self.writer, active.start, false)), Condvar::new());
        let next = AtomicUsize::new(active.start);
        let write = |bucket: usize, rows: &[Row], is_last: bool| {
            let desk = desk.lock().unwrap_or_else(PoisonError::into_inner);
            let mut desk = turned
                .wait_while(desk, |(_, turn, failed)| *turn != bucket && !*failed)
                .unwrap_or_else(PoisonError::into_inner);
            if !desk.2 {
                desk.0.add(rows)?;
                desk.1 += usize::from(is_last);
                turned.notify_all();
            }
            Ok::<_, io::Error>(!desk.2)
        };
        let work = |thread: usize| {
            let folder = spill.folder().map(|folder| folder.join(format!("split-{thread}")));
            // A killed run may have left files here.
            let _ = folder.as_ref().map(fs::remove_dir_all);
            let (mut counter, mut held) =
                (Counter::new(self.options.min_games, self.slices, memory, folder), Vec::new());
            let mut count = |index: usize| {
                counter.count(Bucket { arenas: &arenas, spill, index }, BUCKET_BITS, &mut |rows| {
                    held.extend_from_slice(rows);
                    if (size_of_val(&held[..]) as u64) > memory / 2 {
                        write(index, &held, false)?;
                        held.clear();
                    }
                    Ok(())
                })?;
                let goes_on = write(index, &held, true)?;
                held.clear();
                (self.tell)(Event::Counting(index as u64 + 1, BUCKETS as u64));
                if keeps_files { Ok(goes_on) } else { spill.remove(index).map(|()| goes_on) }
            };
            let buckets =
                std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|index| active.contains(index));
            if let Some(Err(error)) = buckets.map(&mut count).find(|outcome| !matches!(outcome, Ok(true))) {
                desk.lock().unwrap_or_else(PoisonError::into_inner).2 = true;
                turned.notify_all();
                return Err(error);
            }
            Ok(counter)
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).build().map_err(io::Error::other)?;
        for counter in pool.broadcast(|thread| work(thread.index())) {
            let counter = counter?;
            counter
                .spectrum()
                .for_each(|(games, positions)| *self.figures.spectrum.entry(games).or_default() += positions);
            self.left_book.iter_mut().zip(counter.left_book).for_each(|(sum, more)| *sum += more);
        }
        Ok(active)
    }
}
