//! The replay, written once for any number of lanes. It makes no move list: it finds the one piece that the token
//! allows, moves it, and tests that the king is safe.
//!
//! All the games in hand start together, so the same side is to move in every lane. A game that has ended gets
//! [`Token::NONE`], which changes nothing.

use shakmaty::Role;

use super::{Fate, ply::field};
use crate::{
    cpu::{EACH_BYTE, Kernel, Lanes, MAX_LANES, OnLanes},
    pgn::Token,
};

/// One ply of every lane: tokens going in, and plies coming out.
pub(super) type Row = [u32; MAX_LANES];

/// The last positions of the games in hand, a lane each.
#[derive(Default)]
pub(super) struct Finals {
    /// A bit for each lane whose game is illegal, or that the kernel could not settle.
    pub unsure: u32,
    /// Each piece's [`Fate`], eight pieces to a word.
    pub fates: [[u64; MAX_LANES]; 4],
    pub sides: [[u64; MAX_LANES]; 2],
    pub pawns: [u64; MAX_LANES],
    pub knights: [u64; MAX_LANES],
    pub diagonal: [u64; MAX_LANES],
    pub straight: [u64; MAX_LANES],
    pub en_passant: [u64; MAX_LANES],
    /// For each side, a bit for each lane where its king is in check.
    pub checks: [u32; 2],
}

/// Replays pairs of rows, White's then Black's. With `PLIES`, each token is replaced by its ply. Without `CHECKED`, each
/// must name its origin and be known to be legal; one that is not gives nonsense, but nothing worse.
pub(super) fn replay<const PLIES: bool, const CHECKED: bool>(
    kernel: Kernel,
    rows: &mut [[Row; 2]],
    finals: &mut Finals,
) {
    if kernel.on_lanes(Replay::<PLIES, CHECKED> { rows, finals }).is_none() {
        finals.unsure = u32::MAX;
    }
}

struct Replay<'a, const PLIES: bool, const CHECKED: bool> {
    rows: &'a mut [[Row; 2]],
    finals: &'a mut Finals,
}

impl<const PLIES: bool, const CHECKED: bool> OnLanes for Replay<'_, PLIES, CHECKED> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        replay_with::<L, PLIES, CHECKED>(self.rows, self.finals);
    }
}

const WHITE: usize = 0;
const BLACK: usize = 1;

#[inline(always)]
fn replay_with<L: Lanes, const PLIES: bool, const CHECKED: bool>(rows: &mut [[Row; 2]], finals: &mut Finals) {
    let mut boards = Boards::<L>::start();
    for [white, black] in rows {
        boards.play::<WHITE, PLIES, CHECKED>(white);
        boards.play::<BLACK, PLIES, CHECKED>(black);
    }
    let [a, b, c, d] = boards.squares;
    let occupied = boards.sides[WHITE] | boards.sides[BLACK];
    *finals = Finals {
        unsure: L::bits(boards.faults.any()),
        fates: [
            a.to_array(),
            (b | boards.promoted[WHITE]).to_array(),
            (c | boards.promoted[BLACK]).to_array(),
            d.to_array(),
        ],
        sides: [boards.sides[WHITE].to_array(), boards.sides[BLACK].to_array()],
        pawns: boards.pawns.to_array(),
        knights: boards.knights.to_array(),
        diagonal: boards.diagonal.to_array(),
        straight: boards.straight.to_array(),
        en_passant: boards.en_passant.to_array(),
        checks: [
            L::bits(boards.attackers::<WHITE>(boards.kings[WHITE], occupied).any()),
            L::bits(boards.attackers::<BLACK>(boards.kings[BLACK], occupied).any()),
        ],
    };
}

struct Boards<L> {
    sides: [L; 2],
    pawns: L,
    knights: L,
    /// Bishops and queens.
    diagonal: L,
    /// Rooks and queens.
    straight: L,
    /// The index of each king's square.
    kings: [L; 2],
    /// The squares that nothing has left or reached.
    untouched: L,
    /// The square that a pawn has just passed.
    en_passant: L,
    /// A byte for each piece, in the order of `PieceId`: its square, and [`Fate::DIED`].
    squares: [L; 4],
    /// [`Fate::PROMOTED`] in the byte of each pawn that has.
    promoted: [L; 2],
    /// Nonzero once anything is wrong. The lane then holds nonsense.
    faults: L,
}

