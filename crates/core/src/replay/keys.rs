//! Polyglot keys, updated a ply at a time.

use std::sync::LazyLock;

use shakmaty::{
    CastlingMode, CastlingSide, Chess, Color, EnPassantMode, File, Position, Rank, Role, Setup, Square,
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
    if position.legal_ep_square().is_some() {
        return keys;
    }
    let (turn, setup) = (position.turn(), position.to_setup(EnPassantMode::Legal));
    let just_arrived = position.board().pawns() & position.them() & turn.relative_rank(Rank::Fifth);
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

struct Tables {
    /// By side (White first), role number and square. Role 0 is all zeros.
    pieces: [[[u64; 64]; 8]; 2],
    /// By a set of castling rights.
    rights: [u64; 16],
    en_passant: [u64; 8],
    turn: u64,
    start: u64,
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let mut tables = Tables {
        pieces: [[[0; 64]; 8]; 2],
        rights: [0; 16],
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
            let right: u8 = 1 << (2 * side + wing);
            for rights in (0..16).filter(|rights| rights & usize::from(right) != 0) {
                tables.rights[rights] ^= Zobrist64::zobrist_for_castling_right(color, castling).0;
            }
        }
    }
    tables
});

static STANDARD_LOST: [u8; 64] = {
    let mut lost = [0; 64];
    (lost[7], lost[0], lost[4], lost[63], lost[56], lost[60]) = (1, 2, 3, 4, 8, 12);
    lost
};

/// The key of a game in progress.
pub struct Keys {
    tables: &'static Tables,
    /// All but the castling rights and en passant.
    board: u64,
    rights: u8,
    /// The rights that go when a square is left or reached, unless they are those of [`STANDARD_LOST`].
    lost: Option<Box<[u8; 64]>>,
    side: usize,
}

impl Keys {
    #[inline]
    pub fn start() -> Self {
        let tables = &*TABLES;
        Self { tables, board: tables.start ^ tables.rights[15], rights: 15, lost: None, side: 0 }
    }

    /// From any position.
    pub fn at(position: &Chess) -> Self {
        let (tables, mut rights, mut lost) = (&*TABLES, 0, [0; 64]);
        for (side, color) in [Color::White, Color::Black].into_iter().enumerate() {
            for (wing, castling) in CastlingSide::ALL.into_iter().enumerate() {
                let Some(rook) = position.castles().rook(color, castling) else { continue };
                let right = 1 << (2 * side + wing);
                rights |= right;
                for square in position.board().king_of(color).into_iter().chain([rook]) {
                    lost[square as usize] |= right;
                }
            }
        }
        let passed = position.ep_square(EnPassantMode::PseudoLegal);
        let extras = tables.rights[usize::from(rights)] ^ passed.map_or(0, |at| tables.en_passant[at as usize % 8]);
        Self {
            tables,
            board: key_of(position) ^ extras,
            rights,
            lost: Some(Box::new(lost)),
            side: position.turn().fold_wb(0, 1),
        }
    }

    /// The key, but for en passant.
    #[inline(always)]
    pub fn current(&self) -> u64 {
        self.board ^ self.tables.rights[usize::from(self.rights & 15)]
    }

    /// The key after the next ply.
    #[inline(always)]
    pub fn play(&mut self, ply: Ply) -> u64 {
        let (ours, theirs) = (&self.tables.pieces[self.side & 1], &self.tables.pieces[!self.side & 1]);
        let role = |shift: u32| (ply.0 >> shift) as usize & 7;
        let (from, to) = (ply.from() as usize, ply.to() as usize);
        self.board ^= self.tables.turn
            ^ ours[role(field::ROLE)][from]
            ^ ours[role(field::ROLE).max(role(field::PROMOTION))][to]
            ^ theirs[role(field::TAKEN_ROLE)][ply.victim_square() as usize];
        let lost = self.lost.as_deref().unwrap_or(&STANDARD_LOST);
        self.rights &= !(lost[from] | lost[to]);
        self.side ^= 1;
        if ply.special() == 0 {
            return self.current();
        }
        if let Some((_, from, to)) = ply.rook() {
            self.board ^= ours[Role::Rook as usize][from as usize] ^ ours[Role::Rook as usize][to as usize];
        }
        self.current() ^ if ply.special() == field::OFFERS_EN_PASSANT { self.tables.en_passant[to % 8] } else { 0 }
    }
}
