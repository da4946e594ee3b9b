//! The one file that `-o` names.

use std::{
    fs,
    io::{self, BufWriter, IsTerminal, Write},
    path::{Path, PathBuf},
};

use super::Misuse;
use crate::table::{TableFormat, create_file, write_file};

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

/// The file that `-o` names, unless it means stdout.
pub(super) fn file(output: Option<&Path>) -> Option<&Path> {
    output.filter(|path| !is_stdout(path))
}

pub(super) fn unknown_format(path: &Path, endings: &str) -> Misuse {
    Misuse(format!("{}: end its name in {endings}, or give --format", path.display()))
}

/// For a table that is about to go to stdout.
pub(super) fn refuse_terminal(format: TableFormat) -> Result<(), Misuse> {
    if !format.is_text() && io::stdout().is_terminal() {
        return Err(Misuse("Arrow and Parquet are not for a terminal: add -o FILE, or a pipe".to_owned()));
    }
    Ok(())
}

/// Lets a job write to a file, which appears only if it succeeds, or to stdout. The job is told what to call its
/// destination. Also returns whether that was a regular file.
pub(super) fn stream<T>(
    path: Option<&Path>,
    inputs: Vec<PathBuf>,
    job: impl FnOnce(Box<dyn Write + Send>, &Path) -> anyhow::Result<T>,
) -> anyhow::Result<(T, bool)> {
    let Some(path) = path else {
        return Ok((job(Box::new(BufWriter::new(io::stdout())), Path::new("stdout"))?, false));
    };
    spare(path, inputs)?;
    let (file, outputs) = create_file(path)?;
    let done = job(Box::new(BufWriter::new(file)), path)?;
    Ok((done, outputs.map(|outputs| outputs.commit()).transpose()?.is_some()))
}