/// The squares one step ahead, for side `US`.
#[inline(always)]
fn ahead<L: Lanes, const US: usize>(squares: L) -> L {
    if US == WHITE { squares.up(8) } else { squares.down(8) }
}

#[inline(always)]
fn behind<L: Lanes, const US: usize>(squares: L) -> L {
    if US == WHITE { squares.down(8) } else { squares.up(8) }
}

#[inline(always)]
fn beside<L: Lanes>(squares: L) -> L {
    squares.up(1).masked(!EACH_BYTE) | squares.down(1).masked(!(EACH_BYTE << 7))
}

/// Squares named from White's side, for side `US`.
const fn own<const US: usize>(squares: u64) -> u64 {
    if US == WHITE { squares } else { squares.swap_bytes() }
}

impl<L: Lanes> Boards<L> {
    #[inline(always)]
    fn start() -> Self {
        const FIRST_RANK: u64 = 0x0706_0504_0302_0100;
        const fn both(squares: u64) -> u64 {
            squares | squares.swap_bytes()
        }
        let none = L::splat(0);
        Self {
            sides: [L::splat(0xffff), L::splat(0xffff << 48)],
            pawns: L::splat(both(0xff00)),
            knights: L::splat(both(0b0100_0010)),
            diagonal: L::splat(both(0b0010_1100)),
            straight: L::splat(both(0b1000_1001)),
            kings: [L::splat(4), L::splat(60)],
            untouched: !none,
            en_passant: none,
            squares: [
                L::splat(FIRST_RANK),
                L::splat(FIRST_RANK + 8 * EACH_BYTE),
                L::splat(FIRST_RANK + 48 * EACH_BYTE),
                L::splat(FIRST_RANK + 56 * EACH_BYTE),
            ],
            promoted: [none; 2],
            faults: none,
        }
    }

    /// The enemies of `US` that attack a square.
    #[inline(always)]
    fn attackers<const US: usize>(&self, square: L, occupied: L) -> L {
        let (sight, one) = (L::sight(square, occupied), L::splat(1));
        ((sight.straight & self.straight)
            | (sight.diagonal & self.diagonal)
            | (sight.knight & self.knights)
            | (sight.king & one.up_by(self.kings[1 - US]))
            | (beside(ahead::<L, US>(one.up_by(square))) & self.pawns))
            & self.sides[1 - US]
    }

