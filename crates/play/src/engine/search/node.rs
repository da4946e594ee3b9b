//! One walk of the game tree.

use std::time::Instant;

use shakmaty::{Chess, Move, MoveList, Position};

use super::{
    DECIDED, INFINITY, MATE, MAX_PLY, Searcher, Techniques,
    captures::{is_illegal, pseudo_legal_captures},
    order::{Ordered, gain, is_sound},
    selective::{Outlook, has_pieces},
    table::{Bound, Entry, code},
};
use crate::engine::{
    Limits, LiveGame,
    game::{play_keyed, repetition_key},
};

/// The values that still matter at a node: above `alpha` and below `beta`.
#[derive(Clone, Copy)]
struct Window {
    alpha: i32,
    beta: i32,
}

impl Window {
    const FULL: Self = Self { alpha: -INFINITY, beta: INFINITY };

    /// Asks only whether the value exceeds `alpha`.
    fn above(alpha: i32) -> Self {
        Self { alpha, beta: alpha + 1 }
    }

    fn flipped(self) -> Self {
        Self { alpha: -self.beta, beta: -self.alpha }
    }

    fn is_open(self) -> bool {
        self.beta - self.alpha > 1
    }
}

pub(super) struct Walk<'a> {
    searcher: &'a mut Searcher,
    uses: Techniques,
    limits: &'a Limits,
    deadline: Option<Instant>,
    /// The keys of the game's positions, then of those on the path to the current node.
    keys: Vec<u64>,
    root: usize,
    /// For each ply, the best line found from the node there.
    lines: Vec<Vec<Move>>,
    /// The best line of the depth before.
    previous: Vec<Move>,
    /// For each ply of the path, the static evaluation if there was one.
    standings: [Option<i32>; MAX_PLY],
    pub nodes: u64,
    /// Once set, every value on its way up is meaningless.
    pub aborted: bool,
}

impl<'a> Walk<'a> {
    pub(super) fn new(searcher: &'a mut Searcher, game: &LiveGame, limits: &'a Limits, started: Instant) -> Self {
        Self {
            uses: searcher.techniques,
            searcher,
            limits,
            deadline: limits.time_to_stop().and_then(|time| started.checked_add(time)),
            keys: game.keys().to_vec(),
            root: game.moves().len(),
            lines: vec![Vec::new(); MAX_PLY + 1],
            previous: Vec::new(),
            standings: [None; MAX_PLY],
            nodes: 0,
            aborted: false,
        }
    }

    /// The value and line of the best move that was searched to the end. That move goes to the front.
    pub(super) fn root(&mut self, position: &Chess, moves: &mut MoveList, depth: i32) -> Option<(i32, Vec<Move>)> {
        let mut best = None;
        for index in 0..moves.len() {
            let window = Window { alpha: best.unwrap_or(-INFINITY), beta: INFINITY };
            let after = self.enter(position, moves[index]);
            let value = self.child(&after, depth - 1, window, index == 0, 0);
            self.keys.pop();
            if self.aborted {
                break;
            }
            if value > window.alpha {
                best = Some(value);
                self.extend_line(0, moves[index]);
                moves[..=index].rotate_right(1);
            }
        }
        self.previous.clone_from(&self.lines[0]);
        best.map(|value| (value, self.previous.clone()))
    }

    /// The value, for the side that moved, of the position just entered. Once a node has a best move, the others
    /// are first only shown to be worse, which is cheaper.
    fn child(&mut self, after: &Chess, depth: i32, window: Window, first: bool, reduction: i32) -> i32 {
        if !self.uses.pruning {
            return -self.node(after, depth, Window::FULL, true);
        }
        if !first && self.uses.ordering {
            let test = Window::above(window.alpha).flipped();
            let mut value = -self.node(after, depth - reduction, test, true);
            if value > window.alpha && reduction > 0 {
                value = -self.node(after, depth, test, true);
            }
            if value <= window.alpha || value >= window.beta {
                return value;
            }
        }
        -self.node(after, depth, window.flipped(), true)
    }

