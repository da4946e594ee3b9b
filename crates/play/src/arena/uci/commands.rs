//! The arguments of UCI's commands.

use std::time::Duration;

use shakmaty::{Chess, Move, Position};

use crate::engine::{Clock, Limits, LiveGame, parse_fen, parse_uci};

pub(super) const OPTIONS: [&str; 6] = [
    "option name Seed type spin default 0 min 0 max 2147483647",
    "option name Move Overhead type spin default 0 min 0 max 10000",
    "option name Hash type spin default 16 min 1 max 4096",
    // lichess-bot sets these by default, and refuses an engine that lacks one.
    "option name Threads type spin default 1 min 1 max 1024",
    "option name SyzygyPath type string default <empty>",
    "option name UCI_ShowWDL type check default false",
];

pub(super) enum Setting {
    /// 0 asks for a random one.
    Seed(u64),
    Overhead(Duration),
    /// In megabytes.
    Hash(u64),
    /// It is taken, and changes nothing.
    Idle(String),
}

pub(super) fn option(words: &[&str]) -> Result<Setting, String> {
    let (name, value) = split_at_word(words.strip_prefix(&["name"]).unwrap_or(words), "value");
    let (name, value) = (name.join(" "), value.join(" "));
    let number = value.parse().map_err(|_| format!("{name} must be a whole number, not {value:?}"));
    match name.to_lowercase().as_str() {
        "seed" => number.map(Setting::Seed),
        "move overhead" => number.map(Duration::from_millis).map(Setting::Overhead),
        "hash" => number.map(Setting::Hash),
        "threads" | "syzygypath" | "uci_showwdl" => Ok(Setting::Idle(name)),
        _ => Err(format!("there is no option {name:?}")),
    }
}

pub(super) fn position(words: &[&str]) -> Result<LiveGame, String> {
    let (start, moves) = split_at_word(words, "moves");
    let mut game = match start {
        ["startpos"] => LiveGame::default(),
        ["fen", fields @ ..] => LiveGame::new(parse_fen(&fields.join(" "))?),
        _ => return Err("expected `position startpos` or `position fen FEN`, and then `moves`".to_owned()),
    };
    for (word, ply) in moves.iter().zip(1..) {
        game.play(parse_uci(game.position(), word).ok_or_else(|| format!("move {ply}, {word:?}, is not legal"))?);
    }
    Ok(game)
}

pub(super) struct Go {
    pub limits: Limits,
    /// The legal moves, or those of `searchmoves`.
    pub moves: Vec<Move>,
    pub ponder: bool,
}

/// What cannot be understood is ignored, as the protocol asks.
pub(super) fn go(position: &Chess, words: &[&str], overhead: Duration) -> Go {
    // A clock may run below zero.
    let number = |name| Some(split_at_word(words, name).1.first()?.parse::<i64>().ok()?.max(0).cast_unsigned());
    let small = |name| number(name).map(|number| number.min(1000) as u32);
    let time = |name| number(name).map(|millis| Duration::from_millis(millis.min(u32::MAX.into())));
    let (white, black) = ((time("wtime"), time("winc")), (time("btime"), time("binc")));
    let ((remaining, increment), other) = position.turn().fold_wb((white, black), (black, white));
    let clock = remaining.map(|remaining| Clock {
        remaining: remaining.saturating_sub(overhead),
        increment: increment.unwrap_or_default(),
        moves_to_go: small("movestogo").filter(|&moves| moves > 0),
        opponent: (other.0.unwrap_or(remaining), other.1.unwrap_or_default()),
    });
    let limits = Limits {
        nodes: number("nodes"),
        // Twice the plies that the mate needs, since a selective search looks less far than its depth says.
        depth: small("depth").or(small("mate").map(|moves| 4 * moves)),
        time: time("movetime"),
        clock,
        infinite: words.contains(&"infinite"),
        stop: None,
    };
    let named: Vec<Move> =
        split_at_word(words, "searchmoves").1.iter().filter_map(|word| parse_uci(position, word)).collect();
    let moves = position.legal_moves().into_iter().filter(|legal| named.is_empty() || named.contains(legal)).collect();
    Go { limits, moves, ponder: words.contains(&"ponder") }
}

/// The words before and after a keyword.
fn split_at_word<'a, 'b>(words: &'a [&'b str], keyword: &str) -> (&'a [&'b str], &'a [&'b str]) {
    words.iter().position(|&word| word == keyword).map_or((words, &[]), |at| (&words[..at], &words[at + 1..]))
}
