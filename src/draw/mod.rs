//! Pictures of the tables: heatmaps, the tournament's matrix, and the report.

mod boards;
mod color;
mod heatmap;
mod legend;
mod matrix;
mod picture;
mod subject;
mod svg;
mod words;

pub(crate) use boards::heatmap_picture;
pub(crate) use color::{Rgb, Scale};
pub(crate) use heatmap::{Heatmap, Heatmaps, Metric, Reading, Recipe};
pub(crate) use matrix::{Standing, tournament_matrix};
pub(crate) use picture::{ImageFormat, Picture};
pub(crate) use subject::Subject;
pub(crate) use words::{count_of, file_name, grouped, percent, piece_name, role_name, source};
