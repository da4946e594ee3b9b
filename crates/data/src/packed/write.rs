//! Writes games' rows as Parquet or Arrow, in sealed groups.

use std::{
    io::{self, Write},
    sync::Arc,
};

use arrow_array::RecordBatch;
use arrow_ipc::writer::{FileWriter, StreamWriter};
use arrow_schema::SchemaRef;
use parquet::{
    arrow::ArrowWriter,
    basic::Encoding,
    file::{metadata::KeyValue, properties::EnabledStatistics},
};

use super::{
    Extras,
    seal::{self, Seal},
    to_batch,
};
use crate::table::{Format, Run, arrow_io, parquet_io, parquet_properties};

/// How a Parquet file says that chessland wrote it. Another tool may copy the seal into a file that it does not fit.
pub(super) const CREATOR: &str = "chessland version ";
/// The unit of skipping, of sharding, and of work for one thread.
const GROUP_ROWS: usize = 16_384;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Parquet,
    ArrowFile,
    ArrowStream,
}

enum Writer<W: Write + Send> {
    Parquet(ArrowWriter<W>),
    ArrowFile(FileWriter<W>),
    ArrowStream(StreamWriter<W>),
}

pub struct PackedWriter<W: Write + Send> {
    writer: Writer<W>,
    schema: SchemaRef,
    pending: Vec<RecordBatch>,
    seal: Seal,
}

impl<W: Write + Send> PackedWriter<W> {
    pub fn new(out: W, container: Container, extras: Extras, run: &Run) -> io::Result<Self> {
        let schema =
            Arc::new(to_batch(&[], extras).schema().as_ref().clone().with_metadata(run.metadata(Format::Games)));
        let writer = match container {
            Container::ArrowFile => Writer::ArrowFile(FileWriter::try_new(out, &schema).map_err(arrow_io)?),
            Container::ArrowStream => Writer::ArrowStream(StreamWriter::try_new(out, &schema).map_err(arrow_io)?),
            Container::Parquet => {
                let mut properties = parquet_properties(&schema)
                    .set_created_by(format!("{CREATOR}{}", env!("CARGO_PKG_VERSION")))
                    .set_column_encoding("offset".into(), Encoding::DELTA_BINARY_PACKED)
                    .set_column_encoding("moves".into(), Encoding::DELTA_LENGTH_BYTE_ARRAY);
                for column in ["offset", "moves", "fates"] {
                    properties = properties
                        .set_column_dictionary_enabled(column.into(), false)
                        .set_column_statistics_enabled(column.into(), EnabledStatistics::None);
                }
                Writer::Parquet(
                    ArrowWriter::try_new(out, schema.clone(), Some(properties.build())).map_err(parquet_io)?,
                )
            }
        };
        let seal =
            Seal { columns: schema.fields().iter().map(|field| field.name().clone()).collect(), groups: Vec::new() };
        Ok(Self { writer, schema, pending: Vec::new(), seal })
    }

    pub fn write(&mut self, mut rows: RecordBatch) -> io::Result<()> {
        while rows.num_rows() > 0 {
            let room = GROUP_ROWS - self.pending.iter().map(RecordBatch::num_rows).sum::<usize>();
            let taken = room.min(rows.num_rows());
            self.pending.push(rows.slice(0, taken));
            rows = rows.slice(taken, rows.num_rows() - taken);
            if taken == room {
                self.write_group()?;
            }
        }
        Ok(())
    }

    fn write_group(&mut self) -> io::Result<()> {
        let group =
            arrow_select::concat::concat_batches(&self.schema, &std::mem::take(&mut self.pending)).map_err(arrow_io)?;
        self.seal.add(&group);
        match &mut self.writer {
            Writer::Parquet(writer) => writer.write(&group).and_then(|()| writer.flush()).map_err(parquet_io),
            Writer::ArrowFile(writer) => writer.write(&group).map_err(arrow_io),
            Writer::ArrowStream(writer) => writer.write(&group).map_err(arrow_io),
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        if !self.pending.is_empty() {
            self.write_group()?;
        }
        let mut out = match self.writer {
            Writer::Parquet(mut writer) => {
                writer.append_key_value_metadata(KeyValue::new(seal::KEY.to_owned(), self.seal.encode()));
                writer.into_inner().map_err(parquet_io)?
            }
            Writer::ArrowFile(mut writer) => {
                writer.write_metadata(seal::KEY, self.seal.encode());
                writer.into_inner().map_err(arrow_io)?
            }
            Writer::ArrowStream(writer) => writer.into_inner().map_err(arrow_io)?,
        };
        out.flush()
    }
}
