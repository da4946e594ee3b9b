//! `single_player`, who plans as if the opponent would never move.

use hashbrown::HashSet;
use shakmaty::{Chess, Move, Position, attacks};

use super::{Turn, simple::origin, turn::after};

const HORIZON: u32 = 4;

/// Searches breadth first, so that the first mate is a shortest, and each arrangement of its pieces only once.
pub(super) fn single_player(turn: &mut Turn) -> Move {
    let mut firsts = turn.moves.to_vec();
    turn.rng.shuffle(&mut firsts);
    let mut seen = HashSet::new();
    // Each position has the player to move again, and comes with the first move of the way there.
    let mut frontier = vec![(None, turn.position().clone())];
    for length in 1..=HORIZON {
        let mut next = Vec::new();
        for (first, position) in frontier {
            let moves = if first.is_some() { position.legal_moves() } else { firsts.iter().copied().collect() };
            for legal in moves.into_iter().filter(|&legal| length < HORIZON || may_check(&position, legal)) {
                let (first, after) = (first.unwrap_or(legal), after(&position, legal));
                if after.is_checkmate() {
                    turn.show(|mind| mind.score("own moves to mate", -1.0, [(first, length.into())].into_iter()));
                    return first;
                }
                if length < HORIZON && !after.is_check() && seen.insert(arrangement(&after)) {
                    next.extend(after.swap_turn().ok().map(|again| (Some(first), again)));
                }
            }
        }
        frontier = next;
    }
    turn.any_because("no mate within four moves")
}

fn arrangement(position: &Chess) -> impl std::hash::Hash + Eq + use<> {
    (position.board().clone(), position.castles().castling_rights())
}

/// False only for a move that gives no check. Far cheaper than playing it.
fn may_check(position: &Chess, legal: Move) -> bool {
    let (board, us, from) = (position.board(), position.turn(), origin(legal));
    let (Move::Normal { role, to, promotion, .. }, Some(king)) = (legal, board.king_of(!us)) else { return true };
    attacks::attacks(to, promotion.unwrap_or(role).of(us), board.occupied().without(from)).contains(king)
        || (attacks::ray(from, king) & board.sliders() & position.us()).without(from).any()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::LiveGame;

    #[test]
    fn no_check_is_overlooked() {
        let mut rng = fastrand::Rng::with_seed(7);
        for _ in 0..30 {
            let mut game = LiveGame::default();
            while game.ending().is_none() {
                let (position, moves) = (game.position(), game.position().legal_moves());
                assert!(moves.iter().all(|&legal| may_check(position, legal) || !after(position, legal).is_check()));
                game.play(rng.choice(moves).unwrap());
            }
        }
    }
}
