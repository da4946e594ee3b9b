//! What a checkpoint of format 1 left: the records of its games in a spill file for every bucket, and their details in
//! a file of notes. A build that resumes from one counts these beside its own.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::{examples::Entry, log::damaged};
use crate::scan::Slice;

/// All empty unless the build began in format 1.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Legacy {
    /// The lengths of the spill files and of the notes.
    pub spilled: Vec<u64>,
    pub notes: u64,
    /// By the records' numbers for them.
    pub slices: Vec<Slice>,
    /// How many games had each number of plies.
    pub lengths: Vec<u64>,
}

/// The fixed part of a note. Its texts follow.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Head {
    game: u64,
    offset: u64,
    input: u32,
    /// 0 if unknown.
    elos: [u16; 2],
    lengths: [u8; 8],
}

impl Legacy {
    pub fn each_note(&self, folder: &Path, mut each: impl FnMut(&Entry<'_>) -> io::Result<()>) -> io::Result<()> {
        if self.notes == 0 {
            return Ok(());
        }
        let mut file = BufReader::new(File::open(folder.join("games"))?.take(self.notes));
        let (mut head, mut texts) = (Head::default(), <[Vec<u8>; 7]>::default());
        while !file.fill_buf()?.is_empty() {
            file.read_exact(bytemuck::bytes_of_mut(&mut head))?;
            for (text, length) in texts.iter_mut().zip(head.lengths) {
                text.resize(length.into(), 0);
                file.read_exact(text)?;
            }
            let (elos, texts) = (head.elos.map(|elo| (elo > 0).then_some(elo)), texts.each_ref().map(Vec::as_slice));
            each(&Entry { game: head.game, input: head.input.into(), offset: head.offset, elos, texts })?;
        }
        if file.get_ref().limit() == 0 { Ok(()) } else { Err(damaged()) }
    }
}
