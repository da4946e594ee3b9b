//! One thread's work on a chunk: read it, filter it, replay it.

use bytes::Bytes;

use super::{Needs, Scan, filter};
use crate::{
    input::InputError,
    packed::Rows,
    pgn::{self, End, Reader, Rest, SkipReason},
    replay::{Batch, Ending, Origin, Replayer, Status},
};

/// Replayed games with the text that they refer to.
#[derive(Default)]
pub(super) struct Load {
    pub text: Bytes,
    pub batch: Batch,
    /// For `--dedup`, beside the games.
    pub identities: Vec<u128>,
    /// The offset of `text`, or the number of the first row.
    pub offset: u64,
    pub in_rows: bool,
    /// Its buffers are a whole chunk's, and worth keeping.
    pub is_reusable: bool,
    /// Set by the sequencer.
    pub ordinal: u64,
}

impl Load {
    pub fn origin<'a>(&'a self, input: &'a str, input_index: usize) -> Origin<'a> {
        Origin {
            text: &self.text,
            input,
            input_index,
            offset: self.offset,
            in_rows: self.in_rows,
            ordinal: self.ordinal,
        }
    }
}

/// A chunk read from where a game seems to start.
pub(super) struct Guess {
    pub start: usize,
    pub rest: Rest,
}

pub(super) struct Worker<'a> {
    scan: &'a Scan,
    pub reader: Reader,
    replayer: Replayer,
    scratch: Vec<u8>,
}

impl<'a> Worker<'a> {
    pub fn new(scan: &'a Scan, needs: Needs) -> Self {
        let reader = Reader::new(scan.kernel).with_limit(scan.game_bytes);
        Self { scan, reader, replayer: Replayer::new(scan.kernel, needs.depth), scratch: Vec::new() }
    }

    /// Reads a chunk without knowing what came before it.
    pub fn guess(&mut self, text: Bytes, load: &mut Load) -> Option<Guess> {
        let Some(start) = pgn::guess_start(&text) else {
            load.text = text;
            return None;
        };
        Some(Guess { start, rest: self.read(text, Rest { at: start, discarding: false }, End::More, load) })
    }

    pub fn read(&mut self, text: Bytes, from: Rest, end: End, load: &mut Load) -> Rest {
        load.batch.clear();
        let rest = self.reader.read(&text, from, end, &mut load.batch.games);
        (load.text, load.in_rows) = (text, false);
        self.play(load);
        rest
    }

    pub fn unpack(&mut self, rows: &Rows, load: &mut Load) -> Result<(), InputError> {
        load.batch.clear();
        load.text = rows.unpack(self.scan.kernel, &mut self.reader, &mut load.batch)?.into();
        (load.offset, load.in_rows) = (rows.first(), true);
        self.play(load);
        Ok(())
    }

    fn play(&mut self, load: &mut Load) {
        let (filter, batch) = (&self.scan.filter, &mut load.batch);
        // A packed archive may come with its endings.
        let is_played = !batch.endings.is_empty();
        batch.endings.resize(batch.games.list.len(), Ending::unplayed(Status::Ok));
        for (game, ending) in batch.games.list.iter().zip(&mut batch.endings) {
            // No filter can know what unreadable text holds.
            if !filter.wants_tags(&game.tags(&load.text)) && !matches!(game.problem, Some((SkipReason::Unreadable, _)))
            {
                ending.status = Status::Filtered;
            } else if let Some((reason, _)) = game.problem {
                ending.status = Status::Skipped(reason);
            }
        }
        if !is_played {
            self.replayer.replay(batch);
        }
        let origin = Origin { text: &load.text, ..Origin::default() };
        if filter.looks_at_play() {
            for index in 0..batch.endings.len() {
                if batch.endings[index].status == Status::Ok && !filter.wants_play(&batch.chunk(&origin).game(index)) {
                    batch.endings[index].status = Status::Filtered;
                }
            }
        }
        load.identities.clear();
        if filter.dedup {
            let identities = batch
                .chunk(&origin)
                .games()
                .map(|game| if game.is_counted() { filter::identity(&game, &mut self.scratch) } else { 0 });
            load.identities.extend(identities);
        }
    }
}
