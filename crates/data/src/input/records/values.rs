//! Turns a cell's value into a tag's, where tables spell it another way than PGN.

use std::borrow::Cow;

use chrono::{DateTime, Datelike, NaiveDate};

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

/// A date as PGN writes it, if it is given as a number or with the month's name. Other forms are left to the tag's reader.
pub(super) fn date(value: &str) -> Cow<'_, str> {
    /// What spreadsheets call 1 January 1970.
    const FIRST_DAY: f64 = 25_569.0;
    let of_seconds = |seconds: f64| Some(DateTime::from_timestamp(seconds.floor() as i64, 0)?.date_naive());
    let day = match value.parse::<f64>() {
        Ok(milliseconds @ 1e11..1e14) => of_seconds(milliseconds / 1000.0),
        Ok(seconds @ 1e8..1e11) => of_seconds(seconds),
        Ok(1e7..1e8) => NaiveDate::parse_from_str(value, "%Y%m%d").ok(),
        Ok(days @ 1e4..1e5) => of_seconds((days - FIRST_DAY) * 86_400.0),
        Err(_) if value.bytes().any(|byte| byte.is_ascii_lowercase()) => {
            ["%d %B %Y", "%d-%B-%Y", "%B %d, %Y", "%B %d %Y"]
                .iter()
                .find_map(|form| NaiveDate::parse_from_str(value, form).ok())
                // A year of two digits would be a guess.
                .filter(|day| day.year() >= 1000)
        }
        _ => None,
    };
    day.map_or(value.into(), |day| day.to_string().replace('-', ".").into())
}

/// A rating without the exponent or the separator of thousands that a spreadsheet may show.
pub(super) fn rating(value: &str) -> Cow<'_, str> {
    if value.contains(['e', 'E']) {
        return value.parse::<f64>().map_or(value.into(), |rating| rating.to_string().into());
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_as_spreadsheets_save_them() {
        for text in ["45370", "45370.5", "20240319", "1710806400", "1.7108064E+12", "19 Mar 2024", "March 19, 2024"] {
            assert_eq!(date(text), "2024.03.19", "{text}");
        }
        for text in ["2024", "19-Mar-24", "01/02/2024"] {
            assert_eq!(date(text), text);
        }
        for text in ["1,500", "1.500", "1 500", "1.5E+03", "1500"] {
            assert_eq!(rating(text), "1500", "{text}");
        }
    }
}
