//! What happens to too few games to be worth doing for all at once.

use shakmaty::{Bitboard, Square, attacks};

use super::boards::{BISHOPS, Boards, KING, PAWNS, QUEENS, ROOKS, SLOTS, label};
use crate::{cpu::Lanes, replay::Fate};

/// The square of a pawn's slot once it has promoted. It is off the board, and no fate.
pub(super) const MOVED_ON: u8 = 0xc0;

/// A dead piece whose slot was taken over.
pub(super) struct Retired {
    pub lane: usize,
    pub side: usize,
    pub label: u8,
    pub square: u8,
}

fn each_lane(mut lanes: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

impl<L: Lanes> Boards<L> {
    /// Moves the pawn on each of these lanes' targets to a free slot of its new role. With none free, as for a third
    /// queen, the game is left to shakmaty.
    #[cold]
    #[inline(never)]
    pub fn promote(&mut self, side: usize, lanes: u32, targets: &L, roles: &L, retired: &mut Vec<Retired>) {
        for lane in each_lane(lanes) {
            let (to, role, squares) = (targets.lanes()[lane], roles.lanes()[lane], &mut self.squares[side]);
            let pawn = (PAWNS..SLOTS).find(|&slot| squares[slot].lanes()[lane] == to);
            let is_free =
                |slot: &usize| slot / 2 + 2 == usize::from(role) && squares[*slot].lanes()[lane] & Fate::DIED != 0;
            let Some((pawn, slot)) = pawn.zip((0..KING).find(is_free)) else {
                self.faults.lanes_mut()[lane] = 1;
                continue;
            };
            let promoted = Fate::PROMOTED | role << 4 | label(side, pawn) & 15;
            let label = std::mem::replace(&mut self.labels[side][slot].lanes_mut()[lane], promoted);
            let square = std::mem::replace(&mut squares[slot].lanes_mut()[lane], to);
            squares[pawn].lanes_mut()[lane] = MOVED_ON;
            retired.push(Retired { lane, side, label, square });
        }
    }

    /// SAN does not tell two pieces apart when one is pinned. Returns the second's squares, with the first's in each of
    /// these lanes where that is the one which is free to move.
    #[cold]
    #[inline(never)]
    pub fn unpinned_twin(&mut self, side: usize, lanes: u32, mut twins: [L; 2], targets: L) -> L {
        for lane in each_lane(lanes) {
            let living = |square: &L| Square::try_from(square.lanes()[lane]).ok();
            let (target, king) = (living(&targets), living(&self.squares[side][KING]).unwrap_or(Square::A1));
            let occupied: Bitboard = self.squares.as_flattened().iter().filter_map(living).chain(target).collect();
            let is_pinned = |twin: &L| {
                let occupied = occupied & !Bitboard::from_iter(living(twin));
                let (diagonal, straight) =
                    (attacks::bishop_attacks(king, occupied), attacks::rook_attacks(king, occupied));
                (BISHOPS..KING).any(|slot| {
                    let sight = if slot < ROOKS {
                        diagonal
                    } else if slot < QUEENS {
                        straight
                    } else {
                        diagonal | straight
                    };
                    living(&self.squares[1 - side][slot])
                        .is_some_and(|enemy| Some(enemy) != target && sight.contains(enemy))
                })
            };
            match twins.each_ref().map(is_pinned) {
                [false, true] => twins[1].lanes_mut()[lane] = twins[0].lanes()[lane],
                [true, false] => {}
                _ => self.faults.lanes_mut()[lane] = 1,
            }
        }
        twins[1]
    }
}
