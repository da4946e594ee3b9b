//! Reads and replays a PGN file some number of times, and does nothing else. Under an emulator, the difference between
//! two such runs gives the instructions that a kernel takes for each ply: see `benches/instructions.sh`.

use std::error::Error;

use chessland_core::{
    cpu::Kernel,
    pgn::{End, Reader, Rest},
    replay::{Batch, Depth, Ending, Replayer, Status},
};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, kernel, times] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give a PGN file, a kernel and a number of times".into());
    };
    let (text, kernel): (_, Kernel) = (std::fs::read(path)?, kernel.parse()?);
    let (mut reader, mut replayer, mut batch) =
        (Reader::new(kernel), Replayer::new(kernel, Depth::Fates), Batch::default());
    for _ in 0..times.parse()? {
        batch.clear();
        reader.read(&text, Rest::default(), End::Input, &mut batch.games);
        batch.endings.resize(batch.games.list.len(), Ending::unplayed(Status::Ok));
        replayer.replay(&text, &mut batch);
    }
    println!("{}", batch.endings.iter().map(|ending| ending.plies).sum::<u32>());
    Ok(())
}
