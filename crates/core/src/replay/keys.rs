//! Polyglot keys, updated a ply at a time.

use std::{
    hint::{cold_path, select_unpredictable},
    sync::LazyLock,
};

use shakmaty::{
    Bitboard, CastlingMode, CastlingSide, Chess, Color, EnPassantMode, File, Position, Rank, Role, Setup, Square,
    zobrist::{Zobrist64, ZobristValue},
};

use super::{Ply, ply::field};

/// A position's key: en passant counts whenever a pawn stands ready, pinned or not.
pub fn key_of(position: &Chess) -> u64 {
    position.zobrist_hash::<Zobrist64>(EnPassantMode::PseudoLegal).0
}

/// The keys of all that is the same position by the laws. Where a pawn stands ready to take en passant but may not, the
/// key tells whether the double step was the last move, and most FENs do not.
pub fn keys_by_law(position: &Chess) -> Vec<u64> {
    let mut keys = vec![key_of(position)];
    let turn = position.turn();
    let fifth_rank = position.board().pawns() & turn.relative_rank(Rank::Fifth);
    let ours = fifth_rank & position.us();
    let just_arrived = fifth_rank & position.them() & (ours.shift(1) | ours.shift(-1));
    if just_arrived.is_empty() || position.legal_ep_square().is_some() {
        return keys;
    }
    let setup = position.to_setup(EnPassantMode::Legal);
    let passed =
        just_arrived.into_iter().map(|pawn| Some(Square::from_coords(pawn.file(), turn.relative_rank(Rank::Sixth))));
    for ep_square in passed.chain([None]) {
        let twin = Setup { ep_square, ..setup.clone() }.position::<Chess>(CastlingMode::Chess960);
        keys.extend(twin.ok().filter(|twin| twin.legal_ep_square().is_none()).map(|twin| key_of(&twin)));
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// One side's keys, by role number and square. Role 0 is all zeros.
type Pieces = [[u64; 64]; 8];

struct Tables {
    /// White's first.
    pieces: [Pieces; 2],
    /// White's short and long castling, and then Black's.
    rights: [u64; 4],
    en_passant: [u64; 8],
    turn: u64,
    start: u64,
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let mut tables = Tables {
        pieces: [[[0; 64]; 8]; 2],
        rights: [0; 4],
        en_passant: File::ALL.map(|file| Zobrist64::zobrist_for_en_passant_file(file).0),
        turn: Zobrist64::zobrist_for_white_turn().0,
        start: key_of(&Chess::default()),
    };
    for (side, color) in [Color::White, Color::Black].into_iter().enumerate() {
        for role in Role::ALL {
            tables.pieces[side][role as usize] =
                Square::ALL.map(|square| Zobrist64::zobrist_for_piece(square, role.of(color)).0);
        }
        for (wing, castling) in CastlingSide::ALL.into_iter().enumerate() {
            tables.rights[2 * side + wing] = Zobrist64::zobrist_for_castling_right(color, castling).0;
        }
    }
    tables
});

/// The key of a game in progress.
pub struct Keys {
    tables: &'static Tables,
    /// All but en passant.
    key: u64,
    /// For each castling right that still holds, its king's and its rook's squares. Then all of those together.
    homes: [Bitboard; 4],
    all_homes: Bitboard,
    /// Of the side to move, and of the other.
    ours: &'static Pieces,
    theirs: &'static Pieces,
}

impl Keys {
    #[inline]
    pub fn start() -> Self {
        // e1 and h1, e1 and a1, and the same on the eighth rank.
        let homes = [0x90, 0x11, 0x90 << 56, 0x11 << 56].map(Bitboard);
        Self::new(TABLES.start, homes, Color::White)
    }

    /// From any position.
    pub fn at(position: &Chess) -> Self {
        let mut homes = [Bitboard::EMPTY; 4];
        for (side, color) in [Color::White, Color::Black].into_iter().enumerate() {
            for (wing, castling) in CastlingSide::ALL.into_iter().enumerate() {
                if let Some(rook) = position.castles().rook(color, castling) {
                    homes[2 * side + wing] = position.board().by_piece(color.king()).with(rook);
                }
            }
        }
        let passed = position.ep_square(EnPassantMode::PseudoLegal).map_or(0, |at| TABLES.en_passant[at as usize % 8]);
        Self::new(key_of(position) ^ passed, homes, position.turn())
    }

    #[inline]
    fn new(key: u64, homes: [Bitboard; 4], turn: Color) -> Self {
        let all_homes = homes[0] | homes[1] | homes[2] | homes[3];
        let [ours, theirs] = [turn, !turn].map(|side| &TABLES.pieces[side.fold_wb(0, 1)]);
        Self { tables: &TABLES, key, homes, all_homes, ours, theirs }
    }

    /// The key, but for en passant.
    #[inline(always)]
    pub fn current(&self) -> u64 {
        self.key
    }

    /// The key after the next ply.
    #[inline(always)]
    pub fn play(&mut self, ply: Ply) -> u64 {
        let (ours, theirs) = (self.ours, self.theirs);
        let [role, taken, promotion] = ply.role_numbers();
        let (from, to) = (ply.from() as usize, ply.to() as usize);
        self.key ^= self.tables.turn ^ ours[role][from] ^ ours[role][to] ^ theirs[taken][to];
        (self.ours, self.theirs) = (theirs, ours);
        let touched = Bitboard::from(ply.from()).with(ply.to());
        if ply.0 & (7 << field::PROMOTION | 3 << field::SPECIAL) == 0 && !self.all_homes.intersects(touched) {
            return self.key;
        }

        // A few plies of each game change more than that.
        cold_path();
        self.key ^= ours[role][to] ^ ours[role.max(promotion)][to];
        self.key ^= theirs[taken][to] ^ theirs[taken][ply.victim_square() as usize];
        if let Some((_, from, to)) = ply.rook() {
            self.key ^= ours[Role::Rook as usize][from as usize] ^ ours[Role::Rook as usize][to as usize];
        }
        self.all_homes = Bitboard::EMPTY;
        for (homes, right) in self.homes.iter_mut().zip(self.tables.rights) {
            let is_lost = homes.intersects(touched);
            self.key ^= select_unpredictable(is_lost, right, 0);
            *homes = select_unpredictable(is_lost, Bitboard::EMPTY, *homes);
            self.all_homes |= *homes;
        }
        self.key ^ select_unpredictable(ply.offers_en_passant(), self.tables.en_passant[to % 8], 0)
    }
}
