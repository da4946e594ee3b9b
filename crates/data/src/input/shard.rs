//! A shard's share of the inputs. The files' bytes are laid end to end and cut into equal ranges; each cut is then
//! moved on to the next place where a game surely starts, which both neighbours find alike.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    str::FromStr,
};

use super::{InputError, Item, frames, input::Place, invalid, source::Bytestream, stream};
use crate::{pgn, table::map_file};

/// The `index`th of `count` parts, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        let shard = numbers.map(|(index, count)| Self { index, count });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or_else(|| "write I/N with I from 1 to N, as in 3/8".to_owned())
    }
}

impl Shard {
    /// The range of each item's bytes that is this shard's.
    pub(super) fn ranges(self, items: &[Item]) -> Result<Vec<Range<u64>>, InputError> {
        let size = |item: &Item| {
            let size = item.size.filter(|_| matches!(item.place, Place::Path(_)));
            size.ok_or_else(|| InputError::new(&item.name, "only files can be read in shards"))
        };
        let sizes = items.iter().map(size).collect::<Result<Vec<u64>, _>>()?;
        let total: u64 = sizes.iter().sum();
        let cuts = [self.index - 1, self.index]
            .map(|index| (u128::from(total) * u128::from(index) / u128::from(self.count)) as u64);
        let mut before = 0;
        let within = |size: u64| {
            let [start, end] = cuts.map(|cut| cut.saturating_sub(before).min(size));
            before += size;
            start..end
        };
        Ok(sizes.into_iter().map(within).collect())
    }
}

/// The first sure start of a game at or after a cut in a plain file.
pub(super) fn plain_boundary(file: &File, cut: u64, size: u64) -> io::Result<u64> {
    if cut == 0 || cut == size {
        return Ok(cut);
    }
    let text = map_file(file)?;
    Ok(text.get(cut as usize..).and_then(|rest| pgn::sure_start(rest, true)).map_or(size, |start| cut + start as u64))
}

/// The first frame that starts at or after a cut. Whatever follows the last pzstd frame goes with it.
pub(super) fn frame_boundary(mut file: &File, cut: u64, size: u64) -> io::Result<u64> {
    let mut at = 0;
    while at < size {
        let mut header = Vec::new();
        file.seek(SeekFrom::Start(at))?;
        file.take(frames::HEADER as u64).read_to_end(&mut header)?;
        match frames::frame_size(&header) {
            Some(_) if at >= cut => return Ok(at),
            Some(length) => at += (frames::HEADER + length) as u64,
            None => break,
        }
    }
    Ok(size)
}

/// The text from a frame's start up to the first sure start of a game, and how the input ends if that comes first.
pub(super) fn overlap(mut file: File, frame: u64) -> io::Result<(Vec<u8>, Option<super::Closing>)> {
    file.seek(SeekFrom::Start(frame))?;
    let mut decoder = stream::zstd(Bytestream::new(file))?;
    let mut text = Vec::new();
    loop {
        let step = (text.len() as u64).clamp(256 << 10, 4 << 20);
        let closing = match (&mut decoder).take(step).read_to_end(&mut text) {
            Ok(length) => ((length as u64) < step).then_some(super::Closing::Frame),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Some(super::Closing::Cut),
            Err(error) => return Err(invalid(&format!("corrupt zstd frame at or after offset {frame}: {error}"))),
        };
        if let Some(start) = pgn::sure_start(&text, closing.is_some()) {
            text.truncate(start);
            return Ok((text, None));
        } else if closing.is_some() {
            return Ok((text, closing));
        } else if text.len() > 8 * pgn::MAX_GAME_BYTES {
            return Err(invalid("it cannot be read in shards, because its games lack tags or terminators"));
        }
    }
}
