//! Every job of the library, on the games that come with it or on an archive of yours.
//!
//!     cargo run --release --example tour -- FOLDER [ARCHIVE]

use std::{error::Error, fs, path::PathBuf};

use chessland::{
    BookJob, Export, FatesJob, Filter, GameResult, GamesFormat, Heatmap, Input, Metric, Picture, Plies, Question,
    Resume, Scan, TableFormat, parse_position, read_table,
};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let folder = PathBuf::from(arguments.next().ok_or("name a folder for the results")?);
    let scan = Scan::new([arguments.next().map_or_else(Input::demo, Input::new)]);

    // Count the fates, draw one piece's, and read the stored table back.
    let (fates, summary) = FatesJob::default().out(&folder, Resume::default()).run(&scan)?;
    let pawn = "f2".parse()?;
    println!("f2 survives {:.1}% of {} games", 100.0 * fates.survival(pawn).unwrap_or(0.0), summary.games.counted);
    fs::write(folder.join("f2.png"), Heatmap::new(Metric::Dies).piece(pawn).draw(&fates)?.png())?;
    println!("fates.arrow has {} rows", read_table(folder.join("fates.arrow"))?.num_rows());

    // Ask a question, and draw its answer.
    let answer = scan.count(&Question::default().matching("mate".parse()?).by("role".parse()?))?;
    answer.write(TableFormat::Csv, std::io::stdout())?;
    fs::write(folder.join("mates.svg"), Picture::chart(&answer, Some("Which piece gives mate?"))?.svg())?;

    // Build a book, and look a position up.
    let (book, _) = BookJob::new(&folder).max_ply(20).run(&scan)?;
    for next in book.position(&parse_position("e4")?)?.moves.iter().take(3) {
        println!("after e4, {} was played {} times", next.played, next.white + next.draws + next.black);
    }

    // Export the long draws as PGN, and two plies of every game to train on.
    let draws = scan.clone().filter(Filter::default().results(&[GameResult::Draw]).plies(100..));
    let summary = Export::default().write(&draws, GamesFormat::Pgn, fs::File::create(folder.join("draws.pgn"))?)?;
    println!("draws.pgn has {} games", summary.games.counted);
    let training = Plies::default().columns(["fen".parse()?, "uci".parse()?]).per_game(2).shuffle(true);
    training.write(&scan, TableFormat::Parquet, fs::File::create(folder.join("train.parquet"))?)?;
    Ok(())
}
