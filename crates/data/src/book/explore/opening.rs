//! Names a position by the `ECO` and `Opening` tags of its example games.
//!
//! Those tags name where a game went, which may be far beyond the position. So a position gets only as much of a name
//! as the examples of its moves agree on.

use serde::Serialize;

/// The share of a position's games whose examples must agree.
const AGREEMENT: f64 = 0.85;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Opening {
    pub eco: Option<String>,
    pub name: Option<String>,
}

/// The tags of one example, and the number of games that it stands for.
pub(super) struct Vote<'a> {
    pub eco: &'a str,
    pub name: &'a str,
    pub games: u64,
}

impl Opening {
    pub(super) fn agreed(votes: &[Vote]) -> Option<Self> {
        let opening = Self { eco: agreed(votes, |vote| vote.eco), name: agreed(votes, |vote| vote.name) };
        (opening.eco.is_some() || opening.name.is_some()).then_some(opening)
    }

    /// `B20 Sicilian Defense`.
    pub fn title(&self) -> String {
        [self.eco.as_deref(), self.name.as_deref()].into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

/// Where a name such as `Sicilian Defense: Najdorf Variation, English Attack` can be cut.
fn is_cut(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with([':', ',']) || rest.starts_with(" #")
}

fn agreed<'a>(votes: &[Vote<'a>], tag: impl Fn(&Vote<'a>) -> &'a str) -> Option<String> {
    let cast = || votes.iter().map(|vote| (tag(vote), vote.games)).filter(|(text, _)| !matches!(*text, "" | "?"));
    let (favourite, _) = cast().max_by_key(|&(_, games)| games)?;
    let all: u64 = cast().map(|(_, games)| games).sum();
    let ends = favourite.char_indices().map(|(at, _)| at).chain([favourite.len()]).rev();
    let shared = ends.filter(|&end| end > 0 && is_cut(&favourite[end..])).map(|end| &favourite[..end]).find(|prefix| {
        let backers = cast().filter(|(text, _)| text.strip_prefix(prefix).is_some_and(is_cut));
        let (count, games) = backers.fold((0, 0), |(count, sum), (_, games)| (count + 1, sum + games));
        // One example, however many games it stands for, cannot show where they part.
        (count > 1 || votes.len() == 1) && games as f64 >= AGREEMENT * all as f64
    });
    shared.map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn title(votes: &[(&str, &str, u64)]) -> Option<String> {
        let votes: Vec<_> = votes.iter().map(|&(eco, name, games)| Vote { eco, name, games }).collect();
        Opening::agreed(&votes).map(|opening| opening.title())
    }

    #[test]
    fn a_position_gets_the_part_of_the_name_that_its_moves_share() {
        let najdorf = ("B90", "Sicilian Defense: Najdorf Variation, English Attack", 90);
        assert_eq!(title(&[najdorf, ("B21", "Sicilian Defense #2", 5)]).unwrap(), "Sicilian Defense");
        assert_eq!(
            title(&[najdorf, ("B90", "Sicilian Defense: Najdorf Variation", 9), ("A00", "Amar Opening", 1)]).unwrap(),
            "B90 Sicilian Defense: Najdorf Variation"
        );
        assert_eq!(title(&[najdorf, najdorf, ("C00", "French Defense", 60)]), None);
        assert_eq!(title(&[("?", "King's Gambit", 1), ("?", "King's Gambit Accepted", 1)]), None);
    }
}
