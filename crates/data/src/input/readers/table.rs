//! An Arrow or Parquet file. It is handed on whole, since the scan decides which of its columns and rows to read.

use std::{fs::File, io};

use crate::input::piece::{Closing, Content, Opening, Piece, Reader};

struct Table(Option<File>);

pub fn open(file: File, opening: Opening) -> Content {
    Content::Games(opening, Box::new(Table(Some(file))))
}

impl Reader for Table {
    fn next(&mut self) -> io::Result<Piece> {
        Ok(self.0.take().map_or(Piece::End(Closing::Whole), Piece::Table))
    }
}
