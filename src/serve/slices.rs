//! The filters that the page offers, which are the keys of `--by` that any table has, and those that a request chose.

use std::collections::BTreeMap;

use super::tables::Tables;
use crate::{
    book::{Book, explore::Explorer},
    fates::{FateTables, SliceTables},
    scan::{SliceKey, Slicer},
};

/// Each key with its labels, in the order that they are shown.
pub(super) fn offered(books: &[&Book], fates: Option<&FateTables>) -> Vec<(String, Vec<String>)> {
    let mut offered: Vec<(String, Vec<String>)> = Vec::new();
    let mut add = |key: &String, labels: Vec<String>| match offered.iter_mut().find(|(known, _)| known == key) {
        Some((_, known)) => known.extend(labels),
        None => offered.push((key.clone(), labels)),
    };
    for book in books {
        for (column, key) in book.run().by.iter().enumerate() {
            add(key, Explorer::new(book).labels(column));
        }
    }
    if let Some(fates) = fates {
        for (column, key) in fates.run.by.iter().enumerate() {
            add(key, fates.labels(column));
        }
    }
    for (key, labels) in &mut offered {
        let slicer = Slicer::named(std::slice::from_ref(key)).unwrap_or_default();
        labels.sort_by_cached_key(|label| (slicer.parse(&[label]), label.clone()));
        labels.dedup();
    }
    offered
}

#[derive(Default)]
pub(super) struct Chosen {
    /// One label for each key that has a choice.
    pub labels: BTreeMap<String, String>,
    /// What was asked for and no table has, as `speed=warp`.
    pub ignored: Vec<String>,
}

impl Chosen {
    /// Any rating stands for its band.
    pub(super) fn new(tables: &Tables, asked: BTreeMap<String, String>) -> Self {
        let mut chosen = Self::default();
        for (key, value) in asked {
            let band = value.split(['-', '+', ' ']).next().and_then(|rating| rating.parse().ok()).map(SliceKey::band);
            let wanted = band.filter(|_| key == "rating").map_or_else(|| value.clone(), |band| band.to_string());
            let mut labels = tables.slices.iter().filter(|(known, _)| *known == key).flat_map(|(_, labels)| labels);
            match labels.find(|label| label.eq_ignore_ascii_case(&wanted)) {
                Some(label) => drop(chosen.labels.insert(key, label.clone())),
                None => chosen.ignored.push(format!("{key}={value}")),
            }
        }
        chosen
    }

    /// The chosen keys that a table sliced `by` these cannot apply.
    pub(super) fn unsliced(&self, by: &[String]) -> Vec<&String> {
        self.labels.keys().filter(|key| !by.contains(key)).collect()
    }

    /// The choices that such a table can apply, as they read.
    pub(super) fn within(&self, by: &[String]) -> Vec<String> {
        by.iter().filter_map(|key| Some(format!("{key} {}", SliceKey::readable(key, self.labels.get(key)?)))).collect()
    }

    pub(super) fn explorer<'a>(&self, book: &'a Book) -> Explorer<'a> {
        let mut explorer = Explorer::new(book).by_the_laws();
        for (column, key) in book.run().by.iter().enumerate() {
            if let Some(wanted) = self.labels.get(key) {
                explorer = explorer.only(column, |label| label == wanted);
            }
        }
        explorer
    }

    pub(super) fn fates(&self, fates: &FateTables) -> SliceTables {
        let fits = |(key, label): (&String, &String)| self.labels.get(key).is_none_or(|wanted| wanted == label);
        fates.sum(|labels| fates.run.by.iter().zip(labels).all(fits))
    }
}
