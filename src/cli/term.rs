//! What every command needs of the terminal.

use std::io::{self, IsTerminal, Write};

use crate::table::is_unsafe;

/// Whether results on stdout may use colour.
pub(super) fn use_color() -> bool {
    let set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !set("NO_COLOR") && (set("CLICOLOR_FORCE") || io::stdout().is_terminal())
}

/// Users' text made safe to print: no control or direction-changing character reaches the terminal.
pub(super) fn plain(text: &str) -> String {
    text.chars().map(|c| if is_unsafe(c) { char::REPLACEMENT_CHARACTER } else { c }).collect()
}

/// Lines on stderr, made [`plain`]. A closed stderr is no reason to stop.
pub(super) fn note(message: &str) {
    let lines: Vec<String> = message.split('\n').map(plain).collect();
    let _ = writeln!(io::stderr(), "{}", lines.join("\n"));
}

pub(super) fn warn(message: &str) {
    note(&format!("warning: {message}"));
}
