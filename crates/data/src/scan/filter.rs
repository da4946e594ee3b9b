//! Which games are wanted.

use std::{collections::BTreeSet, ops::RangeInclusive};

use shakmaty::{Color, Square};
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128};

use super::{Needs, ScanError};
use crate::{
    packed::{Bounds, TagSet},
    pgn::{self, Date, GameResult, Speed, Tag, Tags},
    replay::{Depth, Fate, Game, Line, PieceId, key_of},
};

/// Conditions that a game must all meet, written as on the command line.
///
/// ```
/// let filter = chessland::Filter::default().with("speed", "blitz,rapid")?.with("rating", "2000-")?;
/// # Ok::<(), chessland::ScanError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Those that the tags settle, before any replay.
    on_tags: Vec<TagTest>,
    on_play: Vec<PlayTest>,
    #[doc(hidden)]
    pub first: Option<u64>,
    #[doc(hidden)]
    pub dedup: bool,
    color: Option<Color>,
    seed: u64,
    flags: Vec<String>,
}

/// Ranges of a value, where `None` stands for unknown.
type Ranges = Vec<Option<RangeInclusive<u32>>>;

#[derive(Clone, Debug)]
enum TagTest {
    Rating(Ranges),
    Speed(Vec<Option<Speed>>),
    Date(Ranges),
    Eco(Ranges),
    Player(String),
    Titled(bool),
    NoBots,
    Termination(Vec<String>),
    Tag { name: String, text: String, exact: bool },
}

#[derive(Clone, Debug)]
enum PlayTest {
    Result(Vec<GameResult>),
    Plies(Ranges),
    Sample(f64),
    Position(u64),
    Fate { piece: PieceId, died: Option<bool>, square: Option<Square>, promoted: Option<bool> },
}

impl Filter {
    /// Adds the condition of a command-line flag, named without its dashes. One that takes no value takes `""`.
    pub fn with(mut self, flag: &str, value: &str) -> Result<Self, ScanError> {
        let value = value.trim();
        self.add(flag, value).map_err(|expected| ScanError::misuse(format!("--{flag} {value:?}: {expected}")))?;
        // `merge` and `--resume` compare these, so the order and the case of a list must not show.
        let is_list = ["rating", "plies", "date", "eco", "speed", "result", "termination"].contains(&flag);
        let fold = if flag == "eco" { str::to_uppercase } else { str::to_lowercase };
        let items: BTreeSet<String> = if is_list { list(value).map(fold).collect() } else { [value.to_owned()].into() };
        let value = Vec::from_iter(items).join(",");
        self.flags.push(format!("--{flag} {value}").trim_end().to_owned());
        self.flags.sort();
        Ok(self)
    }

