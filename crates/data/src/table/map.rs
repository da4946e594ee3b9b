//! Memory maps.
//!
//! SAFETY, for the maps of files: they are read-only, and chessland replaces files by renaming and never in place.
//! Another program that shortens a file during a run ends the process with SIGBUS, as the docs say.

use std::{fs::File, io, ops::Range};

use memmap2::{Mmap, MmapMut, MmapOptions};

/// A whole file, read as it is touched.
pub fn map_file(file: &File) -> io::Result<Mmap> {
    // SAFETY: see above.
    unsafe { Mmap::map(file) }
}

/// Part of a file, read now: one call is far cheaper than a fault for every few pages.
pub fn map_range(file: &File, range: Range<u64>) -> io::Result<Mmap> {
    // SAFETY: see above.
    unsafe { MmapOptions::new().offset(range.start).len((range.end - range.start) as usize).populate().map(file) }
}

/// Zeroed memory that costs nothing until touched, in huge pages where the system has them.
pub fn map_memory(size: usize) -> io::Result<MmapMut> {
    let memory = MmapMut::map_anon(size)?;
    // Only a hint: small pages work too.
    #[cfg(target_os = "linux")]
    let _ = memory.advise(memmap2::Advice::HugePage);
    Ok(memory)
}
