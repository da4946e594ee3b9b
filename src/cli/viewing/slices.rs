//! `KEY=VALUES` on the command line, which picks slices of a run made with `--by`.

use std::{fmt, str::FromStr};

use crate::cli::Misuse;

/// `speed=blitz,rapid`.
#[derive(Clone, Debug)]
pub(super) struct SliceFilter {
    pub key: String,
    pub values: Vec<String>,
}

impl SliceFilter {
    /// A test of a slice's labels that all the filters pass. A key or a value that no slice has is a mistake.
    pub(super) fn test<'a>(
        filters: &'a [Self],
        by: &[String],
        slices: &[&[String]],
    ) -> Result<impl Fn(&[String]) -> bool + use<'a>, Misuse> {
        let mut columns = Vec::new();
        for Self { key, values } in filters {
            let column = by
                .iter()
                .position(|found| found == key)
                .ok_or_else(|| Misuse(format!("these tables are not sliced by {key}: make them with `--by {key}`")))?;
            let mut known: Vec<&str> = slices.iter().map(|labels| labels[column].as_str()).collect();
            known.sort_unstable_by_key(|label| (label.parse::<u64>().ok(), *label));
            known.dedup();
            if let Some(value) = values.iter().find(|value| !known.iter().any(|it| it.eq_ignore_ascii_case(value))) {
                let more = if known.len() > 24 { ", ..." } else { "" };
                known.truncate(24);
                return Err(Misuse(format!("no slice has {key}={value}; there are {}{more}", known.join(", "))));
            }
            columns.push(column);
        }
        Ok(move |labels: &[String]| {
            let mut tests = filters.iter().zip(&columns);
            tests.all(|(filter, &column)| filter.values.iter().any(|it| it.eq_ignore_ascii_case(&labels[column])))
        })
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
        write!(f, "{} {}", self.key, self.values.join(", "))
    }
}
