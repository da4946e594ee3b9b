//! Games for property tests, here and in the crates above.

use fastrand::Rng;
use shakmaty::{Chess, Move, Position, Role, san::SanPlus};

/// A legal game that leans to what is rare in real ones: promotions, castling and en passant.
pub fn random_game(rng: &mut Rng) -> Vec<Move> {
    let (mut position, mut moves) = (Chess::default(), Vec::new());
    let (length, pushes) = (rng.usize(..220), rng.u8(..60));
    while moves.len() < length {
        let legal = position.legal_moves();
        let special = legal
            .iter()
            .find(|legal| legal.is_castle() || legal.is_en_passant() || legal.promotion() == Some(Role::Queen));
        let push = rng.choice(legal.iter().filter(|legal| legal.role() == Role::Pawn).collect::<Vec<_>>());
        let Some(&next) =
            special.filter(|_| rng.bool()).or(push.filter(|_| rng.u8(..100) < pushes)).or(rng.choice(&legal[..]))
        else {
            break;
        };
        position.play_unchecked(next);
        moves.push(next);
    }
    moves
}

pub fn sans(moves: &[Move]) -> (Vec<String>, Chess) {
    let mut position = Chess::default();
    (
        moves.iter().map(|&next| SanPlus::from_move_and_play_unchecked(&mut position, next).to_string()).collect(),
        position,
    )
}
