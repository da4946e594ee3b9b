//! A game as an animated GIF.

use std::{cmp::Reverse, collections::HashMap};

use gif::{DisposalMethod, Encoder, Frame, Repeat};
use rayon::prelude::*;
use resvg::tiny_skia::Pixmap;

use super::Diagram;

/// Pixels for each unit of a diagram, which makes it 640 wide.
const SCALE: f32 = 1.25;
/// The frames that are drawn together, on all cores.
const BATCH: usize = 16;
/// The last of a frame's 256 colours leaves a pixel as the frame before had it.
const UNCHANGED: u8 = 255;

type Color = [u8; 3];

impl Diagram {
    /// A frame for each position. It loops for ever.
    pub(crate) fn gif(&self) -> Result<Vec<u8>, gif::EncodingError> {
        let draw = |ply: usize| self.picture(ply).pixels(SCALE);
        let mut before = draw(0);
        let mut encoder = Encoder::new(Vec::new(), before.width() as u16, before.height() as u16, &[])?;
        encoder.set_repeat(Repeat::Infinite)?;
        encoder.write_frame(&Frame { delay: self.delay(0), ..frame(&before, None) })?;
        for plies in (1..=self.plies()).collect::<Vec<_>>().chunks(BATCH) {
            for (&ply, pixels) in plies.iter().zip(plies.par_iter().map(|&ply| draw(ply)).collect::<Vec<_>>()) {
                encoder.write_frame(&Frame { delay: self.delay(ply), ..frame(&pixels, Some(&before)) })?;
                before = pixels;
            }
        }
        encoder.into_inner()
    }

    /// How long a position stays, in hundredths of a second. The moves of a followed piece get the time.
    fn delay(&self, ply: usize) -> u16 {
        match &self.followed {
            _ if ply == self.plies() => 400,
            _ if ply == 0 => 120,
            Some(journey) if journey.is_touched_by(ply) => 90,
            Some(_) => 20,
            None => 60,
        }
    }
}

/// The pixels that differ from the frame before, in the 255 colours that most of them have. So flat areas keep their
/// exact colours, and only the soft edges of shapes are rounded to a neighbour.
fn frame(pixels: &Pixmap, before: Option<&Pixmap>) -> Frame<'static> {
    let (now, before) = (pixels.data().as_chunks::<4>().0, before.map(|before| before.data().as_chunks::<4>().0));
    let changed = |at: usize| {
        let [red, green, blue, _] = now[at];
        before.is_none_or(|before| before[at] != now[at]).then_some([red, green, blue])
    };
    let changes: Vec<Option<Color>> = (0..now.len()).map(changed).collect();
    let mut counts: HashMap<Color, usize> = HashMap::new();
    for run in changes.chunk_by(|a, b| a == b) {
        if let Some(color) = run[0] {
            *counts.entry(color).or_default() += run.len();
        }
    }
    let mut colors: Vec<Color> = counts.keys().copied().collect();
    colors.sort_by_key(|color| (Reverse(counts[color]), *color));
    let palette = &colors[..colors.len().min(UNCHANGED.into())];
    let indices: HashMap<Color, u8> = colors.iter().map(|&color| (color, nearest(palette, color))).collect();
    let mut table = palette.as_flattened().to_vec();
    table.resize(3 * 256, 0);
    Frame {
        width: pixels.width() as u16,
        height: pixels.height() as u16,
        buffer: changes.iter().map(|change| change.map_or(UNCHANGED, |color| indices[&color])).collect(),
        palette: Some(table),
        transparent: Some(UNCHANGED),
        dispose: DisposalMethod::Keep,
        ..Frame::default()
    }
}

fn nearest(palette: &[Color], color: Color) -> u8 {
    let distance = |other: &Color| (0..3).map(|part| u32::from(other[part].abs_diff(color[part])).pow(2)).sum::<u32>();
    (0..).zip(palette).min_by_key(|(_, other)| distance(other)).map_or(0, |(index, _)| index)
}
