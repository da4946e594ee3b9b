//! A game's tags: where each lies in the text, and what it says. Values are read only when asked for.

use std::borrow::Cow;

use wide::u8x16;

use super::{Date, GameResult, Speed, chars::decode, section, values};

macro_rules! known_tags {
    ($($tag:ident $name:literal)*) => {
        /// The tags whose place is noted while reading. Any other is found by reading the section again.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum Tag {
            #[default]
            Other,
            $($tag),*
        }

        impl Tag {
            pub const KNOWN: [Self; [$($name),*].len()] = [$(Self::$tag),*];

            pub fn name(self) -> &'static str {
                match self {
                    Self::Other => "",
                    $(Self::$tag => $name),*
                }
            }
        }
    };
}

known_tags! {
    Event "Event" Site "Site" Date "Date" Round "Round" White "White" Black "Black" Result "Result"
    UtcDate "UTCDate" WhiteElo "WhiteElo" BlackElo "BlackElo" WhiteTitle "WhiteTitle" BlackTitle "BlackTitle"
    TimeControl "TimeControl" Eco "ECO" Opening "Opening" Termination "Termination" Link "Link"
    Variant "Variant" Fen "FEN"
}

impl Tag {
    /// The tag of this name in any letter case.
    pub fn named(name: &[u8]) -> Self {
        Self::KNOWN.into_iter().find(|tag| tag.name().as_bytes().eq_ignore_ascii_case(name)).unwrap_or(Self::Other)
    }
}

/// A range of a chunk's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    #[expect(clippy::len_without_is_empty, reason = "nothing asks")]
    pub fn len(self) -> usize {
        self.range().len()
    }
}

/// Where the values of the known tags lie. A value never starts a text, so an end of 0 means absent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TagSpans([Span; Tag::KNOWN.len() + 1]);

impl TagSpans {
    #[inline]
    pub fn set(&mut self, tag: Tag, value: Span) {
        self.0[tag as usize] = value;
    }

    #[inline]
    pub fn has(&self, tag: Tag) -> bool {
        self.0[tag as usize].end != 0
    }
}

/// A line `[Name "value"]` that the tuned path read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TagLine {
    pub tag: Tag,
    pub(super) start: u32,
    /// Where its quotes are, from its start.
    pub(super) open: u8,
    pub(super) close: u8,
}

impl TagLine {
    /// Its name, which is ASCII, in the chunk's text.
    #[inline]
    pub fn name(self, text: &[u8]) -> &[u8] {
        &text[self.start as usize + 1..self.start as usize + usize::from(self.open) - 1]
    }

    /// Appends its name to `names`, and its value as UTF-8 to `values`.
    #[inline(always)]
    pub fn append(self, text: &[u8], names: &mut Vec<u8>, values: &mut Vec<u8>) {
        let start = self.start as usize;
        let (open, close) = (start + usize::from(self.open), start + usize::from(self.close));
        append_bytes(text, Span::new(start + 1, open - 1), names);
        append_utf8(text, Span::new(open + 1, close), values);
    }
}

/// Appends `[Name "value"]` and a line end, escaped so that the value stays one value. Returns where the value lies.
pub fn write_tag(text: &mut Vec<u8>, name: &str, value: &str) -> Span {
    text.push(b'[');
    text.extend_from_slice(name.as_bytes());
    text.extend_from_slice(b" \"");
    let start = text.len();
    if value.bytes().fold(true, |plain, byte| plain & (byte >= b' ') & (byte != b'"') & (byte != b'\\')) {
        text.extend_from_slice(value.as_bytes());
    } else {
        for byte in value.bytes() {
            match byte {
                b'"' | b'\\' => text.extend_from_slice(&[b'\\', byte]),
                b'\n' | b'\r' => text.push(b' '),
                _ => text.push(byte),
            }
        }
    }
    let value = Span::new(start, text.len());
    text.extend_from_slice(b"\"]\n");
    value
}

/// A game's tags. Names match in any letter case, and values come decoded and unescaped.
#[derive(Clone, Copy)]
pub struct Tags<'a> {
    /// The chunk's text, up to the end of this game's tags.
    pub(super) text: &'a [u8],
    pub(super) start: usize,
    pub(super) spans: &'a TagSpans,
    /// The time control is written in minutes, and is given out in seconds.
    pub(super) in_minutes: bool,
}

