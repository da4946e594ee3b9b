//! Who is on the roster. A new player is a line here.

use shakmaty::Move;

use crate::players::{
    Turn,
    blind::Caution,
    digits::{Constant, Reading},
    fate::{Pick, Taste},
    simple, solitaire,
};

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Simple(fn(&mut Turn) -> Move),
    Equalizer,
    Digits(Constant, Reading),
    Fate(Taste, Pick),
    Book {
        weighted: bool,
    },
    /// Stockfish at a skill level, for as long as it is allowed.
    Skill(u8),
    /// Stockfish on a node budget, with a random move this many times in 65536.
    Stockfish {
        nodes: u64,
        random: u32,
    },
    Worstfish,
    Minimax,
    AlphaBeta,
    TreeFilter,
    Blind(Caution),
    Mental,
}

use Kind::{Blind, Digits, Fate, Simple, Skill};

const FIXED: &[(&str, Kind, &str)] = &[
    ("random_move", Simple(simple::random_move), "Any legal move"),
    ("same_color", Simple(simple::same_color), "Puts its pieces on squares of its own colour"),
    ("opposite_color", Simple(simple::opposite_color), "Puts its pieces on squares of the other colour"),
    ("first_move", Simple(simple::first_move), "The first move, from the far rank to its own"),
    ("alphabetical", Simple(simple::alphabetical), "The first move in ASCII order"),
    ("huddle", Simple(simple::huddle), "Gathers its pieces around its own king"),
    ("swarm", Simple(simple::swarm), "Gathers its pieces around the enemy king"),
    ("suicide_king", Simple(simple::suicide_king), "Walks its king toward the other"),
    ("pacifist", Simple(simple::pacifist), "Avoids mate, then check, then captures"),
    ("generous", Simple(simple::generous), "Offers as much to capture as it can"),
    ("no_i_insist", Simple(simple::no_i_insist), "Forces the opponent to take its pieces"),
    ("reverse_starting", Simple(simple::reverse_starting), "Sets up its pieces on the enemy's starting squares"),
    ("sym_mirror_y", Simple(simple::sym_mirror_y), "Keeps the board symmetric, top to bottom"),
    ("sym_mirror_x", Simple(simple::sym_mirror_x), "Keeps the board symmetric, left to right"),
    ("sym_180", Simple(simple::sym_180), "Keeps the board symmetric under a half turn"),
    ("cccp", Simple(simple::cccp), "Checkmate, check, capture, push"),
    ("min_oppt_moves", Simple(simple::min_oppt_moves), "Leaves the opponent the fewest replies"),
    ("equalizer", Kind::Equalizer, "Its least-moved piece, to its least-visited square"),
    ("single_player", Simple(solitaire::single_player), "Plans a mate in four, as if the opponent never moved"),
    ("rational_pi", Digits(Constant::Pi, Reading::Rational), "Reads pi, in the base of the number of legal moves"),
    ("rational_e", Digits(Constant::E, Reading::Rational), "Reads e, in the base of the number of legal moves"),
    ("binary_pi", Digits(Constant::Pi, Reading::Binary), "Reads its moves from the bits of pi"),
    ("binary_e", Digits(Constant::E, Reading::Binary), "Reads its moves from the bits of e"),
    ("safe", Fate(Taste::Safe, Pick::Sampled), "Favours squares where its pieces often survive"),
    ("dangerous", Fate(Taste::Dangerous, Pick::Sampled), "Favours squares where its pieces often die"),
    ("popular", Fate(Taste::Popular, Pick::Sampled), "Favours squares where its pieces often end"),
    ("rare", Fate(Taste::Rare, Pick::Sampled), "Favours squares where its pieces seldom end"),
    ("survivalist", Fate(Taste::Survivalist, Pick::Sampled), "Favours the best odds of living over dying"),
    ("fatalist", Fate(Taste::Fatalist, Pick::Sampled), "Favours the best odds of dying over living"),
    ("safe:2019", Fate(Taste::Safe, Pick::As2019), "The paper's safe: the first move that is not its worst"),
    ("dangerous:2019", Fate(Taste::Dangerous, Pick::As2019), "The paper's dangerous, likewise"),
    ("popular:2019", Fate(Taste::Popular, Pick::As2019), "The paper's popular, likewise"),
    ("rare:2019", Fate(Taste::Rare, Pick::As2019), "The paper's rare, likewise"),
    ("book", Kind::Book { weighted: false }, "The most played move; at random once out of book"),
    ("book:weighted", Kind::Book { weighted: true }, "A book move, as often as people play it"),
    ("minimax", Kind::Minimax, "Looks three plies ahead and counts pieces"),
    ("alphabeta", Kind::AlphaBeta, "A classical engine with an opening book"),
    ("blind_yolo", Blind(Caution::Yolo), "Sees only which squares are occupied, and guesses the rest"),
    ("blind_kings", Blind(Caution::Kings), "The same, with one king a side in its guess"),
    ("blind_spycheck", Blind(Caution::Spycheck), "The same, and first tries to capture its own pieces"),
    ("tree_filter", Kind::TreeFilter, "alphabeta on the moves that a decision tree likes"),
    ("mental", Kind::Mental, "One ply on a network that a person could memorise"),
    ("worstfish", Kind::Worstfish, "The move that Stockfish likes least"),
    ("stockfish0", Skill(0), "Stockfish at skill level 0"),
    ("stockfish5", Skill(5), "Stockfish at skill level 5"),
    ("stockfish10", Skill(10), "Stockfish at skill level 10"),
    ("stockfish15", Skill(15), "Stockfish at skill level 15"),
    ("stockfish20", Skill(20), "Stockfish at skill level 20"),
];