    fn add(&mut self, flag: &str, value: &str) -> Result<(), String> {
        let number = |text: &str| text.parse().ok().map(|number| number..=number);
        match flag {
            "rating" => self.on_tags.push(TagTest::Rating(
                ranges(value, "-", number).ok_or("write a range such as 1800-1999, 2200- or ..1500")?,
            )),
            "plies" => self
                .on_play
                .push(PlayTest::Plies(ranges(value, "-", number).ok_or("write a range such as 20-80, 100- or ..10")?)),
            "date" => self.on_tags.push(TagTest::Date(
                ranges(value, "..", date_span)
                    .ok_or("write 2024, 2024-03, 2024-03-09, or a range such as 2019..2021-06 or 2023..")?,
            )),
            "eco" => self
                .on_tags
                .push(TagTest::Eco(ranges(value, "-", eco_span).ok_or("write codes such as B, B2, B28 or B20-B99")?)),
            "speed" => {
                let speed = |name: &str| {
                    Speed::ALL
                        .map(Some)
                        .into_iter()
                        .chain([None])
                        .find(|speed| speed.map_or("unknown", Speed::name).eq_ignore_ascii_case(name))
                };
                let speeds = list(value).map(speed).collect::<Option<_>>();
                self.on_tags.push(TagTest::Speed(
                    speeds.ok_or(
                        "choose from ultrabullet, bullet, blitz, rapid, classical, correspondence and unknown",
                    )?,
                ));
            }
            "result" => {
                let named = |name: &str| {
                    ["white", "draw", "black"]
                        .iter()
                        .position(|word| word.eq_ignore_ascii_case(name))
                        .map(|index| GameResult::ALL[index])
                };
                let results =
                    list(value).map(|name| named(name).or(GameResult::parse(name.as_bytes()))).collect::<Option<_>>();
                self.on_play.push(PlayTest::Result(
                    results.ok_or("choose from 1-0, 0-1 and 1/2-1/2, or white, black and draw")?,
                ));
            }
            "player" => self.on_tags.push(TagTest::Player(value.to_lowercase())),
            "color" => self.color = Some(value.to_lowercase().parse().map_err(|_| "choose white or black")?),
            "titled" | "untitled" => self.on_tags.push(TagTest::Titled(flag == "titled")),
            "no-bots" => self.on_tags.push(TagTest::NoBots),
            "termination" if list(value).any(str::is_empty) => return Err("an item of the list is empty".to_owned()),
            "termination" => self.on_tags.push(TagTest::Termination(list(value).map(str::to_lowercase).collect())),
            "tag" => {
                let is_name =
                    |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
                let at = value
                    .find(['=', '~'])
                    .filter(|&at| at > 0 && is_name(value[..at].trim()) && !value[at..].starts_with("=="))
                    .ok_or("write NAME=VALUE, or NAME~TEXT for a part of the value")?;
                let (name, text) = (value[..at].trim().to_owned(), value[at + 1..].trim().to_lowercase());
                self.on_tags.push(TagTest::Tag { name, text, exact: value[at..].starts_with('=') });
            }
            "first" => {
                self.first =
                    Some(value.parse().ok().filter(|&games| games > 0).ok_or("write a number of games above 0")?)
            }
            "sample" => {
                let share = value
                    .strip_suffix('%')
                    .map_or(value.parse(), |percent| percent.parse().map(|percent: f64| percent / 100.0));
                self.on_play.push(PlayTest::Sample(
                    share
                        .ok()
                        .filter(|share| *share > 0.0 && *share <= 1.0)
                        .ok_or("write a share such as 0.01 or 1%")?,
                ));
            }
            "seed" => self.seed = value.parse().map_err(|_| "write a whole number")?,
            "dedup" => self.dedup = true,
            "position" => self.on_play.push(PlayTest::Position(key_of(&Line::parse(value)?.end()))),
            "fate" => self.on_play.push(fate(value)?),
            _ => return Err("there is no such filter".to_owned()),
        }
        Ok(())
    }

    /// The conditions as flags, in a fixed order.
    #[doc(hidden)]
    pub fn flags(&self) -> &[String] {
        &self.flags
    }

    #[doc(hidden)]
    pub fn needs(&self) -> Needs {
        let tags = |tags: &[Tag]| Needs::only(Depth::Fates, tags);
        let on_tags = self.on_tags.iter().map(|test| match test {
            TagTest::Rating(_) => tags(&[Tag::WhiteElo, Tag::BlackElo]),
            TagTest::Speed(_) => tags(&[Tag::TimeControl]),
            TagTest::Date(_) => tags(&[Tag::Date, Tag::UtcDate]),
            TagTest::Eco(_) => tags(&[Tag::Eco]),
            TagTest::Player(_) => tags(&[Tag::White, Tag::Black]),
            TagTest::Titled(_) | TagTest::NoBots => tags(&[Tag::WhiteTitle, Tag::BlackTitle]),
            TagTest::Termination(_) => tags(&[Tag::Termination]),
            TagTest::Tag { .. } => Needs { tags: TagSet::ALL, ..tags(&[]) },
        });
        let on_play = self.on_play.iter().map(|test| match test {
            PlayTest::Position(_) => Needs::only(Depth::Plies, &[]),
            PlayTest::Sample(_) => tags(&SAMPLED_TAGS),
            _ => tags(&[]),
        });
        let dedup = if self.dedup { Needs::only(Depth::Plies, &[Tag::White, Tag::Black]) } else { tags(&[]) };
        on_tags.chain(on_play).fold(dedup, Needs::and)
    }

