//! A reader for each way in which PGN or a table is stored.

pub(super) mod frames;
pub(super) mod mapped;
pub(super) mod stream;
pub(super) mod table;