    fn node(&mut self, position: &Chess, depth: i32, mut window: Window, may_pass: bool) -> i32 {
        let ply = self.ply();
        self.lines[ply].clear();
        if self.is_drawn(position) {
            self.count_node();
            return 0;
        }
        let in_check = position.is_check();
        let depth = depth + i32::from(in_check && self.uses.selective);
        if depth <= 0 || ply >= MAX_PLY {
            return self.leaf(position, window, ply);
        }
        if self.count_node() {
            return 0;
        }
        let (key, is_open) = (self.keys[self.keys.len() - 1], window.is_open());
        let known = self.searcher.table.get(key, ply);
        // A stored value knows nothing of the fifty-move count, and would cut the reported line short.
        let may_reuse = position.halfmoves() < 90 && !(is_open && self.uses.pruning && self.uses.ordering);
        if let Some(entry) = known.filter(|entry| may_reuse && entry.settles(depth, window.alpha, window.beta)) {
            return entry.value;
        }
        // Without a move to try first, the node was not important enough to be searched before.
        let depth = depth - i32::from(self.uses.selective && self.uses.table && depth >= 4 && known.is_none());
        let outlook = self.outlook(position, depth, in_check, is_open);
        if let Some(value) = outlook.and_then(|outlook| self.good_enough(position, outlook, window.beta, may_pass)) {
            return value;
        }

        let mut moves = position.legal_moves();
        if moves.is_empty() {
            return if in_check { ply as i32 - MATE } else { 0 };
        }
        if let Some(filter) = self.searcher.filter.as_ref().filter(|_| !in_check) {
            filter.retain(position, &mut moves);
        }
        let hint = known.map(|entry| entry.best).or_else(|| self.previous.get(ply).copied().map(code));
        let memory = self.uses.ordering.then_some(&self.searcher.memory);
        let mut moves = Ordered::new(position, &mut moves, memory, hint, ply);

        let (mut best, mut best_move, mut bound) = (-INFINITY, hint.unwrap_or(0), Bound::Upper);
        let mut tried = 0;
        while let Some(next) = moves.next() {
            let after = self.enter(position, next);
            let doubt = outlook.filter(|_| best > -DECIDED && !after.is_check());
            tried += 1;
            if doubt.is_some_and(|outlook| {
                has_pieces(position) && outlook.is_hopeless(position, next, tried - 1, window.alpha)
            }) {
                self.keys.pop();
                continue;
            }
            let reduced = doubt.filter(|_| gain(next) == 0);
            let reduction =
                reduced.map_or(0, |outlook| outlook.reduction(tried, self.searcher.memory.record(position, next, ply)));
            let value = self.child(&after, depth - 1, window, tried == 1, reduction);
            self.keys.pop();
            if self.aborted {
                return 0;
            }
            best = best.max(value);
            if value > window.alpha {
                (window.alpha, best_move, bound) = (value, code(next), Bound::Exact);
                self.extend_line(ply, next);
            }
            if value >= window.beta {
                bound = Bound::Lower;
                self.searcher.memory.reward(position, moves.tried(), depth, ply);
                break;
            }
        }
        self.searcher.table.put(key, ply, Entry { value: best, depth, bound, best: best_move });
        best
    }

    /// `None` where nothing is to be skipped or reduced.
    fn outlook(&mut self, position: &Chess, depth: i32, in_check: bool, is_open: bool) -> Option<Outlook> {
        let ply = self.ply();
        self.standings[ply] = (self.uses.selective && !in_check).then(|| self.searcher.evaluation.evaluate(position));
        let earlier = ply.checked_sub(2).and_then(|ply| self.standings[ply]);
        self.standings[ply].map(|standing| Outlook { depth, standing, improving: Some(standing) > earlier, is_open })
    }

    /// A value of `beta` or more, if the mover is so far ahead that no move need be tried.
    fn good_enough(&mut self, position: &Chess, outlook: Outlook, beta: i32, may_pass: bool) -> Option<i32> {
        if outlook.is_open || outlook.standing < beta || beta.abs() >= DECIDED || !has_pieces(position) {
            return None;
        }
        if outlook.is_far_above(beta) {
            return Some(outlook.standing.midpoint(beta));
        }
        if outlook.depth < 2 || !may_pass {
            return None;
        }
        let ply = self.ply();
        self.searcher.memory.note(ply, None);
        let passed = position.clone().swap_turn().ok()?;
        self.keys.push(repetition_key(&passed));
        let value = -self.node(&passed, outlook.depth_after_passing(beta), Window::above(-beta), false);
        self.keys.pop();
        (value >= beta).then_some(if value >= DECIDED { beta } else { value })
    }

