//! An answer as a table for a person.

use std::io::{self, Write};

use chessland_data::words::{at_ply, figure};

use crate::{
    ask::Type,
    cli::{
        term,
        viewing::paint::{self, Paint},
    },
    count::{Answer, AnswerRow},
    draw::{count_of, grouped, percent, shortened},
};

pub(super) fn totals(answer: &Answer) -> String {
    let read = grouped(answer.summary().games.read);
    let sample = answer.run.skim().map(|flag| format!(", a sample by {}", term::plain(flag))).unwrap_or_default();
    format!("{} in {} of the {read} games read{sample}.", count_of(answer.plies, "ply"), grouped(answer.games))
}

pub(super) fn print(answer: &Answer, title: Option<&str>, paint: Paint, out: &mut dyn Write) -> io::Result<()> {
    if let Some(title) = title {
        writeln!(out, "{}\n", paint.bold(&term::plain(title)))?;
    }
    if answer.plies == 0 {
        return writeln!(out, "No ply matches, in the {} read.", count_of(answer.summary().games.read, "game"));
    }
    let (by, means) = (&answer.question.by, &answer.question.means);
    let heading = |name: &str| paint.dim(&shortened(&term::plain(name), 40));
    let mut headings: Vec<String> = by.iter().map(|by| heading(by.name())).collect();
    headings.extend(["plies", "share", "", "games", "score"].map(heading));
    let mean_heading = |name: &str| heading(if name == "score" { "mean score" } else { name });
    headings.extend(means.iter().map(|mean| mean_heading(mean.name())).chain([heading("example")]));
    let mut align: String = by.iter().map(|by| if by.kind().is_number() { '>' } else { '<' }).collect();
    align += &format!(">><>>{}<", ">".repeat(means.len()));

    let most = answer.rows.iter().map(|row| row.plies).max().unwrap_or(0);
    let line = |row: &AnswerRow| {
        let mut cells: Vec<String> = row.values().map(|value| term::plain(&value.to_string())).collect();
        let (share, bar) = (row.plies as f64 / answer.plies as f64, paint::bar(row.plies as f64 / most as f64, 8));
        cells.extend([grouped(row.plies), percent(share), if by.is_empty() { String::new() } else { bar }]);
        cells.extend([grouped(row.games), row.score().map(percent).unwrap_or_default()]);
        for (mean, asked) in row.means.iter().zip(means) {
            let written = if asked.kind() == Type::Bool { percent } else { figure };
            cells.push(mean.map_or("null".to_owned(), |mean| written(mean.value)));
        }
        cells.extend(row.example.as_ref().map(|(game, ply)| term::plain(&at_ply(&game.label, *ply as usize))));
        cells
    };
    let rows: Vec<_> = [headings].into_iter().chain(answer.rows.iter().map(line)).collect();
    paint::columns(&rows, &align).iter().try_for_each(|line| writeln!(out, "{line}"))?;
    writeln!(out, "\n{} The score is the mover's.", totals(answer))
}
