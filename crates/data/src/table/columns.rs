//! Builds a small table from rows, a column at a time.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray};
use arrow_schema::{Field, Schema};

use super::{
    Format, Run,
    checksum::{CHECKSUM_KEY, table_checksum},
};

/// A table under construction. Every column is a function of the row.
pub struct Columns<'a, R> {
    rows: &'a [R],
    fields: Vec<Field>,
    arrays: Vec<ArrayRef>,
}

impl<'a, R> Columns<'a, R> {
    pub fn of(rows: &'a [R]) -> Self {
        Self { rows, fields: Vec::new(), arrays: Vec::new() }
    }

    pub fn text<S: AsRef<str>>(self, name: &str, value: impl Fn(&'a R) -> S) -> Self {
        let array = StringArray::from_iter_values(self.rows.iter().map(value));
        self.with(name, false, Arc::new(array))
    }

    pub fn text_or_null<S: AsRef<str>>(self, name: &str, value: impl Fn(&'a R) -> Option<S>) -> Self {
        let array: StringArray = self.rows.iter().map(value).collect();
        self.with(name, true, Arc::new(array))
    }

    /// A count that can be subtracted from another.
    pub fn signed(self, name: &str, value: impl Fn(&'a R) -> u64) -> Self {
        let array = Int64Array::from_iter_values(self.rows.iter().map(|row| value(row) as i64));
        self.with(name, false, Arc::new(array))
    }

    pub(crate) fn signed_or_null(self, name: &str, value: impl Fn(&'a R) -> Option<u64>) -> Self {
        let array: Int64Array = self.rows.iter().map(|row| Some(value(row)? as i64)).collect();
        self.with(name, true, Arc::new(array))
    }

    pub fn number_or_null(self, name: &str, value: impl Fn(&'a R) -> Option<f64>) -> Self {
        let array: Float64Array = self.rows.iter().map(value).collect();
        self.with(name, true, Arc::new(array))
    }

    pub fn flag(self, name: &str, value: impl Fn(&'a R) -> bool) -> Self {
        let array = BooleanArray::from(self.rows.iter().map(value).collect::<Vec<_>>());
        self.with(name, false, Arc::new(array))
    }

    /// With a checksum, which [`read_table`](super::read_table) holds the table to.
    pub fn finish_checked(self, run: &Run, format: Format) -> RecordBatch {
        let schema = Schema::new_with_metadata(self.fields, run.metadata(format));
        let mut table =
            RecordBatch::try_new(Arc::new(schema), self.arrays).expect("every column has a value for each row");
        let sum = table_checksum(&table);
        table.schema_metadata_mut().insert(CHECKSUM_KEY.to_owned(), sum);
        table
    }

    fn with(mut self, name: &str, nullable: bool, array: ArrayRef) -> Self {
        self.fields.push(Field::new(name, array.data_type().clone(), nullable));
        self.arrays.push(array);
        self
    }
}