impl<'a> Tags<'a> {
    /// A tag's value: the last, if it is given twice.
    pub fn get(&self, name: &str) -> Option<Cow<'a, str>> {
        match Tag::named(name.as_bytes()) {
            Tag::Other => {
                self.iter().filter(|(found, _)| found.eq_ignore_ascii_case(name)).last().map(|(_, value)| value)
            }
            tag => self.known(tag),
        }
    }

    /// Every tag's name and value, in the order written.
    pub fn iter(&self) -> impl Iterator<Item = (&'a str, Cow<'a, str>)> + use<'a> {
        let (text, in_minutes) = (self.text, self.in_minutes);
        section::tag_lines(text, self.start).filter_map(move |(line, _)| {
            let name = str::from_utf8(line.name).ok().filter(|name| !name.is_empty())?;
            let value = unescape(&text[line.value.range()]);
            let converts = in_minutes && name.eq_ignore_ascii_case(Tag::TimeControl.name());
            Some((name, if converts { values::minutes_to_seconds(&value).into() } else { value }))
        })
    }

    /// As [`iter`](Self::iter), with only the last of a name that is given twice.
    #[doc(hidden)]
    pub fn distinct(&self) -> Vec<(&'a str, Cow<'a, str>)> {
        let mut tags: Vec<_> = self.iter().collect();
        let is_few_and_distinct = tags.len() <= 32
            && (1..tags.len())
                .all(|index| tags[..index].iter().all(|(name, _)| !name.eq_ignore_ascii_case(tags[index].0)));
        if !is_few_and_distinct {
            let mut seen = hashbrown::HashSet::new();
            tags.reverse();
            tags.retain(|(name, _)| seen.insert(name.to_ascii_lowercase()));
            tags.reverse();
        }
        tags
    }

    /// White's name, or an empty one.
    #[inline]
    pub fn white(&self) -> Cow<'a, str> {
        unescape(self.raw(Tag::White))
    }

    /// Black's name, or an empty one.
    pub fn black(&self) -> Cow<'a, str> {
        unescape(self.raw(Tag::Black))
    }

    /// `WhiteElo`, if it is a positive number.
    #[inline]
    pub fn white_elo(&self) -> Option<u16> {
        values::elo(self.raw(Tag::WhiteElo))
    }

    /// `BlackElo`, if it is a positive number.
    #[inline]
    pub fn black_elo(&self) -> Option<u16> {
        values::elo(self.raw(Tag::BlackElo))
    }

    /// The mean of the two players' ratings, rounded down.
    #[inline]
    pub fn rating(&self) -> Option<u16> {
        Some(self.white_elo()?.midpoint(self.black_elo()?))
    }

    /// `UTCDate`, else `Date`.
    pub fn date(&self) -> Option<Date> {
        Date::parse(self.raw(Tag::UtcDate)).or_else(|| Date::parse(self.raw(Tag::Date)))
    }

    /// The class of the time control.
    pub fn speed(&self) -> Option<Speed> {
        if self.in_minutes {
            return Speed::of_time_control(self.control_in_seconds().as_bytes());
        }
        Speed::of_time_control(self.raw(Tag::TimeControl))
    }

    #[cold]
    fn control_in_seconds(&self) -> String {
        values::minutes_to_seconds(&unescape(self.raw(Tag::TimeControl)))
    }

    /// Whether the time control seems to be in minutes. A site that links to its games writes seconds.
    #[doc(hidden)]
    pub fn control_looks_like_minutes(&self) -> bool {
        values::looks_like_minutes(self.raw(Tag::TimeControl)) && self.link_tag().is_none()
    }

    /// A date or a rating that is written with digits, and is not understood or only in part.
    #[doc(hidden)]
    pub fn unread_value(&self) -> Option<Cow<'a, str>> {
        let is_written = |tag: Tag| {
            self.raw(tag).iter().any(|byte| matches!(byte, b'1'..=b'9' | 0x80..)) && !self.raw(tag).contains(&b'?')
        };
        let is_unread = |tag: &Tag| match tag {
            Tag::Date => self.date().is_none_or(|date| date.day.is_none() && self.raw(*tag).len() >= 8),
            _ => values::elo(self.raw(*tag)).is_none() && !self.raw(*tag).starts_with(b"-"),
        };
        self.known(
            [Tag::Date, Tag::WhiteElo, Tag::BlackElo].into_iter().filter(|tag| is_written(*tag)).find(is_unread)?,
        )
    }

    /// The seconds added after each move, if the time control is `base` or `base+increment`.
    #[doc(hidden)]
    pub fn increment(&self) -> Option<f64> {
        values::increment(self.raw(Tag::TimeControl))
    }

    /// Whether either player has a title other than LM and BOT.
    pub fn titled(&self) -> bool {
        let is_not = |title: &[u8], other: &str| !title.eq_ignore_ascii_case(other.as_bytes());
        self.titles().any(|title| ["", "-", "?", "none", "LM", "BOT"].iter().all(|other| is_not(title, other)))
    }

    #[doc(hidden)]
    pub fn has_bot(&self) -> bool {
        self.titles().any(|title| title.eq_ignore_ascii_case(b"BOT"))
    }

    /// The ECO code as a number: A00 is 0 and E99 is 499.
    #[doc(hidden)]
    pub fn eco(&self) -> Option<u16> {
        values::eco(self.raw(Tag::Eco))
    }

    /// The tags that [`label`](Self::label) reads.
    #[doc(hidden)]
    pub const IN_LABEL: [Tag; 6] = [Tag::Link, Tag::Site, Tag::White, Tag::Black, Tag::Date, Tag::UtcDate];

    /// `Link` or `Site`, if it is an http(s) address of more than a whole site.
    #[inline]
    #[doc(hidden)]
    pub fn link_tag(&self) -> Option<Tag> {
        let is_link = |tag: &Tag| {
            let value = self.raw(*tag);
            let path = value.strip_prefix(b"https://").or(value.strip_prefix(b"http://"));
            path.is_some_and(|path| path.iter().rev().skip(1).any(|&byte| byte == b'/'))
        };
        [Tag::Link, Tag::Site].into_iter().find(is_link)
    }

    #[doc(hidden)]
    pub fn label(&self) -> String {
        label(self.link_tag().and_then(|tag| self.known(tag)).as_deref(), &self.white(), &self.black(), self.date())
    }

    #[doc(hidden)]
    pub fn known(&self, tag: Tag) -> Option<Cow<'a, str>> {
        let converts = self.in_minutes && tag == Tag::TimeControl;
        self.spans.has(tag).then(|| if converts { self.control_in_seconds().into() } else { unescape(self.raw(tag)) })
    }

    #[inline]
    #[doc(hidden)]
    pub fn result(&self) -> Option<GameResult> {
        GameResult::parse(self.raw(Tag::Result))
    }

    /// Whether the game has a tag.
    #[inline]
    #[doc(hidden)]
    pub fn has(&self, tag: Tag) -> bool {
        self.spans.has(tag)
    }

    /// A value as UTF-8, and empty if absent.
    #[inline(always)]
    #[doc(hidden)]
    pub fn utf8(&self, tag: Tag) -> Cow<'a, [u8]> {
        if tag == Tag::TimeControl && self.in_minutes {
            return self.control_in_seconds().into_bytes().into();
        }
        utf8(self.text, self.spans.0[tag as usize])
    }

    /// Appends [`utf8`](Self::utf8).
    #[inline(always)]
    #[doc(hidden)]
    pub fn append_utf8(&self, tag: Tag, out: &mut Vec<u8>) {
        if tag == Tag::TimeControl && self.in_minutes {
            return out.extend_from_slice(self.control_in_seconds().as_bytes());
        }
        append_utf8(self.text, self.spans.0[tag as usize], out);
    }

    /// A value as written, and empty if absent.
    #[inline]
    pub(crate) fn raw(&self, tag: Tag) -> &'a [u8] {
        &self.text[self.spans.0[tag as usize].range()]
    }

    fn titles(&self) -> impl Iterator<Item = &'a [u8]> {
        [Tag::WhiteTitle, Tag::BlackTitle].map(|tag| self.raw(tag).trim_ascii()).into_iter()
    }
}

