//! `chessland count`

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use super::{reference, table};
use crate::{
    cli::{Misuse, output, scanning::ScanArgs, term, viewing::paint::Paint},
    count::Question,
    draw::{self, ImageFormat},
    questions::SavedQuestion,
    table::TableFormat,
};

const EXAMPLES: &str = "Examples:
  chessland count --demo --where mate --by role
  chessland count dump.pgn.zst --where 'mate and en_passant' --by speed
  chessland count dump.pgn.zst --by 'floor(clock / 10) * 10 as seconds' --mean 'eval - eval_after >= 2 as blunders'
  chessland count dump.pgn.zst --where \"captured = 'queen'\" --by target -o queens.png
  chessland count dump.pgn.zst --ask greek-gift";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For a person: with shares, the score and an example
    Table,
    Csv,
    /// A JSON object on each line
    #[value(alias = "jsonl")]
    Json,
    Parquet,
    Arrow,
    /// A board if it is grouped by a square, a line for numbers, and else bars
    Png,
    Svg,
}

#[derive(Clone, Copy)]
enum Form {
    Person,
    Data(TableFormat),
    Picture(ImageFormat),
}

/// Count the plies that match a condition, in groups: ask an archive anything
#[derive(clap::Args)]
#[command(after_help = format!("{EXAMPLES}\n\n--help lists the columns and functions."), after_long_help = reference::help(EXAMPLES))]
pub(in crate::cli) struct Args {
    /// Count apart each value of this expression; `EXPR as NAME` names its column
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    by: Vec<String>,
    /// Add the mean of a number, or the share of plies on which a condition is true
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    mean: Vec<String>,
    /// Start from a ready question (see `chessland questions`), or from a JSON file of your own
    #[arg(long, value_name = "NAME")]
    ask: Option<String>,
    /// Show only the N groups with the most plies, largest first
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Fail once there are more groups than this
    #[arg(long, value_name = "N", default_value_t = Question::MAX_GROUPS, hide_short_help = true)]
    max_groups: usize,
    /// [default: by the name of -o, else table]
    #[arg(long)]
    format: Option<Format>,
    /// Write to this file and not to stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The title of the table or the picture
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    scan: ScanArgs,
}

impl Args {
    pub(super) fn run(mut self) -> anyhow::Result<()> {
        let mut saved = self.ask.as_deref().map(SavedQuestion::find).transpose()?.unwrap_or_default();
        saved.conditions.extend(self.scan.take_conditions());
        saved.by.append(&mut self.by);
        saved.mean.append(&mut self.mean);
        let question = saved.question()?.max_groups(self.max_groups);
        let title = self.title.as_deref().or(Some(saved.title.as_str()).filter(|title| !title.is_empty()));
        let path = output::file(self.output.as_deref());
        let form = self.form(path)?;
        match (form, path) {
            (Form::Picture(_), _) => draw::check_drawable(&question)?,
            (Form::Data(format), None) => output::refuse_terminal(format)?,
            _ => {}
        }
        let (answer, is_file) = output::stream(path, self.scan.files()?, |mut out, name| {
            let (answer, _) = self.scan.watch(|scan, _| {
                let answer = scan.count(&question)?;
                let summary = answer.summary().clone();
                Ok((answer, summary))
            })?;
            let answer = match self.top.or(saved.top) {
                Some(groups) => answer.top(groups),
                None => answer,
            };
            let paint = if path.is_some() { Paint::detect().colorless() } else { Paint::detect() };
            let written = match form {
                Form::Person => table::print(&answer, title, paint, &mut out),
                Form::Data(format) => answer.write(format, &mut out),
                Form::Picture(format) => out.write_all(&draw::chart(&answer, title)?.encode(format)),
            };
            written.and_then(|()| out.flush()).map_err(crate::table::TableError::io(name))?;
            Ok(answer)
        })?;
        if let Some(path) = path.filter(|_| is_file) {
            let path = term::plain(&path.to_string_lossy());
            writeln!(std::io::stdout(), "{} The answer is in {path}.", table::totals(&answer))?;
        }
        Ok(())
    }

    fn form(&self, path: Option<&Path>) -> Result<Form, Misuse> {
        Ok(match (self.format, path) {
            (Some(Format::Table), _) | (None, None) => Form::Person,
            (Some(Format::Csv), _) => Form::Data(TableFormat::Csv),
            (Some(Format::Json), _) => Form::Data(TableFormat::Jsonl),
            (Some(Format::Parquet), _) => Form::Data(TableFormat::Parquet),
            (Some(Format::Arrow), Some(_)) => Form::Data(TableFormat::Arrow),
            (Some(Format::Arrow), None) => Form::Data(TableFormat::ArrowStream),
            (Some(Format::Png), _) => Form::Picture(ImageFormat::Png),
            (Some(Format::Svg), _) => Form::Picture(ImageFormat::Svg),
            (None, Some(path)) => match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
                Some("png") => Form::Picture(ImageFormat::Png),
                Some("svg") => Form::Picture(ImageFormat::Svg),
                Some("txt") => Form::Person,
                _ => {
                    let unknown = || output::unknown_format(path, ".csv, .json, .parquet, .arrow, .png, .svg or .txt");
                    Form::Data(TableFormat::of(path).ok_or_else(unknown)?)
                }
            },
        })
    }
}
