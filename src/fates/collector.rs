//! Counts fates during a scan.

use std::path::Path;

use hashbrown::HashMap;
use shakmaty::{Color, Square};
use xxhash_rust::xxh3::xxh3_64;

use super::{BUCKETS, Bucket, Detail, FateTables, Place, SliceTables};
use crate::{
    pgn::{Tag, Tags},
    replay::{Depth, Fate, Game, PieceId},
    scan::{Checkpoints, Collector, Needs, Progress, Resume, Scan, ScanError, Slice, SliceKey, Slicer, Summary},
    table::{Example, Outputs},
};

/// A count for every piece and every value of a [`Fate`].
type Cells = [[u64; 256]; 32];

struct FateCollector {
    slicer: Slicer,
    detail: bool,
    slices: HashMap<Slice, Counts>,
}

struct Counts {
    cells: Box<Cells>,
    /// Each game that was this thread's first with some fate: its ordinal and its fates.
    examples: Vec<(u64, [Fate; 32], Example)>,
    buckets: Box<[Bucket; BUCKETS]>,
    detail: Option<(Box<Detail>, Box<Arrivals>)>,
}

/// For each piece and square, the sum of the plies at which it came there.
type Arrivals = [[u64; 64]; 32];

/// The low five bits of the XXH3-64 hash of White's name in UTF-8.
fn bucket_of(tags: &Tags<'_>) -> usize {
    xxh3_64(&tags.utf8(Tag::White)) as usize % BUCKETS
}

impl Collector for FateCollector {
    fn needs(&self) -> Needs {
        let needs = Needs::only(if self.detail { Depth::Mates } else { Depth::Fates }, &Tags::IN_LABEL);
        Needs { tags: needs.tags.and(self.slicer.tags()), ..needs }
    }

    #[inline]
    fn add(&mut self, game: &Game<'_>) {
        let counts = self.slices.entry(self.slicer.slice(game)).or_insert_with(|| Counts {
            cells: vec![[0; 256]; 32].try_into().expect("there are 32 pieces"),
            examples: Vec::new(),
            buckets: Box::default(),
            detail: self.detail.then(|| (Box::default(), Box::new([[0; 64]; 32]))),
        });
        let (fates, mut is_new) = (game.fates(), false);
        for (cells, fate) in counts.cells.iter_mut().zip(fates) {
            is_new |= cells[usize::from(fate.0)] == 0;
            cells[usize::from(fate.0)] += 1;
        }
        if is_new {
            counts.examples.push((game.ordinal(), *fates, game.example()));
        }
        let bucket = &mut counts.buckets[bucket_of(&game.tags())];
        bucket.games += 1;
        add_survivors(&mut bucket.survived, fates);
        if let Some((detail, arrivals)) = &mut counts.detail {
            add_detail(detail, arrivals, game);
        }
    }

    fn merge(&mut self, other: Self) {
        for (slice, more) in other.slices {
            let Some(counts) = self.slices.get_mut(&slice) else {
                self.slices.insert(slice, more);
                continue;
            };
            counts
                .cells
                .as_flattened_mut()
                .iter_mut()
                .zip(more.cells.as_flattened())
                .for_each(|(sum, more)| *sum += more);
            counts.examples.extend(more.examples);
            for (bucket, more) in counts.buckets.iter_mut().zip(*more.buckets) {
                bucket.games += more.games;
                bucket.survived.iter_mut().zip(more.survived).for_each(|(sum, more)| *sum += more);
            }
            if let (Some((detail, _)), Some(more)) = (&mut counts.detail, more.detail) {
                detail.add(&settled(more));
            }
        }
    }
}

#[inline]
fn add_survivors(sums: &mut [u64; 32], fates: &[Fate; 32]) {
    for index in 0..32 {
        sums[index] += u64::from((!fates[index].0 / Fate::DIED) & 1);
    }
}

/// Takes the arrivals from the departures, which leaves the plies spent on each square.
fn settled((mut detail, arrivals): (Box<Detail>, Box<Arrivals>)) -> Box<Detail> {
    detail
        .plies
        .as_flattened_mut()
        .iter_mut()
        .zip(arrivals.as_flattened())
        .for_each(|(plies, arrived)| *plies -= arrived);
    detail
}

/// A stay on a square lasts from the ply of arrival to the ply of leaving. Until it is [`settled`], `detail.plies` is the
/// sum of the latter. In one table, a piece that moves twice running would make the processor wait on its own store.
#[inline]
fn add_detail(detail: &mut Detail, arrivals: &mut Arrivals, game: &Game<'_>) {
    let (plies, fates) = (game.plies(), game.fates());
    let Some(last) = plies.last() else { return end_detail(detail, game) };
    detail.at_move(plies.len().div_ceil(2));
    let departures = &mut detail.plies;
    let mut travel = |piece: PieceId, from: Square, to: Square, index: u64| {
        departures[piece.index()][from as usize] += index;
        arrivals[piece.index()][to as usize] += index;
    };
    // Captures are set aside without a branch, which would be mispredicted at most of them. A game has at most 30
    // captures and two castlings.
    let (mut events, mut count) = ([0_u32; 64], 0);
    for (index, &ply) in plies.iter().enumerate() {
        travel(ply.piece(), ply.from(), ply.to(), index as u64);
        events[count % 64] = index as u32;
        count += usize::from(ply.touches_two());
    }
    let mut ends = [plies.len() as u32; 32];
    for &index in events.iter().take(count) {
        let ply = plies[index as usize];
        if let Some((rook, from, to)) = ply.rook() {
            travel(rook, from, to, index.into());
        } else {
            let victim = ply.victim_if_any().index();
            detail.captures[ply.piece().index()][victim] += 1;
            detail.moves[index as usize / 2 + 1].died[victim] += 1;
            ends[victim] = index;
        }
    }
    detail.mates[last.piece().index()] += u64::from(game.is_checkmate());
    for ((stays, fate), end) in detail.plies.iter_mut().zip(fates).zip(ends) {
        stays[fate.square() as usize] += u64::from(end);
    }
    end_detail(detail, game);
}

