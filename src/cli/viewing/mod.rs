//! The commands that read tables, and the summaries that the commands that write them print.

mod heatmap;
mod paint;
mod slices;
mod summary;

use slices::SliceFilter;
pub(super) use summary::{print_counts, print_fates};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Draw where pieces die, survive or are in danger
    Heatmap(heatmap::Args),
}

impl Command {
    pub(super) fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Heatmap(args) => args.run(),
        }
    }
}
