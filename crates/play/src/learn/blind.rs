//! The network that guesses a board from which squares are occupied.
//!
//! It is a stack of residual ReLU layers without biases. An empty square needs no guess, so of each square's 13
//! classes it scores the 12 pieces.

use shakmaty::{Bitboard, Board, CastlingMode, Chess, Color, Piece, PositionError, Role, Setup, Square};

use super::{Model, weights::Weights};

/// The squares that differ from the start, and the number of pieces, one-hot.
pub(super) const INPUTS: usize = 64 + 33;
pub(super) const CLASSES: usize = 12;
/// The rooks of the four castling rights. In the outputs, these follow White's turn, which follows the squares.
pub(super) const CORNERS: [Square; 4] = [Square::H1, Square::A1, Square::H8, Square::A8];
pub(super) const FLAGS: usize = 1 + CORNERS.len();

/// The inputs that are 1.
pub(super) fn active_inputs(occupied: Bitboard) -> impl Iterator<Item = usize> {
    (occupied ^ Board::new().occupied()).into_iter().map(usize::from).chain([64 + occupied.count().min(32)])
}

pub(super) fn class_of(piece: Piece) -> usize {
    piece.color.fold_wb(0, 6) + piece.role as usize - 1
}

pub(super) fn piece_of(class: usize) -> Piece {
    Role::ALL[class % 6].of(Color::from_white(class < 6))
}

/// How a guess treats the kings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kings {
    /// Every square gets its likeliest piece, however many kings that makes.
    AsTheyFall,
    /// One a side, on the likeliest squares.
    OneEach,
}

/// A guessed position. It may well be impossible.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guess {
    pub board: Board,
    pub turn: Color,
    /// The rooks that may still castle.
    pub castling: Bitboard,
}

impl Guess {
    /// The guess as a legal position with this side to move, if it is one.
    pub fn position(&self, turn: Color) -> Option<Chess> {
        let setup = Setup { board: self.board.clone(), turn, castling_rights: self.castling, ..Setup::empty() };
        setup.position(CastlingMode::Standard).or_else(PositionError::ignore_invalid_castling_rights).ok()
    }

    /// The squares on which the true board has something else.
    pub fn mistakes(&self, truth: &Board) -> Bitboard {
        let occupied = self.board.occupied() | truth.occupied();
        occupied.into_iter().filter(|&square| self.board.piece_at(square) != truth.piece_at(square)).collect()
    }

    /// The guess as a FEN without move counters.
    pub fn fen(&self) -> String {
        let rights = CORNERS.into_iter().zip("KQkq".chars()).filter(|&(rook, _)| self.castling.contains(rook));
        let rights: String = rights.map(|(_, letter)| letter).collect();
        format!("{} {} {} -", self.board, self.turn.char(), if rights.is_empty() { "-" } else { &rights })
    }
}

/// Each matrix has a row for each of its inputs.
pub struct BlindNet {
    width: usize,
    input: Vec<f32>,
    hidden: Vec<Vec<f32>>,
    squares: Vec<f32>,
    flags: Vec<f32>,
}

impl Model for BlindNet {
    const FILE: &'static str = "blind.safetensors";
    const VERSION: u32 = 1;
    const BUILT_IN: &'static [u8] = include_bytes!("../../assets/blind.safetensors");

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        let weights = Weights::decode(bytes, Self::VERSION)?;
        let width = weights.columns("input").unwrap_or(0).max(1);
        let layers = (0..).map(|layer| format!("hidden.{layer}")).take_while(|name| weights.columns(name).is_some());
        Ok(Self {
            width,
            input: weights.floats("input", [INPUTS, width])?,
            hidden: layers.map(|name| weights.floats(&name, [width, width])).collect::<Result<_, _>>()?,
            squares: weights.floats("squares", [width, 64 * CLASSES])?,
            flags: weights.floats("flags", [width, FLAGS])?,
        })
    }
}

impl BlindNet {
    pub fn guess(&self, occupied: Bitboard, kings: Kings) -> Guess {
        let mut state = vec![0.0; self.width];
        for input in active_inputs(occupied) {
            add_scaled(&mut state, &self.input[input * self.width..], 1.0);
        }
        for layer in &self.hidden {
            let change = rectified_product(&state, layer);
            add_scaled(&mut state, &change, 1.0);
        }
        let (squares, flags) = (rectified_product(&state, &self.squares), rectified_product(&state, &self.flags));
        let (scores, _) = squares.as_chunks();
        Guess {
            board: likeliest_board(scores, occupied, kings),
            turn: Color::from_white(flags[0] > 0.0),
            castling: CORNERS
                .into_iter()
                .zip(&flags[1..])
                .filter(|(_, odds)| **odds > 0.0)
                .map(|(rook, _)| rook)
                .collect(),
        }
    }
}

fn likeliest_board(scores: &[[f32; CLASSES]], occupied: Bitboard, kings: Kings) -> Board {
    let mut board = Board::empty();
    for square in occupied {
        let scores = &scores[usize::from(square)];
        let classes = (0..CLASSES).filter(|&class| kings == Kings::AsTheyFall || piece_of(class).role != Role::King);
        board.set_piece_at(square, piece_of(classes.max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0)));
    }
    if kings == Kings::OneEach {
        let log_chances = |color: Color| -> Vec<(Square, f32)> {
            let log_chance = |scores: &[f32; CLASSES]| {
                -scores.iter().map(|score| (score - scores[class_of(color.king())]).exp()).sum::<f32>().ln()
            };
            occupied.into_iter().map(|square| (square, log_chance(&scores[usize::from(square)]))).collect()
        };
        let (whites, blacks) = (log_chances(Color::White), log_chances(Color::Black));
        let pairs =
            whites.iter().flat_map(|white| blacks.iter().map(move |black| (white.0, black.0, white.1 + black.1)));
        if let Some((white, black, _)) = pairs.filter(|pair| pair.0 != pair.1).max_by(|a, b| a.2.total_cmp(&b.2)) {
            board.set_piece_at(white, Color::White.king());
            board.set_piece_at(black, Color::Black.king());
        }
    }
    board
}

/// `relu(state) * matrix`, which skips the rows of the units that are off.
fn rectified_product(state: &[f32], matrix: &[f32]) -> Vec<f32> {
    let mut product = vec![0.0; matrix.len() / state.len()];
    for (&unit, row) in state.iter().zip(matrix.chunks_exact(product.len())).filter(|(unit, _)| **unit > 0.0) {
        add_scaled(&mut product, row, unit);
    }
    product
}

fn add_scaled(sums: &mut [f32], row: &[f32], scale: f32) {
    sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += scale * weight);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guess_fills_the_mask_and_can_be_held_to_one_king_a_side() {
        let (net, mut rng) = (BlindNet::built_in(), fastrand::Rng::with_seed(6));
        for _ in 0..40 {
            let occupied = Bitboard(rng.u64(..) & rng.u64(..) | 3);
            assert_eq!(net.guess(occupied, Kings::AsTheyFall).board.occupied(), occupied);
            let board = net.guess(occupied, Kings::OneEach).board;
            assert_eq!(board.occupied(), occupied);
            assert_eq!(Color::ALL.map(|color| board.by_piece(color.king()).count()), [1, 1]);
        }
    }
}
