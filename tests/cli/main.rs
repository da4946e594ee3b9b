//! The binary, run as a user runs it.

#[path = "../common/mod.rs"]
mod common;

mod playing;
mod viewing;