/// Most values are short and ASCII, which is told without a loop.
#[inline(always)]
fn utf8(text: &[u8], span: Span) -> Cow<'_, [u8]> {
    let (range, raw) = (span.range(), &text[span.range()]);
    let is_plain = match text[range.start..].first_chunk::<32>().filter(|_| raw.len() <= 32) {
        Some(window) => {
            // A bit for each byte that is a backslash or not ASCII.
            let [low, high] = bytemuck::cast::<_, [u8x16; 2]>(*window)
                .map(|half| (half | half.simd_eq(u8x16::splat(b'\\'))).to_bitmask());
            (low | high << 16).trailing_zeros() as usize >= raw.len()
        }
        None => raw.is_ascii() && !raw.contains(&b'\\'),
    };
    if is_plain { raw.into() } else { unusual_utf8(raw).into() }
}

#[inline(always)]
fn append_utf8(text: &[u8], span: Span, out: &mut Vec<u8>) {
    match utf8(text, span) {
        Cow::Borrowed(_) => append_bytes(text, span, out),
        Cow::Owned(value) => out.extend_from_slice(&value),
    }
}

/// A short text is copied in one step, whatever its length.
#[inline(always)]
fn append_bytes(text: &[u8], span: Span, out: &mut Vec<u8>) {
    match text[span.range().start..].first_chunk::<32>().filter(|_| span.len() <= 32) {
        Some(window) => {
            out.extend_from_slice(window);
            out.truncate(out.len() - 32 + span.len());
        }
        None => out.extend_from_slice(&text[span.range()]),
    }
}

#[cold]
fn unusual_utf8(raw: &[u8]) -> Vec<u8> {
    unescape(raw).into_owned().into_bytes()
}

#[inline]
fn unescape(value: &[u8]) -> Cow<'_, str> {
    let text = decode(value);
    if !value.contains(&b'\\') {
        return text;
    }
    let mut chars = text.chars().peekable();
    let mut plain = String::new();
    while let Some(next) = chars.next() {
        plain.push(chars.next_if(|&escaped| next == '\\' && matches!(escaped, '\\' | '"')).unwrap_or(next));
    }
    Cow::Owned(plain)
}

/// How a game is shown: its link, or else its players and date.
pub fn label(link: Option<&str>, white: &str, black: &str, date: Option<Date>) -> String {
    let [white, black] = [white, black].map(|name| if name.is_empty() { "?" } else { name });
    match (link, date) {
        (Some(link), _) => link.to_owned(),
        (None, Some(date)) => format!("{white} - {black}, {date}"),
        (None, None) => format!("{white} - {black}"),
    }
}
