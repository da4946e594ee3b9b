//! What attacks what, worked out from coordinates. No lane looks anything up.

use super::boards::{BISHOPS, Boards, KING, KNIGHTS, QUEENS, ROOKS, WHITE};
use crate::{cpu::Lanes, replay::Fate};

/// A square, with its coordinates.
#[derive(Clone, Copy)]
pub(super) struct Place<L> {
    pub square: L,
    pub file: L,
    pub rank: L,
}

/// How far apart two places are.
#[derive(Clone, Copy)]
pub(super) struct Gap<L> {
    files: L,
    ranks: L,
}

impl<L: Lanes> Place<L> {
    #[inline(always)]
    pub fn of(square: L) -> Self {
        Self { square, file: square.masked(7), rank: square.down(3) }
    }

    #[inline(always)]
    pub fn is_on_board(self) -> L {
        L::splat(Fate::DIED).above(self.square)
    }

    #[inline(always)]
    pub fn gap(self, other: Self) -> Gap<L> {
        Gap { files: self.file.distance(other.file), ranks: self.rank.distance(other.rank) }
    }

    /// The two squares beside the one that is this many squares on, or past an edge one that no slot has.
    #[inline(always)]
    pub fn beside(self, step: i8) -> [L; 2] {
        let square = self.square.plus(L::splat(step as u8));
        let off_board = square.above(L::splat(63));
        [
            square.minus(L::splat(1)) | self.file.is(0) | off_board,
            square.plus(L::splat(1)) | self.file.is(7) | off_board,
        ]
    }
}

impl<L: Lanes> Gap<L> {
    #[inline(always)]
    pub fn is_straight(self) -> L {
        self.files.least(self.ranks).is(0)
    }

    #[inline(always)]
    pub fn is_diagonal(self) -> L {
        self.files.equals(self.ranks)
    }

    #[inline(always)]
    pub fn is_jump(self) -> L {
        self.files.least(self.ranks).is(1) & self.files.most(self.ranks).is(2)
    }

    #[inline(always)]
    pub fn is_step(self) -> L {
        self.files.most(self.ranks).is(1)
    }
}

impl<L: Lanes> Boards<L> {
    /// Whether nothing stands between two squares of one line. `files` are the occupied ones of the rank of either.
    #[inline(always)]
    pub fn is_clear(&self, one: L, other: L, files: L) -> L {
        let (low, high) = (Place::of(one.least(other)), Place::of(one.most(other)));
        let (rises, falls) = (high.file.above(low.file), low.file.above(high.file));
        // Follow the line down through the six ranks that can lie between, and note a bit for each where it is empty.
        let (climb, slope) = (L::splat(6).minus(low.rank), falls.minus(rises));
        let (mut file, mut empty) = (low.file.plus(climb & rises).minus(climb & falls), L::splat(0));
        for rank in (1..=6).rev() {
            empty = empty.plus(empty).minus((file.bit() & self.ranks[rank]).is(0));
            file = file.minus(slope);
        }
        let is_level = low.rank.equals(high.rank);
        let (start, end) = (is_level.pick(low.file, low.rank).bit(), is_level.pick(high.file, high.rank).bit());
        let between = end.minus(start).minus(start);
        (between & is_level.pick(files, empty.plus(empty) ^ L::splat(0xff))).is(0)
    }

    /// Whether an enemy of `US` attacks a square, in the lanes of a mask.
    #[inline(always)]
    pub fn is_attacked<const US: usize>(&self, square: L, lanes: L) -> L {
        let (place, enemies) = (Place::of(square), &self.squares[1 - US]);
        let mut attacked = self.has_pawn_on(1 - US, place.beside(if US == WHITE { 8 } else { -8 }));
        attacked = attacked | place.gap(Place::of(enemies[KING])).is_step();
        for &knight in &enemies[KNIGHTS..BISHOPS] {
            attacked = attacked | (Place::of(knight).is_on_board() & place.gap(Place::of(knight)).is_jump());
        }
        let mut in_line = [L::splat(0); KING];
        for slot in BISHOPS..KING {
            let slider = Place::of(enemies[slot]);
            let gap = place.gap(slider);
            let fits = match slot {
                ..ROOKS => gap.is_diagonal(),
                ROOKS..QUEENS => gap.is_straight(),
                _ => gap.is_diagonal() | gap.is_straight(),
            };
            in_line[slot] = fits & slider.is_on_board() & lanes;
        }
        // Few sliders are in line with a square, so each turn tests the next one of every lane.
        let files = self.files_on(place.rank);
        let mut left = in_line.into_iter().fold(L::splat(0), |any, slider| any | slider);
        while left.any() {
            let (mut slider, mut has_one) = (L::splat(0), L::splat(0));
            left = L::splat(0);
            for slot in BISHOPS..KING {
                slider = slider | (in_line[slot].but(has_one) & enemies[slot]);
                (in_line[slot], has_one) = (in_line[slot] & has_one, has_one | in_line[slot]);
                left = left | in_line[slot];
            }
            attacked = attacked | (has_one & self.is_clear(square, slider, files));
        }
        attacked & lanes
    }
}
