//! Boards on the terminal.

use std::io::{self, Write};

use shakmaty::{Bitboard, Board, Color, File, Rank, Square};

use super::print_columns;
use crate::{cli::viewing::paint::Paint, draw::Rgb};

/// A board with a title. `marked` squares stand out.
pub(super) struct Diagram<'a> {
    pub title: &'a str,
    pub board: &'a Board,
    pub marked: Bitboard,
}

/// Prints boards side by side, with one colour's first rank at the bottom. White's pieces are capitals.
pub(super) fn print_boards(out: &mut impl Write, diagrams: &[Diagram], bottom: Color) -> io::Result<()> {
    let paint = Paint::detect();
    let files = File::ALL.map(|file| bottom.fold_wb(file, file.flip_horizontal()));
    let line = |cell: &dyn Fn(&Diagram) -> String| diagrams.iter().map(cell).collect::<Vec<_>>();
    let mut rows = vec![line(&|diagram| format!("   {}", diagram.title))];
    for rank in Rank::ALL.map(|rank| (!bottom).relative_rank(rank)) {
        rows.push(line(&|diagram| {
            format!("{rank} {}", files.map(|file| square(diagram, Square::from_coords(file, rank), paint)).concat())
        }));
    }
    rows.push(line(&|_| format!("  {}", files.map(|file| format!(" {file} ")).concat())));
    print_columns(out, &rows, "<")
}

fn square(diagram: &Diagram, square: Square, paint: Paint) -> String {
    let (piece, marked) = (diagram.board.piece_at(square), diagram.marked.contains(square));
    if !paint.color {
        let letter = piece.map_or('.', |piece| piece.char());
        return if marked { format!("({letter})") } else { format!(" {letter} ") };
    }
    let background = match (marked, square.is_light()) {
        (true, _) => Rgb(230, 210, 90),
        (false, true) => Rgb(240, 217, 181),
        (false, false) => Rgb(205, 170, 125),
    };
    let figure = |index: usize| "♙♘♗♖♕♔♟♞♝♜♛♚".chars().nth(index);
    let figure = piece.and_then(|piece| figure(piece.color.fold_wb(0, 6) + piece.role as usize - 1));
    paint.on(background, &format!(" {} ", figure.unwrap_or(' ')))
}
