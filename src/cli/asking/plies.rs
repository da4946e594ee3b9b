//! `chessland plies`

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use super::{condition, reference};
use crate::{
    ask::Expression,
    cli::{
        Misuse, output,
        scanning::{ScanArgs, parse_size},
        viewing,
    },
    plies::Plies,
    table::TableFormat,
};

const EXAMPLES: &str = "Examples:
  chessland plies --demo --first 1
  chessland plies dump.pgn.zst --where 'eval - eval_after >= 3' --columns fen,san,elo,clock -o blunders.parquet
  chessland plies dump.pgn.zst --where 'lot < 0.9' --columns fen,uci,elo --per-game 4 --flip \\
      --balance 'elo // 200' --per-group 1000000 --files 16 -o train.parquet";

/// Export a row for each ply, or a sampled, balanced and shuffled set to train on
#[derive(clap::Args)]
#[command(after_help = format!("{EXAMPLES}\n\n--help lists the columns and functions."), after_long_help = reference::help(EXAMPLES))]
pub(in crate::cli) struct Args {
    /// Columns or expressions with commas between them. A list may start with `all`, or with `default`, which is game,
    /// ply, color, role, uci, elo, clock, eval and score
    #[arg(long, value_name = "NAME,...", allow_hyphen_values = true, default_value = "default")]
    columns: Vec<String>,
    /// [default: by the name of -o, else csv]
    #[arg(long)]
    format: Option<TableFormat>,
    /// Write to this file and not to stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    training: TrainingArgs,
    #[command(flatten)]
    scan: ScanArgs,
}

#[derive(clap::Args)]
struct TrainingArgs {
    /// At most N of each game's matching plies, chosen by --seed
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Training data")]
    per_game: Option<u32>,
    /// As many rows for each value of this expression as the rarest has. It reads the inputs twice
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, help_heading = "Training data")]
    balance: Option<String>,
    /// With --balance: this many rows for each value, or all that it has
    #[arg(long, value_name = "N", requires = "balance", value_parser = clap::value_parser!(u64).range(1..), help_heading = "Training data")]
    per_group: Option<u64>,
    /// Turn the board when Black moves, so that the mover always plays up it
    #[arg(long, help_heading = "Training data")]
    flip: bool,
    /// Write the rows in an order chosen by --seed
    #[arg(long, help_heading = "Training data")]
    shuffle: bool,
    /// Shuffle into N files of equal size: -o train.parquet gives train-00000-of-0000N.parquet and so on
    #[arg(long, value_name = "N", requires = "output", value_parser = clap::value_parser!(u64).range(1..100_000), help_heading = "Training data")]
    files: Option<u64>,
    /// How much of a shuffle to hold in memory; the rest waits on disk
    #[arg(long, value_name = "SIZE", default_value = "512M", value_parser = parse_size, help_heading = "Training data")]
    memory: u64,
    /// Where it waits [default: beside the output]
    #[arg(long, value_name = "DIR", help_heading = "Training data")]
    temp_dir: Option<PathBuf>,
}

impl Args {
    pub(super) fn run(mut self) -> anyhow::Result<()> {
        let plies = self.plies()?;
        plies.schema()?;
        let path = output::file(self.output.as_deref());
        let format = match (self.format, path) {
            (Some(TableFormat::Arrow), None) => TableFormat::ArrowStream,
            (Some(format), _) => format,
            (None, None) => TableFormat::Csv,
            (None, Some(path)) => {
                TableFormat::of(path).ok_or_else(|| output::unknown_format(path, ".parquet, .arrow, .csv or .jsonl"))?
            }
        };
        if path.is_none() {
            output::refuse_terminal(format)?;
        }
        let ((), summary) = match (self.training.files, path) {
            (Some(_), None) => return Err(Misuse("--files needs -o to name a file".to_owned()).into()),
            (Some(count), Some(path)) => {
                let inputs = self.scan.files()?;
                (0..count).try_for_each(|index| {
                    output::spare(&path.with_file_name(Plies::file_name(path, index, count)), &inputs)
                })?;
                self.scan.watch(|scan, _| Ok(((), plies.write_files(scan, format, path, count)?)))?
            }
            (None, _) => {
                let is_regular = |path: &&Path| path.metadata().map_or(true, |found| found.is_file());
                let beside =
                    path.filter(is_regular).and_then(Path::parent).map_or_else(std::env::temp_dir, Path::to_owned);
                let (done, is_file) = output::stream(path, self.scan.files()?, |out, name| {
                    self.scan.watch(|scan, meter| {
                        // The bar would be drawn among the rows.
                        if path.is_none() && io::stdout().is_terminal() {
                            meter.hide();
                        }
                        Ok(((), plies.write_as(scan, format, out, name, &beside)?))
                    })
                })?;
                if !is_file {
                    return Ok(());
                }
                done
            }
        };
        Ok(viewing::print_counts(&summary.games, &mut io::stdout())?)
    }

    fn plies(&mut self) -> Result<Plies, Misuse> {
        let columns = Plies::named_columns(&self.columns).map_err(|error| Misuse(format!("--columns: {error}")))?;
        let TrainingArgs { per_game, balance, per_group, flip, shuffle, memory, temp_dir, .. } = &self.training;
        let mut plies =
            Plies::default().columns(columns).flip(*flip).shuffle(*shuffle).memory(*memory).seed(self.scan.seed());
        if let Some(condition) = condition(&self.scan.take_conditions())? {
            plies = plies.matching(condition);
        }
        if let Some(most) = per_game {
            plies = plies.per_game(*most as usize);
        }
        if let Some(by) = balance {
            plies = plies
                .balance(by.parse::<Expression>().map_err(|error| Misuse(format!("--balance: {error}")))?, *per_group);
        }
        Ok(match temp_dir {
            Some(folder) => plies.temp_dir(folder),
            None => plies,
        })
    }
}
