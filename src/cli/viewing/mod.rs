//! The commands that read tables, and the summaries that the commands that write them print.

mod heatmap;
pub(super) mod paint;
mod report;
mod slices;
mod summary;

use slices::SliceFilter;
pub(super) use summary::{print_counts, print_fates};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Draw where pieces die, survive or are in danger
    Heatmap(heatmap::Args),
    /// Write one HTML page of everything in an output folder
    Report(report::Args),
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Heatmap(args) => args.run(),
            Self::Report(args) => args.run(),
        }
    }
}
