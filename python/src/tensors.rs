//! Plies as NumPy arrays, in batches of a fixed size. docs/python.md has the layout.

use std::ops::Range;

use arrow_array::{
    Array, ArrowPrimitiveType, RecordBatch,
    cast::AsArray,
    types::{Float64Type, Int64Type, UInt64Type},
};
use chessland::{Expression, ScanError, shakmaty::uci::UciMove};
use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::{prelude::*, types::PyDict};

use crate::job::Outbox;

/// No position has more.
const MOST_MOVES: usize = 218;

/// The three bits of each square's role, with pawn as 1 and king as 6, and then the other columns.
const COLUMNS: &str = "pawns | bishops | queens as low, knights | bishops | kings as middle, rooks | queens | kings as high, \
    mine, castling_rooks, en_passant_target, color = 'black' as side, move_code, game, ply, elo, opponent_elo, mate_in, \
    clock, opponent_clock, eval, score";
const SMALL: [(&str, &str); 5] =
    [("move", "move_code"), ("ply", "ply"), ("elo", "elo"), ("opponent_elo", "opponent_elo"), ("mate_in", "mate_in")];
const FLOATS: [&str; 4] = ["clock", "opponent_clock", "eval", "score"];

/// For each byte, a word that has each of its bits in a byte of its own.
const SPREAD: [u64; 256] = {
    let (mut spread, mut index) = ([0; 256], 0);
    while index < 256 * 8 {
        spread[index / 8] |= ((index as u64 / 8) >> (index % 8) & 1) << (index % 8 * 8);
        index += 1;
    }
    spread
};

#[derive(Default)]
struct Arrays {
    board: Vec<i8>,
    castling: Vec<bool>,
    en_passant: Vec<i8>,
    side: Vec<i8>,
    game: Vec<i64>,
    small: [Vec<i16>; SMALL.len()],
    floats: [Vec<f32>; FLOATS.len()],
    legal_moves: Option<Vec<i16>>,
}

pub struct Tensors {
    batch_size: usize,
    flip: bool,
    legal_moves: bool,
    /// Of every `part.1` batches, the one numbered `part.0` is wanted.
    part: (usize, usize),
    batches: usize,
    rows: usize,
    arrays: Arrays,
}

impl Tensors {
    pub fn new(batch_size: usize, flip: bool, legal_moves: bool, part: (usize, usize)) -> Self {
        Self { batch_size, flip, legal_moves, part, batches: 0, rows: 0, arrays: Arrays::default() }
    }

    pub fn columns(&self) -> Vec<Expression> {
        Expression::list(&[COLUMNS, if self.legal_moves { ", legal" } else { "" }].concat()).expect("these are columns")
    }

    fn is_wanted(&self) -> bool {
        self.batches % self.part.1 == self.part.0
    }

    pub fn add(&mut self, rows: &RecordBatch, outbox: &Outbox) -> Result<(), ScanError> {
        let mut start = 0;
        while start < rows.num_rows() {
            let end = rows.num_rows().min(start.saturating_add(self.batch_size - self.rows));
            if self.is_wanted() {
                self.arrays.add(rows, start..end, self.flip);
            }
            (self.rows, start) = (self.rows + end - start, end);
            if self.rows == self.batch_size {
                self.flush(outbox)?;
            }
        }
        Ok(())
    }

    pub fn flush(&mut self, outbox: &Outbox) -> Result<(), ScanError> {
        let (arrays, is_wanted) = (std::mem::take(&mut self.arrays), self.is_wanted() && self.rows > 0);
        (self.batches, self.rows) = (self.batches + 1, 0);
        if is_wanted { outbox.send_item(Box::new(|py| arrays.into_dict(py))) } else { Ok(()) }
    }
}

/// Appends a column's values, with `missing` for each null.
fn extend<T: ArrowPrimitiveType, V: Copy>(
    out: &mut Vec<V>,
    column: &dyn Array,
    rows: Range<usize>,
    missing: V,
    convert: impl Fn(T::Native) -> V,
) {
    let values = column.as_primitive::<T>().values()[rows.clone()].iter().map(|&value| convert(value));
    match column.nulls() {
        None => out.extend(values),
        Some(nulls) => {
            out.extend(values.zip(rows).map(|(value, row)| if nulls.is_valid(row) { value } else { missing }))
        }
    }
}

