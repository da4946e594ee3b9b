//! Chess without files or Arrow: text becomes tokens ([`pgn`]), and tokens become legal games ([`replay`]).

#![deny(unsafe_code)]

pub mod cpu;
pub mod pgn;
pub mod replay;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
