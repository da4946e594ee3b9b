//! The members of zip, tar and 7z archives, one after another.

mod formats;
mod members;
mod zip_stream;

pub(super) use formats::{seven_zip, tar, zip, zip_file};
pub(super) use members::Archive;
