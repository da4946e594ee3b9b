//! Works out a node on a list of rows. Each argument is worked out only on the rows that need it.

use std::cmp::Ordering;

use super::{
    arithmetic::{self, Operand, map, sort_key},
    error::Problem,
    frame::Frame,
    like::is_like,
    tree::{Comparison, Node, Op},
    values,
    vector::{Type, Vector},
};
use crate::needs::Stage;

/// The rows of a list that are still to be settled, and their places in that list.
struct Open {
    rows: Vec<u32>,
    places: Vec<u32>,
}

impl Open {
    fn all(rows: &[u32]) -> Self {
        Self { rows: rows.to_vec(), places: (0..rows.len() as u32).collect() }
    }

    /// Those of them at whose index a test holds.
    fn only(&self, test: impl Fn(usize) -> bool) -> Self {
        let passes = Vector::full((0..self.rows.len()).map(|index| test(index).into()).collect());
        Self { rows: passes.keep(&self.rows), places: passes.keep(&self.places) }
    }

    fn put(&self, values: &Vector, into: &mut Vector) {
        self.places.iter().enumerate().for_each(|(index, &place)| into.set(place as usize, values.get(index)));
    }
}

impl Frame<'_> {
    /// The rows on which a condition is true.
    pub(super) fn select(&mut self, condition: &Node, mut rows: Vec<u32>) -> Result<Vec<u32>, Problem> {
        if let Op::And = condition.op {
            for part in &condition.args {
                rows = self.select(part, rows)?;
            }
            return Ok(rows);
        }
        Ok(self.evaluate(condition, &rows)?.keep(&rows))
    }

    pub(super) fn evaluate(&mut self, node: &Node, rows: &[u32]) -> Result<Vector, Problem> {
        if rows.is_empty() {
            return Ok(Vector::default());
        }
        let is_of_the_game = node.stage > Stage::Constant && node.stage < Stage::Ply;
        if is_of_the_game && !node.args.is_empty() && rows.len() > self.games.len() {
            return self.once_for_each_game(node, rows);
        }
        let args = &node.args;
        Ok(match &node.op {
            Op::Value(value) => Vector::repeat(*value, rows.len()),
            Op::Text(text) => Vector::repeat(Some(self.words.number(text)), rows.len()),
            Op::Column { column, after } => column.read(self, rows, *after),
            Op::Tag(name) => self.each_game(rows, &|game, words| Some(words.number(&game.tags().get(name)?))),
            Op::And => self.junction(args, 0, rows)?,
            Op::Or => self.junction(args, 1, rows)?,
            Op::Coalesce => self.coalesce(args, rows)?,
            Op::Case => self.case(args, rows)?,
            Op::Shift(distance) => self.shift(&args[0], *distance, rows)?,
            Op::Holds(turns) => self.holds(&args[0], *turns, rows)?,
            Op::Ever | Op::SoFar => self.tally(&args[0], matches!(node.op, Op::Ever), rows)?,
            _ => {
                let mut vector = self.evaluate(&args[0], rows)?;
                self.apply(node, &mut vector, rows)?;
                vector
            }
        })
    }

    /// Turns the values of a node's first argument into its own.
    fn apply(&mut self, node: &Node, vector: &mut Vector, rows: &[u32]) -> Result<(), Problem> {
        let (kernel, kind, others) = (self.kernel, node.args[0].kind, &node.args[1..]);
        let failed = |reason| Problem::at(&node.span, reason);
        match node.op {
            Op::Cast => arithmetic::cast(kernel, kind, node.kind, vector).map_err(failed)?,
            Op::Not => map(kernel, vector, |value| (value == 0).into()),
            Op::IsNull => *vector = Vector::full((0..rows.len()).map(|index| vector.is_null(index).into()).collect()),
            Op::Compare(comparison) => self.compare(comparison, kind, vector, &others[0], rows)?,
            Op::In => *vector = self.is_among(kind, vector, others, rows)?,
            Op::Like { ignores_case } => {
                let patterns = self.evaluate(&others[0], rows)?;
                self.on_texts(vector, &patterns, |text, pattern| match ignores_case {
                    true => is_like(&text.to_lowercase(), &pattern.to_lowercase()).into(),
                    false => is_like(text, pattern).into(),
                });
            }
            Op::Arithmetic(operation) => {
                let right = self.operand(&others[0], rows)?;
                arithmetic::calculate(kernel, operation, node.kind, vector, &right).map_err(failed)?;
            }
            Op::Negate => arithmetic::negate(kind, vector).map_err(failed)?,
            Op::Complement => map(kernel, vector, |value| !value),
            Op::Abs => arithmetic::abs(kind, vector).map_err(failed)?,
            Op::Floor => arithmetic::floor(kernel, kind, vector),
            Op::Round(places) => arithmetic::round(kind, places, node.kind, vector).map_err(failed)?,
            Op::BitCount => map(kernel, vector, |value| value.count_ones().into()),
            Op::Extreme(way) => {
                for other in others {
                    let other = self.evaluate(other, rows)?;
                    self.keep_extreme(way, kind, vector, &other);
                }
            }
            Op::Squares => (0..rows.len()).for_each(|index| {
                let set = vector.get(index).and_then(|word| match word {
                    0..64 => Some(1 << word),
                    _ => values::squares(self.words.text(word)).ok(),
                });
                vector.set(index, set.map(|set| set as i64));
            }),
            Op::Relative => vector.values.iter_mut().zip(rows).for_each(|(set, &row)| {
                *set = std::hint::select_unpredictable(self.mover(row).is_white(), *set, set.swap_bytes());
            }),
            Op::Attacks { after } => {
                self.ensure_boards(rows);
                for (set, &row) in vector.values.iter_mut().zip(rows) {
                    *set = self.boards.values[row as usize + usize::from(after)].attacks(*set as u64) as i64;
                }
            }
            _ => unreachable!("`evaluate` does the rest"),
        }
        Ok(())
    }

    fn operand(&mut self, node: &Node, rows: &[u32]) -> Result<Operand, Problem> {
        Ok(match &node.op {
            Op::Value(Some(value)) => Operand::Constant(*value),
            Op::Text(text) => Operand::Constant(self.words.number(text)),
            _ => Operand::Each(self.evaluate(node, rows)?),
        })
    }

    fn once_for_each_game(&mut self, node: &Node, rows: &[u32]) -> Result<Vector, Problem> {
        let runs: Vec<_> = self.by_game(rows).map(|(_, range)| range).collect();
        let firsts: Vec<u32> = runs.iter().map(|run| rows[run.start]).collect();
        let once = self.evaluate(node, &firsts)?;
        let mut each =
            Vector { values: Vec::with_capacity(rows.len()), nulls: once.nulls.as_ref().map(|_| Vec::new()) };
        for (index, run) in runs.iter().enumerate() {
            each.values.resize(run.end, once.values[index]);
            each.nulls.iter_mut().for_each(|nulls| nulls.resize(run.end, once.is_null(index)));
        }
        Ok(each)
    }

    /// Replaces each text by a number made from it and the text beside it. A repeated pair is done once.
    fn on_texts(&self, left: &mut Vector, right: &Vector, join: impl Fn(&str, &str) -> i64) {
        left.add_nulls(right);
        let mut last = ((-1, -1), 0);
        for index in 0..left.values.len() {
            let Some(pair) = left.get(index).zip(right.get(index)) else { continue };
            if pair != last.0 {
                last = (pair, join(self.words.text(pair.0), self.words.text(pair.1)));
            }
            left.values[index] = last.1;
        }
    }

    fn compare(
        &mut self,
        comparison: Comparison,
        kind: Type,
        left: &mut Vector,
        right: &Node,
        rows: &[u32],
    ) -> Result<(), Problem> {
        let right = if kind == Type::Text && !matches!(comparison, Comparison::Equal | Comparison::Unequal) {
            let right = self.evaluate(right, rows)?;
            self.on_texts(left, &right, |left, right| left.cmp(right) as i64);
            Operand::Constant(Ordering::Equal as i64)
        } else {
            self.operand(right, rows)?
        };
        arithmetic::compare(self.kernel, comparison, kind, left, right);
        Ok(())
    }

    fn is_among(&mut self, kind: Type, subject: &Vector, items: &[Node], rows: &[u32]) -> Result<Vector, Problem> {
        let mut found = Vector::repeat(Some(0), rows.len());
        for item in items {
            let mut equal = subject.clone();
            self.compare(Comparison::Equal, kind, &mut equal, item, rows)?;
            match &equal.nulls {
                None => found.values.iter_mut().zip(&equal.values).for_each(|(found, equal)| *found |= equal),
                Some(nulls) => {
                    let equal = equal.values.iter().zip(nulls).map(|(equal, &null)| equal & i64::from(!null));
                    found.values.iter_mut().zip(equal).for_each(|(found, equal)| *found |= equal);
                }
            }
            found.add_nulls(&equal);
        }
        // A match outranks an unknown.
        found.nulls.iter_mut().flatten().zip(&found.values).for_each(|(null, found)| *null &= *found == 0);
        Ok(found)
    }

    fn keep_extreme(&self, way: Ordering, kind: Type, best: &mut Vector, other: &Vector) {
        for index in 0..best.values.len() {
            let order = match (other.get(index), best.get(index)) {
                (None, _) => continue,
                (_, None) => way,
                (Some(new), Some(old)) if kind == Type::Text => self.words.text(new).cmp(self.words.text(old)),
                (Some(new), Some(old)) => sort_key(kind, new).cmp(&sort_key(kind, old)),
            };
            if order == way {
                best.set(index, other.get(index));
            }
        }
    }

    /// `and`, which a false condition decides, or `or`, which a true one does.
    fn junction(&mut self, conditions: &[Node], deciding: i64, rows: &[u32]) -> Result<Vector, Problem> {
        let (mut open, mut is_unknown) = (Open::all(rows), Vec::new());
        for condition in conditions {
            let mut values = self.evaluate(condition, &open.rows)?;
            if let Some(nulls) = &values.nulls {
                is_unknown.resize(rows.len(), false);
                open.places.iter().zip(nulls).for_each(|(&place, null)| is_unknown[place as usize] |= null);
            }
            map(self.kernel, &mut values, |value| (value != deciding).into());
            if let Some(nulls) = values.nulls.take() {
                values.values.iter_mut().zip(nulls).for_each(|(is_open, null)| *is_open |= i64::from(null));
            }
            open = Open { rows: values.keep(&open.rows), places: values.keep(&open.places) };
        }
        let mut answer = Vector::repeat(Some(deciding), rows.len());
        open.places.iter().for_each(|&place| answer.values[place as usize] = 1 - deciding);
        if !is_unknown.is_empty() {
            is_unknown.iter_mut().zip(&answer.values).for_each(|(is_unknown, &value)| *is_unknown &= value != deciding);
            answer.nulls = Some(is_unknown);
        }
        Ok(answer)
    }

    fn coalesce(&mut self, args: &[Node], rows: &[u32]) -> Result<Vector, Problem> {
        let (mut answer, mut open) = (Vector::repeat(None, rows.len()), Open::all(rows));
        for arg in args {
            let values = self.evaluate(arg, &open.rows)?;
            open.put(&values, &mut answer);
            open = open.only(|index| values.is_null(index));
        }
        Ok(answer)
    }

    fn case(&mut self, args: &[Node], rows: &[u32]) -> Result<Vector, Problem> {
        let (mut answer, mut open) = (Vector::repeat(Some(0), rows.len()), Open::all(rows));
        let (branches, otherwise) = args.as_chunks();
        for [condition, value] in branches {
            let truths = self.evaluate(condition, &open.rows)?;
            let taken = open.only(|index| truths.get(index) == Some(1));
            taken.put(&self.evaluate(value, &taken.rows)?, &mut answer);
            open = open.only(|index| truths.get(index) != Some(1));
        }
        open.put(&self.evaluate(&otherwise[0], &open.rows)?, &mut answer);
        Ok(answer)
    }

    fn shift(&mut self, node: &Node, distance: i32, rows: &[u32]) -> Result<Vector, Problem> {
        let mut is_inside = Vec::with_capacity(rows.len());
        for (entry, range) in self.by_game(rows) {
            let inside = entry.first..entry.last;
            is_inside.extend(rows[range].iter().map(|row| inside.contains(&row.wrapping_add_signed(distance))));
        }
        let mut open = Open::all(rows).only(|index| is_inside[index]);
        open.rows.iter_mut().for_each(|row| *row = row.wrapping_add_signed(distance));
        let mut answer = Vector::repeat(None, rows.len());
        open.put(&self.evaluate(node, &open.rows)?, &mut answer);
        Ok(answer)
    }

    /// The condition is worked out once on every row that any of these looks at.
    fn holds(&mut self, condition: &Node, turns: u32, rows: &[u32]) -> Result<Vector, Problem> {
        let (reach, mut needed) = (2 * (turns - 1), Vec::with_capacity(rows.len()));
        for (entry, range) in self.by_game(rows) {
            let (start, own) = (needed.len(), &rows[range]);
            if own.len() as u32 == entry.last - entry.first {
                needed.extend_from_slice(own);
                continue;
            }
            // For each side, the first of its rows that is not listed yet.
            let mut next = [0; 2];
            for &row in own {
                let (next, end) = (&mut next[row as usize % 2], (row + reach + 1).min(entry.last));
                needed.extend((row.max(*next)..end).step_by(2));
                *next = row + reach + 2;
            }
            needed[start..].sort_unstable();
        }
        let truths = self.evaluate(condition, &needed)?;
        // By row: 0 for false, 1 for unknown and 2 for true, so that `and` is the least. A game's end is unknown.
        let mut levels = vec![1_u8; self.plies.len()];
        needed
            .iter()
            .enumerate()
            .for_each(|(index, &row)| levels[row as usize] = truths.get(index).map_or(1, |truth| 2 * truth as u8));
        let mut least = levels.clone();
        for (entry, _) in self.by_game(rows) {
            let (first, last) = (entry.first as usize, entry.last as usize);
            for ahead in (2..=(reach as usize).min(last - first)).step_by(2) {
                least[first..last - ahead]
                    .iter_mut()
                    .zip(&levels[first + ahead..last])
                    .for_each(|(least, &later)| *least = later.min(*least));
            }
            least[last.saturating_sub(reach as usize).max(first)..last]
                .iter_mut()
                .for_each(|least| *least = 1.min(*least));
        }
        let nulls = rows.iter().map(|&row| least[row as usize] == 1).collect();
        Ok(Vector { values: rows.iter().map(|&row| i64::from(least[row as usize] / 2)).collect(), nulls: Some(nulls) })
    }

    /// `ever`, which looks at the whole game, or `so_far`.
    fn tally(&mut self, condition: &Node, is_ever: bool, rows: &[u32]) -> Result<Vector, Problem> {
        let mut looked_at = Vec::new();
        for (entry, range) in self.by_game(rows) {
            looked_at.extend(entry.first..if is_ever { entry.last } else { rows[range.end - 1] + 1 });
        }
        let found = self.select(condition, looked_at)?;
        let before = |row: u32| found.partition_point(|&hit| hit < row);
        let mut values = Vec::with_capacity(rows.len());
        for (entry, range) in self.by_game(rows) {
            let hits = &found[before(entry.first)..before(entry.last)];
            if is_ever {
                values.resize(range.end, i64::from(!hits.is_empty()));
                continue;
            }
            let mut count = 0;
            for &row in &rows[range] {
                count += hits[count..].iter().take_while(|&&hit| hit <= row).count();
                values.push(count as i64);
            }
        }
        Ok(Vector::full(values))
    }
}
