//! An expression that is ready to run, with its text and its name.

use std::{fmt, ops::Range, str::FromStr, sync::Arc};

use super::{
    check::{cast, check},
    columns::Flip,
    error::{ExpressionError, Problem},
    frame::Frame,
    syntax::parse,
    tokens::{Token, tokens},
    tree::{Node, Op},
    values::Values,
    vector::{Type, Vector},
};
use crate::needs::Needs;

/// A value of each ply, such as `role` or `elo // 200 * 200 as band`. Make one with [`str::parse`].
#[derive(Clone)]
pub struct Expression {
    text: Arc<str>,
    name: String,
    /// The part of the text that is the expression, without its name or a comment.
    pub(super) span: Range<usize>,
    pub(super) node: Arc<Node>,
}

impl FromStr for Expression {
    type Err = ExpressionError;

    fn from_str(text: &str) -> Result<Self, ExpressionError> {
        let (syntax, name) = parse(text).map_err(|problem| problem.within(text))?;
        let node = check(&syntax, false).map_err(|problem| problem.within(text))?;
        let name = name.unwrap_or_else(|| text[syntax.span.clone()].to_owned());
        // Tables have four types of value besides text.
        let node = match node.kind {
            Type::Decimal(_) => cast(node, Type::Float),
            Type::Null => cast(node, Type::Bool),
            _ => node,
        };
        Ok(Self { text: text.into(), name, span: syntax.span, node: Arc::new(node) })
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl fmt::Debug for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

impl Expression {
    /// Reads expressions with commas between them, such as `role, round(eval, 1) as edge`.
    pub fn list(text: &str) -> Result<Vec<Self>, ExpressionError> {
        let (mut expressions, mut start, mut depth) = (Vec::new(), 0, 0);
        for (token, span) in tokens(text).map_err(|problem| problem.within(text))? {
            match token {
                Token::Sign("(") => depth += 1,
                Token::Sign(")") => depth -= 1,
                Token::Sign(",") | Token::End if depth <= 0 || token == Token::End => {
                    expressions.push(text[start..span.start].trim().parse()?);
                    start = span.end;
                }
                _ => {}
            }
        }
        Ok(expressions)
    }

    /// What its column is called: the name after `as`, or else its text.
    pub fn name(&self) -> &str {
        &self.name
    }

    #[doc(hidden)]
    pub fn kind(&self) -> Type {
        self.node.kind
    }

    #[doc(hidden)]
    pub fn needs(&self) -> Needs {
        self.node.needs.and(Needs::only(crate::replay::Depth::Plies, &[]))
    }

    /// Whether its values are squares.
    #[doc(hidden)]
    pub fn is_square(&self) -> bool {
        matches!(self.node.values, Values::Square | Values::Piece)
    }

    /// Its values in their natural order, if it is a column with a list of them.
    #[doc(hidden)]
    pub fn listed_values(&self) -> &'static [&'static str] {
        if let Values::Listed(words) = self.node.values { words } else { &[] }
    }

    /// How its values change when the board is turned. `None` if it is worked out from squares in a way that cannot be.
    pub(crate) fn flip(&self) -> Option<Flip> {
        fn flip_of(node: &Node) -> Option<Flip> {
            match &node.op {
                Op::Column { column, .. } => Some(column.flip),
                Op::Shift(_) => flip_of(&node.args[0]),
                _ if node.kind == Type::Unsigned && !node.has(&|node| is_column(node, "key")) => Some(Flip::Set),
                _ if matches!(node.kind, Type::Bool | Type::Float) => Some(Flip::Nothing),
                Op::BitCount | Op::SoFar => Some(Flip::Nothing),
                _ => node.args.iter().all(|arg| flip_of(arg) == Some(Flip::Nothing)).then_some(Flip::Nothing),
            }
        }
        flip_of(&self.node)
    }

    pub(crate) fn evaluate(&self, frame: &mut Frame<'_>, rows: &[u32]) -> Result<Vector, ExpressionError> {
        frame.evaluate(&self.node, rows).map_err(|problem| self.explain(problem))
    }

    /// Its values as floats, with true as 1.
    pub(crate) fn as_number(&self) -> Result<Self, ExpressionError> {
        if self.kind() == Type::Text {
            return Err(self.refuse("this is text, and a mean needs a number or a condition"));
        }
        Ok(Self { node: Arc::new(cast((*self.node).clone(), Type::Float)), ..self.clone() })
    }

    pub(super) fn explain(&self, problem: Problem) -> ExpressionError {
        problem.within(&self.text)
    }

    /// An error about the whole of it.
    pub(crate) fn refuse(&self, message: impl ToString) -> ExpressionError {
        self.explain(Problem::at(&self.span, message))
    }
}

pub(super) fn is_column(node: &Node, name: &str) -> bool {
    matches!(node.op, Op::Column { column, .. } if column.name == name)
}
