//! Games as JSON Lines, CSV and PGN.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use serde::Serialize;
use shakmaty::{Chess, san::SanPlus};

use crate::{
    packed::{COLUMNS, Extras, Value},
    pgn::{Eval, GameResult, Notes, Tags, write_tag},
    replay::{Game, PieceId, Status},
    table::{csv_text, write_json},
};

#[derive(Serialize)]
#[serde(untagged)]
enum Cell<'a> {
    Text(Cow<'a, str>),
    Number(u64),
    Flag(bool),
}

struct TagMap<'a>(Tags<'a>);

impl Serialize for TagMap<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.distinct())
    }
}

fn cell<'a>(game: &Game<'a>, value: Value) -> Option<Cell<'a>> {
    match value {
        Value::Tag(tag) => game.tags().known(tag).map(Cell::Text),
        Value::Text(text) => text(game).map(Cell::Text),
        Value::Small(number) => number(game).map(|number| Cell::Number(number.into())),
        Value::Large(number) => Some(Cell::Number(number(game))),
        Value::Flag(flag) => flag(game).map(Cell::Flag),
    }
}

fn square_name(square: shakmaty::Square) -> [u8; 2] {
    [b'a' + square.file() as u8, b'1' + square.rank() as u8]
}

fn write_uci(game: &Game<'_>, out: &mut Vec<u8>) {
    for (index, ply) in game.plies().iter().enumerate() {
        out.extend((index > 0).then_some(b' '));
        out.extend_from_slice([ply.from(), ply.to()].map(square_name).as_flattened());
        out.extend(ply.promotion().map(|role| role.char() as u8));
    }
}

/// In the words of `--fate`: `died a7`, `survived g8 promoted`.
fn write_fate(game: &Game<'_>, piece: PieceId, out: &mut Vec<u8>) {
    let fate = game.fates()[piece.index()];
    out.extend_from_slice(if fate.died() { b"died " } else { b"survived " });
    out.extend_from_slice(&square_name(fate.square()));
    out.extend_from_slice(if fate.promoted() { b" promoted" } else { b"" });
}

/// The lists that were asked for, each with a number or nothing for every ply.
fn lists(game: &Game<'_>, extras: Extras) -> Vec<Vec<Option<String>>> {
    let notes: Vec<Notes> = if extras.clocks || extras.evals { game.notes().collect() } else { Vec::new() };
    let item = |name: &str, notes: &Notes| match name {
        "clocks" => notes.clock.map(|clock| clock.to_string()),
        "evals" => notes.eval.and_then(Eval::pawns).map(|pawns| pawns.to_string()),
        _ => notes.eval.and_then(Eval::mate).map(|moves| moves.to_string()),
    };
    list_names(extras).map(|name| notes.iter().map(|notes| item(name, notes)).collect()).collect()
}

fn list_names(extras: Extras) -> impl Iterator<Item = &'static str> {
    [("clocks", extras.clocks), ("evals", extras.evals), ("mates", extras.evals)]
        .into_iter()
        .filter(|(_, asked)| *asked)
        .map(|(name, _)| name)
}

fn join(list: &[Option<String>], missing: &str, between: &str) -> String {
    list.iter().map(|item| item.as_deref().unwrap_or(missing)).collect::<Vec<_>>().join(between)
}

