//! An answer as a picture: a board if it is grouped by a square, a line for numbers, and else bars.

mod bars;
mod board;
mod line;
mod points;

use self::points::Plot;
use super::{
    Picture, count_of, grouped, source,
    svg::{Font, Svg, wrapped},
};
use crate::{
    ask::Type,
    count::{Answer, Question},
    scan::ScanError,
};

const WIDTH: f64 = 760.0;
const MARGIN: f64 = 24.0;

/// Refuses, before any game is read, a question whose answer no picture can show.
pub(crate) fn check_drawable(question: &Question) -> Result<(), ScanError> {
    match question.by.len() {
        1 | 2 => Ok(()),
        _ => Err(ScanError::misuse("a picture needs one --by, or two to compare the values of the second")),
    }
}

/// It shows the first mean if the question has one, and else each group's share of the plies.
pub(crate) fn chart(answer: &Answer, title: Option<&str>) -> Result<Picture, ScanError> {
    check_drawable(&answer.question)?;
    let (plot, first) = (Plot::of(answer), &answer.question.by[0]);
    let names: Vec<&str> = answer.question.by.iter().map(|by| by.name()).collect();
    let described = format!("{}, by {}", plot.measure, names.join(" and "));
    let mut svg = Svg::default();
    let mut y = paragraph(&mut svg, MARGIN, Font::sized(19.0).bold(), title.unwrap_or(&described), 26.0);
    let condition = answer.question.condition.as_ref().map(|condition| format!("where {condition}"));
    let subtitle: Vec<String> = title.map(|_| described.clone()).into_iter().chain(condition).collect();
    y = paragraph(&mut svg, y + 2.0, Font::sized(12.0).faint(), &subtitle.join(", "), 17.0) + 14.0;

    let is_number = matches!(first.kind(), Type::Int | Type::Float);
    let mut notes = Vec::new();
    y = if plot.points.is_empty() {
        paragraph(&mut svg, y + 30.0, Font::sized(15.0), "No ply has a value to show.", 60.0)
    } else if first.is_square() {
        board::draw(&mut svg, y, &plot, &mut notes)
    } else if is_number && plot.places().len() > 2 {
        line::draw(&mut svg, y, &plot, first.name(), &mut notes)
    } else {
        bars::draw(&mut svg, y, &plot, &mut notes)
    };
    notes.extend(plot.note.clone());
    let read = grouped(answer.summary().games.read);
    let counts = format!("{} in {} of {read} games", count_of(answer.plies, "ply"), grouped(answer.games));
    y = paragraph(&mut svg, y + 14.0, Font::sized(11.0).faint(), &notes.join(" "), 16.0);
    y = paragraph(
        &mut svg,
        y,
        Font::sized(11.0).faint(),
        &format!("{counts} · {} · chessland", source(&answer.run)),
        16.0,
    );
    Ok(svg.finish((WIDTH, y + MARGIN - 8.0), title.unwrap_or(&described)))
}

/// Sets text in at most four lines, and returns where the next line would start.
fn paragraph(svg: &mut Svg, mut y: f64, font: Font, text: &str, line_height: f64) -> f64 {
    let room = WIDTH - 2.0 * MARGIN;
    for line in wrapped(text, font, room, 4) {
        svg.text((MARGIN, y + line_height / 2.0), font.fitting(&line, room), &line);
        y += line_height;
    }
    y
}