    #[inline(always)]
    fn play<const US: usize, const PLIES: bool, const CHECKED: bool>(&mut self, row: &mut Row) {
        let token = L::widen(row);
        let (active, one) = (token.any(), L::splat(1));
        let (us, them) = (self.sides[US], self.sides[1 - US]);
        let (occupied, king) = (us | them, one.up_by(self.kings[US]));

        let names_piece = token.has(Token::ROLES.into());
        let to = if US == WHITE { token } else { L::select(names_piece, token, token | L::splat(56)) }.masked(63);
        let target = one.up_by(to).when(active);
        let rank = L::splat(0xff).up_by(token.down(Token::RANK_SHIFT - 3).masked(56));
        let origins =
            token.down(Token::FILES_SHIFT).spread() & L::select(token.has(Token::ANY_RANK.into()), us, rank & us);

        macro_rules! allowed {
            ($role:ident, $pieces:expr) => {
                $pieces.when(token.has(Token::role_bit(Role::$role).into()))
            };
        }
        let (sight, back) = (L::sight(to, occupied), behind::<L, US>(target));
        let steps = back | behind::<L, US>(back & !occupied).masked(own::<US>(0xff00));
        let pawn_origins = L::select(target.meets(them | self.en_passant), beside(back), steps);
        let (diagonal, straight) = (sight.diagonal & self.diagonal, sight.straight & self.straight);
        let movers = allowed!(Pawn, pawn_origins & self.pawns)
            | allowed!(Knight, sight.knight & self.knights)
            | allowed!(Bishop, diagonal & !self.straight)
            | allowed!(Rook, straight & !self.diagonal)
            | allowed!(Queen, (diagonal & self.straight) | (straight & self.diagonal))
            | allowed!(King, sight.king & king);
        let mut from = if CHECKED { movers & origins } else { origins.when(active) };
        self.faults = self.faults | (target & us);

        let may_castle = token.has(Token::CASTLE.into());
        let castles = may_castle & (!names_piece | origins.meets(king));
        let twins = if CHECKED { from & from.minus(one) } else { L::splat(0) };
        if L::bits(castles | twins.any()) != 0 {
            if L::bits(twins.any()) != 0 {
                from = self.unpinned_twin::<US>(from ^ twins, twins, target);
            }
            if L::bits(castles) != 0 {
                self.castle_rook::<US>(target.when(castles));
                from = L::select(castles, king, from);
            }
        }

        let (is_pawn, is_king) = (from.meets(self.pawns), from.meets(king));
        let passing = is_pawn & target.meets(self.en_passant);
        let taken = L::select(passing, back, target) & them;
        let promotes = is_pawn & target.has(own::<US>(0xff << 56));
        let promotion = token.down(Token::PROMOTION_SHIFT).masked(7);
        self.faults = self.faults | one.when((active & !from.any()) | (promotes ^ promotion.any()));
        let roles = if PLIES { self.role(from).up(field::ROLE) | self.role(taken).up(field::TAKEN_ROLE) } else { one };

        let vacated = from | taken;
        let (mut to_knights, mut to_diagonal, mut to_straight) =
            (from.meets(self.knights), from.meets(self.diagonal), from.meets(self.straight));
        if L::bits(promotes) != 0 {
            let role = one.up_by(promotion);
            to_knights = to_knights | role.has(1 << Role::Knight as u32);
            to_diagonal = to_diagonal | role.has(1 << Role::Bishop as u32 | 1 << Role::Queen as u32);
            to_straight = to_straight | role.has(1 << Role::Rook as u32 | 1 << Role::Queen as u32);
        }
        self.pawns = (self.pawns & !vacated) | target.when(is_pawn).masked(!own::<US>(0xff << 56));
        self.knights = (self.knights & !vacated) | target.when(to_knights);
        self.diagonal = (self.diagonal & !vacated) | target.when(to_diagonal);
        self.straight = (self.straight & !vacated) | target.when(to_straight);
        self.sides[US] = self.sides[US] ^ from ^ target;
        self.sides[1 - US] = them ^ taken;
        self.kings[US] = L::select(is_king, to, self.kings[US]);
        self.untouched = self.untouched & !(from | target);
        let passed = (ahead::<L, US>(from) & back).when(is_pawn);
        self.en_passant = L::select(active, passed, self.en_passant);
        if CHECKED {
            let checks = self.attackers::<US>(self.kings[US], self.sides[WHITE] | self.sides[BLACK]);
            self.faults = self.faults | checks.when(active);
        }

        // Who is who: the mover is the piece whose byte holds the square left.
        let (nowhere, from_index) = (L::splat(0xff), from.index());
        let left = L::select(active, from_index, nowhere).spread();
        let fallen = L::select(active, L::select(passing, to ^ L::splat(8), to), nowhere).spread();
        let (ours, theirs) = (2 * US, 2 * (1 - US));
        let moved = [self.squares[ours].same_bytes(left), self.squares[ours + 1].same_bytes(left)];
        let died = [self.squares[theirs].same_bytes(fallen), self.squares[theirs + 1].same_bytes(fallen)];
        let change = left ^ to.spread();
        for half in 0..2 {
            self.squares[ours + half] = self.squares[ours + half] ^ (moved[half] & change);
            self.squares[theirs + half] =
                self.squares[theirs + half] | died[half].masked(Fate::DIED as u64 * EACH_BYTE);
        }
        self.promoted[US] = self.promoted[US] | moved[1 - US].when(promotes).masked(Fate::PROMOTED as u64 * EACH_BYTE);

        if PLIES {
            let offers = passed.any() & beside(target).meets(self.pawns & them);
            let special = L::splat((field::CASTLE as u64) << field::SPECIAL).when(castles)
                | L::splat((field::EN_PASSANT as u64) << field::SPECIAL).when(passing)
                | L::splat((field::OFFERS_EN_PASSANT as u64) << field::SPECIAL).when(offers);
            let pieces = (index_in_side(moved) | L::splat(16 * US as u64)).up(field::PIECE)
                | index_in_side(died).up(field::VICTIM);
            *row = (from_index | to.up(field::TO) | promotion.up(field::PROMOTION) | roles | pieces | special).narrow();
        }
    }

