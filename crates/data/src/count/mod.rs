//! Counts the plies that match a condition, in groups.

mod answer;
mod counter;
mod groups;
mod members;
mod sum;

pub use answer::{Answer, AnswerRow, Mean};
pub use members::Member;

use self::counter::Counter;
use crate::{
    ask::{Condition, Expression},
    scan::{Scan, ScanError},
};

/// What to count: the plies that match a condition, for each value of some expressions.
#[derive(Clone, Debug)]
pub struct Question {
    #[doc(hidden)]
    pub condition: Option<Condition>,
    #[doc(hidden)]
    pub by: Vec<Expression>,
    #[doc(hidden)]
    pub means: Vec<Expression>,
    max_groups: usize,
}

impl Default for Question {
    /// Every ply, in one group.
    fn default() -> Self {
        Self { condition: None, by: Vec::new(), means: Vec::new(), max_groups: Self::MAX_GROUPS }
    }
}

impl Question {
    /// How many groups an answer may have, unless [`max_groups`](Self::max_groups) says otherwise.
    pub const MAX_GROUPS: usize = 1_000_000;

    /// Only the plies on which a condition is true.
    pub fn matching(self, condition: Condition) -> Self {
        Self { condition: Some(condition), ..self }
    }

    /// Counts the plies apart by this value too.
    pub fn by(mut self, expression: Expression) -> Self {
        self.by.push(expression);
        self
    }

    /// Also gives the mean of a number, or the share of plies on which a condition is true.
    pub fn mean(mut self, expression: Expression) -> Self {
        self.means.push(expression);
        self
    }

    /// Fails once there are more groups than this. Each takes about 250 bytes on every thread.
    pub fn max_groups(self, max_groups: usize) -> Self {
        Self { max_groups, ..self }
    }
}

impl Scan {
    /// Answers a question. The answer is the same on any number of threads.
    pub fn count(&self, question: &Question) -> Result<Answer, ScanError> {
        let means = question.means.iter().map(Expression::as_number).collect::<Result<Vec<_>, _>>();
        let means = means.map_err(ScanError::misuse)?;
        let mut scan = self.clone();
        scan.filter.foresee(question.condition.as_ref());
        let mut counters: Vec<_> = (0..scan.threads).map(|_| Counter::new(question, &means, scan.kernel)).collect();
        let mut summary = scan.consume(&mut counters)?;
        // An answer does not list what became of the games, and so many would bias it.
        if summary.games.counted > 0 && summary.games.unfinished * 50 > summary.games.counted {
            let games = crate::words::count_of(summary.games.unfinished, "game");
            summary.warnings.push(format!("left out {games} without a result"));
        }
        let mut all = counters.swap_remove(0);
        counters.into_iter().try_for_each(|other| all.merge(other))?;
        let mut run = scan.new_run(&Default::default())?;
        run.inputs.clone_from(&summary.inputs);
        Ok(all.into_answer(summary, run))
    }
}
