//! Replays a chunk's games: sorts them by length, hands them to the kernel a few at a time, and settles each result.

use shakmaty::{Bitboard, Board, ByColor, ByRole, CastlingMode, Chess, Color, FromSetup, Position, Setup};

use super::{
    Fate, PieceId, Ply, Tracker, careful,
    kernel::{self, Finals, Row},
    rows,
};
use crate::{
    cpu::{Kernel, MAX_LANES},
    pgn::{GameResult, Games, RawGame, SkipReason, Start},
};

/// How much of a replay is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Fates,
    Plies,
    /// Also whether each game ends in checkmate, even where that cannot change its result.
    Mates,
}

/// What a scan makes of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Legal and wanted, as far as is known.
    Ok,
    Filtered,
    Skipped(SkipReason),
}

/// How a game ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ending {
    pub fates: [Fate; 32],
    pub status: Status,
    pub result: Option<GameResult>,
    pub checkmate: bool,
    /// How many plies are legal.
    pub plies: u32,
    /// The first ply that a filter matched, from 1, or 0.
    pub matched: u32,
}

impl Ending {
    pub fn unplayed(status: Status) -> Self {
        Self { fates: [Fate(0); 32], status, result: None, checkmate: false, plies: 0, matched: 0 }
    }

    #[inline]
    pub fn is_counted(&self) -> bool {
        self.status == Status::Ok && self.result.is_some()
    }

    /// A checkmate on the board outranks the written result, and the loser's king dies where it stands.
    #[inline]
    fn settle(&mut self, written: Option<GameResult>, last_mover: Color) {
        self.result = if self.checkmate { Some(GameResult::won_by(last_mover)) } else { written };
        for (side, lost) in [(Color::White, GameResult::BlackWins), (Color::Black, GameResult::WhiteWins)] {
            self.fates[PieceId::king(side).index()].0 |= u8::from(self.result == Some(lost)) * Fate::DIED;
        }
    }
}

fn last_mover(plies: u32) -> Color {
    Color::from_white(plies % 2 == 1)
}

/// A chunk's games, and what the replay found. `endings` runs beside `games.list`, and `plies` beside `games.tokens`.
#[derive(Default)]
pub struct Batch {
    pub games: Games,
    pub endings: Vec<Ending>,
    pub plies: Vec<Ply>,
    /// The moves are coordinates that were found legal when they were packed.
    pub is_vouched_for: bool,
    /// How many games the kernel left to shakmaty.
    pub careful: u64,
}

impl Batch {
    pub fn clear(&mut self) {
        self.games.clear();
        self.endings.clear();
        (self.is_vouched_for, self.careful) = (false, 0);
    }
}

/// One thread's replay, with its buffers.
pub struct Replayer {
    kernel: Kernel,
    depth: Depth,
    /// Each game's length above its index.
    order: Vec<u64>,
    rows: Vec<[Row; 2]>,
    finals: Finals,
}

impl Replayer {
    pub fn new(kernel: Kernel, depth: Depth) -> Self {
        Self { kernel, depth, order: Vec::new(), rows: Vec::new(), finals: Finals::default() }
    }

    /// Replays every game whose ending, so far unplayed, has the status [`Status::Ok`].
    pub fn replay(&mut self, text: &[u8], batch: &mut Batch) {
        if self.depth >= Depth::Plies {
            // Whatever an earlier chunk left is overwritten before it is read.
            batch.plies.resize(batch.games.tokens.len(), Ply(0));
        }
        let mut order = std::mem::take(&mut self.order);
        order.clear();
        for index in 0..batch.endings.len() {
            let game = &batch.games.list[index];
            match (batch.endings[index].status, game.from) {
                (Status::Ok, Start::Standard) => order.push(u64::from(game.plies) << 32 | index as u64),
                // The lanes know only the standard start.
                (Status::Ok, _) => self.replay_carefully(game.start_position(text), index, batch),
                _ => {}
            }
        }
        order.sort_unstable();
        // The group that is not full gets the shortest games.
        for group in order.rchunks(self.kernel.lane_count()) {
            self.replay_group(group, batch);
        }
        self.order = order;
    }