impl Arrays {
    fn add(&mut self, table: &RecordBatch, rows: Range<usize>, flip: bool) {
        let [low, middle, high, mine, rooks, passed] =
            ["low", "middle", "high", "mine", "castling_rooks", "en_passant_target"]
                .map(|name| &table[name].as_primitive::<UInt64Type>().values()[..]);
        let is_black = table["side"].as_boolean();
        self.board.reserve(64 * rows.len());
        for row in rows.clone() {
            let (occupied, kings) = (low[row] | middle[row] | high[row], !low[row] & middle[row] & high[row]);
            let negative = if is_black.value(row) && !flip { mine[row] } else { occupied ^ mine[row] };
            let bytes = [low[row], middle[row], high[row], negative].map(u64::to_le_bytes);
            let ranks: [u64; 8] = std::array::from_fn(|rank| {
                let [low, middle, high, negative] = bytes.map(|bytes| SPREAD[usize::from(bytes[rank])]);
                // Two's complement in each byte. No role is 0, so nothing carries.
                (((low | middle << 1 | high << 2) ^ (negative * 0xff)) + negative).to_le()
            });
            self.board.extend_from_slice(bytemuck::cast_slice(&ranks));
            // A rook on a higher square than its king is on the king's side.
            let rights = |side: u64| {
                let (rooks, below_king) = (rooks[row] & side, (kings & side).wrapping_sub(1));
                [rooks & !below_king != 0, rooks & below_king != 0]
            };
            self.castling.extend_from_slice([rights(occupied ^ negative), rights(negative)].as_flattened());
        }
        self.en_passant
            .extend(passed[rows.clone()].iter().map(|&set| if set == 0 { -1 } else { set.trailing_zeros() as i8 }));
        self.side.extend(rows.clone().map(|row| i8::from(is_black.value(row))));
        extend::<Int64Type, _>(&mut self.game, &table["game"], rows.clone(), 0, |game| game);
        for (out, (_, name)) in self.small.iter_mut().zip(SMALL) {
            extend::<Int64Type, _>(out, &table[name], rows.clone(), 0, |value| value as i16);
        }
        for (out, name) in self.floats.iter_mut().zip(FLOATS) {
            extend::<Float64Type, _>(out, &table[name], rows.clone(), f32::NAN, |value| value as f32);
        }
        if let Some(legal) = table.column_by_name("legal") {
            let out = self.legal_moves.get_or_insert_default();
            for row in rows {
                let end = out.len() + MOST_MOVES;
                out.extend(legal.as_string::<i32>().value(row).split(' ').filter_map(move_code));
                out.resize(end, -1);
            }
        }
    }

    fn into_dict(self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let (dict, rows) = (PyDict::new(py), self.side.len());
        dict.set_item("board", self.board.into_pyarray(py).reshape([rows, 8, 8])?)?;
        dict.set_item("castling", self.castling.into_pyarray(py).reshape([rows, 4])?)?;
        dict.set_item("en_passant", self.en_passant.into_pyarray(py))?;
        dict.set_item("side", self.side.into_pyarray(py))?;
        dict.set_item("game", self.game.into_pyarray(py))?;
        for (values, (key, _)) in self.small.into_iter().zip(SMALL) {
            dict.set_item(key, values.into_pyarray(py))?;
        }
        for (values, key) in self.floats.into_iter().zip(FLOATS) {
            dict.set_item(key, values.into_pyarray(py))?;
        }
        if let Some(legal) = self.legal_moves {
            dict.set_item("legal_moves", legal.into_pyarray(py).reshape([rows, MOST_MOVES])?)?;
        }
        Ok(dict.into_any().unbind())
    }
}

fn move_code(uci: &str) -> Option<i16> {
    let UciMove::Normal { from, to, promotion } = uci.parse().ok()? else { return None };
    Some(from as i16 + 64 * to as i16 + 4096 * promotion.map_or(0, |role| role as i16))
}
