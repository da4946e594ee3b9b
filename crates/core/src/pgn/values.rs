//! What tag values mean. A value that cannot be read is unknown, never zero.

use std::fmt;

use shakmaty::Color;

use super::lexer;

/// How a finished game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GameResult {
    /// `1-0`
    WhiteWins,
    /// `1/2-1/2`
    Draw,
    /// `0-1`
    BlackWins,
}

impl GameResult {
    #[doc(hidden)]
    pub const ALL: [Self; 3] = [Self::WhiteWins, Self::Draw, Self::BlackWins];

    /// The side that won.
    #[inline]
    pub fn winner(self) -> Option<Color> {
        (self != Self::Draw).then_some(Color::from_white(self == Self::WhiteWins))
    }

    /// As PGN writes it.
    pub fn name(self) -> &'static str {
        ["1-0", "1/2-1/2", "0-1"][self as usize]
    }

    #[inline]
    #[doc(hidden)]
    pub fn won_by(winner: Color) -> Self {
        winner.fold_wb(Self::WhiteWins, Self::BlackWins)
    }

    #[inline]
    #[doc(hidden)]
    pub fn parse(value: &[u8]) -> Option<Self> {
        match value {
            b"1-0" => Some(Self::WhiteWins),
            b"0-1" => Some(Self::BlackWins),
            b"1/2-1/2" => Some(Self::Draw),
            _ => lexer::result(value.trim_ascii(), 0).map(|(result, _)| result),
        }
    }
}

impl fmt::Display for GameResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The class of a time control, by base + 40 x increment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Speed {
    /// Under 30 seconds.
    Ultrabullet,
    /// Under 3 minutes.
    Bullet,
    /// Under 8 minutes.
    Blitz,
    /// Under 25 minutes.
    Rapid,
    /// Under 6 hours.
    Classical,
    /// Longer, or without a clock.
    Correspondence,
}

impl Speed {
    #[doc(hidden)]
    pub const ALL: [Self; 6] =
        [Self::Ultrabullet, Self::Bullet, Self::Blitz, Self::Rapid, Self::Classical, Self::Correspondence];

    /// In lower case, as filters and tables have it.
    pub fn name(self) -> &'static str {
        ["ultrabullet", "bullet", "blitz", "rapid", "classical", "correspondence"][self as usize]
    }

    #[doc(hidden)]
    pub fn of_time_control(value: &[u8]) -> Option<Self> {
        let mut parts = value.splitn(2, |&byte| byte == b'+').map(number);
        if let (Some(Some(base)), Some(Some(increment))) = (parts.next(), parts.next()) {
            return Some(Self::of_seconds(f64::from(base) + 40.0 * f64::from(increment)));
        }
        let value = str::from_utf8(value.trim_ascii()).ok()?;
        if value == "-" {
            return Some(Self::Correspondence);
        }
        let period = match value.split_once('/') {
            Some((moves, rest)) => seconds(moves).and(rest.split(':').next())?,
            // A sandclock.
            None => value.strip_prefix('*').unwrap_or(value),
        };
        let total = match period.split_once('+') {
            Some((base, increment)) => seconds(base)? + 40.0 * seconds(increment)?,
            None => seconds(period)?,
        };
        Some(Self::of_seconds(total))
    }

    fn of_seconds(total: f64) -> Self {
        Self::ALL[[30.0, 180.0, 480.0, 1500.0, 21600.0].iter().filter(|&&limit| total >= limit).count()]
    }
}

fn seconds(text: &str) -> Option<f64> {
    text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.').then(|| text.parse().ok())?
}

/// A time control whose periods are in minutes, as PGN should have it. A period of 300 or more is in seconds already.
pub(super) fn minutes_to_seconds(time_control: &str) -> String {
    let convert = |period: &str| {
        let start = period.rfind(['/', '*']).map_or(0, |sign| sign + 1);
        let end = period[start..].find('+').map_or(period.len(), |plus| start + plus);
        match seconds(&period[start..end]) {
            Some(minutes @ ..300.0) => format!("{}{}{}", &period[..start], minutes * 60.0, &period[end..]),
            _ => period.to_owned(),
        }
    };
    time_control.trim().split(':').map(convert).collect::<Vec<_>>().join(":")
}

/// Whether a time control is usual over the board in minutes and rare in seconds, such as `90+30` or `40/120:30`.
pub(super) fn looks_like_minutes(time_control: &[u8]) -> bool {
    let first = time_control.split(|&byte| byte == b':').next().unwrap_or_default();
    let mut parts = first.strip_prefix(b"40/").unwrap_or(first).split(|&byte| byte == b'+').map(number);
    match (parts.next().flatten(), parts.next().flatten()) {
        (Some(15..=150), Some(10..)) => true,
        (Some(90..=150), _) => first.starts_with(b"40/"),
        _ => false,
    }
}

