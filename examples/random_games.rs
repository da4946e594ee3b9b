//! Makes any number of distinct games, to measure the book at scale: the first 20 plies of real games, each continued at
//! random to its real length.
//!
//!     zstdcat games.pgn.zst | cargo run --release --example random_games -- 5000000 > random.pgn

use std::{
    io::{self, BufWriter, Write},
    ops::ControlFlow,
};

use pgn_reader::{Reader, SanPlus, Visitor};
use shakmaty::{CastlingMode, Chess, Position};

const OPENING_PLIES: usize = 20;

#[derive(Default)]
struct Opening {
    position: Chess,
    text: Vec<u8>,
    plies: usize,
}

struct Openings;

impl Visitor for Openings {
    type Tags = ();
    type Movetext = Opening;
    type Output = Option<Opening>;

    fn begin_tags(&mut self) -> ControlFlow<Self::Output> {
        ControlFlow::Continue(())
    }

    fn begin_movetext(&mut self, (): ()) -> ControlFlow<Self::Output, Opening> {
        ControlFlow::Continue(Opening::default())
    }

    fn san(&mut self, game: &mut Opening, san: SanPlus) -> ControlFlow<Self::Output> {
        if game.plies < OPENING_PLIES {
            let Ok(legal) = san.san.to_move(&game.position) else { return ControlFlow::Break(None) };
            game.position.play_unchecked(legal);
            san.append_ascii_to(&mut game.text);
            game.text.push(b' ');
        }
        game.plies += 1;
        ControlFlow::Continue(())
    }

    fn end_game(&mut self, game: Opening) -> Self::Output {
        (game.plies > OPENING_PLIES + 10).then_some(game)
    }
}

fn main() -> io::Result<()> {
    let games =
        std::env::args().nth(1).and_then(|games| games.parse().ok()).ok_or(io::Error::other("how many games?"))?;
    let openings: Vec<Opening> =
        Reader::new(io::stdin()).read_games(&mut Openings).filter_map(Result::transpose).collect::<io::Result<_>>()?;
    let (mut out, mut rng, mut text) =
        (BufWriter::with_capacity(1 << 20, io::stdout().lock()), fastrand::Rng::with_seed(1), Vec::new());
    for (number, opening) in openings.iter().cycle().take(games).enumerate() {
        let mut position = opening.position.clone();
        text.clone_from(&opening.text);
        for _ in OPENING_PLIES..opening.plies {
            let Some(&next) = rng.choice(&position.legal_moves()[..]) else { break };
            // Coordinates, since SAN would take a second list of moves.
            next.to_uci(CastlingMode::Standard).append_ascii_to(&mut text);
            text.push(b' ');
            position.play_unchecked(next);
        }
        let (result, elo) = (["1-0", "1/2-1/2", "0-1"][rng.usize(..3)], rng.u32(2000..2800));
        writeln!(
            out,
            "[Event \"Random continuation\"]\n[Date \"2024.01.01\"]\n[White \"w{number}\"]\n[Black \"b{number}\"]"
        )?;
        write!(out, "[Result \"{result}\"]\n[WhiteElo \"{elo}\"]\n[BlackElo \"{elo}\"]\n\n1. ")?;
        out.write_all(&text)?;
        writeln!(out, "{result}\n")?;
    }
    out.flush()
}