    /// The value at the depth limit: with quiescence, after the captures worth making.
    fn leaf(&mut self, position: &Chess, mut window: Window, ply: usize) -> i32 {
        if self.count_node() {
            return 0;
        }
        let in_check = position.is_check();
        let mut moves = if in_check { position.legal_moves() } else { MoveList::new() };
        if in_check && moves.is_empty() {
            return ply as i32 - MATE;
        }
        if !self.uses.quiescence || ply >= MAX_PLY {
            return self.searcher.evaluation.evaluate(position);
        }
        let mut best = if in_check { -INFINITY } else { self.searcher.evaluation.evaluate(position) };
        if best >= window.beta {
            return best;
        }
        if !in_check {
            // Stalemate is all but impossible for a side with pieces.
            moves = if has_pieces(position) { pseudo_legal_captures(position) } else { position.legal_moves() };
            if moves.is_empty() && !has_pieces(position) {
                return 0;
            }
            let needed = if self.uses.selective { (window.alpha - best - 200).clamp(0, 800) } else { 0 };
            moves.retain(|&mut capture| gain(capture) > needed && is_sound(position, capture));
        }
        let memory = self.uses.ordering.then_some(&self.searcher.memory);
        let mut moves = Ordered::new(position, &mut moves, memory, None, ply);
        while let Some(next) = moves.next() {
            if self.uses.pruning {
                window.alpha = window.alpha.max(best);
            }
            let mut after = position.clone();
            after.play_unchecked(next);
            // Out of check, only captures are worth more nodes once mate is ruled out.
            if is_illegal(&after) || (self.uses.selective && best > -DECIDED && gain(next) == 0) {
                continue;
            }
            self.searcher.memory.note(ply, Some(next));
            best = best.max(-self.leaf(&after, window.flipped(), ply + 1));
            if best >= window.beta || self.aborted {
                break;
            }
        }
        best
    }

    /// A position is drawn the third time it occurs, or the second time within the search: whatever led back to it
    /// once can do so again.
    fn is_drawn(&self, position: &Chess) -> bool {
        let (now, quiet_plies) = (self.keys.len() - 1, position.halfmoves() as usize);
        if quiet_plies >= 100 {
            return !position.is_checkmate();
        }
        let same_mover = (4..=quiet_plies.min(now)).step_by(2).map(|back| now - back);
        let mut earlier = same_mover.filter(|&index| self.keys[index] == self.keys[now]);
        earlier.next().is_some_and(|index| index >= self.root || earlier.next().is_some())
            || (position.board().pawns().is_empty() && position.is_insufficient_material())
    }

    /// The position after a move. Its key stays on `keys` until the caller pops it.
    fn enter(&mut self, position: &Chess, legal: Move) -> Chess {
        let ply = self.ply();
        self.searcher.memory.note(ply, Some(legal));
        let mut after = position.clone();
        let key = play_keyed(&mut after, self.keys[self.keys.len() - 1], legal);
        self.keys.push(key);
        after
    }

    fn ply(&self) -> usize {
        self.keys.len() - 1 - self.root
    }

    fn extend_line(&mut self, ply: usize, first: Move) {
        if let [line, rest, ..] = &mut self.lines[ply..] {
            line.clear();
            line.push(first);
            line.extend_from_slice(rest);
        }
    }

    /// Counts a node, unless the search has to end: then returns true.
    fn count_node(&mut self) -> bool {
        self.aborted |= self.limits.nodes.is_some_and(|nodes| self.nodes >= nodes)
            || (self.nodes % 256 == 255
                && (self.limits.is_stopped() || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)));
        self.nodes += u64::from(!self.aborted);
        self.aborted
    }
}