pub(super) fn increment(time_control: &[u8]) -> Option<f64> {
    let text = str::from_utf8(time_control.trim_ascii()).ok()?;
    let (base, increment) = text.split_once('+').unwrap_or((text, "0"));
    seconds(base).and(seconds(increment))
}

/// A date whose later parts may be unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date {
    /// The year.
    pub year: u16,
    /// 1 to 12.
    pub month: Option<u8>,
    /// 1 to 31, and known only if the month is.
    pub day: Option<u8>,
}

impl Date {
    #[inline]
    #[doc(hidden)]
    pub fn parse(value: &[u8]) -> Option<Self> {
        match *value {
            [] => None,
            [a, b, c, d, b'.' | b'-', e, f, b'.' | b'-', g, h] => {
                match (four_digits([a, b, c, d]), four_digits([b'0', b'0', e, f]), four_digits([b'0', b'0', g, h])) {
                    (Some(year @ 1..), Some(month @ 1..=12), Some(day @ 1..=31)) => {
                        Some(Self { year, month: Some(month as u8), day: Some(day as u8) })
                    }
                    (Some(year @ 1..), ..) if [e, f] == *b"??" => Some(Self { year, month: None, day: None }),
                    _ => Self::parse_any(value),
                }
            }
            _ => Self::parse_any(value),
        }
    }

    #[inline]
    fn new(year: &[u8], month: Option<u8>, day: Option<u8>) -> Option<Self> {
        Some(Self { year: number(year).filter(|&year| year > 0)? as u16, month, day: month.and(day) })
    }

    fn parse_any(value: &[u8]) -> Option<Self> {
        let value = value.trim_ascii().split(|byte| matches!(byte, b' ' | b'T')).next()?;
        let mut parts = value.split(|byte| matches!(byte, b'.' | b'-' | b'/'));
        let [first, second, third] = [(); 3].map(|()| parts.next().unwrap_or_default());

        let (year, month, day) = match (first.len(), second.len(), third.len()) {
            (4, ..) => (first, within(second, 12), within(third, 31)),
            (_, 4, 0) => (second, within(first, 12), None),
            (.., 4) => match (within(first, 31), within(second, 31)) {
                (Some(day), Some(month @ ..=12)) if day > 12 || day == month => (third, Some(month), Some(day)),
                (Some(month @ ..=12), Some(day @ 13..)) => (third, Some(month), Some(day)),
                _ => (third, None, None),
            },
            _ => return None,
        };
        Self::new(year, month, day)
    }

    /// The days that it may be, as numbers such as 20240309.
    #[doc(hidden)]
    pub fn days(self) -> std::ops::RangeInclusive<u32> {
        let day = |month: u8, day: u8| {
            u32::from(self.year) * 10_000
                + u32::from(self.month.unwrap_or(month)) * 100
                + u32::from(self.day.unwrap_or(day))
        };
        day(1, 1)..=day(12, 31)
    }

    /// `2024-03-09`, `2024-03` or `2024`, and its length. The formatting machinery is too slow for every game of a book.
    #[inline]
    #[doc(hidden)]
    pub fn ascii(self) -> ([u8; 10], usize) {
        let digits = |value: u16| [b'0' + (value / 10 % 10) as u8, b'0' + (value % 10) as u8];
        let ([a, b], [c, d]) = (digits(self.year / 100), digits(self.year));
        let ([e, f], [g, h]) = (digits(self.month.unwrap_or(0).into()), digits(self.day.unwrap_or(0).into()));
        (
            [a, b, c, d, b'-', e, f, b'-', g, h],
            4 + 3 * (usize::from(self.month.is_some()) + usize::from(self.day.is_some())),
        )
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (text, length) = self.ascii();
        f.pad(&String::from_utf8_lossy(&text[..length]))
    }
}

#[inline]
fn within(part: &[u8], most: u32) -> Option<u8> {
    number(part).filter(|value| (1..=most).contains(value)).map(|value| value as u8)
}

#[inline]
fn number(digits: &[u8]) -> Option<u32> {
    let is_number = (1..=9).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit);
    is_number.then(|| digits.iter().fold(0, |value, digit| value * 10 + u32::from(digit - b'0')))
}

