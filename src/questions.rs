//! Questions that are kept as JSON: those in `queries/`, which are built in, and users' own.

use serde::{Deserialize, Serialize};

use crate::{
    ask::{Condition, Expression},
    count::Question,
    scan::ScanError,
};

macro_rules! shipped {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../queries/", $name, ".json")))),*] };
}

const SHIPPED: &[(&str, &str)] = &shipped!(
    "who-mates" "mating-squares" "queen-graves" "en-passant" "underpromotions" "queen-hunters"
    "first-moves" "bishop-pair" "opposite-castling" "queen-sacrifices" "greek-gift" "isolated-pawn"
    "royal-forks" "smothered-mates" "small-endings" "material-edge" "checks" "choices"
    "blunders-by-clock" "long-thinks" "missed-mates"
);

/// A question as text. Each list is like its flag of `chessland count`, given once for each item.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs, reason = "its fields are flags")]
pub struct SavedQuestion {
    pub title: String,
    #[serde(rename = "where")]
    pub conditions: Vec<String>,
    pub by: Vec<String>,
    pub mean: Vec<String>,
    pub top: Option<usize>,
}

/// The built-in questions, with their names.
pub fn shipped() -> impl Iterator<Item = (&'static str, SavedQuestion)> {
    SHIPPED
        .iter()
        .map(|(name, json)| (*name, serde_json::from_str(json).expect("the built-in questions are well formed")))
}

impl SavedQuestion {
    /// The built-in question of this name, or else the one in this file.
    pub fn find(name: &str) -> Result<Self, ScanError> {
        if let Some((_, saved)) = shipped().find(|(known, _)| *known == name) {
            return Ok(saved);
        }
        let json = std::fs::read_to_string(name).map_err(|error| {
            ScanError::misuse(format!(
                "{name:?} is none of the questions that `chessland questions` lists, nor a file ({error})"
            ))
        })?;
        serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|error| {
            ScanError::misuse(format!(r#"{name}: {error}. A question is like {{"where": ["mate"], "by": ["role"]}}"#))
        })
    }

    /// An error names the flag whose expression is at fault.
    pub fn question(&self) -> Result<Question, ScanError> {
        let failed = |flag: &'static str| move |error| ScanError::misuse(format!("--{flag}: {error}"));
        let mut question = Question::default();
        if let Some(condition) = Condition::all_of(&self.conditions).map_err(failed("where"))? {
            question = question.matching(condition);
        }
        for list in &self.by {
            question = Expression::list(list).map_err(failed("by"))?.into_iter().fold(question, Question::by);
        }
        for list in &self.mean {
            question = Expression::list(list).map_err(failed("mean"))?.into_iter().fold(question, Question::mean);
        }
        Ok(question)
    }

    /// As it would be typed in a shell.
    pub fn flags(&self) -> String {
        let quoted = |text: &str| match text {
            _ if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') => text.to_owned(),
            _ if text.contains('\'') => format!("\"{text}\""),
            _ => format!("'{text}'"),
        };
        let lists = [("where", &self.conditions), ("by", &self.by), ("mean", &self.mean)];
        let flags =
            lists.iter().flat_map(|(flag, texts)| texts.iter().map(move |text| format!("--{flag} {}", quoted(text))));
        flags.chain(self.top.map(|groups| format!("--top {groups}"))).collect::<Vec<_>>().join(" ")
    }
}
