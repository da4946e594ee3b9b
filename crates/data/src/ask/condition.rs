//! A condition on a ply, and the parts of it that can be settled before a game is replayed or even read.

use std::{fmt, str::FromStr, sync::Arc};

use super::{
    check::expect,
    error::ExpressionError,
    expression::{Expression, is_column},
    frame::{Frame, for_each_frame},
    tree::{Node, Op},
    vector::Type,
};
use crate::{
    cpu::Kernel,
    needs::{Needs, Stage},
    packed::Bounds,
    pgn::{MAX_ELO, Speed},
    replay::Game,
};

/// Something that is true or false of each ply, such as `mate and role = 'knight'`. Make one with [`str::parse`].
#[derive(Clone)]
pub struct Condition {
    expression: Expression,
    /// The conditions that `and` joins, of those that the tags settle.
    on_tags: Arc<[Node]>,
}

impl FromStr for Condition {
    type Err = ExpressionError;

    fn from_str(text: &str) -> Result<Self, ExpressionError> {
        let expression: Expression = text.parse()?;
        let node = &*expression.node;
        expect(node, Type::Bool).map_err(|problem| expression.explain(problem))?;
        let parts = if matches!(node.op, Op::And) { &node.args[..] } else { std::slice::from_ref(node) };
        // A part that can fail must not be tried ahead of one that may guard it.
        let guarded_from = parts.iter().position(|part| part.stage > Stage::Tags).unwrap_or(parts.len());
        let is_early =
            |(index, part): &(usize, &Node)| part.stage <= Stage::Tags && (*index < guarded_from || !part.can_fail());
        let on_tags = parts.iter().enumerate().filter(is_early).map(|(_, part)| part.clone()).collect();
        Ok(Self { expression, on_tags })
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.expression.fmt(f)
    }
}

impl fmt::Debug for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.expression, f)
    }
}

impl Condition {
    /// One condition that holds where all of these do, or `None` if there are none.
    #[doc(hidden)]
    pub fn all_of(texts: &[String]) -> Result<Option<Self>, ExpressionError> {
        // Each is read alone first, so that an error points into what the user wrote.
        let mut each = texts.iter().map(|text| text.parse()).collect::<Result<Vec<Self>, _>>()?;
        if each.len() < 2 {
            return Ok(each.pop());
        }
        let bracketed = each.iter().map(|part| format!("({})", &part.to_string()[part.expression.span.clone()]));
        bracketed.collect::<Vec<_>>().join(" and ").parse().map(Some)
    }

    pub(crate) fn needs(&self) -> Needs {
        self.expression.needs()
    }

    /// Whether it asks where a game is in the inputs, which is known only once all before it are counted.
    pub(crate) fn needs_place(&self) -> bool {
        self.expression.node.has(&|node| node.args.is_empty() && node.stage == Stage::Place)
    }

    /// The frame's rows on which it is true.
    pub(crate) fn select(&self, frame: &mut Frame<'_>) -> Result<Vec<u32>, ExpressionError> {
        let rows = frame.rows();
        frame.select(&self.expression.node, rows).map_err(|problem| self.expression.explain(problem))
    }

    /// For each game, the first ply on which it is true, counted from 1, or 0.
    pub(crate) fn first_matches(&self, kernel: Kernel, games: &[Game<'_>]) -> Result<Vec<u32>, ExpressionError> {
        let mut firsts = Vec::with_capacity(games.len());
        for_each_frame(kernel, games.iter().copied(), |frame| {
            let rows = self.select(frame)?;
            for entry in &frame.games {
                let first = rows.get(rows.partition_point(|&row| row < entry.first));
                firsts.push(first.filter(|&&row| row < entry.last).map_or(0, |row| row - entry.first + 1));
            }
            Ok(())
        })?;
        Ok(firsts)
    }

    pub(crate) fn looks_at_tags(&self) -> bool {
        !self.on_tags.is_empty()
    }

    /// For each game, not yet replayed, whether its tags leave it a chance. What fails here is left to fail on a ply.
    pub(crate) fn may_match(&self, kernel: Kernel, games: &[Game<'_>]) -> Vec<bool> {
        let mut may_match = Vec::with_capacity(games.len());
        let Ok(()) = for_each_frame(kernel, games.iter().copied(), |frame| {
            let mut rows: Vec<u32> = frame.games.iter().map(|entry| entry.first).collect();
            for part in self.on_tags.iter() {
                rows = frame.select(part, rows.clone()).unwrap_or(rows);
            }
            may_match.extend(frame.games.iter().map(|entry| rows.binary_search(&entry.first).is_ok()));
            Ok::<(), std::convert::Infallible>(())
        });
        may_match
    }

    /// Whether no game within these bounds can match. A part that asks about one bounded column alone is tried on every
    /// value that the bounds allow.
    pub(crate) fn rules_out(&self, bounds: &Bounds) -> bool {
        let numbers = |low: u32, high: u32| (low..=high).map(|value| Op::Value(Some(value.into()))).collect::<Vec<_>>();
        let candidates = |column: &str| match column {
            "rating" => bounds.ratings.as_ref().map(|span| numbers(*span.start(), MAX_ELO.min(*span.end()))),
            "year" => bounds.days.as_ref().map(|span| numbers(span.start() / 10_000, 9999.min(span.end() / 10_000))),
            _ => bounds.speeds.map(|found| {
                let speeds = Speed::ALL.into_iter().filter(|&speed| found & Bounds::speed_bit(Some(speed)) != 0);
                speeds.map(|speed| Op::Text(speed.name().to_owned())).collect()
            }),
        };
        let never_holds = |part: &Node, column: &str| {
            let asks_more =
                part.has(&|node| node.args.is_empty() && node.stage > Stage::Constant && !is_column(node, column));
            !asks_more
                && candidates(column).is_some_and(|values| {
                    let mut frame = Frame::new(Kernel::PLAIN);
                    let mut values = values.into_iter().chain([Op::Value(None)]);
                    values.all(|value| frame.select(&given(part, &value), vec![0]).is_ok_and(|rows| rows.is_empty()))
                })
        };
        self.on_tags.iter().any(|part| ["rating", "year", "speed"].iter().any(|column| never_holds(part, column)))
    }
}

impl Frame<'_> {
    /// The rows on which a condition is true, or all if there is none.
    pub(crate) fn rows_where(&mut self, condition: Option<&Condition>) -> Result<Vec<u32>, ExpressionError> {
        match condition {
            Some(condition) => condition.select(self),
            None => Ok(self.rows()),
        }
    }
}

/// A node with a constant in place of its one column.
fn given(node: &Node, value: &Op) -> Node {
    let op = if matches!(node.op, Op::Column { .. }) { value } else { &node.op };
    Node::new(op.clone(), node.args.iter().map(|arg| given(arg, value)).collect(), node.kind, &node.span)
}
