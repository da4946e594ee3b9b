//! Takes the compression and the encoding off a stream.

use std::io::{self, Read};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{
    bytestream::Bytestream,
    error::invalid,
    options::ReadOptions,
    sniff::{self, Kind},
};

pub(super) fn zstd(stream: Bytestream) -> io::Result<impl Read + Send> {
    let mut decoder = zstd::Decoder::with_buffer(stream)?;
    decoder.window_log_max(if usize::BITS < 64 { 30 } else { 31 })?;
    Ok(decoder)
}

/// A byte order mark outranks the encoding that is given.
fn utf8(stream: Bytestream, encoding: &'static Encoding) -> Bytestream {
    let mut decoder = DecodeReaderBytesBuilder::new();
    Bytestream::new(decoder.encoding(Some(encoding)).bom_override(true).strip_bom(true).build(stream))
}

/// Takes off every layer, and says what is inside.
pub(super) fn unwrap(mut stream: Bytestream, name: &str, options: &ReadOptions) -> io::Result<(Kind, Bytestream)> {
    let mut given = options.encoding;
    for _ in 0..6 {
        stream = match (sniff::kind(stream.peek(sniff::HEAD), name, options), given) {
            (Kind::Zstd, _) => Bytestream::new(zstd(stream)?),
            (Kind::Gzip, _) => Bytestream::new(flate2::bufread::MultiGzDecoder::new(stream)),
            (Kind::Bzip2, _) => Bytestream::new(bzip2::bufread::MultiBzDecoder::new(stream)),
            (Kind::Xz, _) => Bytestream::new(liblzma::bufread::XzDecoder::new_multi_decoder(stream)),
            (Kind::Utf16(encoding), _) | (Kind::Pgn | Kind::Csv | Kind::Json | Kind::Moves, Some(encoding)) => {
                given = None;
                utf8(stream, encoding)
            }
            (kind, _) => return Ok((kind, stream)),
        };
    }
    Err(invalid("compressed too many times over"))
}