    #[inline]
    pub(crate) fn wants_tags(&self, tags: &Tags<'_>) -> bool {
        self.on_tags.iter().all(|test| self.passes(test, tags))
    }

    fn passes(&self, test: &TagTest, tags: &Tags<'_>) -> bool {
        let single = |value: Option<u16>| value.map(|value| value.into()..=value.into());
        match test {
            TagTest::Rating(ranges) => holds(ranges, single(tags.rating())),
            TagTest::Eco(ranges) => holds(ranges, single(tags.eco())),
            TagTest::Date(ranges) => holds(ranges, tags.date().map(Date::days)),
            TagTest::Speed(speeds) => speeds.contains(&tags.speed()),
            TagTest::Player(name) => {
                (self.color != Some(Color::Black) && same_text(&tags.white(), name))
                    || (self.color != Some(Color::White) && same_text(&tags.black(), name))
            }
            TagTest::Titled(titled) => tags.titled() == *titled,
            TagTest::NoBots => !tags.has_bot(),
            TagTest::Termination(texts) => tags
                .known(Tag::Termination)
                .map(|value| value.to_lowercase())
                .is_some_and(|value| texts.iter().any(|text| value.contains(text))),
            TagTest::Tag { name, text, exact } => {
                let value = tags.get(name).unwrap_or_default();
                if *exact { same_text(&value, text) } else { value.to_lowercase().contains(text) }
            }
        }
    }

    pub(crate) fn looks_at_play(&self) -> bool {
        !self.on_play.is_empty()
    }

    pub(crate) fn wants_play(&self, game: &Game<'_>) -> bool {
        self.on_play.iter().all(|test| match test {
            PlayTest::Result(results) => game.result().is_some_and(|result| results.contains(&result)),
            PlayTest::Plies(ranges) => holds(ranges, Some(game.ply_count() as u32..=game.ply_count() as u32)),
            PlayTest::Sample(share) => self.lot(game) < *share,
            PlayTest::Position(key) => game.keys().any(|reached| reached == *key),
            PlayTest::Fate { piece, died, square, promoted } => {
                let fate: Fate = game.fates()[piece.index()];
                died.is_none_or(|died| died == fate.died())
                    && square.is_none_or(|square| square == fate.square())
                    && promoted.is_none_or(|promoted| promoted == fate.promoted())
            }
        })
    }