#[inline]
fn end_detail(detail: &mut Detail, game: &Game<'_>) {
    let last = detail.at_move(game.ply_count().div_ceil(2));
    add_survivors(&mut last.survived, game.fates());
    for king in Color::ALL.map(|color| PieceId::king(color).index()) {
        last.died[king] += u64::from(game.fates()[king].died());
    }
}

impl FateCollector {
    fn new(by: &[SliceKey], detail: bool) -> Self {
        Self { slicer: Slicer::new(by), detail, slices: HashMap::new() }
    }

    /// Adds what all the collectors hold to tables of earlier games, and empties them.
    fn drain(collectors: &mut [Self], tables: &mut FateTables) {
        let mut all = Self::new(collectors[0].slicer.keys(), collectors[0].detail);
        for collector in collectors {
            all.merge(Self { slices: std::mem::take(&mut collector.slices), ..Self::new(&[], false) });
        }
        let slices =
            all.slices.into_iter().map(|(slice, counts)| counts.into_tables(all.slicer.labels(slice))).collect();
        if tables.slices.is_empty() {
            tables.slices = slices;
        } else {
            tables.add(&FateTables { slices, ..FateTables::default() });
        }
        tables.slices.sort_by_cached_key(|slice| all.slicer.parse(&slice.labels));
    }
}

impl Counts {
    fn into_tables(mut self, labels: Vec<String>) -> SliceTables {
        let mut tables =
            SliceTables { labels, buckets: self.buckets, detail: self.detail.map(settled), ..SliceTables::default() };
        self.examples.sort_unstable_by_key(|(ordinal, ..)| *ordinal);
        for (_, fates, example) in &self.examples {
            for (piece, fate) in PieceId::all().zip(fates) {
                let games = std::mem::take(&mut self.cells[piece.index()][usize::from(fate.0)]);
                if games > 0 {
                    let cell = tables
                        .cells
                        .entry(Place { piece, square: fate.square(), promoted: fate.promoted() })
                        .or_default();
                    let (count, first) = if fate.died() {
                        (&mut cell.died, &mut cell.died_example)
                    } else {
                        (&mut cell.survived, &mut cell.survived_example)
                    };
                    (*count, *first) = (games, Some(example.clone()));
                }
            }
        }
        tables
    }
}

/// The `fates` job: scans, with checkpoints, and writes the tables into `out`.
pub(crate) fn run(
    scan: &Scan,
    by: &[SliceKey],
    detail: bool,
    out: &Path,
    resume: Resume,
    watch: &(dyn Fn(Progress) + Sync),
) -> Result<(FateTables, Summary), ScanError> {
    let run = scan.new_run(&Slicer::new(by))?;
    let settings =
        [(!by.is_empty()).then(|| format!("--by {}", run.by.join(","))), detail.then(|| "--detail".to_owned())];
    // A checkpoint's state is the number of the folder that holds the tables so far.
    let (mut checkpoints, found) =
        Checkpoints::open::<u64>(scan, out, "fates", settings.into_iter().flatten().collect(), resume)?;
    checkpoints.always_keep();
    let mut outputs = Outputs::new(out)?;
    let base = checkpoints.data_folder().to_owned();
    let folder = |number: u64| base.join(number.to_string());
    let (cursor, mut number, mut tables) = match found {
        Some((cursor, number)) => {
            (cursor, number, FateTables { run, games: None, ..FateTables::open(&folder(number))? })
        }
        None => (Default::default(), 0, FateTables { run, ..FateTables::default() }),
    };

    let mut collectors: Vec<_> = (0..scan.threads).map(|_| FateCollector::new(by, detail)).collect();
    let summary = checkpoints.scan(scan, cursor, &mut collectors, watch, |collectors| {
        FateCollector::drain(collectors, &mut tables);
        // Two folders take turns, so that the one which the last checkpoint names stays whole.
        number = 1 - number;
        let mut saved = Outputs::new(&folder(number))?;
        tables.games = Some(Default::default());
        tables.write(&mut saved)?;
        saved.sync()?;
        saved.commit()?;
        Ok(number)
    })?;
    FateCollector::drain(&mut collectors, &mut tables);
    (tables.run.inputs, tables.games) = (summary.inputs.clone(), Some(summary.games.clone()));
    tables.write(&mut outputs)?;
    outputs.commit()?;
    checkpoints.finish();
    Ok((tables, summary))
}
