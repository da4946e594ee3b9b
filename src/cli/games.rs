//! `chessland games`

use std::{
    io::{self, BufWriter, IsTerminal, Write},
    path::{Path, PathBuf},
};

use super::{Misuse, output, scanning::ScanArgs, viewing};
use crate::{
    export::{Export, Format},
    packed::Extras,
    table::create_file,
};

/// Export a row for each game, search for games, or pack an archive for faster scans
#[derive(clap::Args)]
#[command(after_help = "Examples:
  chessland games --demo --first 1
  chessland games month.pgn.zst -o month.parquet
  chessland games month.parquet --fate 'f2 dies a7 unpromoted' --format pgn
  chessland games club.pgn --include-skipped --format csv")]
pub(super) struct Args {
    /// [default: by the name of -o, else jsonl]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file and not to stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Give each skipped game a row too, with its reason and place
    #[arg(long)]
    include_skipped: bool,
    /// Add the clock after each move, from %clk comments
    #[arg(long)]
    clocks: bool,
    /// Add the evaluation after each move, from %eval comments
    #[arg(long)]
    evals: bool,
    #[command(flatten)]
    scan: ScanArgs,
}

impl Args {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let Some(path) = self.output.as_deref().filter(|path| !output::is_stdout(path)) else {
            let format = self
                .format
                .map_or(Format::Jsonl, |format| if format == Format::Arrow { Format::ArrowStream } else { format });
            if format.container().is_some() && io::stdout().is_terminal() {
                return Err(
                    Misuse("Arrow and Parquet are not for a terminal: add -o FILE, or a pipe".to_owned()).into()
                );
            }
            return self.export(format, io::stdout(), Path::new("stdout")).map(drop);
        };
        let unknown = || {
            Misuse(format!(
                "{}: end its name in .jsonl, .csv, .pgn, .arrow or .parquet, or give --format",
                path.display()
            ))
        };
        let format = self.format.or(Format::of(path)).ok_or_else(unknown)?;
        output::spare(path, self.scan.files()?)?;
        let (file, outputs) = create_file(path)?;
        let games = self.export(format, file, path)?;
        // A device may well be stdout, where the counts do not belong.
        let Some(outputs) = outputs else { return Ok(()) };
        outputs.commit()?;
        Ok(viewing::print_counts(&games, &mut io::stdout())?)
    }

    fn export(&self, format: Format, out: impl Write + Send, name: &Path) -> anyhow::Result<crate::scan::GameCounts> {
        let export = Export {
            format,
            extras: Extras { clocks: self.clocks, evals: self.evals },
            include_skipped: self.include_skipped,
        };
        // The bar would be drawn among the rows.
        let has_bar = self.output.is_some() || !io::stdout().is_terminal();
        let ((), summary) = self.scan.watch(|scan, meter| {
            if !has_bar {
                meter.hide();
            }
            Ok(((), export.run(scan, BufWriter::new(out), name)?))
        })?;
        Ok(summary.games)
    }
}
