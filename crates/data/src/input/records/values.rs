//! Turns a cell's value into a tag's, where tables spell it another way than PGN.

use std::borrow::Cow;

use crate::pgn::GameResult;

/// What tables write for no value.
pub(super) fn is_missing(value: &str) -> bool {
    matches!(value, "" | "NA" | "N/A" | "#N/A" | "NaN" | "nan" | "null" | "NULL" | "None" | "\\N")
}

/// A result as PGN writes it, as the winner's colour, or as one of the two players' names. `None` if it is none of these.
pub(super) fn result(value: &str, players: [&str; 2]) -> Option<&'static str> {
    let result = match value.to_ascii_lowercase().replace(['_', ' '], "").as_str() {
        "white" | "w" | "whitewins" | "whitewin" | "whitewon" => GameResult::WhiteWins,
        "black" | "b" | "blackwins" | "blackwin" | "blackwon" => GameResult::BlackWins,
        "draw" | "drawn" | "d" | "tie" | "=" | "0.5" | "0,5" => GameResult::Draw,
        "*" | "?" | "0-0" | "unknown" | "unfinished" | "ongoing" => return Some("*"),
        _ if players[0] == value && players[1] != value => GameResult::WhiteWins,
        _ if players[1] == value && players[0] != value => GameResult::BlackWins,
        _ => GameResult::parse(value.as_bytes())?,
    };
    Some(result.name())
}

/// A date, or a time since 1970 in seconds or milliseconds.
pub(super) fn date(value: &str) -> Cow<'_, str> {
    let day = match value.parse::<f64>() {
        Ok(time @ 1e11..1e14) => chrono::DateTime::from_timestamp_millis(time as i64),
        Ok(time @ 1e8..1e11) => chrono::DateTime::from_timestamp(time as i64, 0),
        Ok(1e7..1e8) if value.len() == 8 && value.bytes().all(|byte| byte.is_ascii_digit()) => {
            return format!("{}.{}.{}", &value[..4], &value[4..6], &value[6..]).into();
        }
        _ => None,
    };
    day.map_or(value.into(), |day| day.date_naive().to_string().replace('-', ".").into())
}

/// A rating without the separator of thousands that a spreadsheet may show.
pub(super) fn rating(value: &str) -> Cow<'_, str> {
    let mut chars = value.chars();
    match (chars.next(), chars.next(), chars.as_str()) {
        (Some(thousands), Some(',' | '.' | ' ' | '\'' | '\u{a0}' | '\u{202f}'), rest) if rest.len() >= 3 => {
            format!("{thousands}{}", rest.replace(',', ".")).into()
        }
        _ if value.contains(',') => value.replace(',', ".").into(),
        _ => value.into(),
    }
}

/// `10+5`, whose base is in minutes, as `600+5`.
pub(super) fn clock_in_minutes(value: &str) -> Option<String> {
    let (minutes, increment) = value.split_once('+')?;
    Some(format!("{}+{}", minutes.trim().parse::<f64>().ok()? * 60.0, increment.trim()))
}
