//! The last positions of the games in hand.

use shakmaty::{Bitboard, Board, ByColor, ByRole, Color, Square};

use super::{
    boards::{BLACK, Boards, KING, OFFICERS, PAWNS, SLOTS, WHITE, label, role_of},
    rare::{MOVED_ON, Retired},
    transposed,
};
use crate::{
    cpu::{Lanes, MAX_LANES},
    replay::Fate,
};

type Row = [u8; MAX_LANES];

#[derive(Default)]
pub(in crate::replay) struct Finals {
    /// A bit for each lane whose game is illegal, or that the kernel could not settle.
    pub unsure: u32,
    /// A bit for each lane where a king may be in check.
    pub checks: u32,
    /// By lane, and right unless a pawn has promoted there.
    fates: [[u8; 32]; MAX_LANES],
    promotions: u32,
    pub(super) retired: Vec<Retired>,
    squares: [[Row; SLOTS]; 2],
    labels: [[Row; KING]; 2],
    passed: Row,
}

impl Finals {
    #[inline(always)]
    pub(super) fn take<L: Lanes, const CHECKED: bool>(&mut self, boards: &Boards<L>) {
        let (all, kings) = (L::splat(0xff), [boards.squares[WHITE][KING], boards.squares[BLACK][KING]]);
        self.unsure = !boards.faults.is(0).bits();
        self.checks = match CHECKED {
            true => {
                (boards.is_attacked::<WHITE>(kings[WHITE], all) | boards.is_attacked::<BLACK>(kings[BLACK], all)).bits()
            }
            false => u32::MAX,
        };
        self.promotions = self.retired.iter().fold(0, |lanes, retired| lanes | 1 << retired.lane);
        self.passed[..L::COUNT].copy_from_slice(boards.passed.lanes());
        for side in [WHITE, BLACK] {
            let mut pieces = [all; 16];
            for file in 0..8 {
                pieces[8 * side + file] = boards.squares[side][OFFICERS[file]];
                pieces[8 * (1 - side) + file] = boards.squares[side][PAWNS + file];
            }
            let games = transposed(pieces);
            for lane in 0..L::COUNT {
                self.fates[lane][16 * side..][..16].copy_from_slice(&games[lane % 16].lanes()[lane / 16 * 16..][..16]);
            }
            let rows = self.squares[side]
                .iter_mut()
                .zip(&boards.squares[side])
                .chain(self.labels[side].iter_mut().zip(&boards.labels[side]));
            for (row, lanes) in rows {
                row[..L::COUNT].copy_from_slice(lanes.lanes());
            }
        }
    }

    #[inline]
    pub fn fates(&self, lane: usize) -> [Fate; 32] {
        bytemuck::cast(if self.promotions >> lane & 1 == 0 { self.fates[lane] } else { self.fates_by_labels(lane) })
    }

    fn fates_by_labels(&self, lane: usize) -> [u8; 32] {
        let mut fates = [0; 32];
        let mut note = |side: usize, label: u8, square: u8| {
            if label != 0 && square != MOVED_ON {
                fates[16 * side + usize::from(label & 15)] = square | label & Fate::PROMOTED;
            }
        };
        for side in [WHITE, BLACK] {
            for (slot, squares) in self.squares[side].iter().enumerate() {
                note(side, self.labels[side].get(slot).map_or(label(side, slot), |labels| labels[lane]), squares[lane]);
            }
        }
        self.retired
            .iter()
            .filter(|piece| piece.lane == lane)
            .for_each(|piece| note(piece.side, piece.label, piece.square));
        fates
    }

    /// A lane's board, and the square that a pawn has just passed.
    pub fn board(&self, lane: usize) -> (Option<Board>, Option<Square>) {
        let (mut roles, mut colors) = (ByRole::<Bitboard>::default(), ByColor::<Bitboard>::default());
        for (squares, color) in self.squares.iter().zip([Color::White, Color::Black]) {
            for (slot, squares) in squares.iter().enumerate() {
                let square = Bitboard(1_u64.unbounded_shl(squares[lane].into()));
                roles[role_of(slot)] |= square;
                colors[color] |= square;
            }
        }
        (Board::try_from_bitboards(roles, colors).ok(), Square::try_from(self.passed[lane]).ok())
    }
}
