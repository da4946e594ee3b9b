//! One thread's counts.

use super::{
    Question,
    answer::{Answer, AnswerRow, Mean},
    groups::Groups,
    sum::ExactSum,
};
use crate::{
    ask::{Condition, Expression, Frame, Vector, for_each_frame},
    cpu::Kernel,
    needs::Needs,
    pgn::Tags,
    replay::{Chunk, Depth, Game},
    scan::{Consumer, ErrorKind, ScanError, Summary},
    table::{Example, Run},
    words::grouped,
};

#[derive(Clone, Default)]
struct Tally {
    plies: u64,
    /// The games won, drawn and lost by the mover of their first ply in the group.
    outcomes: [u64; 3],
    /// One more than the ordinal of the last game seen.
    last_game: u64,
}

/// Plies of one game are far from independent, so a mean is gathered by games, which also gives its true error.
#[derive(Clone, Default)]
struct Moments {
    /// Of the game in hand.
    game_sum: f64,
    game_count: u64,
    count: u64,
    games: u64,
    /// Over the games: their sums, their sums squared, their sums times their counts, and their counts squared.
    sums: [ExactSum; 4],
}

impl Moments {
    fn end_game(&mut self) {
        if self.game_count > 0 {
            let (sum, count) = (self.game_sum, self.game_count as f64);
            let terms = [sum, sum * sum, sum * count, count * count];
            self.sums.iter_mut().zip(terms).for_each(|(total, term)| total.add(term));
            (self.count, self.games) = (self.count + self.game_count, self.games + 1);
            (self.game_sum, self.game_count) = (0.0, 0);
        }
    }

    fn merge(&mut self, other: &Self) {
        (self.count, self.games) = (self.count + other.count, self.games + other.games);
        self.sums.iter_mut().zip(&other.sums).for_each(|(sum, more)| sum.merge(more));
    }

    fn mean(&self) -> Option<Mean> {
        let [sum, squares, products, count_squares] = self.sums.each_ref().map(ExactSum::total);
        let (value, games) = (sum / self.count as f64, self.games as f64);
        let spread = (squares - 2.0 * value * products + value * value * count_squares).max(0.0);
        let error = (self.games > 1).then(|| (spread * games / (games - 1.0)).sqrt() / self.count as f64);
        (self.count > 0).then_some(Mean { value, error, plies: self.count })
    }
}

pub(super) struct Counter<'a> {
    question: &'a Question,
    means: &'a [Expression],
    kernel: Kernel,
    groups: Groups,
    /// These three run beside the groups. An example comes with its game's ordinal, and its ply.
    tallies: Vec<Tally>,
    examples: Vec<Option<(u64, u32, Example)>>,
    /// One for each mean of each group.
    moments: Vec<Moments>,
    /// The games with a matching ply.
    games: u64,
}

impl Consumer for Counter<'_> {
    fn needs(&self) -> Needs {
        let asked = self.question.by.iter().chain(self.means).map(Expression::needs);
        let asked = asked.chain(self.question.condition.as_ref().map(Condition::needs));
        asked.fold(Needs::only(Depth::Plies, &Tags::IN_LABEL), Needs::and)
    }

    fn consume(&mut self, chunk: Chunk<'_>, _: u64) -> Result<(), ScanError> {
        for_each_frame(self.kernel, chunk.games().filter(Game::is_counted), |frame| self.count(frame))
    }
}

impl<'a> Counter<'a> {
    pub fn new(question: &'a Question, means: &'a [Expression], kernel: Kernel) -> Self {
        let (mut groups, tallies, examples, moments) = <(Groups, _, _, _)>::default();
        // As in SQL, a question without groups has its one row even if nothing matches.
        if question.by.is_empty() {
            groups.number(&[]);
        }
        Self { question, means, kernel, groups, tallies, examples, moments, games: 0 }
    }

