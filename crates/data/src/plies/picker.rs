//! One thread's share of the export: picks the rows of a chunk, and works out their columns.

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Plies, flip::flip, gathered::Gathered};
use crate::{
    ask::{Condition, Expression, Flip, Frame, for_each_frame, game_hash},
    cpu::Kernel,
    needs::Needs,
    pgn::Tag,
    replay::{Chunk, Depth, Game},
    scan::{Consumer, ScanError},
    table::Cell,
};

/// A chunk's rows.
pub(super) struct Picked {
    /// Absent in the pass that only counts the groups.
    pub rows: Option<RecordBatch>,
    /// When balancing, a hash of each row's group.
    pub groups: Vec<u64>,
}

pub(super) type Deliver<'a> = &'a (dyn Fn(Picked, u64) -> Result<(), ScanError> + Sync);

pub(super) struct Picker<'a> {
    pub plies: &'a Plies,
    pub schema: Option<&'a SchemaRef>,
    pub kernel: Kernel,
    pub deliver: Deliver<'a>,
}

impl Consumer for Picker<'_> {
    fn needs(&self) -> Needs {
        let Plies { condition, columns, balance, per_game, .. } = self.plies;
        let mut needs = Needs::only(Depth::Plies, if per_game.is_some() { &[Tag::White, Tag::Black] } else { &[] });
        // A column of nulls is no surprise in an export, as it is in a question.
        for column in columns.iter().filter(|_| self.schema.is_some()) {
            needs = needs.and(Needs { misses_clocks: false, misses_evals: false, ..column.needs() });
        }
        balance.iter().map(Expression::needs).chain(condition.iter().map(Condition::needs)).fold(needs, Needs::and)
    }

    fn consume(&mut self, chunk: Chunk<'_>, turn: u64) -> Result<(), ScanError> {
        let wanted = if self.schema.is_some() { &self.plies.columns[..] } else { &[] };
        let takes_all = self.plies.condition.is_none() && self.plies.per_game.is_none();
        let expected = if takes_all { chunk.batch.plies.len() } else { 0 };
        let mut columns: Vec<_> = wanted.iter().map(|column| Gathered::new(column.kind(), expected)).collect();
        let mut groups = Vec::new();
        for_each_frame(self.kernel, chunk.games().filter(Game::is_counted), |frame| {
            let rows = self.pick(frame, &mut groups)?;
            for (column, gathered) in wanted.iter().zip(&mut columns) {
                let mut values = column.evaluate(frame, &rows)?;
                flip(column.flip().filter(|_| self.plies.flip).unwrap_or(Flip::Nothing), &mut values, frame, &rows);
                gathered.push(&values, &frame.words);
            }
            Ok::<_, ScanError>(())
        })?;
        let arrays = columns.into_iter().map(Gathered::finish).collect::<Result<Vec<_>, _>>()?;
        let rows = self.schema.map(|schema| RecordBatch::try_new(schema.clone(), arrays)).transpose();
        (self.deliver)(Picked { rows: rows.map_err(ScanError::other)?, groups }, turn)
    }
}

impl Picker<'_> {
    fn pick(&self, frame: &mut Frame<'_>, groups: &mut Vec<u64>) -> Result<Vec<u32>, ScanError> {
        let mut rows = frame.rows_where(self.plies.condition.as_ref())?;
        if let Some(most) = self.plies.per_game {
            rows = sample(frame, &rows, most, self.plies.seed);
        }
        let Some(by) = &self.plies.balance else { return Ok(rows) };
        let (values, mut key, mut known) = (by.evaluate(frame, &rows)?, Vec::new(), Vec::new());
        for (index, &row) in rows.iter().enumerate() {
            let cell = frame.words.cell(by.kind(), values.get(index));
            if cell != Cell::Null {
                key.clear();
                cell.encode(&mut key);
                groups.push(xxh3_64(&key));
                known.push(row);
            }
        }
        Ok(known)
    }
}

/// At most so many rows of each game. The choice depends on the game and the seed alone.
fn sample(frame: &Frame<'_>, rows: &[u32], most: usize, seed: u64) -> Vec<u32> {
    let mut chosen = Vec::new();
    for (entry, range) in frame.by_game(rows) {
        let (start, hash) = (chosen.len(), xxh3_64_with_seed(&game_hash(&entry.game).to_le_bytes(), seed));
        chosen.extend(
            fastrand::Rng::with_seed(hash).choose_multiple(rows[range.clone()].iter().copied(), most.min(range.len())),
        );
        chosen[start..].sort_unstable();
    }
    chosen
}
