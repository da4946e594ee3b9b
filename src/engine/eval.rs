//! What a quiet position is worth, in centipawns for the side to move.
//!
//! Every term has a middlegame and an endgame value, blended by the pieces left on the board.

use std::ops::{Add, AddAssign, Mul, Sub};

use shakmaty::{Bitboard, Board, Chess, Color, Position, Rank, Role, Square, attacks};

/// (middlegame, endgame)
#[derive(Clone, Copy, Default)]
struct Term(i32, i32);

impl Add for Term {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl AddAssign for Term {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Term {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl Mul<i32> for Term {
    type Output = Self;
    fn mul(self, times: i32) -> Self {
        Self(self.0 * times, self.1 * times)
    }
}

// Arrays by role run from pawn to king.
const MATERIAL: [Term; 6] =
    [Term(80, 105), Term(335, 320), Term(345, 335), Term(460, 575), Term(1000, 1060), Term(0, 0)];

/// A piece-square table is the sum of a value for the file and one for the rank: (middlegame, endgame).
const BY_FILE: [([i32; 8], [i32; 8]); 6] = [
    ([-12, -3, -2, 6, 8, 6, 6, -8], [2, 3, 0, -3, -2, 0, 0, -3]),
    ([-24, -8, 0, 6, 6, 4, -2, -18], [-20, -6, 3, 9, 9, 3, -6, -20]),
    ([-8, 3, 0, 0, 0, 0, 5, -6], [-8, -2, 1, 4, 4, 1, -2, -8]),
    ([-6, -5, 1, 7, 7, 5, -4, -7], [0, 1, 2, 1, 0, 0, 0, -3]),
    ([-4, -2, 0, 1, 1, 0, 0, 0], [-12, -4, 3, 8, 8, 5, -2, -8]),
    ([8, 28, 6, -26, -10, -14, 28, 14], [-28, -8, 4, 10, 10, 5, -8, -28]),
];
const BY_RANK: [([i32; 8], [i32; 8]); 6] = [
    ([0, -6, -4, 0, 5, 16, 40, 0], [0, 0, -4, -2, 6, 22, 45, 0]),
    ([-18, -6, 0, 10, 20, 24, 4, -45], [-20, -8, 2, 12, 14, 4, -6, -20]),
    ([-10, 4, 6, 5, 6, 10, -8, -20], [-8, -4, 2, 4, 6, 3, 0, -4]),
    ([0, -12, -10, -8, 0, 10, 18, 14], [-4, -5, -4, 1, 5, 6, 12, 8]),
    ([2, 4, 0, -4, -4, 0, -8, -2], [-24, -16, 0, 10, 14, 12, 14, 6]),
    ([8, -10, -34, -52, -60, -60, -60, -60], [-32, -8, 4, 14, 22, 24, 12, -16]),
];
const CENTRAL_PAWN: Term = Term(12, 0);

static SQUARES: [[Term; 64]; 6] = {
    let mut tables = [[Term(0, 0); 64]; 6];
    let mut index = 0;
    while index < 6 * 64 {
        let (role, rank, file) = (index / 64, index / 8 % 8, index % 8);
        tables[role][index % 64] =
            Term(BY_FILE[role].0[file] + BY_RANK[role].0[rank], BY_FILE[role].1[file] + BY_RANK[role].1[rank]);
        index += 1;
    }
    tables
};

/// For knight to queen: the worth of a safe square, the usual number of them, and the weight of an attack on the king.
const ACTIVITY: [(Role, Term, i32, i32); 4] = [
    (Role::Knight, Term(6, 5), 4, 7),
    (Role::Bishop, Term(5, 5), 6, 5),
    (Role::Rook, Term(3, 4), 6, 7),
    (Role::Queen, Term(1, 4), 12, 9),
];
const BISHOP_PAIR: Term = Term(28, 52);
const ROOK_ON_HALF_OPEN_FILE: Term = Term(14, 8);
const ROOK_ON_OPEN_FILE: Term = Term(32, 8);
const THREAT_BY_PAWN: Term = Term(48, 30);
const THREAT_BY_LESSER_PIECE: Term = Term(32, 20);

const DOUBLED: Term = Term(-8, -20);
const ISOLATED: Term = Term(-9, -11);
const CONNECTED: [i32; 8] = [0, 3, 8, 9, 15, 30, 55, 0];
const PASSED: [Term; 8] =
    [Term(0, 0), Term(0, 6), Term(0, 10), Term(2, 28), Term(18, 52), Term(40, 95), Term(70, 135), Term(0, 0)];
/// By the ranks from the king to its nearest pawn on a file, 4 being farther or none.
const SHELTER: [i32; 5] = [-4, 0, -9, -18, -26];
const TEMPO: i32 = 14;

/// The difference in the number of pieces, a hundred for each.
pub(crate) fn piece_count(position: &Chess) -> i32 {
    100 * (count(position.us()) - count(position.them()))
}

/// The middlegame piece-square table.
pub(crate) fn placement(color: Color, role: Role, square: Square) -> i32 {
    square_term(color, role, square).0
}

pub(crate) fn evaluate(position: &Chess) -> i32 {
    let (board, us) = (position.board(), position.turn());
    let Term(middle, mut end) = side(board, us) - side(board, !us);
    let leader = if end > 0 { us } else { !us };
    end += end.signum() * mop_up(board, leader);
    end = end * winning_chances(board, leader) / 16;
    let phase = phase(board, Bitboard::FULL).min(24);
    // With one side bare there is no middlegame left, whatever the other has.
    let phase = if board.by_color(!leader).count() == 1 { 0 } else { phase };
    (middle * phase + end * (24 - phase)) / 24 + TEMPO
}

fn side(board: &Board, us: Color) -> Term {
    let own = board.by_color(us);
    let (Some(king), Some(their_king)) = (board.king_of(us), board.king_of(!us)) else { return Term::default() };
    let pieces = board.by_color(!us) & !board.pawns() & !board.kings();
    square_term(us, Role::King, king)
        + pawn_structure(board, us, king, their_king)
        + Term(shelter(board, us, king), 0)
        + activity(board, us, their_king)
        + BISHOP_PAIR * i32::from((board.bishops() & own).more_than_one())
        + THREAT_BY_PAWN * count(pawn_attacks(board, us) & pieces)
}

/// The pieces' material, squares and mobility, and their pressure on the enemy king.
fn activity(board: &Board, us: Color, their_king: Square) -> Term {
    let (own, theirs) = (board.by_color(us), board.by_color(!us));
    let safe = !(pawn_attacks(board, !us) | (own & (board.pawns() | board.kings())));
    let king_zone = attacks::king_attacks(their_king);
    let (mut total, mut attackers, mut pressure) = (Term::default(), 0, 0);
    for (role, per_square, usual, weight) in ACTIVITY {
        let dearer = match role {
            Role::Queen => Bitboard::EMPTY,
            Role::Rook => board.queens(),
            _ => board.rooks_and_queens(),
        };
        for square in board.by_role(role) & own {
            let reach = attacks::attacks(square, role.of(us), board.occupied());
            total += MATERIAL[role as usize - 1] + square_term(us, role, square);
            total += per_square * (count(reach & safe) - usual);
            total += THREAT_BY_LESSER_PIECE * i32::from((reach & dearer & theirs).any());
            if (reach & king_zone).any() {
                attackers += 1;
                pressure += weight + 3 * count(reach & king_zone);
            }
            let file_pawns = board.pawns() & Bitboard::from_file(square.file());
            if role == Role::Rook && (file_pawns & own).is_empty() {
                total += if file_pawns.is_empty() { ROOK_ON_OPEN_FILE } else { ROOK_ON_HALF_OPEN_FILE };
            }
        }
    }
    // An attack grows faster than its parts, and needs company and a queen.
    let divisor = if attackers > 1 && (board.queens() & own).any() { 12 } else { 36 };
    total + Term((pressure * pressure / divisor).min(450), 0)
}

fn pawn_structure(board: &Board, us: Color, king: Square, their_king: Square) -> Term {
    let (own, theirs) = (board.pawns() & board.by_color(us), board.pawns() & board.by_color(!us));
    let connected = pawn_attacks(board, us) | sideways(own);
    let mut total = CENTRAL_PAWN * count(own & Bitboard::CENTER);
    for pawn in own {
        let rank = us.relative_rank(pawn.rank()) as usize;
        let file = Bitboard::from_file(pawn.file());
        let path = file & ranks_ahead(us, pawn.rank());
        total += MATERIAL[0] + square_term(us, Role::Pawn, pawn);
        total += DOUBLED * i32::from((own & path).any()) + ISOLATED * i32::from((own & sideways(file)).is_empty());
        total += Term(CONNECTED[rank], CONNECTED[rank] * 2 / 3) * i32::from(connected.contains(pawn));
        if ((theirs & (path | sideways(path))) | (own & path)).is_empty()
            && let Some(next) = pawn.offset(us.fold_wb(8, -8))
        {
            let urgency = (rank as i32 - 2).max(0);
            let escort = 5 * their_king.distance(next) as i32 - 3 * king.distance(next) as i32 - 6;
            let blocked = i32::from(board.occupied().contains(next));
            total += PASSED[rank] + Term(-3 * blocked, escort - 10 * blocked) * urgency;
        }
    }
    total
}

fn shelter(board: &Board, us: Color, king: Square) -> i32 {
    let cover = board.pawns() & board.by_color(us) & !ranks_ahead(!us, king.rank());
    let middle = (king.file() as u32).clamp(1, 6);
    (middle - 1..=middle + 1)
        .map(|file| {
            let pawns = cover & Bitboard(FILE_A << file);
            let nearest = us.fold_wb(pawns.first(), pawns.last());
            SHELTER[nearest.map_or(4, |pawn| pawn.rank().distance(king.rank()).min(4) as usize)]
        })
        .sum()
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

const FILE_A: u64 = 0x0101_0101_0101_0101;

fn square_term(color: Color, role: Role, square: Square) -> Term {
    SQUARES[role as usize - 1][color.fold_wb(square, square.flip_vertical()) as usize]
}

fn count(squares: Bitboard) -> i32 {
    squares.count() as i32
}

fn sideways(Bitboard(squares): Bitboard) -> Bitboard {
    Bitboard((squares & !FILE_A) >> 1 | (squares << 1) & !FILE_A)
}

fn ranks_ahead(color: Color, rank: Rank) -> Bitboard {
    let below = 8 * rank as u32;
    Bitboard(color.fold_wb(!0xff << below, (1 << below) - 1))
}

pub(super) fn pawn_attacks(board: &Board, color: Color) -> Bitboard {
    let Bitboard(beside) = sideways(board.pawns() & board.by_color(color));
    Bitboard(color.fold_wb(beside << 8, beside >> 8))
}

#[cfg(test)]
mod tests {
    use shakmaty::{CastlingMode, EnPassantMode};

    use super::*;
    use crate::engine::{LiveGame, parse_fen};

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
