//! The library's errors as the package's exceptions.

use chessland::{ErrorKind, ScanError};
use pyo3::{PyErr, import_exception};

import_exception!(chessland.errors, Error);
import_exception!(chessland.errors, ExpressionError);
import_exception!(chessland.errors, InputError);
import_exception!(chessland.errors, TableError);
import_exception!(chessland.errors, UsageError);

pub fn raised(error: ScanError) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::Misuse => UsageError::new_err(message),
        ErrorKind::Expression => ExpressionError::new_err(message),
        ErrorKind::Input => InputError::new_err(message),
        ErrorKind::Table | ErrorKind::Io(_) => TableError::new_err(message),
        _ => Error::new_err(message),
    }
}

pub fn misuse(message: impl ToString) -> PyErr {
    UsageError::new_err(message.to_string())
}
