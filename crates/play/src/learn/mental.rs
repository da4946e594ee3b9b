//! A network small enough to memorise and to work out by hand.
//!
//! Every number is a whole count of hundredths, and each unit is rounded, so a person's sum matches ours exactly.
//! The board is seen by the side that has just moved, which tells the network whose turn it is without an input.

use shakmaty::{CastlingSide, Chess, Position, Role, Square};

use super::{Model, weights::Weights};

pub(super) const INPUTS: usize = 768 + 4;
pub const HIDDEN: usize = 16;
/// The largest weight, in hundredths.
pub(super) const LARGEST: i32 = 99;

/// A fact about a position. "Mine" is the side that has just moved, and for Black the ranks are flipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Piece { mine: bool, role: Role, square: Square },
    Castling { mine: bool, side: CastlingSide },
}

impl Input {
    /// Those that hold in a position.
    pub(super) fn of(position: &Chess) -> impl Iterator<Item = Self> + '_ {
        let me = !position.turn();
        let pieces = position.board().iter().map(move |(square, piece)| Self::Piece {
            mine: piece.color == me,
            role: piece.role,
            square: me.fold_wb(square, square.flip_vertical()),
        });
        let rights = [me, !me].into_iter().flat_map(|color| CastlingSide::ALL.map(|side| (color, side)));
        let held = rights.filter(|&(color, side)| position.castles().has(color, side));
        pieces.chain(held.map(move |(color, side)| Self::Castling { mine: color == me, side }))
    }

    pub(super) fn index(self) -> usize {
        match self {
            Self::Piece { mine, role, square } => (usize::from(!mine) * 6 + role as usize - 1) * 64 + square as usize,
            Self::Castling { mine, side } => 768 + usize::from(!mine) * 2 + usize::from(side.is_queen_side()),
        }
    }
}

/// Each layer has a row for each of its inputs, and then a row of biases.
pub struct MentalNet {
    first: Vec<[i32; HIDDEN]>,
    pub second: Vec<[i32; HIDDEN]>,
    pub output: Vec<i32>,
}

/// Every step from a position to its value.
pub struct Working {
    pub inputs: Vec<Input>,
    /// The hidden layers, before negative sums become 0.
    pub first: [i32; HIDDEN],
    pub second: [i32; HIDDEN],
    /// Centipawns for the side that has just moved.
    pub value: i32,
}

impl Model for MentalNet {
    const FILE: &'static str = "mental.safetensors";
    const VERSION: u32 = 1;
    const BUILT_IN: &'static [u8] = include_bytes!("../../assets/mental.safetensors");

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        let weights = Weights::decode(bytes, Self::VERSION)?;
        let layer = |name: &str, inputs: usize, outputs: usize| {
            let values = weights.integers(name, [inputs + 1, outputs])?;
            let fits = values.iter().all(|weight| weight.abs() <= LARGEST);
            if fits { Ok(values) } else { Err(format!("{name} has a weight of more than two digits")) }
        };
        Ok(Self {
            first: layer("first", INPUTS, HIDDEN)?.as_chunks().0.to_vec(),
            second: layer("second", HIDDEN, HIDDEN)?.as_chunks().0.to_vec(),
            output: layer("output", HIDDEN, 1)?,
        })
    }
}

impl MentalNet {
    /// What an input adds to each unit of the first layer.
    pub fn weights_of(&self, input: Input) -> &[i32; HIDDEN] {
        &self.first[input.index()]
    }

    pub fn first_biases(&self) -> &[i32; HIDDEN] {
        &self.first[INPUTS]
    }

    pub fn work(&self, position: &Chess) -> Working {
        let inputs: Vec<Input> = Input::of(position).collect();
        let mut first = *self.first_biases();
        for &input in &inputs {
            first.iter_mut().zip(self.weights_of(input)).for_each(|(sum, weight)| *sum += weight);
        }
        let second = std::array::from_fn(|unit| next_unit(&first, |row| self.second[row][unit]));
        Working { inputs, first, second, value: next_unit(&second, |row| self.output[row]) }
    }
}

/// The sum of products, rounded half up to hundredths, plus the bias.
fn next_unit(layer: &[i32; HIDDEN], weight: impl Fn(usize) -> i32) -> i32 {
    let products: i32 = layer.iter().enumerate().map(|(row, &sum)| sum.max(0) * weight(row)).sum();
    (products + 50).div_euclid(100) + weight(HIDDEN)
}
