//! Turns games into records during a scan.

use std::{
    fs::File,
    io::{self, Write},
    path::Path,
    sync::{Mutex, PoisonError},
};

use hashbrown::HashMap;

use super::{
    buckets::{Arena, Spill},
    build::{BUCKET_BITS, disk_error},
    examples,
    record::{DEEP, MAX_GAMES, MAX_SLICES, Record},
};
use crate::{
    packed::TagSet,
    pgn::{Tag, Tags},
    replay::{Chunk, Depth, Game, Keys, MoveCode},
    scan::{Consumer, InOrder, Needs, ScanError, Slice, Slicer},
};

const VISIT_BITS: u32 = 12;

/// What the threads of one pass share.
pub(super) struct Shared<'a> {
    pub slicer: &'a Slicer,
    pub max_ply: usize,
    pub spill: &'a Spill,
    /// The slices met so far. A record holds its slice's place here.
    pub slices: &'a Mutex<Vec<Slice>>,
    /// Where each game's details go, in the first pass.
    pub games: Option<InOrder<Vec<u8>, File>>,
    pub folder: &'a Path,
}

pub(super) struct BookCollector<'a> {
    shared: &'a Shared<'a>,
    pub arena: Arena,
    /// How many games have each number of plies.
    pub lengths: Vec<u64>,
    slices: HashMap<Slice, u16>,
    records: Vec<Record>,
    /// By some bits of a key: the last visit to a position with those bits, counted over all games.
    visits: Box<[u32; 1 << VISIT_BITS]>,
    clock: u32,
}

impl<'a> BookCollector<'a> {
    pub fn new(shared: &'a Shared<'a>, memory: u64) -> io::Result<Self> {
        let (arena, visits) = (Arena::new(memory, 0, BUCKET_BITS)?, Box::new([0; 1 << VISIT_BITS]));
        Ok(Self {
            shared,
            arena,
            lengths: vec![0; DEEP + 1],
            slices: HashMap::new(),
            records: Vec::new(),
            visits,
            clock: 1,
        })
    }

    fn slice_number(&mut self, slice: Slice) -> Result<u16, ScanError> {
        if let Some(&number) = self.slices.get(&slice) {
            return Ok(number);
        }
        let mut known = self.shared.slices.lock().unwrap_or_else(PoisonError::into_inner);
        let number = known.iter().position(|&other| other == slice).unwrap_or(known.len());
        if number == MAX_SLICES {
            return Err(ScanError::other(format!(
                "--by makes more than {MAX_SLICES} slices of this archive: use fewer keys"
            )));
        } else if number == known.len() {
            known.push(slice);
        }
        self.slices.insert(slice, number as u16);
        Ok(number as u16)
    }

    /// Fills `records` with the game's.
    #[inline]
    fn record(&mut self, game: &Game<'_>, base: Record) {
        let plies = game.plies();
        let count = plies.len().min(self.shared.max_ply) + 1;
        if self.clock > u32::MAX / 2 {
            self.visits.fill(0);
            self.clock = 1;
        }
        self.records.resize(count, base);
        let (records, start) = (&mut self.records[..count], self.clock);
        let mut keys = Keys::start();
        let mut key = keys.current();
        for index in 0..count {
            // Only a position whose bits this game has met before can be a repeat.
            let last = std::mem::replace(&mut self.visits[key as usize % (1 << VISIT_BITS)], start + index as u32);
            let is_repeat =
                last >= start && records[..=(last - start) as usize].iter().rev().any(|earlier| { earlier.key } == key);
            let Some(&ply) = plies.get(index) else {
                records[index] = base.at(key, index, MoveCode::default(), is_repeat);
                break;
            };
            records[index] = base.at(key, index, ply.code(), is_repeat);
            key = keys.play(ply);
        }
        self.clock += count as u32;
        self.lengths[plies.len().min(DEEP)] += 1;
    }
}

impl Consumer for BookCollector<'_> {
    fn needs(&self) -> Needs {
        let details = if self.shared.games.is_some() {
            TagSet::of(&Tags::IN_LABEL).and(TagSet::of(&[Tag::Eco, Tag::Opening]))
        } else {
            TagSet::of(&[])
        };
        let needs = Needs::only(Depth::Plies, &[Tag::WhiteElo, Tag::BlackElo]);
        Needs { tags: needs.tags.and(details).and(self.shared.slicer.tags()), ..needs }
    }

    fn consume(&mut self, chunk: Chunk<'_>, turn: u64) -> Result<(), ScanError> {
        let games = chunk.games();
        let (shared, mut details) = (self.shared, Vec::new());
        let (spill, mut active) = (shared.spill, shared.spill.active());
        let failed = |error| disk_error(spill.folder().unwrap_or(shared.folder), error);
        for game in games.filter(Game::is_counted) {
            let Some(result) = game.result().filter(|_| game.ordinal() < MAX_GAMES) else {
                return Err(ScanError::other(format!("a book holds at most {MAX_GAMES} games")));
            };
            let slice = self.slice_number(shared.slicer.slice(&game))?;
            self.record(&game, Record::of_game(game.ordinal(), slice, game.tags().rating(), result));
            if active.len() < 1 << BUCKET_BITS {
                self.records.retain(|record| active.contains(&((record.key >> (64 - BUCKET_BITS)) as usize)));
            }
            let mut rest = self.arena.push(&self.records);
            while !rest.is_empty() {
                spill.take(&mut self.arena).map_err(failed)?;
                (rest, active) = (self.arena.push(rest), spill.active());
            }
            if shared.games.is_some() {
                examples::note(&game, &mut details);
            }
        }
        let written =
            shared.games.as_ref().map(|games| games.hand_in(turn, details, |file, details| file.write_all(&details)));
        written.unwrap_or(Ok(())).map_err(failed)
    }
}
