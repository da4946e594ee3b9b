//! What a quiet position is worth, in centipawns for the side to move.
//!
//! Every term has a middlegame and an endgame weight, blended by the pieces left on the board. The weights are fitted
//! to an archive. The rules for endings that games seldom play out are written here.

pub mod terms;

use shakmaty::{Bitboard, Board, Chess, Color, Position};

use terms::{TERMS, count, for_each_term};

/// The [`phase`] of the starting position.
const OPENING: i32 = 24;
/// Keeps any weights clear of the scores for mate.
const LARGEST: i32 = 20_000;

/// What a search judges its leaves by.
pub trait Evaluation: Send + Sync {
    fn evaluate(&self, position: &Chess) -> i32;
}

/// The difference in the number of pieces, a hundred for each.
pub struct PieceCount;

impl Evaluation for PieceCount {
    fn evaluate(&self, position: &Chess) -> i32 {
        100 * (count(position.us()) - count(position.them()))
    }
}

/// For each term, centipawns in the middlegame and in the endgame.
pub struct Weights(pub [[i16; 2]; TERMS]);

impl Evaluation for Weights {
    fn evaluate(&self, position: &Chess) -> i32 {
        let (board, us) = (position.board(), position.turn());
        let (mut middle, mut end) = (0, 0);
        for_each_term(position, |term, count| {
            middle += count * i32::from(self.0[term][0]);
            end += count * i32::from(self.0[term][1]);
        });
        let leader = if end > 0 { us } else { !us };
        let end = (end + end.signum() * mop_up(board, leader)) * winning_chances(board, leader) / 16;
        let phase = blend(board);
        ((middle * phase + end * (OPENING - phase)) / OPENING).clamp(-LARGEST, LARGEST)
    }
}

/// The shares with which a position's middlegame and endgame weights count, if `leader` is ahead.
#[cfg(feature = "train")]
pub fn shares(board: &Board, leader: Color) -> [f32; 2] {
    let middle = blend(board) as f32 / OPENING as f32;
    [middle, (1.0 - middle) * winning_chances(board, leader) as f32 / 16.0]
}

/// With one side bare there is no middlegame left, whatever the other has.
fn blend(board: &Board) -> i32 {
    let both_have_more = board.white().more_than_one() && board.black().more_than_one();
    if both_have_more { phase(board, Bitboard::FULL).min(OPENING) } else { 0 }
}

/// Against a king with little help: drive it to the edge and walk up to it.
fn mop_up(board: &Board, leader: Color) -> i32 {
    let (own, theirs) = (board.by_color(leader), board.by_color(!leader));
    let (Some(king), Some(prey)) = (board.king_of(leader), board.king_of(!leader)) else { return 0 };
    if (board.pawns() & theirs).any() || phase(board, own) < phase(board, theirs) + 2 {
        return 0;
    }
    let (file, rank) = (prey.file() as i32, prey.rank() as i32);
    let apart = (king.file().distance(prey.file()) + king.rank().distance(prey.rank())) as i32;
    let cornered = match (board.bishops() & own).single_square() {
        // Bishop and knight mate only in a corner of the bishop's colour.
        Some(bishop) if (own & (board.rooks_and_queens() | board.pawns())).is_empty() => {
            40 * if bishop.is_dark() { (7 - file - rank).abs() } else { (file - rank).abs() }
        }
        _ => 6 * ((2 * file - 7).abs() + (2 * rank - 7).abs()),
    };
    cornered + 12 * (14 - apart)
}

/// Sixteenths of the leader's endgame advantage that count.
fn winning_chances(board: &Board, leader: Color) -> i32 {
    let (own, theirs) = (board.by_color(leader), board.by_color(!leader));
    let force = |side: Bitboard| {
        3 * count(side & (board.knights() | board.bishops()))
            + 5 * count(side & board.rooks())
            + 9 * count(side & board.queens())
    };
    let only_knights = (own & board.sliders()).is_empty() && force(own) <= 6;
    if (board.pawns() & own).is_empty() && (only_knights || force(own) - force(theirs) <= 3) {
        return 2;
    }
    let opposite_bishops = force(own) == 3
        && force(theirs) == 3
        && count(board.bishops()) == 2
        && count(board.bishops() & Bitboard::DARK_SQUARES) == 1;
    if opposite_bishops { 8 } else { 16 }
}

/// 24 for all the pieces of the start, 0 for kings and pawns.
fn phase(board: &Board, among: Bitboard) -> i32 {
    count(among & (board.knights() | board.bishops()))
        + 2 * count(among & board.rooks())
        + 4 * count(among & board.queens())
}

#[cfg(test)]
mod tests {
    use shakmaty::{CastlingMode, EnPassantMode};

    use super::*;
    use crate::{
        engine::{LiveGame, parse_fen},
        learn::Model,
    };

    fn evaluate(position: &Chess) -> i32 {
        static WEIGHTS: std::sync::LazyLock<Weights> = std::sync::LazyLock::new(Weights::built_in);
        WEIGHTS.evaluate(position)
    }

    #[test]
    fn neither_colour_is_favoured() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..20 {
            let mut game = LiveGame::default();
            while game.ending().is_none() {
                let mirrored = game.position().to_setup(EnPassantMode::Legal).into_mirrored();
                assert_eq!(evaluate(game.position()), evaluate(&mirrored.position(CastlingMode::Standard).unwrap()));
                game.play(rng.choice(game.position().legal_moves()).unwrap());
            }
        }
    }

    #[test]
    fn it_knows_shelter_pawn_structure_and_the_edge() {
        for (better, worse) in [
            ("rq4k1/5ppp/8/8/8/8/5PPP/RQ4K1 w", "rq4k1/5ppp/8/8/8/8/5PPP/RQK5 w"),
            ("6k1/5ppp/8/8/8/8/5PPP/6K1 w", "6k1/5ppp/8/8/8/5P2/5P1P/6K1 w"),
            ("k7/8/2K5/8/8/8/8/7R w", "8/8/2K5/8/3k4/8/8/7R w"),
        ] {
            assert!(evaluate(&parse_fen(better).unwrap()) > evaluate(&parse_fen(worse).unwrap()), "{better}");
        }
    }
}
