//! The commands that play.