pub(super) fn jsonl(games: &[Game<'_>], extras: Extras, out: &mut Vec<u8>) -> io::Result<()> {
    for game in games {
        for (index, (name, value)) in COLUMNS.iter().enumerate() {
            for part in [if index == 0 { "{\"" } else { ",\"" }, name, "\":"] {
                out.extend_from_slice(part.as_bytes());
            }
            write_json(&mut *out, &cell(game, *value))?;
        }
        out.extend_from_slice(b",\"tags\":");
        write_json(&mut *out, &TagMap(game.tags()))?;
        if game.status() != Status::Ok {
            out.extend_from_slice(b",\"uci\":null,\"fates\":null}\n");
            continue;
        }
        out.extend_from_slice(b",\"uci\":\"");
        write_uci(game, out);
        out.extend_from_slice(b"\",\"fates\":");
        for piece in PieceId::all() {
            out.extend_from_slice(if piece.index() == 0 { b"{\"" } else { b"\",\"" });
            out.extend_from_slice(&square_name(piece.home()));
            out.extend_from_slice(b"\":\"");
            write_fate(game, piece, out);
        }
        out.extend_from_slice(b"\"}");
        for (name, list) in list_names(extras).zip(lists(game, extras)) {
            write!(out, ",\"{name}\":[{}]", join(&list, "null", ","))?;
        }
        out.extend_from_slice(b"}\n");
    }
    Ok(())
}

pub(super) fn csv_header(extras: Extras, out: &mut impl Write) -> io::Result<()> {
    let plain = COLUMNS.iter().map(|(name, _)| *name).chain(["uci"]).map(String::from);
    let fates = PieceId::all().map(|piece| format!("fate_{piece}"));
    writeln!(out, "{}", plain.chain(fates).chain(list_names(extras).map(String::from)).collect::<Vec<_>>().join(","))
}

pub(super) fn csv(games: &[Game<'_>], extras: Extras, out: &mut Vec<u8>) -> io::Result<()> {
    let (mut table, mut field) = (csv::Writer::from_writer(out), Vec::new());
    for game in games {
        for (_, value) in COLUMNS {
            table.write_field(match cell(game, value) {
                Some(Cell::Text(text)) => csv_text(&text),
                Some(Cell::Number(number)) => number.to_string(),
                Some(Cell::Flag(flag)) => flag.to_string(),
                None => String::new(),
            })?;
        }
        let is_ok = game.status() == Status::Ok;
        for piece in [None].into_iter().chain(PieceId::all().map(Some)) {
            field.clear();
            match piece {
                None if is_ok => write_uci(game, &mut field),
                Some(piece) if is_ok => write_fate(game, piece, &mut field),
                _ => {}
            }
            table.write_field(&field)?;
        }
        for list in lists(game, extras) {
            table.write_field(if is_ok { format!("[{}]", join(&list, "null", ",")) } else { String::new() })?;
        }
        table.write_record(None::<&[u8]>)?;
    }
    table.flush()
}

pub(super) fn pgn(games: &[Game<'_>], extras: Extras, out: &mut Vec<u8>) -> io::Result<()> {
    for game in games {
        if let Status::Skipped(reason) = game.status() {
            // Its own text could swallow its neighbours, so it is only pointed to, on a line that readers ignore.
            let note = format!("{}: skipped as {reason} ({})", game.place(), game.fault());
            writeln!(out, "% {}\n", note.replace(char::is_control, " "))?;
            continue;
        }
        let result = game.result().map_or("*", GameResult::name);
        let tags = game.tags();
        let roster = ["Event", "Site", "Date", "Round", "White", "Black", "Result"];
        for name in roster {
            let unknown = if name == "Date" { "????.??.??" } else { "?" };
            write_plain_tag(
                out,
                name,
                &if name == "Result" { result.into() } else { tags.get(name).unwrap_or(unknown.into()) },
            );
        }
        for (name, value) in tags.distinct() {
            // The game is from the standard start, however its tags said so.
            if !roster.iter().chain(&["FEN", "SetUp"]).any(|known| known.eq_ignore_ascii_case(name))
                && (!name.eq_ignore_ascii_case("Variant") || value == "Standard")
            {
                write_plain_tag(out, name, &value);
            }
        }
        out.push(b'\n');
        write_movetext(game, extras, result, out);
    }
    Ok(())
}

fn write_plain_tag(out: &mut Vec<u8>, name: &str, value: &str) {
    let is_odd = |c: char| c.is_control() && c != '\t';
    write_tag(out, name, &if value.contains(is_odd) { value.replace(is_odd, " ").into() } else { Cow::from(value) });
}

fn write_movetext(game: &Game<'_>, extras: Extras, result: &str, out: &mut Vec<u8>) {
    let mut line_start = out.len();
    let mut word = |word: &str| {
        if out.len() - line_start + 1 + word.len() >= 80 {
            out.push(b'\n');
            line_start = out.len();
        }
        out.extend((out.len() > line_start).then_some(b' '));
        out.extend_from_slice(word.as_bytes());
    };
    let mut notes = (extras.clocks || extras.evals).then(|| game.notes()).into_iter().flatten();
    let (mut position, mut text, mut after_comment) = (Chess::default(), String::new(), false);
    for (index, ply) in game.plies().iter().enumerate() {
        text.clear();
        if index % 2 == 0 || after_comment {
            text.push_str(&(index / 2 + 1).to_string());
            text.push_str(if index % 2 == 0 { ". " } else { "... " });
        }
        SanPlus::from_move_and_play_unchecked(&mut position, ply.to_move()).append_to_string(&mut text);
        word(&text);
        let Notes { clock, eval } = notes.next().unwrap_or_default();
        let comment = Notes { clock: clock.filter(|_| extras.clocks), eval: eval.filter(|_| extras.evals) };
        after_comment = comment != Notes::default();
        if after_comment {
            word(&comment.to_string());
        }
    }
    word(result);
    out.extend_from_slice(b"\n\n");
}
