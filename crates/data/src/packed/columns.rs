//! The columns of a game's row. Every format of `games` has the plain ones; Arrow and Parquet add the packed ones.

use std::{borrow::Cow, sync::Arc};

use arrow_array::{
    ArrayRef, RecordBatch,
    builder::{
        BinaryBuilder, BooleanBuilder, FixedSizeBinaryBuilder, Float32Builder, Int16Builder, ListBuilder, MapBuilder,
        StringBuilder, UInt16Builder, UInt64Builder,
    },
};

use crate::{
    pgn::{Eval, GameResult, Tag},
    replay::{Game, Status},
};

/// How a column's value is had from a game.
#[derive(Clone, Copy)]
pub enum Value {
    /// A tag's text as it is.
    Tag(Tag),
    Text(for<'a> fn(&Game<'a>) -> Option<Cow<'a, str>>),
    Small(fn(&Game<'_>) -> Option<u16>),
    Large(fn(&Game<'_>) -> u64),
    Flag(fn(&Game<'_>) -> Option<bool>),
}

fn is_ok(game: &Game<'_>) -> bool {
    game.status() == Status::Ok
}

pub const COLUMNS: [(&str, Value); 27] = [
    ("status", Value::Text(|game| Some(if is_ok(game) { "ok" } else { "skipped" }.into()))),
    (
        "reason",
        Value::Text(|game| if let Status::Skipped(reason) = game.status() { Some(reason.name().into()) } else { None }),
    ),
    ("fault", Value::Text(|game| (!is_ok(game)).then(|| game.fault().into()))),
    ("file", Value::Text(|game| Some(game.input().into()))),
    ("offset", Value::Large(|game| game.offset())),
    ("result", Value::Text(|game| is_ok(game).then(|| game.result().map_or("*", GameResult::name).into()))),
    ("event", Value::Tag(Tag::Event)),
    ("site", Value::Tag(Tag::Site)),
    ("round", Value::Tag(Tag::Round)),
    ("white", Value::Tag(Tag::White)),
    ("black", Value::Tag(Tag::Black)),
    ("white_elo", Value::Small(|game| game.tags().white_elo())),
    ("black_elo", Value::Small(|game| game.tags().black_elo())),
    ("white_title", Value::Tag(Tag::WhiteTitle)),
    ("black_title", Value::Tag(Tag::BlackTitle)),
    ("date", Value::Text(|game| Some(game.tags().date()?.to_string().into()))),
    ("year", Value::Small(|game| Some(game.tags().date()?.year))),
    ("month", Value::Small(|game| game.tags().date()?.month.map(u16::from))),
    ("day", Value::Small(|game| game.tags().date()?.day.map(u16::from))),
    ("time_control", Value::Tag(Tag::TimeControl)),
    ("speed", Value::Text(|game| Some(game.tags().speed()?.name().into()))),
    ("eco", Value::Tag(Tag::Eco)),
    ("opening", Value::Tag(Tag::Opening)),
    ("termination", Value::Tag(Tag::Termination)),
    ("link", Value::Tag(Tag::Link)),
    ("plies", Value::Small(|game| is_ok(game).then_some(game.ply_count() as u16))),
    ("checkmate", Value::Flag(|game| is_ok(game).then_some(game.is_checkmate()))),
];

/// The tag that a column gives back.
pub(super) fn tag_in(column: &str) -> Option<Tag> {
    match COLUMNS.iter().find(|(name, _)| *name == column)? {
        (_, Value::Tag(tag)) => Some(*tag),
        ("white_elo", _) => Some(Tag::WhiteElo),
        ("black_elo", _) => Some(Tag::BlackElo),
        ("date", _) => Some(Tag::Date),
        _ => None,
    }
}

/// Whether the columns lose nothing of a tag, so that the `tags` column need not repeat it.
fn has_column(game: &Game<'_>, name: &str) -> bool {
    match Tag::named(name.as_bytes()) {
        Tag::WhiteElo => game.tags().white_elo().is_some(),
        Tag::BlackElo => game.tags().black_elo().is_some(),

        Tag::Other | Tag::Result | Tag::Date | Tag::UtcDate | Tag::Variant | Tag::Fen => false,
        _ => true,
    }
}

/// The columns that are written on request.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    pub clocks: bool,
    pub evals: bool,
}

/// A row for each game.
pub fn to_batch(games: &[Game<'_>], extras: Extras) -> RecordBatch {
    macro_rules! column {
        ($builder:expr, $values:expr) => {{
            let mut builder = $builder;
            builder.extend(games.iter().map($values));
            Arc::new(builder.finish()) as ArrayRef
        }};
    }
    let plain = COLUMNS.iter().map(|(name, value)| {
        let array = match *value {
            Value::Tag(tag) => column!(StringBuilder::new(), |game| game.tags().known(tag)),
            Value::Text(text) => column!(StringBuilder::new(), text),
            Value::Small(number) => column!(UInt16Builder::new(), number),
            Value::Large(number) => column!(UInt64Builder::new(), |game| Some(number(game))),
            Value::Flag(flag) => column!(BooleanBuilder::new(), flag),
        };
        (*name, array)
    });
    let mut columns: Vec<(&str, ArrayRef)> = plain.collect();

    let mut tags = MapBuilder::new(None, StringBuilder::new(), StringBuilder::new());
    let (mut moves, mut fates, mut codes) = (BinaryBuilder::new(), FixedSizeBinaryBuilder::new(32), Vec::new());
    for game in games {
        for (name, value) in game.tags().distinct().into_iter().filter(|(name, _)| !has_column(game, name)) {
            tags.keys().append_value(name);
            tags.values().append_value(value);
        }
        tags.append(true).expect("each name has a value");
        codes.clear();
        codes.extend(game.plies().iter().flat_map(|ply| ply.code().to_bytes()));
        moves.append_option(is_ok(game).then_some(&codes));
        fates.append_value(game.fates().map(|fate| fate.0)).expect("there are 32 pieces");
    }
    columns.extend([
        ("tags", Arc::new(tags.finish()) as ArrayRef),
        ("moves", Arc::new(moves.finish())),
        ("fates", Arc::new(fates.finish())),
    ]);
    if extras.clocks {
        columns.push(("clocks", column!(ListBuilder::new(Float32Builder::new()), |game| Some(game.clocks()))));
    }
    if extras.evals {
        let pawns = |game: &Game<'_>| Some(game.evals().into_iter().map(|eval| eval.and_then(Eval::pawns)));
        let mates = |game: &Game<'_>| Some(game.evals().into_iter().map(|eval| eval.and_then(Eval::mate)));
        columns.push(("evals", column!(ListBuilder::new(Float32Builder::new()), pawns)));
        columns.push(("mates", column!(ListBuilder::new(Int16Builder::new()), mates)));
    }
    RecordBatch::try_from_iter_with_nullable(columns.into_iter().map(|(name, array)| (name, array, true)))
        .expect("every column has a value for each game")
}
