//! A decision tree that tells the moves that winners play from those they pass over.

use serde::{Deserialize, Serialize};
use shakmaty::{Bitboard, Chess, Move, MoveList, Position, Role, Square, attacks};

use super::Model;
use crate::engine::{MoveFilter, exchange};

/// What the tree may ask about a move. Ranks count from the mover's side, and roles from 1 (pawn) to 6 (king).
pub(super) const FEATURES: [&str; 17] = [
    "role",
    "victim",
    "promotion",
    "origin_file",
    "origin_rank",
    "target_file",
    "target_rank",
    "exchange",
    "origin_cheapest_attacker",
    "origin_defenders",
    "target_cheapest_attacker",
    "target_defenders",
    "dearest_attacked",
    "enemy_king_distance",
    "pieces",
    "centre_gain",
    "castles",
];

/// A move's [`FEATURES`], all from the board, the origin and the target.
pub(super) fn features(position: &Chess, legal: Move) -> [f32; FEATURES.len()] {
    let (board, us, role) = (position.board(), position.turn(), legal.role());
    let to = legal.castling_side().map_or(legal.to(), |side| side.king_to(us));
    let from = legal.from().unwrap_or(to);
    let occupied = board.occupied().without(from);
    let attackers = |square, color| board.attacks_to(square, color, occupied) & occupied;
    let roles = |among: Bitboard| Role::ALL.into_iter().filter(move |&role| (among & board.by_role(role)).any());
    let off_centre = |square: Square| (2 * square.file() as i32 - 7).abs() + (2 * square.rank() as i32 - 7).abs();
    let cheapest_attacker = |square| roles(attackers(square, !us)).next().map_or(7, i32::from);
    [
        role.into(),
        legal.capture().map_or(0, i32::from),
        legal.promotion().map_or(0, i32::from),
        from.file().into(),
        us.relative_rank(from.rank()).into(),
        to.file().into(),
        us.relative_rank(to.rank()).into(),
        exchange(position, legal),
        cheapest_attacker(from),
        attackers(from, us).count() as i32,
        cheapest_attacker(to),
        attackers(to, us).count() as i32,
        roles(attacks::attacks(to, role.of(us), occupied) & position.them()).next_back().map_or(0, i32::from),
        board.king_of(!us).map_or(0, |king| king.distance(to) as i32),
        board.occupied().count() as i32,
        off_centre(from) - off_centre(to),
        legal.is_castle().into(),
    ]
    .map(|value: i32| value as f32)
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Node {
    /// (feature, value, the node for at most that value, the node for more)
    Split(usize, f32, usize, usize),
    /// The share of the examples here that a winner played.
    Leaf(f32),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct MoveTree {
    pub(super) format: u32,
    pub(super) features: Vec<String>,
    /// A move is good if its leaf has at least this.
    pub(super) threshold: f32,
    /// The root first, and children after their parent.
    pub(super) nodes: Vec<Node>,
}

impl Model for MoveTree {
    const FILE: &'static str = "tree.json";
    const VERSION: u32 = 1;
    const BUILT_IN: &'static [u8] = include_bytes!("../../assets/tree.json");

    fn decode(bytes: &[u8]) -> Result<Self, String> {
        let tree: Self = serde_json::from_slice(bytes)
            .map_err(|error| format!("not a tree that `chessland train` wrote ({error})"))?;
        crate::table::check_version(tree.format, Self::VERSION)?;
        let is_sound = |(index, node): (usize, &Node)| match *node {
            Node::Split(feature, _, low, high) => {
                feature < FEATURES.len() && low.min(high) > index && low.max(high) < tree.nodes.len()
            }
            Node::Leaf(share) => (0.0..=1.0).contains(&share),
        };
        let sound = tree.features == FEATURES && !tree.nodes.is_empty() && tree.nodes.iter().enumerate().all(is_sound);
        if sound { Ok(tree) } else { Err("the tree is damaged".to_owned()) }
    }
}

impl MoveTree {
    /// Higher for a move that a winner is likelier to play.
    pub fn chance(&self, position: &Chess, legal: Move) -> f32 {
        self.leaf(&features(position, legal))
    }

    pub(super) fn leaf(&self, features: &[f32; FEATURES.len()]) -> f32 {
        let mut node = self.nodes[0];
        loop {
            match node {
                Node::Split(feature, value, low, high) => {
                    node = self.nodes[if features[feature] <= value { low } else { high }];
                }
                Node::Leaf(share) => return share,
            }
        }
    }
}

impl MoveFilter for MoveTree {
    /// Keeps the good moves, or the least bad if none is good.
    fn retain(&self, position: &Chess, moves: &mut MoveList) {
        let chances: Vec<f32> = moves.iter().map(|&legal| self.chance(position, legal)).collect();
        let needed = chances.iter().copied().fold(0.0, f32::max).min(self.threshold);
        let mut chances = chances.into_iter();
        moves.retain(|_| chances.next().is_some_and(|chance| chance >= needed));
    }
}
