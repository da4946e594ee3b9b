//! Files and folders that must not outlive the run, however it ends.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// While this is held, an interrupt waits.
pub(super) fn live() -> MutexGuard<'static, Vec<PathBuf>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A hidden folder that is removed when dropped, on an interrupt, or by the next run if this one was killed.
pub struct Scratch {
    path: PathBuf,
    /// Locked while the folder is in use; the system releases the lock when a process dies.
    _claim: fs::File,
}

impl Scratch {
    const PREFIX: &str = ".chessland-scratch-";
    const CLAIM: &str = ".claim";

    pub fn new_in(parent: &Path) -> io::Result<Self> {
        let parent = if parent.as_os_str().is_empty() { Path::new(".") } else { parent };
        fs::create_dir_all(parent)?;
        Self::sweep(parent);
        let mut live = live();
        let folder = tempfile::Builder::new().prefix(Self::PREFIX).tempdir_in(parent)?;
        // The claim gets its name only once locked, so that no other run can take it for abandoned.
        let unnamed = folder.path().join("new");
        let claim = fs::File::create(&unnamed)?;
        if claim.try_lock().is_ok() {
            fs::rename(unnamed, folder.path().join(Self::CLAIM))?;
        }
        let path = folder.keep();
        live.push(path.clone());
        Ok(Self { path, _claim: claim })
    }

    /// A folder of a fixed name, which a later run can find, with whatever an earlier run left in it.
    pub fn claim(path: &Path) -> io::Result<Self> {
        fs::create_dir_all(path)?;
        let claim = fs::File::create(path.join(Self::CLAIM))?;
        if let Err(fs::TryLockError::WouldBlock) = claim.try_lock() {
            return Err(io::Error::other("another chessland is writing the same output"));
        }
        live().push(path.to_owned());
        Ok(Self { path: path.to_owned(), _claim: claim })
    }

    pub fn empty(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.path)? {
            let entry = entry?;
            match entry.file_type()? {
                _ if entry.file_name() == Self::CLAIM => {}
                kind if kind.is_dir() => fs::remove_dir_all(entry.path())?,
                _ => fs::remove_file(entry.path())?,
            }
        }
        Ok(())
    }

    /// Whether it stays when this run ends.
    pub fn keep(&self, keep: bool) {
        let mut live = live();
        live.retain(|path| *path != self.path);
        live.extend((!keep).then(|| self.path.clone()));
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Removes what killed runs left in `parent`.
    fn sweep(parent: &Path) {
        // NFS gives an exclusive lock only on a file that is open for writing.
        let open = |claim: PathBuf| fs::File::options().write(true).open(claim);
        for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
            let abandoned = entry.file_name().to_string_lossy().starts_with(Self::PREFIX)
                && open(entry.path().join(Self::CLAIM)).is_ok_and(|claim| claim.try_lock().is_ok());
            if abandoned {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut live = live();
        if let Some(index) = live.iter().position(|path| *path == self.path) {
            // A folder that cannot be removed now is swept by a later run.
            let _ = fs::remove_dir_all(live.swap_remove(index));
        }
    }
}

/// Removes every scratch folder, for a process about to exit. No output is committed after this. Returns whether
/// there was any, and so whether results were being written.
pub fn remove_all_scratch() -> bool {
    let live = live();
    for path in live.iter() {
        // Other threads may still be creating files in it.
        let _ = (0..100).find(|_| fs::remove_dir_all(path).is_ok() || !path.exists());
    }
    let was_writing = !live.is_empty();
    std::mem::forget(live);
    was_writing
}
