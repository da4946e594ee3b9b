//! The players that need only the rules.

use std::cmp::Reverse;

use shakmaty::{Bitboard, Board, ByColor, Chess, Color, Move, MoveList, Piece, Position, Role, Square, san::San};

use super::{Player, Turn, turn::after};
use crate::engine::EngineError;

pub(super) fn random_move(turn: &mut Turn) -> Move {
    turn.any()
}

pub(super) fn same_color(turn: &mut Turn) -> Move {
    let own = turn.position().turn().fold_wb(Bitboard::LIGHT_SQUARES, Bitboard::DARK_SQUARES);
    turn.most("pieces on its own colour", |_, after| (after.them() & own).count() as u32)
}

pub(super) fn opposite_color(turn: &mut Turn) -> Move {
    let other = turn.position().turn().fold_wb(Bitboard::DARK_SQUARES, Bitboard::LIGHT_SQUARES);
    turn.most("pieces on the other colour", |_, after| (after.them() & other).count() as u32)
}

pub(super) fn first_move(turn: &mut Turn) -> Move {
    let us = turn.position().turn();
    let far_rank_first = |square| us.fold_wb(reading_order(square), square as u8);
    turn.first_by(|legal| (far_rank_first(origin(legal)), far_rank_first(target(legal)), legal.promotion()))
}

pub(super) fn alphabetical(turn: &mut Turn) -> Move {
    let legal_moves = turn.position().legal_moves();
    turn.first_by(|legal| spelling(legal, &legal_moves))
}

pub(super) fn huddle(turn: &mut Turn) -> Move {
    let us = turn.position().turn();
    turn.least("total distance from its king, least first", |_, after| distance_to_king(after, after.them(), us))
}

pub(super) fn swarm(turn: &mut Turn) -> Move {
    let them = !turn.position().turn();
    turn.least("total distance from the enemy king, least first", |_, after| {
        distance_to_king(after, after.them(), them)
    })
}

pub(super) fn suicide_king(turn: &mut Turn) -> Move {
    turn.least("distance between the kings, least first", |_, after| {
        distance_to_king(after, after.board().kings(), Color::White)
    })
}

pub(super) fn pacifist(turn: &mut Turn) -> Move {
    turn.least("harm: 1000 for mate, 100 for check, plus the value taken", |legal, after| {
        taken(legal) + if after.is_checkmate() { 1000 } else { 100 * u32::from(after.is_check()) }
    })
}

pub(super) fn generous(turn: &mut Turn) -> Move {
    turn.most("value on offer over all replies", |_, after| after.legal_moves().into_iter().map(taken).sum::<u32>())
}

pub(super) fn no_i_insist(turn: &mut Turn) -> Move {
    turn.most("100 plus the cheapest gift if one must be taken, else the mean value taken", |_, after| {
        let replies = after.legal_moves();
        let gifts = || replies.iter().copied().map(taken);
        match gifts().min() {
            None if after.is_check() => -2.0,
            None => -1.0,
            Some(0) => f64::from(gifts().sum::<u32>()) / replies.len() as f64,
            Some(cheapest) => f64::from(100 + cheapest),
        }
    })
}

pub(super) fn reverse_starting(turn: &mut Turn) -> Move {
    turn.least("total distance from the enemy's starting squares, least first", |_, after| {
        let own = after.board().iter().filter(|(_, piece)| piece.color != after.turn());
        own.map(|(square, piece)| distance_from_enemy_home(square, piece)).sum::<u32>()
    })
}

pub(super) fn sym_mirror_y(turn: &mut Turn) -> Move {
    symmetry(turn, Board::flip_vertical)
}

pub(super) fn sym_mirror_x(turn: &mut Turn) -> Move {
    symmetry(turn, Board::flip_horizontal)
}

pub(super) fn sym_180(turn: &mut Turn) -> Move {
    symmetry(turn, Board::rotate_180)
}

pub(super) fn cccp(turn: &mut Turn) -> Move {
    let before = turn.position();
    turn.first_by(|legal| {
        let (after, to) = (after(before, legal), target(legal));
        let (push, centre) = (before.turn().relative_rank(to.rank()), to.file().min(to.file().flip_horizontal()));
        let merits = (after.is_checkmate(), after.is_check(), taken(legal), push, centre, legal.promotion());
        (Reverse(merits), reading_order(origin(legal)), reading_order(to))
    })
}

pub(super) fn min_oppt_moves(turn: &mut Turn) -> Move {
    turn.least("legal replies, fewest first", |_, after| after.legal_moves().len() as u32)
}

/// Moves its least-moved piece to the square that its side has visited least.
pub(super) struct Equalizer {
    /// By square, the moves made by the piece that stands there.
    moved: [u32; 64],
    visits: ByColor<[u32; 64]>,
}

