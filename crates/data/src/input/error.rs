//! Why an input cannot be read.

use std::io;

/// An input cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{input}: {problem}")]
pub struct InputError {
    pub input: String,
    pub problem: String,
}

impl InputError {
    pub fn new(input: &str, problem: impl ToString) -> Self {
        Self { input: input.to_owned(), problem: problem.to_string() }
    }
}

/// A problem that is already put in words, as a decoder's complaint is not.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Explained(String);

pub(super) fn invalid(problem: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, Explained(problem.to_string()))
}

/// Gives a failure to read, or a decoder's complaint, its place.
pub(super) fn at_offset(error: io::Error, offset: u64) -> io::Error {
    if error.get_ref().is_some_and(|inner| inner.is::<Explained>()) {
        error
    } else if error.raw_os_error().is_some() || error.kind() == io::ErrorKind::ConnectionAborted {
        invalid(format!("cannot read past offset {offset}: {error}"))
    } else {
        invalid(format!("corrupt compressed data at or before offset {offset}: {error}"))
    }
}

/// Whether the input ended before it should have.
pub(super) fn is_cut(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::UnexpectedEof
}
