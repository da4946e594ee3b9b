//! `KEY=VALUES` on the command line, which picks slices of a run made with `--by`.

use std::{fmt, str::FromStr};

use crate::{cli::Misuse, scan::SliceKey};

/// `speed=blitz,rapid`.
#[derive(Clone, Debug)]
pub(super) struct SliceFilter {
    pub key: String,
    pub values: Vec<String>,
}

impl SliceFilter {
    /// The place of its key among those of `--by`, whose labels `known` gives. A value that is not one is a mistake.
    pub(super) fn column(&self, by: &[String], known: impl Fn(usize) -> Vec<String>) -> Result<usize, Misuse> {
        let key = &self.key;
        let column = by.iter().position(|found| found == key);
        let column = column
            .ok_or_else(|| Misuse(format!("these tables are not sliced by {key}: make them with `--by {key}`")))?;
        let mut known = known(column);
        let Some(value) = self.values.iter().find(|value| !known.iter().any(|it| it.eq_ignore_ascii_case(value)))
        else {
            return Ok(column);
        };
        let more = if known.len() > 24 { ", ..." } else { "" };
        known.truncate(24);
        Err(Misuse(format!("no slice has {key}={value}; there are {}{more}", known.join(", "))))
    }

    /// Two with one key would leave no game.
    pub(super) fn check_distinct(filters: &[Self]) -> Result<(), Misuse> {
        let is_repeat = |&(index, filter): &(usize, &Self)| filters[..index].iter().any(|it| it.key == filter.key);
        filters.iter().enumerate().find(is_repeat).map_or(Ok(()), |(_, Self { key, .. })| {
            Err(Misuse(format!("{key} is chosen twice: list its values together, as in {key}=A,B")))
        })
    }

    pub(super) fn accepts(&self, label: &str) -> bool {
        self.values.iter().any(|value| value.eq_ignore_ascii_case(label))
    }
}

impl FromStr for SliceFilter {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (key, values) =
            text.split_once('=').ok_or("write a key of --by and its values, such as speed=blitz,rapid")?;
        Ok(Self { key: key.trim().to_lowercase(), values: values.split(',').map(|it| it.trim().to_owned()).collect() })
    }
}

impl fmt::Display for SliceFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<String> = self.values.iter().map(|value| SliceKey::readable(&self.key, value)).collect();
        write!(f, "{} {}", self.key, names.join(", "))
    }
}