/// The paper's dilutions, in 65536ths.
const DILUTIONS: [u32; 16] =
    [0, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 49152, 57344, 61440, 63488, 64512];
pub(super) const ALWAYS: u32 = 65536;

/// Each player's name, kind and description.
pub(super) fn rows() -> impl Iterator<Item = (String, Kind, String)> {
    let ladder = DILUTIONS.into_iter().map(|random| {
        let kind = Kind::Stockfish { nodes: 1000, random };
        let percent = 100.0 * f64::from(random) / f64::from(ALWAYS);
        match random {
            0 => ("stockfish1k".to_owned(), kind, "Stockfish on a thousand nodes a move".to_owned()),
            _ => (format!("stockfish1k_r{random}"), kind, format!("stockfish1k with {percent:.1}% random moves")),
        }
    });
    FIXED.iter().map(|&(name, kind, about)| (name.to_owned(), kind, about.to_owned())).chain(ladder)
}

/// The nodes and the random moves in 65536 that a name such as `stockfish1m_r512` or `stockfish10k` stands for.
pub fn dilution_of(name: &str) -> Option<(u64, u32)> {
    let rest = name.strip_prefix("stockfish")?;
    let (budget, random) = rest.split_once("_r").unwrap_or((rest, "0"));
    let (count, unit) = budget.strip_suffix('k').zip(Some(1_000)).or(budget.strip_suffix('m').zip(Some(1_000_000)))?;
    let nodes = count.parse::<u64>().ok()?.checked_mul(unit).filter(|&nodes| nodes > 0)?;
    Some((nodes, random.parse().ok().filter(|&random| random <= ALWAYS)?))
}

impl Kind {
    pub(super) fn family(self) -> &'static str {
        match self {
            Simple(_) | Self::Equalizer | Digits(..) => "simple",
            Fate(..) | Self::Book { .. } => "tables",
            Skill(_) | Self::Stockfish { .. } | Self::Worstfish => "outside",
            Self::Minimax | Self::AlphaBeta => "searching",
            Self::TreeFilter | Blind(_) | Self::Mental => "learned",
        }
    }

    pub(super) fn needs(self) -> &'static str {
        match self {
            Simple(_) | Self::Equalizer | Digits(..) | Self::Minimax => "nothing",
            Fate(..) => "fates",
            Self::Book { .. } => "book",
            Skill(_) | Self::Stockfish { .. } | Self::Worstfish => "Stockfish",
            Self::AlphaBeta | Self::TreeFilter => "model, book",
            Blind(_) | Self::Mental => "model",
        }
    }
}
