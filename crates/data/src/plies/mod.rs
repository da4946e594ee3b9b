//! The table of plies itself, as a stream: for other tools, and for training.

mod balance;
mod deliver;
mod flip;
mod gathered;
mod picker;
mod shuffle;

use std::{path::PathBuf, sync::Arc};

use arrow_schema::{Field, Schema, SchemaRef};

use crate::{
    ask::{Condition, Expression, ExpressionError, columns},
    scan::ScanError,
};

/// Which plies to export, and with which columns.
#[derive(Clone, Debug)]
pub struct Plies {
    condition: Option<Condition>,
    columns: Vec<Expression>,
    per_game: Option<usize>,
    balance: Option<Expression>,
    per_group: Option<u64>,
    shuffle: bool,
    flip: bool,
    seed: u64,
    memory: u64,
    temp_dir: Option<PathBuf>,
}

fn named<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<Expression> {
    names.into_iter().map(|name| name.parse().expect("a column's name is an expression")).collect()
}

impl Default for Plies {
    /// Every ply in order, with the [default columns](Self::DEFAULT_COLUMNS).
    fn default() -> Self {
        Self {
            condition: None,
            columns: named(Self::DEFAULT_COLUMNS),
            per_game: None,
            balance: None,
            per_group: None,
            shuffle: false,
            flip: false,
            seed: 0,
            memory: 512 << 20,
            temp_dir: None,
        }
    }
}

impl Plies {
    /// The columns that it has unless others are asked for.
    pub const DEFAULT_COLUMNS: [&str; 9] = ["game", "ply", "color", "role", "uci", "elo", "clock", "eval", "score"];

    /// Every column there is.
    pub fn all_columns() -> Vec<Expression> {
        named(columns().iter().map(|column| column.name))
    }

    /// Columns as `--columns` lists them, where a list may start with `all` or `default`.
    #[doc(hidden)]
    pub fn named_columns(lists: &[String]) -> Result<Vec<Expression>, ExpressionError> {
        let mut columns = Vec::new();
        for list in lists {
            let (first, rest) = list.split_once(',').unwrap_or((list, ""));
            match first.trim().to_lowercase().as_str() {
                "all" => columns.extend(Self::all_columns()),
                "default" => columns.extend(named(Self::DEFAULT_COLUMNS)),
                _ => {
                    columns.extend(Expression::list(list)?);
                    continue;
                }
            }
            if !rest.is_empty() {
                columns.extend(Expression::list(rest)?);
            }
        }
        Ok(columns)
    }

    /// Only the plies on which a condition is true.
    pub fn matching(self, condition: Condition) -> Self {
        Self { condition: Some(condition), ..self }
    }

    /// These columns. Any expression can be one.
    pub fn columns(self, columns: impl IntoIterator<Item = Expression>) -> Self {
        Self { columns: columns.into_iter().collect(), ..self }
    }

    /// At most this many of each game's matching plies, chosen by the seed.
    pub fn per_game(self, plies: usize) -> Self {
        Self { per_game: Some(plies), ..self }
    }

    /// The same number of rows for each value of an expression, chosen by the seed: `per_group` if given, and else as
    /// many as the rarest value has. Rows where it is null are left out. The inputs are read twice.
    pub fn balance(self, by: Expression, per_group: Option<u64>) -> Self {
        Self { balance: Some(by), per_group, ..self }
    }

    /// In an order chosen by the seed. Rows that do not fit in [`memory`](Self::memory) wait on disk.
    pub fn shuffle(self, shuffle: bool) -> Self {
        Self { shuffle, ..self }
    }

    /// Turns the board when Black moves, so that the mover always plays up it. Conditions still see the real board.
    pub fn flip(self, flip: bool) -> Self {
        Self { flip, ..self }
    }

    /// The seed of every choice. The same seed gives the same rows on any number of threads.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many bytes of rows a shuffle may hold.
    pub fn memory(self, memory: u64) -> Self {
        Self { memory, ..self }
    }

    /// Where a shuffle keeps the rest: by default beside the files that it writes, or in the system's temporary folder.
    pub fn temp_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { temp_dir: Some(folder.into()), ..self }
    }

    /// The columns' names and types. It is an error if two have one name, or if one cannot be flipped.
    pub fn schema(&self) -> Result<SchemaRef, ScanError> {
        let mut fields: Vec<Field> = Vec::new();
        for column in &self.columns {
            if fields.iter().any(|field| field.name().eq_ignore_ascii_case(column.name())) {
                return Err(ScanError::misuse(column.refuse("two columns have this name: add `as NAME` to one")));
            } else if self.flip && column.flip().is_none() {
                return Err(ScanError::misuse(
                    column.refuse("this is made from squares, and cannot be flipped: export the columns that it uses"),
                ));
            }
            fields.push(Field::new(column.name(), column.kind().in_arrow(), true));
        }
        if fields.is_empty() {
            Err(ScanError::misuse("name at least one column"))
        } else {
            Ok(Arc::new(Schema::new(fields)))
        }
    }
}
