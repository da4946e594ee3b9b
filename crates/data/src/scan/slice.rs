//! The groups of games that `--by` counts apart.

use crate::{
    needs::TagSet,
    pgn::{self, GameResult, Speed, Tag},
    replay::Game,
};

/// The lowest rating of each band.
const RATING_BANDS: [u16; 9] = [0, 1000, 1200, 1400, 1600, 1800, 2000, 2200, 2500];

/// Something about a game by which fates or a book can be counted apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum SliceKey {
    Speed,
    Rating,
    Titled,
    Year,
    Month,
    Eco,
    Result,
}

impl std::str::FromStr for SliceKey {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let unknown = || format!("{name:?} is not one of {}", Self::ALL.map(Self::name).join(", "));
        Self::ALL.into_iter().find(|key| key.name() == name).ok_or_else(unknown)
    }
}

impl SliceKey {
    const ALL: [Self; 7] = [Self::Speed, Self::Rating, Self::Titled, Self::Year, Self::Month, Self::Eco, Self::Result];

    /// As `--by` and the tables have it.
    pub fn name(self) -> &'static str {
        ["speed", "rating", "titled", "year", "month", "eco", "result"][self as usize]
    }

    /// The lowest rating of the band that a rating is in.
    pub fn band(rating: u32) -> u16 {
        RATING_BANDS.into_iter().rfind(|&band| u32::from(band) <= rating).unwrap_or(0)
    }

    /// A label as people read it: the band `1600` is `1600-1799`.
    pub fn readable(key: &str, label: &str) -> String {
        let band = RATING_BANDS.iter().position(|band| key == "rating" && band.to_string() == label);
        match band.map(|band| RATING_BANDS.get(band + 1)) {
            Some(Some(next)) => format!("{label}-{}", next - 1),
            Some(None) => format!("{label}+"),
            None => label.to_owned(),
        }
    }

    /// How many bits its values take. All ones is `unknown`, which so sorts last.
    fn bits(self) -> u32 {
        [3, 4, 2, 14, 17, 9, 2][self as usize]
    }

    fn unknown(self) -> u64 {
        (1 << self.bits()) - 1
    }

    fn tags(self) -> &'static [Tag] {
        match self {
            Self::Speed => &[Tag::TimeControl],
            Self::Rating => &[Tag::WhiteElo, Tag::BlackElo],
            Self::Titled => &[Tag::WhiteTitle, Tag::BlackTitle],
            Self::Year | Self::Month => &[Tag::Date, Tag::UtcDate],
            Self::Eco => &[Tag::Eco],
            Self::Result => &[],
        }
    }

    fn value(self, game: &Game<'_>) -> Option<u64> {
        let tags = game.tags();
        Some(match self {
            Self::Speed => tags.speed()? as u64,
            Self::Rating => {
                tags.rating().map(|rating| RATING_BANDS.partition_point(|&band| band <= rating))? as u64 - 1
            }
            Self::Titled => tags.titled().into(),
            Self::Year => tags.date()?.year.into(),
            Self::Month => tags.date().and_then(|date| Some(u64::from(date.year) * 12 + u64::from(date.month?) - 1))?,
            Self::Eco => tags.eco()?.into(),
            Self::Result => game.result()? as u64,
        })
    }

    #[doc(hidden)]
    pub fn label(self, value: u64) -> String {
        match self {
            _ if value == self.unknown() => "unknown".to_owned(),
            Self::Speed => Speed::ALL[value as usize].name().to_owned(),
            Self::Rating => RATING_BANDS[value as usize].to_string(),
            Self::Titled => (value == 1).to_string(),
            Self::Year => value.to_string(),
            Self::Month => format!("{:04}-{:02}", value / 12, value % 12 + 1),
            Self::Eco => format!("{}{:02}", char::from(b'A' + (value / 100) as u8), value % 100),
            Self::Result => GameResult::ALL[value as usize].name().to_owned(),
        }
    }

    #[doc(hidden)]
    pub fn parse(self, label: &str) -> Option<u64> {
        let among = |count: usize| (0..count as u64).find(|&value| self.label(value) == label);
        match self {
            _ if label == "unknown" => Some(self.unknown()),
            Self::Speed => among(Speed::ALL.len()),
            Self::Rating => among(RATING_BANDS.len()),
            Self::Titled => among(2),
            Self::Result => among(GameResult::ALL.len()),
            Self::Eco => pgn::eco(label.as_bytes()).map(u64::from),
            Self::Year => label.parse().ok().filter(|&year| year < self.unknown()),
            Self::Month => pgn::Date::parse(label.as_bytes())
                .and_then(|date| Some(u64::from(date.year) * 12 + u64::from(date.month?) - 1)),
        }
    }
}

/// A value for each key of a [`Slicer`]. Slices sort as they are shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct Slice(u64);

impl Slice {
    /// As a book stores it with a game, so the layout never changes.
    pub(crate) fn bits(self) -> u64 {
        self.0
    }

    pub(crate) fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// The keys of `--by`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Slicer(Vec<SliceKey>);

impl Slicer {
    pub fn new(keys: &[SliceKey]) -> Self {
        Self(
            keys.iter().enumerate().filter(|(index, key)| !keys[..*index].contains(key)).map(|(_, key)| *key).collect(),
        )
    }

    /// From the names that a run records.
    pub fn named(names: &[String]) -> Option<Self> {
        let keys = names.iter().map(|name| SliceKey::ALL.into_iter().find(|key| key.name() == name));
        Some(Self::new(&keys.collect::<Option<Vec<_>>>()?))
    }

    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(|key| key.name().to_owned()).collect()
    }

    pub fn tags(&self) -> TagSet {
        self.0.iter().fold(TagSet::of(&[]), |tags, key| tags.and(TagSet::of(key.tags())))
    }

    #[inline]
    pub fn slice(&self, game: &Game<'_>) -> Slice {
        self.join(self.0.iter().map(|key| key.value(game).unwrap_or(key.unknown())))
    }

    pub fn keys(&self) -> &[SliceKey] {
        &self.0
    }

    /// A slice's value for the key at `index`.
    #[inline]
    pub fn value(&self, slice: Slice, index: usize) -> u64 {
        slice.0 >> self.0[index + 1..].iter().map(|key| key.bits()).sum::<u32>() & self.0[index].unknown()
    }

    /// The slice that has a value for each key.
    #[inline]
    pub fn join(&self, values: impl Iterator<Item = u64>) -> Slice {
        Slice(self.0.iter().zip(values).fold(0, |slice, (key, value)| slice << key.bits() | value))
    }

    pub fn labels(&self, slice: Slice) -> Vec<String> {
        self.0.iter().enumerate().map(|(index, key)| key.label(self.value(slice, index))).collect()
    }

    /// The slice that has these labels.
    pub fn parse(&self, labels: &[impl AsRef<str>]) -> Option<Slice> {
        self.0
            .iter()
            .zip(labels)
            .try_fold(0, |slice, (key, label)| Some(slice << key.bits() | key.parse(label.as_ref())?))
            .map(Slice)
    }
}
