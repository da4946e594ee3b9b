//! The keys of a game that was replayed before, from its moves' coordinates alone.

use shakmaty::Role;

use super::{Keys, MoveCode, Ply, ply::field};

const PAWN: u8 = Role::Pawn as u8;
const ROOK: u8 = Role::Rook as u8;
const KING: u8 = Role::King as u8;
/// Added to the role of a black piece.
const BLACK: u8 = 8;

const START: [u8; 64] = {
    let back_rank =
        [Role::Rook, Role::Knight, Role::Bishop, Role::Queen, Role::King, Role::Bishop, Role::Knight, Role::Rook];
    let (mut board, mut file) = ([0; 64], 0);
    while file < 8 {
        board[file] = back_rank[file] as u8;
        board[8 + file] = PAWN;
        board[48 + file] = PAWN + BLACK;
        board[56 + file] = back_rank[file] as u8 + BLACK;
        file += 1;
    }
    board
};

/// Appends the key of every position of a game from the standard start. The moves are trusted to be legal, which makes
/// this several times faster than a replay.
pub fn retrace(moves: impl Iterator<Item = MoveCode>, out: &mut Vec<u64>) {
    let (mut board, mut keys) = (START, Keys::start());
    out.push(keys.current());
    out.extend(moves.map(|code| keys.play(play(&mut board, code))));
}

/// The ply names the roles, but not which pieces they are.
#[inline(always)]
fn play(board: &mut [u8; 64], code: MoveCode) -> Ply {
    let bits = u32::from(code.0 & 0x7fff);
    let (from, to) = (bits as usize & 63, (bits >> field::TO) as usize & 63);
    let (piece, promotion) = (board[from], (bits >> field::PROMOTION) as u8);
    let (role, mut taken, mut special) = (piece & 7, board[to] & 7, 0);
    board[from] = 0;
    board[to] = piece & BLACK | role.max(promotion);

    let (distance, is_pawn) = (from.abs_diff(to), role == PAWN);
    // Without a branch, since double steps are common and hard to foresee.
    let enemy_pawn = piece ^ BLACK;
    let is_beside_pawn =
        (to % 8 > 0) & (board[(to + 63) % 64] == enemy_pawn) | (to % 8 < 7) & (board[(to + 1) % 64] == enemy_pawn);
    special += field::OFFERS_EN_PASSANT * u32::from(is_pawn & (distance == 16) & is_beside_pawn);
    let is_en_passant = is_pawn & (distance % 8 != 0) & (taken == 0);
    if is_en_passant | (role == KING) & (distance == 2) {
        if is_en_passant {
            (board[to ^ 8], taken, special) = (0, PAWN, field::EN_PASSANT);
        } else {
            board[if to > from { to | 7 } else { to & 56 }] = 0;
            board[from.midpoint(to)] = piece & BLACK | ROOK;
            special = field::CASTLE;
        }
    }
    // Castling finds its rook from the king's identity, which is 4 for White's.
    Ply(bits
        | u32::from(role) << field::ROLE
        | u32::from(taken) << field::TAKEN_ROLE
        | 4 << field::PIECE
        | special << field::SPECIAL)
}

#[cfg(test)]
mod tests {
    use shakmaty::{Chess, Position, uci::UciMove};

    use super::*;
    use crate::replay::key_of;

    #[test]
    fn the_keys_of_random_games_are_shakmatys() {
        let (mut rng, mut specials) = (fastrand::Rng::with_seed(3), [0; 3]);
        for _ in 0..500 {
            let (mut position, mut codes) = (Chess::new(), Vec::new());
            let mut expected = vec![key_of(&position)];
            while codes.len() < 200 {
                let legal = position.legal_moves();
                let rare = legal.iter().find(|it| (it.is_castle() || it.is_en_passant()) && rng.bool());
                let Some(&played) = rare.or_else(|| rng.choice(legal.iter())) else { break };
                let UciMove::Normal { from, to, promotion } = UciMove::from_standard(played) else { break };
                for (count, is) in
                    specials.iter_mut().zip([played.is_castle(), played.is_en_passant(), played.is_promotion()])
                {
                    *count += u32::from(is);
                }
                codes.push(MoveCode::new(from, to, promotion));
                position.play_unchecked(played);
                expected.push(key_of(&position));
            }
            let mut keys = Vec::new();
            retrace(codes.into_iter(), &mut keys);
            assert_eq!(keys, expected);
        }
        assert!(specials.iter().all(|&count| count > 20), "{specials:?}");
    }
}
