//! What a question gives.

use std::{cmp::Ordering, io::Write, sync::Arc};

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field, Schema};

use super::Question;
use crate::{
    scan::Summary,
    table::{Cell, Example, Format, LongTable, RowBuilder, Run, TableFormat, parquet_properties},
};

const COUNTS: [&str; 5] = ["plies", "games", "wins", "draws", "losses"];
const EXAMPLES: [&str; 2] = ["example", "example_ply"];

/// A row for each group, in the order of the groups' values, with null last.
#[derive(Clone, Debug)]
pub struct Answer {
    #[doc(hidden)]
    pub question: Question,
    #[doc(hidden)]
    pub rows: Vec<AnswerRow>,
    /// The plies that match, and the games that have one.
    #[doc(hidden)]
    pub plies: u64,
    #[doc(hidden)]
    pub games: u64,
    #[doc(hidden)]
    pub run: Run,
    summary: Summary,
}

#[derive(Clone, Debug)]
pub struct AnswerRow {
    pub(super) key: Box<[u8]>,
    pub plies: u64,
    pub games: u64,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub means: Vec<Option<Mean>>,
    /// The first game, and its first ply in the group.
    pub example: Option<(Example, u32)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Mean {
    pub value: f64,
    /// The standard error, with each game as one observation. One game alone has none.
    pub error: Option<f64>,
    /// How many values it is the mean of.
    pub plies: u64,
}

impl AnswerRow {
    /// The group's value of each expression that the question groups by.
    pub fn values(&self) -> impl Iterator<Item = Cell<'_>> {
        Cell::decode(&self.key)
    }

    /// The points that the games gave the mover, from 0 to 1.
    pub fn score(&self) -> Option<f64> {
        (self.games > 0).then(|| (self.wins as f64 + self.draws as f64 / 2.0) / self.games as f64)
    }

    fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        let counts = [self.plies, self.games, self.wins, self.draws, self.losses].map(|count| Cell::Int(count as i64));
        let means = self.means.iter().map(|mean| mean.map_or(Cell::Null, |mean| Cell::Float(mean.value)));
        let example = self
            .example
            .as_ref()
            .map_or([Cell::Null; 2], |(game, ply)| [Cell::Text(&game.label), Cell::Int((*ply).into())]);
        self.values().chain(counts).chain(means).chain(example)
    }
}

fn by_values(one: &AnswerRow, other: &AnswerRow) -> Ordering {
    one.values().zip(other.values()).map(|(a, b)| a.order(b)).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

impl Answer {
    pub(super) fn new(question: Question, mut rows: Vec<AnswerRow>, games: u64, summary: Summary, run: Run) -> Self {
        rows.sort_unstable_by(by_values);
        Self { question, plies: rows.iter().map(|row| row.plies).sum(), rows, games, run, summary }
    }

    /// What the scan read, and its warnings.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// Keeps only this many groups, those with the most plies, largest first.
    pub fn top(mut self, groups: usize) -> Self {
        self.rows.sort_by_key(|row| std::cmp::Reverse(row.plies));
        self.rows.truncate(groups);
        self
    }

    /// A column for each expression that it groups by; `plies`, `games`, `wins`, `draws` and `losses`; a column for each
    /// mean; and `example` and `example_ply`. A name that is taken gets `by_` or `mean_` before it.
    pub fn table(&self) -> RecordBatch {
        let mut taken: Vec<String> = COUNTS.into_iter().chain(EXAMPLES).map(String::from).collect();
        let mut field = |name: &str, prefix: &str, kind| {
            let mut name = name.to_owned();
            while taken.iter().any(|taken| taken.eq_ignore_ascii_case(&name)) {
                name.insert_str(0, prefix);
            }
            taken.push(name.clone());
            Field::new(name, kind, true)
        };
        let mut fields: Vec<Field> =
            self.question.by.iter().map(|by| field(by.name(), "by_", by.kind().in_arrow())).collect();
        fields.extend(COUNTS.map(|name| Field::new(name, DataType::Int64, false)));
        fields.extend(self.question.means.iter().map(|mean| field(mean.name(), "mean_", DataType::Float64)));
        fields.extend([Field::new(EXAMPLES[0], DataType::Utf8, true), Field::new(EXAMPLES[1], DataType::Int64, true)]);
        let mut run = self.run.clone();
        run.filters.extend(self.question.condition.as_ref().map(|condition| format!("--where {condition}")));
        let mut table = RowBuilder::new(Arc::new(Schema::new_with_metadata(fields, run.metadata(Format::Answer))));
        self.rows.iter().for_each(|row| table.push(row.cells()));
        table.take()
    }

    /// Writes the [`table`](Self::table).
    pub fn write(&self, format: TableFormat, out: impl Write + Send) -> std::io::Result<()> {
        let table = self.table();
        let properties = parquet_properties(table.schema_ref()).build();
        let writer = LongTable::new(Box::new(out), format, table.schema(), properties, 1 << 20, None)?;
        writer.hand_in(0, table)?;
        writer.finish()
    }
}
