//! A small table from an Arrow, Parquet or CSV file, read by column name whatever types its writer chose.

use std::{
    cell::Cell,
    fmt::Display,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    str::FromStr,
};

use arrow_array::{Array, StringArray, cast::AsArray};
use arrow_schema::DataType;

use crate::table::{Run, TableError, guarded, read_table};

/// No column may sum to more than this, so that sums over rows, and over merged runs, cannot overflow.
const MAX_TOTAL: u64 = 1 << 58;

/// A table with every value as text.
pub struct Sheet {
    path: PathBuf,
    /// The run that wrote it, if chessland did.
    pub run: Option<Run>,
    columns: Vec<(String, StringArray)>,
    rows: usize,
    /// For a CSV file, the line of each row.
    lines: Vec<u64>,
    decimal_mark: char,
}

/// One column of a [`Sheet`].
pub struct Column<'a> {
    sheet: &'a Sheet,
    name: &'a str,
    values: &'a StringArray,
    total: Cell<u64>,
}

impl Sheet {
    /// Reads a file of any of the three kinds. A CSV file's header is its first row that has a column named `key`.
    pub fn open(path: &Path, key: &str) -> Result<Self, TableError> {
        let mut file = File::open(path).map_err(TableError::io(path))?;
        let mut bytes = Vec::new();
        file.by_ref().take(6).read_to_end(&mut bytes).map_err(TableError::io(path))?;
        if bytes.starts_with(b"PAR1") || bytes.starts_with(b"ARROW1") {
            return Self::from_arrow(path);
        }
        // Far above any table of counts, and far below an archive given by mistake.
        const MAX_CSV: u64 = 256 << 20;
        if file.take(MAX_CSV).read_to_end(&mut bytes).map_err(TableError::io(path))? as u64 == MAX_CSV {
            return Err(TableError::invalid(path, "not an Arrow or Parquet file, and too large for a CSV table"));
        }
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        b",;\t|".iter().find_map(|&delimiter| Self::from_csv(path, &text, delimiter, key)).unwrap_or_else(|| {
            Err(TableError::invalid(path, format!("not an Arrow or Parquet file, nor a CSV table with a {key} column")))
        })
    }

    /// Where a folder keeps a table: in `STEM.arrow`, or else in its Parquet copy.
    pub fn find(folder: &Path, stem: &str) -> Option<PathBuf> {
        ["arrow", "parquet"].into_iter().map(|kind| folder.join(format!("{stem}.{kind}"))).find(|path| path.exists())
    }

    /// A table of an output folder, if it is there.
    pub fn in_folder(folder: &Path, stem: &str) -> Result<Option<Self>, TableError> {
        Self::find(folder, stem).map(|path| Self::from_arrow(&path)).transpose()
    }

    fn from_arrow(path: &Path) -> Result<Self, TableError> {
        let (table, run) = read_table(path)?;
        let mut columns = Vec::new();
        for (field, values) in table.schema_ref().fields().iter().zip(table.columns()) {
            if arrow_cast::can_cast_types(field.data_type(), &DataType::Utf8) {
                let text = guarded(|| arrow_cast::cast(values, &DataType::Utf8));
                let text = text.map_err(|problem| TableError::invalid(path, problem))?;
                columns.push((field.name().trim().to_lowercase(), text.as_string().clone()));
            }
        }
        Ok(Self { path: path.to_owned(), run, columns, rows: table.num_rows(), lines: Vec::new(), decimal_mark: '.' })
    }

    /// `None` if no row, split at this delimiter, is the header.
    fn from_csv(path: &Path, text: &str, delimiter: u8, key: &str) -> Option<Result<Self, TableError>> {
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
        let mut records = reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
        let is_header = |record: &csv::StringRecord| {
            record.iter().any(|name| name.eq_ignore_ascii_case(key)) && filled(record).count() > 1
        };
        let header = records.by_ref().take(100).find(is_header)?;
        let rows: Vec<_> = records.filter(|row| filled(row).next().is_some() && *row != header).collect();
        // A record's position is where the one before it ended, ahead of any blank lines.
        let line = |at: &csv::Position| {
            let gap = text.as_bytes().iter().skip(at.byte() as usize).take_while(|byte| b"\r\n".contains(byte));
            at.line() + gap.filter(|&&byte| byte == b'\n').count() as u64
        };
        let lines: Vec<u64> = rows.iter().map(|row| row.position().map_or(0, line)).collect();
        // A stray delimiter, as in 1,244, would shift the values after it into the wrong columns.
        let named = |index| header.get(index).is_some_and(|name| index == 0 || !name.is_empty());
        if let Some((_, line)) = rows.iter().zip(&lines).find(|(row, _)| !filled(row).all(named)) {
            return Some(Err(TableError::invalid(path, format!("line {line} has a value in no named column"))));
        }
        let column = |index| StringArray::from_iter_values(rows.iter().map(|row| row.get(index).unwrap_or("")));
        let columns = header.iter().enumerate().map(|(index, name)| (name.to_lowercase(), column(index))).collect();
        let decimal_mark = if delimiter == b';' { ',' } else { '.' };
        Some(Ok(Self { path: path.to_owned(), run: None, columns, rows: rows.len(), lines, decimal_mark }))
    }

    pub fn rows(&self) -> std::ops::Range<usize> {
        0..self.rows
    }

