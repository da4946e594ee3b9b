//! A stream of bytes that can be looked into before it is read.

use std::{
    io::{self, BufRead, Read},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

const STEP: usize = 256 << 10;

pub(super) struct Bytestream {
    reader: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    start: usize,
    /// An error met while looking ahead waits until the bytes before it are read.
    error: Option<io::Error>,
    place: Odometer,
}

/// How far a stream has been read, visible from outside the decoders that own it.
#[derive(Clone, Default)]
pub(super) struct Odometer {
    reading: Arc<AtomicU64>,
    reported: Arc<AtomicU64>,
}

impl Odometer {
    pub fn get(&self) -> u64 {
        self.reading.load(Relaxed)
    }

    pub fn add(&self, length: usize) {
        self.reading.fetch_add(length as u64, Relaxed);
    }

    /// How far it has moved since the last call.
    pub fn take_progress(&self) -> u64 {
        let reading = self.get();
        reading - self.reported.swap(reading, Relaxed)
    }
}

impl Bytestream {
    pub fn new(reader: impl Read + Send + 'static) -> Self {
        Self::starting_at(reader, 0)
    }

    /// For a reader that is already `place` bytes into its file.
    pub fn starting_at(reader: impl Read + Send + 'static, place: u64) -> Self {
        Self {
            reader: Box::new(reader),
            buffer: Vec::new(),
            start: 0,
            error: None,
            place: Odometer { reading: Arc::new(place.into()), reported: Arc::new(place.into()) },
        }
    }

    pub fn odometer(&self) -> Odometer {
        self.place.clone()
    }

    /// What went wrong in looking ahead, if anything did.
    pub fn failure(&self) -> Option<&io::Error> {
        self.error.as_ref()
    }

    /// The next `length` bytes, or all that can be had.
    pub fn peek(&mut self, length: usize) -> &[u8] {
        if self.buffer.len() - self.start < length && self.error.is_none() {
            self.buffer.drain(..self.start);
            self.start = 0;
            let missing = length - self.buffer.len();
            self.buffer.reserve(missing);
            self.error = (&mut self.reader).take(missing as u64).read_to_end(&mut self.buffer).err();
        }
        &self.buffer[self.start..self.buffer.len().min(self.start + length)]
    }
}

impl BufRead for Bytestream {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.start == self.buffer.len() && self.peek(STEP).is_empty() {
            self.error.take().map_or(Ok(()), Err)?;
        }
        Ok(&self.buffer[self.start..])
    }

    fn consume(&mut self, length: usize) {
        self.start += length;
        self.place.add(length);
    }
}

impl Read for Bytestream {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.start == self.buffer.len() && self.error.is_none() {
            let length = self.reader.read(out)?;
            self.place.add(length);
            return Ok(length);
        }
        let length = self.fill_buf()?.read(out)?;
        self.consume(length);
        Ok(length)
    }
}
