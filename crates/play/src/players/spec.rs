//! A player as the command line names it: `NAME,option=value,...`.

use std::{str::FromStr, time::Duration};

use crate::engine::{Limits, Techniques};

/// Options are taken one by one, so that those left at the end are known to mean nothing to the player.
pub(super) struct Spec<'a> {
    pub base: &'a str,
    options: Vec<(&'a str, &'a str)>,
    understood: Vec<&'static str>,
}

impl<'a> Spec<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self, String> {
        if text.chars().any(char::is_control) {
            return Err("a player cannot contain control characters".to_owned());
        }
        let mut parts = text.split(',').map(str::trim);
        let base = parts.next().unwrap_or_default();
        let option = |part: &'a str| {
            let malformed = || format!("expected option=value, not {part:?} (players are separated by spaces)");
            part.split_once('=').ok_or_else(malformed)
        };
        Ok(Self { base, options: parts.map(option).collect::<Result<_, _>>()?, understood: Vec::new() })
    }

    /// Every value given for an option.
    pub(super) fn all(&mut self, key: &'static str) -> Vec<&'a str> {
        self.understood.push(key);
        self.options.extract_if(.., |option| option.0 == key).map(|(_, value)| value).collect()
    }

    /// The last value given for an option. The error says that it has to be `expected`.
    pub(super) fn value<T: FromStr>(
        &mut self,
        key: &'static str,
        expected: &str,
        is_valid: impl Fn(&T) -> bool,
    ) -> Result<Option<T>, String> {
        let parse = |text: &str| {
            text.parse().ok().filter(is_valid).ok_or_else(|| format!("{key} must be {expected}, not {text:?}"))
        };
        self.all(key).pop().map(parse).transpose()
    }

    pub(super) fn switch(&mut self, key: &'static str, usual: bool) -> Result<bool, String> {
        let value = self.value(key, "on or off", |word: &String| word == "on" || word == "off")?;
        Ok(value.map_or(usual, |word| word == "on"))
    }

    pub(super) fn limits(&mut self) -> Result<Limits, String> {
        let millis = self.value("movetime", "milliseconds above 0", |&millis: &u32| millis > 0)?;
        Ok(Limits {
            nodes: self.value("nodes", "a whole number above 0", |&nodes| nodes > 0)?,
            depth: self.value("depth", "from 1 to 80", |depth| (1..=80).contains(depth))?,
            time: millis.map(|millis| Duration::from_millis(millis.into())),
            ..Limits::default()
        })
    }

    pub(super) fn techniques(&mut self, usual: Techniques) -> Result<Techniques, String> {
        Ok(Techniques {
            pruning: self.switch("pruning", usual.pruning)?,
            ordering: self.switch("ordering", usual.ordering)?,
            table: self.switch("table", usual.table)?,
            deepening: self.switch("deepening", usual.deepening)?,
            quiescence: self.switch("quiescence", usual.quiescence)?,
            selective: self.switch("selective", usual.selective)?,
        })
    }

    /// The `option.NAME=VALUE` pairs, which go to an outside engine.
    pub(super) fn engine_options(&mut self) -> Vec<(String, String)> {
        const PREFIX: &str = "option.";
        self.understood.push("option.NAME");
        let given = self.options.extract_if(.., |(key, _)| key.starts_with(PREFIX));
        given.map(|(key, value)| (key[PREFIX.len()..].to_owned(), value.to_owned())).collect()
    }

    pub(super) fn finish(&self) -> Result<(), String> {
        match self.options.first() {
            Some((key, _)) => Err(format!("there is no option {key:?}; it has {}", self.understood.join(", "))),
            None => Ok(()),
        }
    }
}