    pub fn optional(&self, name: &str) -> Option<Column<'_>> {
        let (name, values) = self.columns.iter().find(|(found, _)| found == name)?;
        Some(Column { sheet: self, name, values, total: Cell::new(0) })
    }

    /// The columns with these names, each of which must be there exactly once.
    pub fn columns<const N: usize>(&self, names: [&str; N]) -> Result<[Column<'_>; N], TableError> {
        for name in names {
            match self.columns.iter().filter(|(found, _)| found == name).count() {
                1 => {}
                0 => return Err(self.invalid(format!("no column {name}: this table needs {}", names.join(", ")))),
                _ => return Err(self.invalid(format!("more than one column is named {name}"))),
            }
        }
        Ok(names.map(|name| self.optional(name).expect("each name was just found")))
    }

    pub fn invalid(&self, problem: impl ToString) -> TableError {
        TableError::invalid(&self.path, problem)
    }
}

/// The indices of a record's fields that are not empty.
fn filled(record: &csv::StringRecord) -> impl Iterator<Item = usize> {
    record.iter().enumerate().filter(|(_, field)| !field.is_empty()).map(|(index, _)| index)
}

impl<'a> Column<'a> {
    /// The value, unless it is null.
    pub fn get(&self, row: usize) -> Option<&'a str> {
        self.values.is_valid(row).then(|| self.values.value(row))
    }

    /// The value, or nothing for null.
    pub fn text(&self, row: usize) -> &'a str {
        self.get(row).unwrap_or("")
    }

    /// The value as a `T`, which the error calls `what`.
    pub fn parse<T: FromStr>(&self, row: usize, what: &str) -> Result<T, TableError> {
        self.text(row).to_ascii_lowercase().parse().map_err(|_| self.is_not(row, what))
    }

    /// A measurement, or `None` if it is missing or infinite.
    pub fn number(&self, row: usize) -> Result<Option<f64>, TableError> {
        let number: Option<f64> = self.get(row).map(|_| self.parse(row, "a number")).transpose()?;
        Ok(number.filter(|number| number.is_finite()))
    }

    pub fn flag(&self, row: usize) -> Result<bool, TableError> {
        match self.text(row).to_lowercase().as_str() {
            "true" | "t" | "yes" | "y" | "1" => Ok(true),
            "false" | "f" | "no" | "n" | "0" => Ok(false),
            _ => Err(self.is_not(row, "true or false")),
        }
    }

    /// A count that will be added to the column's others.
    pub fn count(&self, row: usize) -> Result<u64, TableError> {
        let count = whole_number(self.text(row), self.sheet.decimal_mark)
            .ok_or_else(|| self.is_not(row, "clearly a whole number: write it in plain digits"))?;
        self.total.set(self.total.get().saturating_add(count));
        if self.total.get() > MAX_TOTAL { Err(self.is_not(row, "a believable count")) } else { Ok(count) }
    }

    /// A whole number below a limit.
    pub fn index(&self, row: usize, limit: usize) -> Result<usize, TableError> {
        let index = whole_number(self.text(row), self.sheet.decimal_mark).filter(|&index| index < limit as u64);
        index.map(|index| index as usize).ok_or_else(|| self.is_not(row, format!("a whole number below {limit}")))
    }

    fn is_not(&self, row: usize, what: impl Display) -> TableError {
        let place = self.sheet.lines.get(row).map_or_else(|| format!("row {}", row + 1), |line| format!("line {line}"));
        let value: String = self.text(row).chars().take(40).collect();
        self.sheet.invalid(format!("{place}, column {}: {value:?} is not {what}", self.name))
    }
}

/// Reads `1244`, `1244.0` and `1,244`, but not `1.000`, which may be one or a thousand.
fn whole_number(text: &str, decimal_mark: char) -> Option<u64> {
    if let Some((mantissa, exponent)) = text.split_once(['e', 'E']) {
        // A spreadsheet's `1.2E+03` has lost digits, and `1.244E+03` has not.
        let (whole, fraction) = mantissa.split_once(decimal_mark).unwrap_or((mantissa, ""));
        let (digits, rest) = fraction.split_at_checked(exponent.parse().ok()?)?;
        return rest.bytes().all(|digit| digit == b'0').then(|| format!("{whole}{digits}").parse().ok())?;
    }
    let text = match text.split_once(decimal_mark) {
        Some((whole, zeros)) if zeros.len() != 3 && zeros.bytes().all(|digit| digit == b'0') => whole,
        Some(_) => return None,
        None => text,
    };
    let groups: Vec<&str> = text.split([',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}']).collect();
    let grouped = groups.len() == 1
        || (matches!(groups[0].as_bytes(), [b'1'..=b'9', rest @ ..] if rest.len() < 3)
            && groups[1..].iter().all(|group| group.len() == 3));
    grouped.then(|| groups.concat().parse().ok())?
}

#[cfg(test)]
mod tests {
    use super::whole_number;

    #[test]
    fn counts_are_read_as_spreadsheets_write_them_and_never_guessed() {
        for text in ["1244", "1244.0", "1244.00", "1,244", "1 244", "1'244", "1,244.00", "1.244E+03", "1.24400e3"] {
            assert_eq!(whole_number(text, '.'), Some(1244), "{text}");
        }
        assert_eq!(whole_number("1.244", ','), Some(1244));
        for text in ["", "1.000", "1.244", "12,44", "0,244", "-3", "1.2E+08", "99999999999999999999"] {
            assert_eq!(whole_number(text, '.'), None, "{text}");
        }
    }
}