    fn replay_group(&mut self, group: &[u64], batch: &mut Batch) {
        let longest = group.last().map_or(0, |last| (last >> 32) as usize);
        self.rows.clear();
        self.rows.resize(longest.div_ceil(2), [Row::default(); 2]);
        let games = || group.iter().map(|&entry| entry as u32 as usize).enumerate().take(MAX_LANES);
        let mut runs: [_; MAX_LANES] = Default::default();
        games().for_each(|(lane, index)| runs[lane] = batch.games.list[index].tokens());
        let runs = &runs[..group.len()];
        rows::fill(self.rows.as_flattened_mut(), runs, &batch.games.tokens);
        match self.depth {
            Depth::Fates => kernel::replay::<false, true>(self.kernel, &mut self.rows, &mut self.finals),
            _ if batch.is_vouched_for => kernel::replay::<true, false>(self.kernel, &mut self.rows, &mut self.finals),
            _ => kernel::replay::<true, true>(self.kernel, &mut self.rows, &mut self.finals),
        }
        if self.depth >= Depth::Plies {
            rows::drain(self.rows.as_flattened(), runs, &mut batch.plies);
        }
        for (lane, index) in games() {
            let game = &batch.games.list[index];
            let checkmate = if self.finals.unsure >> lane & 1 == 0 { self.checkmate(game, lane) } else { None };
            let Some(checkmate) = checkmate else {
                self.replay_carefully(Chess::new(), index, batch);
                continue;
            };
            let [a, b, c, d] = &self.finals.fates;
            let fates = bytemuck::cast([a[lane].to_le(), b[lane].to_le(), c[lane].to_le(), d[lane].to_le()]);
            let ending = &mut batch.endings[index];
            (ending.fates, ending.plies, ending.checkmate) = (fates, game.plies, checkmate);
            ending.settle(game.result, last_mover(game.plies));
        }
    }

    /// Whether a lane ends in checkmate, as far as that matters at this depth. `None` if shakmaty should replay it.
    #[inline]
    fn checkmate(&self, game: &RawGame, lane: usize) -> Option<bool> {
        if game.checkmate.is_some() {
            return game.checkmate;
        }
        let (finals, mover) = (&self.finals, last_mover(game.plies));
        let matters = (self.depth == Depth::Mates) | (game.result != Some(GameResult::won_by(mover)));
        if !(matters & ((finals.checks[0] | finals.checks[1]) >> lane & 1 == 1)) {
            return Some(false);
        }
        let [white, black, pawns, knights, diagonal, straight, passed] = [
            &finals.sides[0],
            &finals.sides[1],
            &finals.pawns,
            &finals.knights,
            &finals.diagonal,
            &finals.straight,
            &finals.en_passant,
        ]
        .map(|boards| Bitboard(boards[lane]));
        let roles = ByRole {
            pawn: pawns,
            knight: knights,
            bishop: diagonal & !straight,
            rook: straight & !diagonal,
            queen: diagonal & straight,
            king: (white | black) & !(pawns | knights | diagonal | straight),
        };
        let board = Board::try_from_bitboards(roles, ByColor { white, black }).ok()?;
        let king = board.king_of(!mover)?;
        let mut flights = (shakmaty::attacks::king_attacks(king) & !board.by_color(!mover)).into_iter();
        if flights.any(|flight| board.attacks_to(flight, mover, board.occupied().without(king)).is_empty()) {
            return Some(false);
        }
        let setup = Setup { board, turn: !mover, ep_square: passed.first(), ..Setup::empty() };
        Some(Chess::from_setup(setup, CastlingMode::Standard).ok()?.is_checkmate())
    }

    #[cold]
    fn replay_carefully(&self, start: Chess, index: usize, batch: &mut Batch) {
        batch.careful += 1;
        let (game, ending) = (&batch.games.list[index], &mut batch.endings[index]);
        let tracker = Tracker::at_start(game.from, start.board());
        let replayed = careful::replay(start, tracker, &batch.games.tokens[game.tokens()], |index, ply| {
            if self.depth >= Depth::Plies {
                batch.plies[game.first_token as usize + index] = ply;
            }
        });
        ending.plies = replayed.stop.map_or(game.plies, |(legal, _)| legal as u32);
        if let Some((_, reason)) = replayed.stop {
            let is_last = ending.plies + 1 == game.plies;
            if !(is_last && game.may_be_forfeit) {
                ending.status =
                    Status::Skipped(if is_last && game.may_be_cut { SkipReason::Truncated } else { reason });
                return;
            }
        }
        (ending.fates, ending.checkmate) = (*replayed.tracker.fates(), replayed.position.is_checkmate());
        ending.settle(game.result, !replayed.position.turn());
    }
}
