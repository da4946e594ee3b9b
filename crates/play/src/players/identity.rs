//! Guesses who is who in a position whose history is unknown.

use shakmaty::{Board, Role, Square};

use crate::replay::{Fate, PieceId, Tracker};

/// Pairs each piece with a starting piece of its side, the most plausible pairs first. The rest are dead.
pub(super) fn infer(board: &Board) -> Tracker {
    let pairs = board.iter().flat_map(|(square, piece)| {
        let own_side = PieceId::all().filter(move |id| id.color() == piece.color);
        own_side.map(move |id| (implausibility(id, piece.role, square), id, square, piece.role))
    });
    let mut pairs: Vec<_> = pairs.collect();
    pairs.sort_unstable();
    let mut fates = std::array::from_fn(|index| Fate::new(PieceId::from_index(index).home(), true, false));
    let mut unnamed = board.occupied();
    for (_, id, square, role) in pairs {
        let fate: &mut Fate = &mut fates[id.index()];
        if fate.died() && unnamed.remove(square) {
            *fate = Fate::new(square, false, role != id.role());
        }
    }
    Tracker::from_fates(fates)
}

fn implausibility(id: PieceId, role: Role, square: Square) -> (u8, u32, u32) {
    let keeps_its_colour = role != Role::Bishop || square.is_light() == id.home().is_light();
    let kinship = match id.role() {
        born if born == role && keeps_its_colour => 0,
        Role::Pawn => 1,
        _ => 2,
    };
    (kinship, square.file().distance(id.home().file()), square.distance(id.home()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_start_is_recognised() {
        assert_eq!(infer(&Board::new()), Tracker::default());
    }

    #[test]
    fn doubled_pawns_bishops_and_second_queens_get_likely_names() {
        let tracker = infer(&"Q3k3/8/8/3P4/7B/8/2PP1P2/3QK2R".parse().unwrap());
        let name = |square| tracker.piece_on(square).unwrap().to_string();
        let names = [Square::D5, Square::D2, Square::H4, Square::D1, Square::A8, Square::H1].map(name);
        assert_eq!(names, ["e2", "d2", "c1", "d1", "a2", "h1"]);
        assert_eq!(tracker.fates().iter().filter(|fate| !fate.died()).count(), 10);
    }
}
