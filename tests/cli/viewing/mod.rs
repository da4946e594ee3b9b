//! The commands that read tables.
