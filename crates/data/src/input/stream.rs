//! Decoders that one thread at a time reads from, a block at a time.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{
    Block, Closing,
    buffer::Pool,
    invalid,
    sniff::{self, Kind},
    source::{Bytestream, Odometer},
};

/// Small enough to be still in the cache when it is scanned.
const BLOCK: usize = 512 << 10;

pub(super) fn zstd(stream: Bytestream) -> io::Result<impl Read + Send> {
    let mut decoder = zstd::Decoder::with_buffer(stream)?;
    decoder.window_log_max(if usize::BITS < 64 { 30 } else { 31 })?;
    Ok(decoder)
}

/// Takes off every layer of compression or encoding, and says what is inside.
pub(super) fn unwrap(mut stream: Bytestream, name: &str) -> io::Result<(Kind, Bytestream)> {
    for _ in 0..5 {
        stream = match sniff::kind(stream.peek(sniff::HEAD), name) {
            Kind::Zstd => Bytestream::new(zstd(stream)?),
            Kind::Gzip => Bytestream::new(flate2::bufread::MultiGzDecoder::new(stream)),
            Kind::Bzip2 => Bytestream::new(bzip2::bufread::MultiBzDecoder::new(stream)),
            Kind::Xz => Bytestream::new(liblzma::bufread::XzDecoder::new_multi_decoder(stream)),
            Kind::Utf16(encoding) => {
                Bytestream::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).strip_bom(true).build(stream))
            }
            kind => return Ok((kind, stream)),
        };
    }
    Err(invalid("compressed too many times over"))
}

pub(super) struct TextStream {
    reader: Box<dyn Read + Send>,
    /// Of the input's own bytes.
    odometer: Odometer,
    reported: u64,
    closing: Option<Closing>,
}

impl TextStream {
    /// `reported` is how much of the odometer's reading has already been counted as progress.
    pub fn new(reader: impl Read + Send + 'static, odometer: Odometer, reported: u64) -> Self {
        Self { reader: Box::new(reader), odometer, reported, closing: None }
    }

    /// The next block, or how the text ended.
    pub fn next(&mut self, pool: &Pool) -> Result<Result<Block, Closing>, String> {
        if let Some(closing) = self.closing {
            return Ok(Err(closing));
        }
        let mut buffer = pool.take(BLOCK).map_err(|error| error.to_string())?;
        let mut length = 0;
        while length < BLOCK && self.closing.is_none() {
            match self.reader.read(&mut buffer[length..BLOCK]) {
                Ok(0) => self.closing = Some(Closing::Whole),
                Ok(read) => length += read,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => self.closing = Some(Closing::Cut),
                Err(error) => return Err(describe(&error, self.odometer.get())),
            }
        }
        let progress = self.odometer.get() - std::mem::replace(&mut self.reported, self.odometer.get());
        Ok(Ok(Block { text: pool.share(buffer, length), progress, frame: None }))
    }
}

/// A failure to read, or a decoder's complaint, with its place.
pub(super) fn describe(error: &io::Error, offset: u64) -> String {
    if error.raw_os_error().is_some() || error.kind() == io::ErrorKind::ConnectionAborted {
        format!("cannot read past offset {offset}: {error}")
    } else {
        format!("corrupt compressed data at or before offset {offset}: {error}")
    }
}
