//! A zip's members, read front to back. The directory at the end is not needed, so a zip can be a download or cut off.

use std::{
    io::{self, BufRead, Read},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use flate2::{Crc, Decompress, FlushDecompress, Status};

use super::{invalid, source::Bytestream};

/// Reads as its current member.
#[derive(Clone)]
pub(super) struct Zip(Arc<Mutex<State>>);

struct State {
    stream: Bytestream,
    member: Option<Member>,
}

struct Member {
    /// Absent if the member is stored as it is.
    inflater: Option<Decompress>,
    stored_left: u64,
    /// Absent if it comes after the data.
    expected_crc: Option<u32>,
    wide_sizes: bool,
    crc: Crc,
}

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

impl Zip {
    pub fn new(stream: Bytestream) -> Self {
        Self(Arc::new(Mutex::new(State { stream, member: None })))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Moves on to the next member and returns its name.
    pub fn next_member(&mut self) -> io::Result<Option<String>> {
        io::copy(self, &mut io::sink())?;
        let mut state = self.state();
        let mut header = [0; 30];
        state.stream.read_exact(&mut header[..4])?;
        match header[..4] {
            [b'P', b'K', 3, 4] => state.stream.read_exact(&mut header[4..])?,
            [b'P', b'K', ..] => return Ok(None),
            _ => return Err(invalid("no zip member starts here")),
        }
        let (flags, method, mut size) = (number(&header[6..8]), number(&header[8..10]), number(&header[18..22]));
        let (mut name, mut extra) =
            (vec![0; number(&header[26..28]) as usize], vec![0; number(&header[28..30]) as usize]);
        state.stream.read_exact(&mut name)?;
        state.stream.read_exact(&mut extra)?;
        let name = String::from_utf8_lossy(&name).into_owned();

        let (mut fields, mut wide_sizes) = (&extra[..], false);
        while let [id_low, id_high, low, high, rest @ ..] = fields {
            let Some((field, rest)) = rest.split_at_checked(number(&[*low, *high]) as usize) else { break };
            if let ([1, 0], Some(compressed)) = ([*id_low, *id_high], field.get(8..16)) {
                (size, wide_sizes) = (number(compressed), true);
            }
            fields = rest;
        }
        let sizes_follow = flags & 8 != 0;
        let unsized_data = method == 0 && sizes_follow && size == 0 && state.stream.peek(4) != b"PK\x07\x08";
        if flags & 1 != 0 || !matches!(method, 0 | 8) || unsized_data {
            let problem = format!("{name} is encrypted, or packed by a method other than deflate: unzip it first");
            return Err(io::Error::new(io::ErrorKind::Unsupported, problem));
        }
        state.member = Some(Member {
            inflater: (method == 8).then(|| Decompress::new(false)),
            stored_left: size,
            expected_crc: (!sizes_follow).then_some(number(&header[14..18]) as u32),
            wide_sizes,
            crc: Crc::new(),
        });
        Ok(Some(name))
    }
}

impl Read for Zip {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let State { stream, member: current } = &mut *self.state();
        let Some(member) = current.as_mut().filter(|_| !out.is_empty()) else { return Ok(0) };
        let length = member.read(stream, out)?;
        member.crc.update(&out[..length]);
        if length == 0 {
            let expected = member.expected_crc.map_or_else(|| member.trailing_crc(stream), Ok)?;
            if expected != member.crc.sum() {
                return Err(invalid("a zip member fails its checksum"));
            }
            *current = None;
        }
        Ok(length)
    }
}

impl Member {
    fn read(&mut self, stream: &mut Bytestream, out: &mut [u8]) -> io::Result<usize> {
        while let Some(inflater) = &mut self.inflater {
            let input = stream.fill_buf()?;
            let (before_in, before_out, is_last) = (inflater.total_in(), inflater.total_out(), input.is_empty());
            let status = inflater.decompress(input, out, FlushDecompress::None)?;
            stream.consume((inflater.total_in() - before_in) as usize);
            let length = (inflater.total_out() - before_out) as usize;
            if status == Status::StreamEnd {
                (self.inflater, self.stored_left) = (None, 0);
            }
            if length > 0 || status == Status::StreamEnd {
                return Ok(length);
            } else if is_last {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let length = stream.take(self.stored_left).read(out)?;
        if length == 0 && self.stored_left > 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        self.stored_left -= length as u64;
        Ok(length)
    }

    fn trailing_crc(&self, stream: &mut Bytestream) -> io::Result<u32> {
        if stream.peek(4) == b"PK\x07\x08" {
            stream.consume(4);
        }
        let mut descriptor = [0; 20];
        stream.read_exact(&mut descriptor[..if self.wide_sizes { 20 } else { 12 }])?;
        Ok(number(&descriptor[..4]) as u32)
    }
}