    /// Makes room for the groups that are new.
    fn grow(&mut self) -> Result<(), ScanError> {
        let (count, limit) = (self.groups.keys.len(), self.question.max_groups);
        if count > limit.max(1) {
            let advice = "group by something coarser, narrow it with --where, or raise --max-groups";
            let message = format!("the answer has more than {} groups: {advice}", grouped(limit as u64));
            return Err(ScanError::new(ErrorKind::Expression, message));
        }
        self.tallies.resize(count, Tally::default());
        self.examples.resize(count, None);
        self.moments.resize(count * self.means.len(), Moments::default());
        Ok(())
    }

    fn count(&mut self, frame: &mut Frame<'_>) -> Result<(), ScanError> {
        let rows = frame.rows_where(self.question.condition.as_ref())?;
        if rows.is_empty() {
            return Ok(());
        }
        let mut columns = Vec::new();
        for by in &self.question.by {
            columns.push((by.kind(), by.evaluate(frame, &rows)?));
        }
        let means = self.means.iter().map(|mean| mean.evaluate(frame, &rows)).collect::<Result<Vec<Vector>, _>>()?;
        let groups = self.groups.numbers(&columns, &frame.words, rows.len());
        self.grow()?;
        let mut in_game = Vec::new();
        for (entry, range) in frame.by_game(&rows) {
            let (game, mark) = (&entry.game, entry.game.ordinal() + 1);
            let winner = game.result().and_then(|result| result.winner());
            self.games += 1;
            in_game.clear();
            for (&row, &group) in rows[range.clone()].iter().zip(&groups[range.clone()]) {
                let tally = &mut self.tallies[group as usize];
                tally.plies += 1;
                if tally.last_game != mark {
                    if tally.last_game == 0 {
                        self.examples[group as usize] =
                            Some((game.ordinal(), row - entry.first + 1, Example::of(game)));
                    }
                    tally.last_game = mark;
                    tally.outcomes[winner.map_or(1, |winner| 2 * usize::from(winner != frame.mover(row)))] += 1;
                    in_game.push(group as usize);
                }
            }
            for (index, values) in means.iter().enumerate() {
                for place in range.clone().filter(|&place| !values.is_null(place)) {
                    let moments = &mut self.moments[groups[place] as usize * means.len() + index];
                    moments.game_sum += f64::from_bits(values.values[place] as u64);
                    moments.game_count += 1;
                }
                in_game.iter().for_each(|group| self.moments[group * means.len() + index].end_game());
            }
        }
        Ok(())
    }

    pub fn merge(&mut self, other: Self) -> Result<(), ScanError> {
        let width = self.means.len();
        self.games += other.games;
        for (theirs, (tally, example)) in other.tallies.into_iter().zip(other.examples).enumerate() {
            let group = self.groups.number(&other.groups.keys[theirs]) as usize;
            self.grow()?;
            self.tallies[group].plies += tally.plies;
            self.tallies[group].outcomes.iter_mut().zip(tally.outcomes).for_each(|(games, more)| *games += more);
            let examples = self.examples[group].take().into_iter().chain(example);
            self.examples[group] = examples.min_by_key(|(ordinal, ..)| *ordinal);
            for index in 0..width {
                self.moments[group * width + index].merge(&other.moments[theirs * width + index]);
            }
        }
        Ok(())
    }

    pub fn into_answer(mut self, summary: Summary, run: Run) -> Answer {
        self.grow().expect("the groups were counted as they came");
        let (width, mut rows) = (self.means.len(), Vec::with_capacity(self.tallies.len()));
        for (group, (key, example)) in self.groups.keys.into_iter().zip(self.examples).enumerate() {
            let Tally { plies, outcomes: [wins, draws, losses], .. } = self.tallies[group];
            let means = self.moments[group * width..][..width].iter().map(Moments::mean).collect();
            let example = example.map(|(_, ply, game)| (game, ply));
            rows.push(AnswerRow { key, plies, games: wins + draws + losses, wins, draws, losses, means, example });
        }
        Answer::new(self.question.clone(), rows, self.games, summary, run)
    }
}
