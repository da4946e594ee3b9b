//! A board in four words, which is cheap enough to keep for every ply.

use shakmaty::{Bitboard, Board, Color, Role, Square, attacks};

use crate::replay::Ply;

/// Three words hold the bits of shakmaty's number for the role on each square, and the fourth holds Black's squares.
#[derive(Clone, Copy, Default)]
pub(super) struct Bitboards([u64; 4]);

/// For a role's number, plus 8 for Black: all ones in each word where such a piece has a bit.
const WORDS_OF: [[u64; 4]; 16] = {
    let (mut words, mut index) = ([[0; 4]; 16], 0);
    while index < 64 {
        words[index / 4][index % 4] = ((index as u64 / 4) >> (index % 4) & 1).wrapping_neg();
        index += 1;
    }
    words
};

impl Bitboards {
    pub fn of(board: &Board) -> Self {
        let (knights, bishops, queens, kings) = (board.knights(), board.bishops(), board.queens(), board.kings());
        let words = [board.pawns() | bishops | queens, knights | bishops | kings, board.rooks() | queens | kings];
        Self([words[0].0, words[1].0, words[2].0, board.black().0])
    }

    #[inline(always)]
    pub fn play(self, ply: Ply) -> Self {
        let ([role, _, promotion], black) = (ply.role_numbers(), 8 * usize::from(ply.color().is_black()));
        let emptied = 1 << ply.from() as u32 | 1 << ply.victim_square() as u32;
        let mut board = self.without(emptied);
        if let Some((_, from, to)) = ply.rook() {
            board = board.without(1 << from as u32).with(Role::Rook as usize + black, to);
        }
        board.with(role.max(promotion) + black, ply.to())
    }

    #[inline(always)]
    fn without(self, squares: u64) -> Self {
        Self(self.0.map(|word| word & !squares))
    }

    #[inline(always)]
    fn with(self, piece: usize, square: Square) -> Self {
        let words = WORDS_OF[piece % 16];
        Self(std::array::from_fn(|index| self.0[index] | (words[index] & 1 << square as u32)))
    }

    #[inline(always)]
    pub fn occupied(self) -> u64 {
        self.0[0] | self.0[1] | self.0[2]
    }

    #[inline(always)]
    pub fn side(self, color: Color) -> u64 {
        self.0[3] ^ (self.occupied() & u64::from(color.is_white()).wrapping_neg())
    }

    #[inline(always)]
    pub fn role(self, role: Role) -> u64 {
        let wanted = WORDS_OF[role as usize];
        !((self.0[0] ^ wanted[0]) | (self.0[1] ^ wanted[1]) | (self.0[2] ^ wanted[2]))
    }

    /// Whether a side's king is attacked.
    #[inline]
    pub fn is_in_check(self, color: Color) -> bool {
        let (occupied, queens) = (Bitboard(self.occupied()), self.role(Role::Queen));
        let king = Square::new((self.role(Role::King) & self.side(color)).trailing_zeros() % 64);
        let attackers = (attacks::rook_attacks(king, occupied).0 & (self.role(Role::Rook) | queens))
            | (attacks::bishop_attacks(king, occupied).0 & (self.role(Role::Bishop) | queens))
            | (attacks::knight_attacks(king).0 & self.role(Role::Knight))
            | (attacks::pawn_attacks(color, king).0 & self.role(Role::Pawn));
        attackers & self.side(!color) != 0
    }

    /// The squares that the pieces on these squares attack or defend.
    pub fn attacks(self, squares: u64) -> u64 {
        let (occupied, mut attacked) = (Bitboard(self.occupied()), Bitboard::EMPTY);
        let of = |role: Role| Bitboard(self.role(role) & squares);
        let black = Bitboard(self.side(Color::Black));
        // Pawns are many, and attack all at once.
        let ahead = (of(Role::Pawn) & !black).0 << 8 | (of(Role::Pawn) & black).0 >> 8;
        attacked |= Bitboard((ahead & 0x7f7f_7f7f_7f7f_7f7f) << 1 | (ahead & 0xfefe_fefe_fefe_fefe) >> 1);
        of(Role::Knight).for_each(|square| attacked |= attacks::knight_attacks(square));
        of(Role::King).for_each(|square| attacked |= attacks::king_attacks(square));
        (of(Role::Bishop) | of(Role::Queen)).for_each(|square| attacked |= attacks::bishop_attacks(square, occupied));
        (of(Role::Rook) | of(Role::Queen)).for_each(|square| attacked |= attacks::rook_attacks(square, occupied));
        attacked.0
    }
}
