//! Buffers for decompressed text that are used again, since touching fresh memory costs as much as scanning it.

use std::{
    io,
    sync::{Arc, Mutex, PoisonError},
};

use bytes::Bytes;
use memmap2::MmapMut;

use crate::table::map_memory;

#[derive(Clone, Default)]
pub(super) struct Pool(Arc<Mutex<Vec<MmapMut>>>);

impl Pool {
    /// A buffer of at least this size, with any content.
    pub fn take(&self, size: usize) -> io::Result<MmapMut> {
        let spare = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop();
        spare.filter(|buffer| buffer.len() >= size).map_or_else(|| map_memory(size), Ok)
    }

    /// How many other handles there are: one for each buffer that is lent out, or is about to be filled.
    pub fn borrowers(&self) -> usize {
        Arc::strong_count(&self.0) - 1
    }

    /// The start of a buffer, which comes back to the pool when its last reader is done.
    pub fn share(&self, buffer: MmapMut, length: usize) -> Bytes {
        Bytes::from_owner(Lent { buffer: Some(buffer), pool: self.clone() }).slice(..length)
    }
}

struct Lent {
    buffer: Option<MmapMut>,
    pool: Pool,
}

impl AsRef<[u8]> for Lent {
    fn as_ref(&self) -> &[u8] {
        self.buffer.as_deref().unwrap_or_default()
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        self.pool.0.lock().unwrap_or_else(PoisonError::into_inner).extend(self.buffer.take());
    }
}
