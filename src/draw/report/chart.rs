//! Line and dot charts as inline SVG. The page's style sheet colours them.

use crate::draw::svg::{Escaped, put};

const WIDTH: f64 = 460.0;
const HEIGHT: f64 = 320.0;
const LEFT: f64 = 54.0;
const RIGHT: f64 = WIDTH - 22.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 44.0;

pub(super) struct Axis {
    logarithmic: bool,
    end: f64,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// From 0 to a round number at or above `most`.
    pub(super) fn linear(most: f64) -> Self {
        let steps = (0..12).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
        let step = steps.into_iter().find(|step| most <= 8.0 * step).unwrap_or(most);
        let count = (most / step).ceil().max(1.0);
        let ticks = (0..=count as u32).map(|index| f64::from(index) * step).map(|tick| (tick, tick.to_string()));
        Self { logarithmic: false, end: count * step, ticks: ticks.collect() }
    }

    /// Shares from 0 to 1.
    pub(super) fn percent() -> Self {
        let ticks = (0..=4).map(|quarter| (f64::from(quarter) / 4.0, format!("{}%", 25 * quarter)));
        Self { logarithmic: false, end: 1.0, ticks: ticks.collect() }
    }

    /// From 1 to a power of ten at or above `most`.
    pub(super) fn logarithmic(most: f64) -> Self {
        let decades = most.max(10.0).log10().ceil() as usize;
        let name =
            |power: usize| format!("{}{}", 10u32.pow(power as u32 % 3), ["", "k", "M", "G", "T", "P", "E"][power / 3]);
        let ticks = (0..=decades).map(|power| (10f64.powi(power as i32), name(power)));
        Self { logarithmic: true, end: 10f64.powi(decades as i32), ticks: ticks.collect() }
    }

    fn share(&self, value: f64) -> f64 {
        if self.logarithmic { value.max(1.0).ln() / self.end.ln() } else { value / self.end }
    }
}

pub(super) struct Chart {
    x: Axis,
    y: Axis,
    svg: String,
}

impl Chart {
    pub(super) fn new(x: Axis, x_name: &str, y: Axis) -> Self {
        let mut svg = format!(r#"<svg class="chart" viewBox="0 0 {WIDTH} {HEIGHT}" role="img">"#);
        for (tick, name) in &y.ticks {
            let y = BOTTOM - y.share(*tick) * (BOTTOM - TOP);
            put!(svg, r#"<path class="grid" d="M{LEFT} {y:.1}H{RIGHT}"/>"#);
            put!(svg, r#"<text x="{}" y="{:.1}" text-anchor="end">{name}</text>"#, LEFT - 7.0, y + 4.0);
        }
        for (tick, name) in &x.ticks {
            let x = LEFT + x.share(*tick) * (RIGHT - LEFT);
            put!(svg, r#"<path class="grid" d="M{x:.1} {TOP}V{BOTTOM}"/>"#);
            put!(svg, r#"<text x="{x:.1}" y="{}" text-anchor="middle">{name}</text>"#, BOTTOM + 18.0);
        }
        let middle = f64::midpoint(LEFT, RIGHT);
        put!(svg, r#"<text x="{middle}" y="{}" text-anchor="middle">{x_name}</text>"#, HEIGHT - 5.0);
        Self { x, y, svg }
    }

    fn position(&self, (x, y): (f64, f64)) -> String {
        format!("{:.1} {:.1}", LEFT + self.x.share(x) * (RIGHT - LEFT), BOTTOM - self.y.share(y) * (BOTTOM - TOP))
    }

    /// A line through values at 0, 1, 2 and so on, as far as the axis goes.
    pub(super) fn line(&mut self, attributes: &str, name: &str, values: &[f64]) {
        let points = values.iter().enumerate().map(|(x, &y)| (x as f64, y)).take_while(|&(x, _)| x <= self.x.end);
        let path: Vec<String> = points.map(|point| self.position(point)).collect();
        if !path.is_empty() {
            put!(self.svg, r#"<path {attributes} d="M{}"><title>{}</title></path>"#, path.join("L"), Escaped(name));
        }
    }

    pub(super) fn dots(&mut self, points: impl Iterator<Item = (f64, f64)>) {
        let mut dots: Vec<String> = points.map(|point| format!("M{}h0", self.position(point))).collect();
        dots.dedup();
        put!(self.svg, r#"<path class="dots" d="{}"/>"#, dots.concat());
    }

    pub(super) fn finish(self) -> String {
        self.svg + "</svg>"
    }
}