impl Equalizer {
    pub(super) fn new(start: &Chess) -> Self {
        let standing = |color| Square::ALL.map(|square| start.board().by_color(color).contains(square).into());
        Self { moved: [0; 64], visits: ByColor::new_with(standing) }
    }
}

impl Player for Equalizer {
    fn observe(&mut self, before: &Chess, played: Move) {
        let rook = played.castling_side().map(|side| (played.to(), side.rook_to(before.turn())));
        for (from, to) in rook.into_iter().chain([(origin(played), target(played))]) {
            self.moved[to as usize] = self.moved[from as usize] + 1;
            self.visits[before.turn()][to as usize] += 1;
        }
    }

    fn choose(&mut self, turn: &mut Turn) -> Result<Move, EngineError> {
        let visits = &self.visits[turn.position().turn()];
        Ok(turn.best("1000 for each move the piece has made, plus visits to the target", -1.0, |legal| {
            1000.0 * f64::from(self.moved[origin(legal) as usize]) + f64::from(visits[target(legal) as usize])
        }))
    }
}

fn symmetry(turn: &mut Turn, reflect: fn(&mut Board)) -> Move {
    turn.least("asymmetry, least first", |_, after| {
        let (board, mut image) = (after.board(), after.board().clone());
        reflect(&mut image);
        let same_color = (board.white() & image.white()) | (board.black() & image.black());
        let same_kind = Role::ALL.map(|role| board.by_role(role) & image.by_role(role));
        let unlike = same_kind.into_iter().fold(board.occupied() & image.occupied() & !same_color, Bitboard::without);
        (10 * (board.occupied() ^ image.occupied()).count() + 5 * same_color.count() + unlike.count()) as u32
    })
}

fn distance_to_king(position: &Chess, pieces: Bitboard, color: Color) -> u32 {
    position.board().king_of(color).map_or(0, |king| pieces.into_iter().map(|square| square.distance(king)).sum())
}

fn distance_from_enemy_home(square: Square, piece: Piece) -> u32 {
    let ranks = 7 - piece.color.relative_rank(square.rank()) as u32;
    let files = |home: u32| (square.file() as u32).abs_diff(home);
    match piece.role {
        Role::Pawn => ranks.abs_diff(1),
        Role::Rook => ranks + files(0).min(files(7)),
        Role::Knight => knight_moves(files(1), ranks).min(knight_moves(files(6), ranks)),
        // c8 and f1 are the light ones.
        Role::Bishop => ranks.max(files(if square.is_light() == piece.color.is_white() { 2 } else { 5 })),
        Role::Queen => ranks.max(files(3)),
        Role::King => ranks.max(files(4)),
    }
}

/// The knight moves that cover this distance on a board without edges.
fn knight_moves(files: u32, ranks: u32) -> u32 {
    match (files.max(ranks), files.min(ranks)) {
        (1, 0) => 3,
        (2, 2) => 4,
        (long, short) => {
            let enough = long.div_ceil(2).max((long + short).div_ceil(3));
            // Every move changes the square's colour.
            enough + (enough + long + short) % 2
        }
    }
}

fn taken(legal: Move) -> u32 {
    legal.capture().map_or(0, |role| [1, 3, 3, 5, 9, 0][role as usize - 1])
}

pub(super) fn origin(legal: Move) -> Square {
    legal.from().expect("standard chess has no drops")
}

/// Where the piece lands. For castling shakmaty names the rook's square, and this the king's.
pub(super) fn target(legal: Move) -> Square {
    legal.castling_side().map_or(legal.to(), |side| Square::from_coords(side.king_to_file(), legal.to().rank()))
}

/// a8, b8 ... h1.
pub(super) fn reading_order(square: Square) -> u8 {
    square.flip_vertical() as u8
}

/// The SAN without a check mark.
pub(super) fn spelling(legal: Move, legal_moves: &MoveList) -> Vec<u8> {
    let mut text = Vec::with_capacity(8);
    San::disambiguate(legal, legal_moves).append_ascii_to(&mut text);
    text
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, VecDeque};

    #[test]
    fn knight_distances_match_a_search() {
        let (mut moves, mut queue) = (HashMap::from([((0i32, 0i32), 0)]), VecDeque::from([(0, 0)]));
        while let Some((x, y)) = queue.pop_front().filter(|place| moves[place] < 7) {
            for (dx, dy) in [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)] {
                if !moves.contains_key(&(x + dx, y + dy)) {
                    moves.insert((x + dx, y + dy), moves[&(x, y)] + 1);
                    queue.push_back((x + dx, y + dy));
                }
            }
        }
        for (x, y) in (0..64).map(|square| (square % 8, square / 8)) {
            assert_eq!(super::knight_moves(x, y), moves[&(x as i32, y as i32)], "{x} {y}");
        }
    }
}
