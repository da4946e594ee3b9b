//! `chessland fates`

use std::{
    io::{self, Write},
    path::PathBuf,
};

use super::{
    scanning::{ResumeArgs, ScanArgs},
    term, viewing,
};
use crate::{Fates, FatesJob, SliceKey};

/// Follow each of the 32 pieces to its fate
#[derive(clap::Args)]
#[command(after_help = "Examples:
  chessland fates --demo
  chessland fates lichess_db_standard_rated_2024-01.pgn.zst --by speed,rating --detail
  chessland fates twic/ --rating 2500- --dedup --out elite")]
pub(super) struct Args {
    /// The folder for the tables
    #[arg(long, value_name = "DIR", default_value = "out")]
    out: PathBuf,
    /// Count these slices apart, in one pass
    #[arg(long, value_name = "KEY,...", value_delimiter = ',')]
    by: Vec<SliceKey>,
    /// Also count who captures whom, when pieces die, and the plies they spend on each square
    #[arg(long)]
    detail: bool,
    #[command(flatten)]
    scan: ScanArgs,
    #[command(flatten)]
    resume: ResumeArgs,
}

impl Args {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let job = FatesJob::default().by(&self.by).detail(self.detail).out(&self.out, self.resume.resume());
        let (Fates(tables), _) = self.scan.watch(|scan, _| job.run(scan))?;
        let mut out = io::BufWriter::new(io::stdout().lock());
        viewing::print_fates(&tables, &mut out)?;
        writeln!(
            out,
            "\nThe tables are in {}. Next: chessland heatmap, chessland report.",
            term::plain(&self.out.to_string_lossy())
        )?;
        Ok(out.flush()?)
    }
}
