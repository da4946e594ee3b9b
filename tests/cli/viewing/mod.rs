//! The commands that read tables.

mod heatmap;
mod query;
mod summary;

use crate::common::Dir;

/// Three blitz games and a bullet one. The d7 pawn dies on d5 in the first two.
const GAMES: &str = r#"[Site "https://example.org/1"]
[White "Ann"]
[TimeControl "300+0"]
[WhiteElo "1500"]
[BlackElo "1700"]
[ECO "B01"]
[Opening "Scandinavian Defense: Main Line"]

1. e4 d5 2. exd5 Qxd5 1-0

[White "=Bo\u001b[31m"]
[TimeControl "60+0"]
[ECO "B01"]
[Opening "Scandinavian Defense: Modern Variation"]

1. e4 d5 2. exd5 Nf6 0-1

[White "Cy"]
[TimeControl "300+0"]

1. e4 1/2-1/2

[White "Di"]
[TimeControl "300+0"]

1. d4 d5 1/2-1/2

[White "Unfinished"]

1. e4 d5 2. Nc3 *

[White "Illegal"]

1. e5 1-0
"#;

/// A folder with [`GAMES`] in `games.pgn`, in which a command has run on them.
fn after(command: &str) -> Dir {
    let dir = Dir::new();
    dir.write("games.pgn", GAMES.replace(r"\u001b", "\x1b"));
    dir.ok(&words(&format!("{command} games.pgn")));
    dir
}

fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

/// Whether some line has these words and no others, however they are spaced.
fn has_line(text: &str, line: &str) -> bool {
    text.lines().any(|found| found.split_whitespace().eq(line.split_whitespace()))
}
