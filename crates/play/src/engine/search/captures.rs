//! Generates only the moves that quiescence tries, at a fraction of the cost of all legal moves.

use shakmaty::{Bitboard, Chess, Move, MoveList, Position, Role};

/// Captures other than en passant, and promotions to a queen. They may leave the mover's king in check.
pub(super) fn pseudo_legal_captures(position: &Chess) -> MoveList {
    let (board, us, mut moves) = (position.board(), position.turn(), MoveList::new());
    for from in position.us() {
        let Some(role) = board.role_at(from) else { continue };
        let mut targets = shakmaty::attacks::attacks(from, role.of(us), board.occupied()) & position.them();
        let next =
            from.offset(us.fold_wb(8, -8)).filter(|&next| role == Role::Pawn && Bitboard::BACKRANKS.contains(next));
        targets.extend(next.filter(|&next| !board.occupied().contains(next)));
        for to in targets {
            moves.push(Move::Normal {
                role,
                from,
                capture: board.role_at(to),
                to,
                promotion: next.map(|_| Role::Queen),
            });
        }
    }
    moves
}

/// Whether the move that led here left its own king in check.
pub(super) fn is_illegal(after: &Chess) -> bool {
    let board = after.board();
    board.king_of(!after.turn()).is_none_or(|king| board.attacks_to(king, after.turn(), board.occupied()).any())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::engine::LiveGame;

    #[test]
    fn the_legal_ones_are_shakmatys() {
        let mut rng = fastrand::Rng::with_seed(12);
        for _ in 0..40 {
            let mut game = LiveGame::default();
            while game.ending().is_none() {
                let (position, legal) = (game.position(), game.position().legal_moves());
                let stays_legal = |&candidate: &Move| {
                    let mut after = position.clone();
                    after.play_unchecked(candidate);
                    !is_illegal(&after)
                };
                let wanted =
                    |m: &Move| m.promotion().map_or(m.is_capture() && !m.is_en_passant(), |role| role == Role::Queen);
                let ours: HashSet<Move> = pseudo_legal_captures(position).into_iter().filter(stays_legal).collect();
                assert_eq!(ours, legal.iter().copied().filter(wanted).collect());
                game.play(rng.choice(legal).unwrap());
            }
        }
    }
}
