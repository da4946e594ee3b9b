//! A line for each series over a number, with its interval as a band and its numbers of plies beneath.

use super::{
    Frame,
    points::{Plot, Point, range},
};
use crate::draw::{
    Rgb, grouped, shortened,
    svg::{Font, Svg, put},
};

const HEIGHT: f64 = 300.0;
const STRIP: f64 = 44.0;
const GRID: Rgb = Rgb::hex(0xe3e6eb);
const MOST: usize = 2000;

/// Round numbers within a range, at most `steps` steps apart in all, each as it is written.
fn ticks((low, high): (f64, f64), steps: f64, is_whole: bool, is_share: bool) -> Vec<(f64, String)> {
    let power = 10_f64.powf(((high - low) / steps).log10().floor());
    let step = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * power).into_iter().find(|step| (high - low) / step <= steps);
    let step = step.unwrap_or(10.0 * power).max(if is_whole { 1.0 } else { 0.0 });
    let (scale, sign) = if is_share { (100.0, "%") } else { (1.0, "") };
    let places = (-(step * scale).log10().floor()).clamp(0.0, 12.0) as usize;
    let values = (0..=10).map(|index| ((low / step).ceil() + f64::from(index)) * step + 0.0);
    let written = |value: f64| {
        if value.abs() < 1e9 { format!("{:.places$}{sign}", value * scale) } else { format!("{value:.2e}") }
    };
    values.filter(|value| *value <= high + step / 1e6).map(|value| (value, written(value))).collect()
}

pub(super) fn draw(svg: &mut Svg, frame: Frame, y: f64, plot: &Plot<'_>, name: &str, notes: &mut Vec<String>) -> f64 {
    let mut points: Vec<(f64, &Point<'_>)> =
        plot.points.iter().filter_map(|point| Some((point.place.number()?, point))).collect();
    points.retain(|(place, _)| place.is_finite());
    let left_out = plot.points.iter().map(|point| point.plies).sum::<u64>()
        - points.iter().map(|(_, point)| point.plies).sum::<u64>();
    notes.push("Bands are 95% intervals.".to_owned());
    notes.extend(
        (left_out > 0)
            .then(|| format!("Left out: {} plies with no value of {}.", grouped(left_out), shortened(name, 40))),
    );
    if points.len() > MOST {
        notes.push(format!("The {MOST} largest of {} groups.", grouped(points.len() as u64)));
        points.sort_by_key(|(_, point)| std::cmp::Reverse(point.plies));
        points.truncate(MOST);
    }
    points.sort_by(|a, b| a.0.total_cmp(&b.0));

    let across = range(points.iter().map(|(place, _)| *place));
    let (least, most) = range(points.iter().map(|(_, point)| point.value));
    // One small group's wide interval must not flatten the line.
    let ends = points.iter().flat_map(|(_, point)| point.interval.map_or([point.value; 2], |(low, high)| [low, high]));
    let ends = ends.map(|end| end.clamp(least - (most - least) / 3.0, most + (most - least) / 3.0));
    let up = range(ends.chain(plot.is_share.then_some(0.0)));
    let (top, left, right) = (plot.legend(svg, frame, y) + 8.0, frame.left + 62.0, frame.right - 20.0);
    let x = |place: f64| left + (place.clamp(across.0, across.1) - across.0) / (across.1 - across.0) * (right - left);
    let y = |value: f64| top + HEIGHT - (value.clamp(up.0, up.1) - up.0) / (up.1 - up.0) * HEIGHT;
    let small = Font::sized(11.0).faint();
    for (value, written) in ticks(up, 8.0, false, plot.is_share) {
        svg.rect((left - 8.0, y(value) - 0.5), (right - left + 16.0, 1.0), GRID);
        svg.text((left - 14.0, y(value)), small.ending(), &written);
    }

    let floor = top + HEIGHT + 22.0 + STRIP;
    let largest = points.iter().map(|(_, point)| point.plies).max().unwrap_or(1);
    let width = (0.7 * (right - left) / points.len().max(1) as f64).clamp(0.8, 16.0 / plot.series.len() as f64 + 0.8);
    for series in 0..plot.series.len() {
        let (own, color) = (points.iter().filter(|(_, point)| point.series == series), plot.color(series));
        let corner = |place: f64, value: f64| format!("{:.1},{:.1} ", x(place), y(value));
        let interval = |point: &Point<'_>| point.interval.unwrap_or(up);
        let upper = own.clone().map(|(place, point)| corner(*place, interval(point).1));
        let band: String =
            upper.chain(own.clone().rev().map(|(place, point)| corner(*place, interval(point).0))).collect();
        let line: String = own.clone().map(|(place, point)| corner(*place, point.value)).collect();
        put!(svg.body, r#"<polygon points="{band}" fill="{color}" opacity="0.16"/>"#);
        put!(
            svg.body,
            r#"<polyline points="{line}" fill="none" stroke="{color}" stroke-width="2" stroke-linejoin="round"/>"#
        );
        for (place, point) in own {
            if points.len() <= 60 * plot.series.len() {
                put!(svg.body, r#"<circle cx="{:.1}" cy="{:.1}" r="3" fill="{color}"/>"#, x(*place), y(point.value));
            }
            let (height, shift) = (
                (STRIP * point.plies as f64 / largest as f64).max(0.8),
                series as f64 - plot.series.len() as f64 / 2.0,
            );
            svg.rect((x(*place) + shift * width, floor - height), (width, height), color);
        }
    }
    svg.text((left - 14.0, floor - STRIP), small.ending().fitting(&grouped(largest), 68.0), &grouped(largest));
    svg.text((left - 14.0, floor - 6.0), small.ending(), "plies");
    svg.rect((left - 8.0, floor), (right - left + 16.0, 1.0), GRID);
    let steps = if frame.is_narrow { 5.0 } else { 8.0 };
    for (value, written) in ticks(across, steps, points.iter().all(|(place, _)| place.fract() == 0.0), false) {
        svg.text((x(value), floor + 14.0), small.centered(), &written);
    }
    let name = shortened(name, if frame.is_narrow { 30 } else { 80 });
    svg.text((f64::midpoint(left, right), floor + 34.0), Font::sized(12.0).centered(), &name);
    floor + 42.0
}