    /// A number from 0 to 1 that depends on the game alone, and so not on threads, shards or the form of its input.
    fn lot(&self, game: &Game<'_>) -> f64 {
        let play = xxh3_64_with_seed(&game.fates().map(|fate| fate.0), self.seed) ^ game.ply_count() as u64;
        let hash = SAMPLED_TAGS
            .iter()
            .fold(play, |hash, tag| xxh3_64_with_seed(game.tags().known(*tag).unwrap_or_default().as_bytes(), hash));
        (hash >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// Whether no game within these bounds can pass.
    pub(crate) fn rules_out(&self, bounds: &Bounds) -> bool {
        let apart = |ranges: &Ranges, span: &Option<RangeInclusive<u32>>| {
            let outside = |range: &RangeInclusive<u32>, span: &RangeInclusive<u32>| {
                span.is_empty() || range.end() < span.start() || span.end() < range.start()
            };
            span.as_ref()
                .is_some_and(|span| ranges.iter().all(|range| range.as_ref().is_some_and(|range| outside(range, span))))
        };
        self.on_tags.iter().any(|test| match test {
            TagTest::Rating(ranges) => apart(ranges, &bounds.ratings),
            TagTest::Date(ranges) => apart(ranges, &bounds.days),
            TagTest::Eco(ranges) => apart(ranges, &bounds.ecos),
            TagTest::Speed(speeds) => {
                bounds.speeds.is_some_and(|found| speeds.iter().all(|speed| found & Bounds::speed_bit(*speed) == 0))
            }
            _ => false,
        })
    }
}

const SAMPLED_TAGS: [Tag; 4] = [Tag::White, Tag::Black, Tag::Site, Tag::Round];

/// What two games share if one repeats the other: the players and the moves.
pub(super) fn identity(game: &Game<'_>, scratch: &mut Vec<u8>) -> u128 {
    scratch.clear();
    for name in [game.tags().white(), game.tags().black()] {
        scratch.extend_from_slice(name.trim().as_bytes());
        scratch.push(0xff);
    }
    scratch.extend(game.plies().iter().flat_map(|ply| ply.code().to_bytes()));
    xxh3_128(scratch)
}

fn same_text(value: &str, lower_case: &str) -> bool {
    value.trim().chars().flat_map(char::to_lowercase).eq(lower_case.chars())
}

fn list(value: &str) -> impl Iterator<Item = &str> {
    value.split(',').map(str::trim)
}

/// Whether one of the ranges holds all of a span.
fn holds(ranges: &Ranges, span: Option<RangeInclusive<u32>>) -> bool {
    ranges.iter().any(|range| match (range, &span) {
        (Some(range), Some(span)) => range.contains(span.start()) && range.contains(span.end()),
        (range, span) => range.is_none() && span.is_none(),
    })
}

/// A list of values and ranges, with either end optional. `..` always separates the ends, and so does `dash`.
fn ranges(value: &str, dash: &str, span: impl Fn(&str) -> Option<RangeInclusive<u32>>) -> Option<Ranges> {
    let range = |text: &str| {
        if text.eq_ignore_ascii_case("unknown") {
            return Some(None);
        }
        let (low, high) = text.split_once("..").or(text.split_once(dash)).unwrap_or((text, text));
        let start = if low.is_empty() { 0 } else { *span(low.trim())?.start() };
        let end = if high.is_empty() { u32::MAX } else { *span(high.trim())?.end() };
        (start <= end && !(low.is_empty() && high.is_empty())).then_some(Some(start..=end))
    };
    list(value).map(range).collect()
}

fn date_span(text: &str) -> Option<RangeInclusive<u32>> {
    let date = Date::parse(text.as_bytes())?;
    let parts = 1 + usize::from(date.month.is_some()) + usize::from(date.day.is_some());
    (text.split(['.', '-', '/']).count() == parts).then(|| date.days())
}

fn eco_span(text: &str) -> Option<RangeInclusive<u32>> {
    let [start, end] = ["00", "99"].map(|rest| pgn::eco(format!("{text}{rest}").as_bytes()).map(u32::from));
    (text.len() <= 3).then_some(start?..=end?)
}

/// `f2 dies a7 unpromoted`: a piece, then any of the three in any order.
fn fate(text: &str) -> Result<PlayTest, String> {
    let mut words = text.split_whitespace().map(str::to_lowercase);
    let piece = words.next().unwrap_or_default().parse()?;
    let (mut died, mut square, mut promoted) = (None, None, None);
    for word in words {
        let repeated = match word.as_str() {
            "dies" | "died" => died.replace(true).is_some(),
            "survives" | "survived" | "lives" => died.replace(false).is_some(),
            "promoted" | "promotes" => promoted.replace(true).is_some(),
            "unpromoted" => promoted.replace(false).is_some(),
            "ends" | "on" | "at" => false,
            _ => word.parse().map_or(true, |found| square.replace(found).is_some()),
        };
        if repeated {
            return Err(format!(
                "{word:?} is out of place: write PIECE [dies|survives] [SQUARE] [promoted|unpromoted]"
            ));
        }
    }
    Ok(PlayTest::Fate { piece, died, square, promoted })
}