/// As [`number`], without a loop.
#[inline(always)]
fn four_digits(digits: [u8; 4]) -> Option<u16> {
    let values = u32::from_le_bytes(digits) ^ 0x3030_3030;
    // A value above 9 has its top bit set, or gets it here.
    if (values | values.wrapping_add(0x7676_7676)) & 0x8080_8080 != 0 {
        return None;
    }
    let [hundreds, _, units, _] = (10 * values + (values >> 8)).to_le_bytes();
    Some(100 * u16::from(hundreds) + u16::from(units))
}

/// No rating list goes as high, so a larger number is something else, such as a player's id.
pub const MAX_ELO: u32 = 9999;

#[inline]
pub(super) fn elo(value: &[u8]) -> Option<u16> {
    if let Some(elo @ 1..) = value.try_into().ok().and_then(four_digits) {
        return Some(elo);
    }
    // Spreadsheets and data frames write `1850.0`.
    let whole = value.trim_ascii().split(|&byte| byte == b'.').next()?;
    number(whole).filter(|elo| (1..=MAX_ELO).contains(elo)).map(|elo| elo as u16)
}

/// Some databases add a letter for the sub-line, as in `B28a`.
pub fn eco(value: &[u8]) -> Option<u16> {
    let [letter, tens @ b'0'..=b'9', units @ b'0'..=b'9', ..] = *value.trim_ascii() else { return None };
    let volume = letter.to_ascii_uppercase().checked_sub(b'A').filter(|&volume| volume < 5)?;
    Some(u16::from(volume) * 100 + u16::from(tens - b'0') * 10 + u16::from(units - b'0'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates() {
        let cases = [
            ("2024.3.9", "2024-03-09"),
            ("2024/03/09", "2024-03-09"),
            ("2024-03-09T10:00", "2024-03-09"),
            ("1998.??.??", "1998"),
            ("1998.??.12", "1998"),
            ("2024.13.01", "2024"),
            ("25.03.2024", "2024-03-25"),
            ("03/25/2024", "2024-03-25"),
            ("04.04.2024", "2024-04-04"),
            ("01/02/2024", "2024"),
            ("????.??.??", ""),
            ("0000.00.00", ""),
            ("09.03.24", ""),
            ("", ""),
        ];
        for (text, date) in cases {
            assert_eq!(Date::parse(text.as_bytes()).map(|date| date.to_string()).unwrap_or_default(), date, "{text}");
        }
    }

    #[test]
    fn speeds() {
        let cases = [
            ("29", "ultrabullet"),
            ("10+0.1", "ultrabullet"),
            ("0+1", "bullet"),
            ("179", "bullet"),
            ("140+1", "blitz"),
            ("480+0", "rapid"),
            ("40/7200:3600", "classical"),
            ("40/5400+30:1800+30", "classical"),
            ("1/86400", "correspondence"),
            ("-", "correspondence"),
            ("*180", "blitz"),
            ("15|10", ""),
            ("90 min", ""),
            ("1:30", ""),
            ("inf", ""),
            ("?", ""),
            ("", ""),
        ];
        for (text, speed) in cases {
            assert_eq!(Speed::of_time_control(text.as_bytes()).map_or("", Speed::name), speed, "{text}");
        }
    }

    #[test]
    fn minutes() {
        let cases = [("90+30", "5400+30"), ("40/90+30:30+30", "40/5400+30:1800+30"), ("*3", "*180"), ("0.5", "30")];
        for (minutes, seconds) in cases.into_iter().chain(["5400+30", "1/86400", "-", "?"].map(|same| (same, same))) {
            assert_eq!(minutes_to_seconds(minutes), seconds);
        }
        assert!(["90+30", "25+10", "40/120:30"].iter().all(|text| looks_like_minutes(text.as_bytes())));
        assert!(!["180+2", "60+1", "120", "40/7200", "-"].iter().any(|text| looks_like_minutes(text.as_bytes())));
    }

    #[test]
    fn four_digits_are_read_as_any_number_is() {
        for value in 0..10_000 {
            let mut digits: [u8; 4] = format!("{value:04}").into_bytes().try_into().unwrap();
            assert_eq!(four_digits(digits), Some(value));
            digits[usize::from(value / 256 % 4)] = value as u8;
            assert_eq!(four_digits(digits).map(u32::from), number(&digits));
        }
    }

    #[test]
    fn elos() {
        for unknown in ["", "0", "?", "-", "unrated", "-5", "12345678901"] {
            assert_eq!(elo(unknown.as_bytes()), None, "{unknown}");
        }
        assert_eq!([elo(b" 1850 "), elo(b"1850.0")], [Some(1850); 2]);
    }
}
