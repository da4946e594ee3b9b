//! How a program watches a scan and stops it. Each scan has its own, so several can run side by side.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use super::error::{ErrorKind, ScanError};

/// How far a scan has come.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Progress {
    /// How many of the inputs' own bytes are done.
    pub bytes: u64,
    /// How many there are, unless an input is a pipe.
    pub total_bytes: Option<u64>,
    /// The games read.
    pub games: u64,
    /// The plies of the games counted.
    pub plies: u64,
}

/// Stops a scan from another thread. Its clones all stop the same scans.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Makes the scan fail soon with [`ErrorKind::Cancelled`]. It leaves earlier results as they were.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// An error once [`cancel`](Self::cancel) has been called.
    pub fn check(&self) -> Result<(), ScanError> {
        if self.0.load(Relaxed) { Err(ScanError::new(ErrorKind::Cancelled, "cancelled")) } else { Ok(()) }
    }
}

/// Whoever is told of a scan's progress.
#[derive(Clone)]
pub(super) struct Watcher(pub Arc<dyn Fn(Progress) + Send + Sync>);

impl Default for Watcher {
    fn default() -> Self {
        Self(Arc::new(|_| {}))
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Watcher")
    }
}
