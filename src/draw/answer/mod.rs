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

const MARGIN: f64 = 24.0;
const FULL_WIDTH: u16 = 760;
const LEAST_WIDTH: u16 = 300;

/// The room that a chart has. Its text is the same size in any.
#[derive(Clone, Copy)]
struct Frame {
    width: f64,
    /// Where the content starts and ends.
    left: f64,
    right: f64,
    is_narrow: bool,
}

impl Frame {
    fn new(width: Option<u16>) -> Self {
        let width = f64::from(width.unwrap_or(FULL_WIDTH).clamp(LEAST_WIDTH, FULL_WIDTH));
        let is_narrow = width < 640.0;
        let margin = if is_narrow { 10.0 } else { MARGIN };
        Self { width, left: margin, right: width - margin, is_narrow }
    }

    /// Sets text in a few lines, and returns where the next line would start.
    fn paragraph(self, svg: &mut Svg, mut y: f64, font: Font, text: &str, line_height: f64) -> f64 {
        let room = self.right - self.left;
        for line in wrapped(text, font, room, if self.is_narrow { 10 } else { 4 }) {
            svg.text((self.left, y + line_height / 2.0), font.fitting(&line, room), &line);
            y += line_height;
        }
        y
    }
}

/// Refuses, before any game is read, a question whose answer no picture can show.
pub(crate) fn check_drawable(question: &Question) -> Result<(), ScanError> {
    match question.by.len() {
        1 | 2 => Ok(()),
        _ => Err(ScanError::misuse("a picture needs one --by, or two to compare the values of the second")),
    }
}

/// It shows the first mean if the question has one, and else each group's share of the plies.
pub(crate) fn chart(answer: &Answer, title: Option<&str>) -> Result<Picture, ScanError> {
    chart_within(answer, title, None)
}

/// The same, laid out for a screen that has only so many pixels across.
pub(crate) fn chart_within(answer: &Answer, title: Option<&str>, width: Option<u16>) -> Result<Picture, ScanError> {
    check_drawable(&answer.question)?;
    let (plot, first) = (Plot::of(answer), &answer.question.by[0]);
    let names: Vec<&str> = answer.question.by.iter().map(|by| by.name()).collect();
    let described = format!("{}, by {}", plot.measure, names.join(" and "));
    let (mut svg, frame) = (Svg::default(), Frame::new(width));
    let mut y = frame.paragraph(&mut svg, MARGIN, Font::sized(19.0).bold(), title.unwrap_or(&described), 26.0);
    let condition = answer.question.condition.as_ref().map(|condition| format!("where {condition}"));
    let subtitle: Vec<String> = title.map(|_| described.clone()).into_iter().chain(condition).collect();
    y = frame.paragraph(&mut svg, y + 2.0, Font::sized(12.0).faint(), &subtitle.join(", "), 17.0) + 14.0;

    let is_number = matches!(first.kind(), Type::Int | Type::Float);
    let mut notes = Vec::new();
    y = if plot.points.is_empty() {
        frame.paragraph(&mut svg, y + 30.0, Font::sized(15.0), "No ply has a value to show.", 60.0)
    } else if first.is_square() {
        board::draw(&mut svg, frame, y, &plot, &mut notes)
    } else if is_number && plot.places().len() > 2 {
        line::draw(&mut svg, frame, y, &plot, first.name(), &mut notes)
    } else {
        bars::draw(&mut svg, frame, y, &plot, &mut notes)
    };
    notes.extend(plot.notes.clone());
    let read = grouped(answer.summary().games.read);
    let counts = format!("{} in {} of {read} games", count_of(answer.plies, "ply"), grouped(answer.games));
    y = frame.paragraph(&mut svg, y + 14.0, Font::sized(11.0).faint(), &notes.join(" "), 16.0);
    y = frame.paragraph(
        &mut svg,
        y,
        Font::sized(11.0).faint(),
        &format!("{counts} · {} · chessland", source(&answer.run)),
        16.0,
    );
    Ok(svg.finish((frame.width, y + MARGIN - 8.0), title.unwrap_or(&described)))
}
