//! A finished picture, as SVG or as PNG.

use resvg::{
    tiny_skia::{Pixmap, Transform},
    usvg::{Font, FontData, FontKey, FontResolver, Options, Resolvers, Tree},
};

/// A PNG has two pixels for each unit of the SVG, unless a side would then be longer than this.
const MAX_SIDE: f32 = 4096.0;

pub(crate) struct Picture {
    svg: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ImageFormat {
    Svg,
    Png,
}

impl Picture {
    pub(super) fn new(svg: String) -> Self {
        Self { svg }
    }

    pub(crate) fn svg(&self) -> &str {
        &self.svg
    }

    /// The same pixels on every machine: the only fonts are those in the binary. `scale` is the pixels for each unit.
    pub(super) fn pixels(&self, scale: f32) -> Pixmap {
        let resolvers = Resolvers { font: &DejaVu, ..Resolvers::default() };
        let tree = Tree::from_str(&self.svg, &Options::default(), &resolvers).expect("our own SVG is well formed");
        let (width, height) = (tree.size().width(), tree.size().height());
        let scale = (MAX_SIDE / width.max(height)).min(scale);
        let mut pixels = Pixmap::new((width * scale) as u32, (height * scale) as u32).expect("a picture has an area");
        resvg::render(&tree, Transform::from_scale(scale, scale), &mut pixels.as_mut());
        pixels
    }

    pub(crate) fn png(&self) -> Vec<u8> {
        self.pixels(2.0).encode_png().expect("encoding into memory does not fail")
    }

    pub(crate) fn encode(&self, format: ImageFormat) -> Vec<u8> {
        match format {
            ImageFormat::Svg => self.svg.clone().into_bytes(),
            ImageFormat::Png => self.png(),
        }
    }
}

struct DejaVu;

impl FontResolver for DejaVu {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        Some(FontKey((font.weight() >= 600).into()))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        Some(FontData::new(if key.0 == 0 { dejavu::sans::regular() } else { dejavu::sans::bold() }, 0))
    }
}
