//! An Arrow file sorted by its first column, with an index of its batches in the footer. A lookup reads one batch, and
//! checks it against its checksum, however large the file.

use std::{
    fmt::Write,
    fs::File,
    io,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use arrow_array::{RecordBatch, cast::AsArray, types::UInt64Type};
use arrow_buffer::Buffer;
use arrow_ipc::writer::FileWriter;
use arrow_schema::{Schema, SchemaRef};
use parquet::arrow::ArrowWriter;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::table::{ArrowFile, Run, TableError, arrow_io, checksum, parquet_io, parquet_properties};

/// For each batch its first key and its checksum, then a checksum of the schema, all as 16 hexadecimal digits. The
/// fixed width lets a lookup search it without parsing it.
const INDEX_KEY: &str = "chessland.index";

fn batch_sum(batch: &RecordBatch, index: usize) -> u64 {
    batch.columns().iter().fold(index as u64, |sum, column| checksum(column, sum))
}

fn schema_sum(schema: &Schema, batches: usize) -> u64 {
    let metadata: std::collections::BTreeMap<_, _> = schema.metadata().iter().collect();
    let texts = metadata
        .into_iter()
        .flat_map(|(key, value)| [key, value])
        .chain(schema.fields().iter().map(|field| field.name()));
    texts.fold(batches as u64, |sum, text| xxh3_64_with_seed(text.as_bytes(), sum))
}

pub(super) fn keys(batch: &RecordBatch) -> &[u64] {
    batch.column(0).as_primitive::<UInt64Type>().values()
}

pub(super) struct IndexedWriter {
    writer: FileWriter<io::BufWriter<File>>,
    copy: Option<ArrowWriter<File>>,
    /// Each batch's first key and checksum.
    batches: Vec<(u64, u64)>,
}

impl IndexedWriter {
    /// With a file for a Parquet copy, if one is wanted.
    pub fn new(file: File, parquet: Option<File>, schema: &SchemaRef) -> io::Result<Self> {
        let properties = parquet_properties(schema).set_max_row_group_row_count(Some(1 << 19)).build();
        let copy = parquet
            .map(|file| ArrowWriter::try_new(file, schema.clone(), Some(properties)))
            .transpose()
            .map_err(parquet_io)?;
        Ok(Self { writer: FileWriter::try_new_buffered(file, schema).map_err(arrow_io)?, copy, batches: Vec::new() })
    }

    /// The batch must have rows, and its first key must be above the last batch's last.
    pub fn write(&mut self, batch: &RecordBatch) -> io::Result<()> {
        self.batches.push((keys(batch)[0], batch_sum(batch, self.batches.len())));
        self.copy.as_mut().map_or(Ok(()), |copy| copy.write(batch)).map_err(parquet_io)?;
        self.writer.write(batch).map_err(arrow_io)
    }

    pub fn finish(mut self) -> io::Result<()> {
        let mut index = String::new();
        for (number, &(first, sum)) in self.batches.iter().enumerate() {
            // With the next key in the checksum, no damage to the index can send a lookup to the wrong batch unnoticed.
            let next = self.batches.get(number + 1).map_or(0, |next| next.0);
            let _ = write!(index, "{first:016x}{:016x}", sum ^ first ^ next.rotate_left(32));
        }
        let _ = write!(index, "{:016x}", schema_sum(self.writer.schema(), self.batches.len()));
        self.writer.write_metadata(INDEX_KEY, index);
        self.writer.into_inner().map_err(arrow_io)?.into_inner()?;
        self.copy.map(ArrowWriter::close).transpose().map_err(parquet_io)?;
        Ok(())
    }
}

pub(super) struct Indexed {
    pub path: PathBuf,
    pub run: Run,
    file: ArrowFile,
    content: Buffer,
    index: Buffer,
    /// The batches that lookups have checked.
    checked: Vec<OnceLock<Box<RecordBatch>>>,
}

impl Indexed {
    /// `what` names the table for an error.
    pub fn open(path: &Path, what: &str) -> Result<Self, TableError> {
        let invalid = |problem: String| TableError::invalid(path, problem);
        let file = ArrowFile::open(File::open(path).map_err(TableError::io(path))?, INDEX_KEY).map_err(invalid)?;
        let (Some(run), Some(index)) = (Run::of(&file.schema, path)?, file.note.clone()) else {
            return Err(invalid(format!("this is not {what} as `chessland book` writes it")));
        };
        let (batches, content) = (file.batch_count(), file.map().map_err(invalid)?);
        let table = Self {
            path: path.to_owned(),
            run,
            file,
            content,
            index,
            checked: (0..batches).map(|_| OnceLock::new()).collect(),
        };
        if table.index.len() != 32 * batches + 16 || table.word(2 * batches) != schema_sum(table.schema(), batches) {
            return Err(table.damaged("its footer"));
        }
        Ok(table)
    }

    pub fn schema(&self) -> &SchemaRef {
        &self.file.schema
    }

    pub fn damaged(&self, part: &str) -> TableError {
        TableError::invalid(&self.path, format!("the file is damaged ({part} fails its checksum)"))
    }

    fn word(&self, number: usize) -> u64 {
        let digits = self.index.get(16 * number..16 * number + 16).and_then(|digits| str::from_utf8(digits).ok());
        digits.and_then(|digits| u64::from_str_radix(digits, 16).ok()).unwrap_or(0)
    }

    fn check(&self, number: usize, batch: Result<RecordBatch, String>) -> Result<RecordBatch, TableError> {
        let batch = batch.map_err(|problem| TableError::invalid(&self.path, problem))?;
        let next = if number + 1 < self.checked.len() { self.word(2 * number + 2) } else { 0 };
        let is_sound =
            batch_sum(&batch, number) ^ self.word(2 * number) ^ next.rotate_left(32) == self.word(2 * number + 1);
        if is_sound { Ok(batch) } else { Err(self.damaged(&format!("batch {number}"))) }
    }

    /// The batch that would hold a key, and the key's rows in it.
    pub fn find(&self, key: u64) -> Result<Option<(&RecordBatch, std::ops::Range<usize>)>, TableError> {
        let (mut low, mut high) = (0, self.checked.len());
        while high - low > 1 {
            let middle = low.midpoint(high);
            (low, high) = if self.word(2 * middle) <= key { (middle, high) } else { (low, middle) };
        }
        let Some(cell) = self.checked.get(low) else { return Ok(None) };
        let batch = match cell.get() {
            Some(batch) => batch,
            None => {
                let batch = self.check(low, self.file.batch_in(&self.content, low))?;
                cell.get_or_init(|| Box::new(batch))
            }
        };
        let first = keys(batch).partition_point(|&other| other < key);
        let count = keys(batch)[first..].iter().take_while(|&&other| other == key).count();
        Ok((count > 0).then_some((&**batch, first..first + count)))
    }

    /// Every batch in order. Each one's pages are released when it is dropped.
    pub fn batches(&self) -> impl Iterator<Item = Result<RecordBatch, TableError>> {
        (0..self.checked.len()).map(|number| self.check(number, self.file.batch(number)))
    }
}
