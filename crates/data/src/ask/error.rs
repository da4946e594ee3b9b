//! What is wrong with an expression, and where in it.

use std::{fmt, ops::Range};

/// A problem at a range of an expression's bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Problem {
    pub span: Range<usize>,
    pub message: String,
}

impl Problem {
    pub fn at(span: &Range<usize>, message: impl ToString) -> Self {
        Self { span: span.clone(), message: message.to_string() }
    }

    pub fn within(self, text: &str) -> ExpressionError {
        ExpressionError { text: text.to_owned(), problem: self }
    }
}

/// An expression cannot be read, or cannot be worked out. It prints with the place marked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExpressionError {
    text: String,
    problem: Problem,
}

impl ExpressionError {
    /// The bytes of the expression that are at fault.
    pub fn span(&self) -> Range<usize> {
        self.problem.span.clone()
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.problem.message
    }
}

impl std::error::Error for ExpressionError {}

impl fmt::Display for ExpressionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 50;
        let Range { start, end } = self.problem.span;
        let blank = |c: char| if c.is_control() { ' ' } else { c };
        let before: Vec<char> = self.text[..start].chars().map(blank).collect();
        let before = &before[before.len().saturating_sub(SHOWN)..];
        let line: String = before.iter().copied().chain(self.text[start..].chars().map(blank).take(SHOWN)).collect();
        let marks = self.text[start..end].chars().count().clamp(1, SHOWN);
        write!(f, "{}\n    {line}\n    {}{}", self.problem.message, " ".repeat(before.len()), "^".repeat(marks))
    }
}

/// The known word that is most like this one, if any is near enough to be what was meant.
pub(super) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.chars().take(40).flat_map(char::to_lowercase).collect();
    let likeness = |known: &str| strsim::jaro_winkler(&word, &known.to_lowercase());
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|best| likeness(best) > 0.75)
}
