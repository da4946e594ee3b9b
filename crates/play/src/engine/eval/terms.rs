//! What the evaluation looks at: material on its squares, activity, king safety, threats and pawn structure.
//!
//! Each term is a count with a weight of its own, so the evaluation is linear and the weights can be fitted.

use shakmaty::{Bitboard, Board, ByColor, Chess, Color, Position, Rank, Role, Square, attacks};

/// Declares each group of terms as the index of its first.
macro_rules! groups {
    ($($(#[$about:meta])* $name:ident: $size:expr,)*) => {
        /// Each group's name and number of terms, in order.
        pub(crate) const GROUPS: &[(&str, usize)] = &[$((stringify!($name), $size)),*];
        groups!(@from 0; $($(#[$about])* $name: $size,)*);
    };
    (@from $first:expr; $(#[$about:meta])* $name:ident: $size:expr, $($rest:tt)*) => {
        $(#[$about])* pub(crate) const $name: usize = $first;
        groups!(@from $name + $size; $($rest)*);
    };
    (@from $end:expr;) => { pub(crate) const TERMS: usize = $end; };
}

groups! {
    /// By role and square, material included. Black's ranks are flipped.
    PLACEMENT: 6 * 64,
    /// By role from knight to queen, and the safe squares that it reaches.
    MOBILITY: 4 * 16,
    BISHOP_PAIR: 1,
    PAWNS_ON_BISHOPS_COLOUR: 1,
    /// Half open, and open.
    ROOK_FILE: 2,
    /// Knight and bishop.
    OUTPOST: 2,
    /// By role from knight to queen, for each square next to the enemy king.
    KING_PRESSURE: 4,
    /// Without and with a queen, by the number of pieces that attack the king's surroundings.
    KING_ATTACKERS: 2 * 5,
    /// Without and with a queen, by the attacked squares that only the enemy king defends.
    KING_WEAK_SQUARES: 2 * 5,
    /// By role from knight to queen.
    SAFE_CHECK: 4,
    /// The king's file and those beside it, by the ranks to its nearest pawn. 4 is farther or none.
    SHELTER: 2 * 5,
    /// The same for enemy pawns, on any of the three files.
    STORM: 5,
    /// By a pawn, a minor piece and a rook, on each role from pawn to queen.
    THREAT: 3 * 5,
    /// Undefended pawns and pieces under attack.
    HANGING: 2,
    DOUBLED: 1,
    ISOLATED: 1,
    /// This and the next four are by rank.
    SIDE_BY_SIDE: 8,
    SUPPORTED: 8,
    PASSED: 8,
    PASSED_BLOCKED: 8,
    PASSED_FREE_TO_ADVANCE: 8,
    /// For each step from its own and from the enemy king, and each rank past the third.
    PASSED_KING_DISTANCE: 2,
    /// Against a king and pawns only.
    PASSED_OUT_OF_REACH: 1,
    TEMPO: 1,
}

const FILE_A: u64 = 0x0101_0101_0101_0101;
const PIECES: [Role; 4] = [Role::Knight, Role::Bishop, Role::Rook, Role::Queen];

/// What one side attacks.
struct Reach {
    pawns: Bitboard,
    /// From knight to queen.
    pieces: [Bitboard; 4],
    all_but_king: Bitboard,
    all: Bitboard,
    king: Square,
}

/// Calls `add(term, count)` for all that the side to move has, and with negative counts for its opponent.
#[inline]
pub fn for_each_term(position: &Chess, mut add: impl FnMut(usize, i32)) {
    let (board, mover) = (position.board(), position.turn());
    let sign = |color| if color == mover { 1 } else { -1 };
    let reach = ByColor::new_with(|us| pieces(board, us, &mut |term, count| add(term, sign(us) * count)));
    for us in Color::ALL {
        let (ours, theirs, mut add) = (&reach[us], &reach[!us], |term, count| add(term, sign(us) * count));
        pawns(position, us, ours, theirs, &mut add);
        king_safety(board, us, ours, theirs, &mut add);
        threats(board, us, ours, theirs, &mut add);
    }
    add(TEMPO, 1);
}

pub fn placement_term(color: Color, role: Role, square: Square) -> usize {
    PLACEMENT + 64 * (role as usize - 1) + color.fold_wb(square, square.flip_vertical()) as usize
}

#[inline]
fn pieces(board: &Board, us: Color, add: &mut impl FnMut(usize, i32)) -> Reach {
    let (own, own_pawns) = (board.by_color(us), board.by_piece(us.pawn()));
    let [king, their_king] = [us, !us].map(|color| board.king_of(color).unwrap_or(Square::A1));
    let (by_pawns, by_their_pawns) = (pawn_attacks(board, us), pawn_attacks(board, !us));
    let safe = !(by_their_pawns | own_pawns).with(king);
    let zone = attacks::king_attacks(their_king);
    let outposts = by_pawns & !by_their_pawns & ranks_ahead(us, us.relative_rank(Rank::Third));
    let (mut pieces, mut attackers) = ([Bitboard::EMPTY; 4], 0);
    for (kind, role) in PIECES.into_iter().enumerate() {
        for square in board.by_role(role) & own {
            let reach = attacks::attacks(square, role.of(us), board.occupied());
            pieces[kind] |= reach;
            add(placement_term(us, role, square), 1);
            add(MOBILITY + 16 * kind + ((reach & safe).count() >> usize::from(role == Role::Queen)), 1);
            if (reach & zone).any() {
                attackers += 1;
                add(KING_PRESSURE + kind, count(reach & zone));
            }
            let file_pawns = board.pawns() & Bitboard::from_file(square.file());
            match role {
                Role::Rook => add(ROOK_FILE + usize::from(file_pawns.is_empty()), (file_pawns & own).is_empty().into()),
                Role::Queen => {}
                _ => add(OUTPOST + kind, outposts.contains(square).into()),
            }
            if role == Role::Bishop {
                let colour = if square.is_light() { Bitboard::LIGHT_SQUARES } else { Bitboard::DARK_SQUARES };
                add(PAWNS_ON_BISHOPS_COLOUR, count(own_pawns & colour));
            }
        }
    }
    add(placement_term(us, Role::King, king), 1);
    add(BISHOP_PAIR, (board.bishops() & own).more_than_one().into());
    add(KING_ATTACKERS + 5 * usize::from((board.queens() & own).any()) + attackers.min(4), 1);
    let all_but_king = pieces.into_iter().fold(by_pawns, Bitboard::with);
    Reach { pawns: by_pawns, pieces, all_but_king, all: all_but_king | attacks::king_attacks(king), king }
}

#[inline]
fn pawns(position: &Chess, us: Color, ours: &Reach, theirs: &Reach, add: &mut impl FnMut(usize, i32)) {
    let board = position.board();
    let (own, enemy) = (board.by_piece(us.pawn()), board.by_piece((!us).pawn()));
    let rank_of = |pawn: Square| us.relative_rank(pawn.rank()) as usize;
    let behind_own = fill_ahead(!us, own);
    own.for_each(|pawn| add(placement_term(us, Role::Pawn, pawn), 1));
    (own & sideways(own)).for_each(|pawn| add(SIDE_BY_SIDE + rank_of(pawn), 1));
    (own & ours.pawns).for_each(|pawn| add(SUPPORTED + rank_of(pawn), 1));
    add(DOUBLED, count(own & behind_own));
    add(ISOLATED, count(own & !sideways(behind_own | own | fill_ahead(us, own))));
    let stopped = fill_ahead(!us, enemy | sideways(enemy));
    for pawn in own & !stopped & !behind_own {
        let (rank, next) = (rank_of(pawn), pawn.offset(us.fold_wb(8, -8)).unwrap_or(pawn));
        add(PASSED + rank, 1);
        if board.occupied().contains(next) {
            add(PASSED_BLOCKED + rank, 1);
        } else if !theirs.all.contains(next) {
            add(PASSED_FREE_TO_ADVANCE + rank, 1);
        }
        let urgency = rank.saturating_sub(2) as i32;
        add(PASSED_KING_DISTANCE, urgency * ours.king.distance(next).min(5) as i32);
        add(PASSED_KING_DISTANCE + 1, urgency * theirs.king.distance(next).min(5) as i32);
        if board.by_color(!us).count() == enemy.count() + 1 {
            let chase = theirs.king.distance(Square::from_coords(pawn.file(), (!us).backrank())) as usize;
            add(PASSED_OUT_OF_REACH, (chase > (7 - rank).min(5) + usize::from(position.turn() != us)).into());
        }
    }
}

/// Our king's cover, and our attack on theirs.
#[inline]
fn king_safety(board: &Board, us: Color, ours: &Reach, theirs: &Reach, add: &mut impl FnMut(usize, i32)) {
    let in_front = board.pawns() & !ranks_ahead(!us, ours.king.rank());
    let middle = (ours.king.file() as u32).clamp(1, 6);
    for file in middle - 1..=middle + 1 {
        let ranks_to = |color| {
            let pawns = in_front & board.by_color(color) & Bitboard(FILE_A << file);
            let nearest = us.fold_wb(pawns.first(), pawns.last());
            nearest.map_or(4, |pawn| pawn.rank().distance(ours.king.rank()).min(4) as usize)
        };
        add(SHELTER + 5 * usize::from(file != ours.king.file() as u32) + ranks_to(us), 1);
        add(STORM + ranks_to(!us), 1);
    }
    let weak = attacks::king_attacks(theirs.king) & ours.all & !theirs.all_but_king;
    add(KING_WEAK_SQUARES + 5 * usize::from(ours.pieces[3].any()) + weak.count().min(4), 1);
    let safe = !(theirs.all | board.by_color(us));
    let (diagonal, straight) =
        (attacks::bishop_attacks(theirs.king, board.occupied()), attacks::rook_attacks(theirs.king, board.occupied()));
    for (kind, checks) in
        [attacks::knight_attacks(theirs.king), diagonal, straight, diagonal | straight].into_iter().enumerate()
    {
        add(SAFE_CHECK + kind, (checks & ours.pieces[kind] & safe).any().into());
    }
}

#[inline]
fn threats(board: &Board, us: Color, ours: &Reach, theirs: &Reach, add: &mut impl FnMut(usize, i32)) {
    let targets = board.by_color(!us) & !board.kings();
    for (kind, reach) in [ours.pawns, ours.pieces[0] | ours.pieces[1], ours.pieces[2]].into_iter().enumerate() {
        (targets & reach)
            .for_each(|square| add(THREAT + 5 * kind + board.role_at(square).map_or(0, |role| role as usize - 1), 1));
    }
    (targets & ours.all & !theirs.all)
        .for_each(|square| add(HANGING + usize::from(!board.pawns().contains(square)), 1));
}

pub(super) fn count(squares: Bitboard) -> i32 {
    squares.count() as i32
}

fn sideways(Bitboard(squares): Bitboard) -> Bitboard {
    Bitboard((squares & !FILE_A) >> 1 | (squares << 1) & !FILE_A)
}

/// The squares on the same files that lie ahead of these, as a side sees it.
fn fill_ahead(color: Color, Bitboard(squares): Bitboard) -> Bitboard {
    let ahead = |squares: u64, bits: u32| color.fold_wb(squares << bits, squares >> bits);
    Bitboard([8, 16, 32].into_iter().fold(ahead(squares, 8), |filled, bits| filled | ahead(filled, bits)))
}

fn ranks_ahead(color: Color, rank: Rank) -> Bitboard {
    let below = 8 * rank as u32;
    Bitboard(color.fold_wb(!0xff << below, (1 << below) - 1))
}

pub(in crate::engine) fn pawn_attacks(board: &Board, color: Color) -> Bitboard {
    let Bitboard(beside) = sideways(board.by_piece(color.pawn()));
    Bitboard(color.fold_wb(beside << 8, beside >> 8))
}
