//! The one file that `-o` names.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use super::Misuse;
use crate::table::write_file;

pub(super) fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(super) fn is_same_file(one: &Path, other: &Path) -> bool {
    fs::canonicalize(one).is_ok_and(|one| one.is_file() && fs::canonicalize(other).is_ok_and(|other| one == other))
}

/// Refuses an output that is one of the files being read.
pub(super) fn spare(output: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<(), Misuse> {
    if inputs.into_iter().any(|input| is_same_file(output, input.as_ref())) {
        return Err(Misuse(format!("{} is being read, and would be lost: write to another file", output.display())));
    }
    Ok(())
}

/// Writes to the file, or for `-` to stdout.
pub(super) fn deliver(path: &Path, content: &[u8]) -> anyhow::Result<()> {
    if is_stdout(path) { Ok(io::stdout().write_all(content)?) } else { Ok(write_file(path, content)?) }
}