    /// shakmaty's number for the role on a square, and 0 for no square.
    #[inline(always)]
    fn role(&self, square: L) -> L {
        let diagonal = square.meets(self.diagonal);
        let mut role = L::splat(Role::King as u64).when(square.any());
        role = L::select(square.meets(self.pawns), L::splat(Role::Pawn as u64), role);
        role = L::select(square.meets(self.knights), L::splat(Role::Knight as u64), role);
        role = L::select(diagonal, L::splat(Role::Bishop as u64), role);
        L::select(
            square.meets(self.straight),
            L::select(diagonal, L::splat(Role::Queen as u64), L::splat(Role::Rook as u64)),
            role,
        )
    }

    /// SAN does not tell two pieces apart when one is pinned. Lanes without a second piece keep their first.
    #[inline(always)]
    fn unpinned_twin<const US: usize>(&mut self, first: L, second: L, target: L) -> L {
        let (king, after) = (self.kings[US], self.sides[WHITE] | self.sides[BLACK] | target);
        let first_pinned = (self.attackers::<US>(king, after ^ first) & !target).any();
        let second_pinned = (self.attackers::<US>(king, after ^ second) & !target).any();
        // Three pieces, two free ones, or two pawns that may take en passant, are for shakmaty to judge.
        let doubts = !(first_pinned ^ second_pinned) | second.meets(second.minus(L::splat(1)) | self.pawns);
        self.faults = self.faults | second.when(doubts);
        L::select(first_pinned & second.any(), second, first)
    }

    /// Checks all but the safety of the king's target, and moves the rook, in the lanes that have a target.
    #[inline(always)]
    fn castle_rook<const US: usize>(&mut self, target: L) {
        let home = if US == WHITE { 0 } else { 56 };
        let (castles, short) = (target.any(), target.has(0b0100_0000 << home));
        macro_rules! by_side {
            ($short:expr, $long:expr) => {
                L::select(short, L::splat($short), L::splat($long)).when(castles)
            };
        }
        let occupied = self.sides[WHITE] | self.sides[BLACK];
        let (rook_from, rook_to) = (by_side!(home + 7, home), by_side!(home + 5, home + 3));
        let wrong = target.masked(!(0b0100_0100 << home))
            | (by_side!(0b1001_0000 << home, 0b0001_0001 << home) & !self.untouched)
            | (by_side!(0b0110_0000 << home, 0b0000_1110 << home) & occupied)
            | self.attackers::<US>(L::splat(home + 4), occupied)
            | self.attackers::<US>(rook_to, occupied);
        self.faults = self.faults | wrong.when(castles);

        let rook = by_side!(0b1010_0000 << home, 0b0000_1001 << home);
        self.sides[US] = self.sides[US] ^ rook;
        self.straight = self.straight ^ rook;
        let back_rank = &mut self.squares[3 * US];
        *back_rank = *back_rank ^ (rook_from ^ rook_to).up_by(by_side!(56, 0));
    }
}

/// 0 to 15: which byte of the two words is set.
#[inline(always)]
fn index_in_side<L: Lanes>(found: [L; 2]) -> L {
    (found[0].masked(0x0706_0504_0302_0100) | found[1].masked(0x0f0e_0d0c_0b0a_0908)).sum_bytes()
}
