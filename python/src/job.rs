//! Work on a thread of its own. Python asks after it a moment at a time, and so stays free to notice Ctrl-C.

use std::{
    sync::{
        Arc, Mutex, PoisonError,
        mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel},
    },
    time::Duration,
};

use chessland::{Cancel, ErrorKind, Progress, ScanError, Summary};
use pyo3::{IntoPyObjectExt, prelude::*};

use crate::errors::{Error, raised};

/// How many items a job may be ahead of their reader.
const AHEAD: usize = 8;

/// What becomes a Python object on the reader's thread, which holds the GIL.
pub type Item = Box<dyn FnOnce(Python<'_>) -> PyResult<Py<PyAny>> + Send>;

enum Message {
    Item(Item),
    End(Box<Result<Option<Summary>, ScanError>>),
}

/// Where a job puts its results.
#[derive(Clone)]
pub struct Outbox(SyncSender<Message>);

impl Outbox {
    pub fn send(&self, value: impl for<'py> IntoPyObject<'py> + Send + 'static) -> Result<(), ScanError> {
        self.send_item(Box::new(|py| value.into_py_any(py)))
    }

    pub fn send_item(&self, item: Item) -> Result<(), ScanError> {
        self.0.send(Message::Item(item)).map_err(|_| ScanError::new(ErrorKind::Cancelled, "nobody is reading"))
    }
}

#[pyclass(frozen, module = "chessland._native")]
pub struct Job {
    messages: Mutex<Receiver<Message>>,
    cancel: Cancel,
    progress: Arc<Mutex<Progress>>,
}

impl Job {
    pub fn start(
        cancel: Cancel,
        work: impl FnOnce(&Outbox) -> Result<Option<Summary>, ScanError> + Send + 'static,
    ) -> Self {
        let (sender, messages) = sync_channel(AHEAD);
        std::thread::spawn(move || sender.send(Message::End(Box::new(work(&Outbox(sender.clone()))))).is_ok());
        Self { messages: Mutex::new(messages), cancel, progress: Arc::default() }
    }

    pub fn scanning(
        scan: &chessland::Scan,
        work: impl FnOnce(&chessland::Scan, &Outbox) -> Result<Summary, ScanError> + Send + 'static,
    ) -> Self {
        let (cancel, progress) = (Cancel::default(), Arc::<Mutex<Progress>>::default());
        let latest = progress.clone();
        let scan = scan.clone().cancelled_by(cancel.clone());
        let scan = scan.on_progress(move |now| *latest.lock().unwrap_or_else(PoisonError::into_inner) = now);
        let mut job = Self::start(cancel, move |outbox| work(&scan, outbox).map(Some));
        job.progress = progress;
        job
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

#[pymethods]
impl Job {
    /// `("item", value)`, `("end", the summary as JSON)`, or `("waiting", None)` after this many seconds.
    fn wait(&self, py: Python<'_>, seconds: f64) -> PyResult<(&'static str, Py<PyAny>)> {
        let wait = Duration::from_secs_f64(seconds);
        match py.detach(|| self.messages.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(wait)) {
            Ok(Message::Item(item)) => Ok(("item", item(py)?)),
            Ok(Message::End(summary)) => {
                let json = serde_json::to_string(&(*summary).map_err(raised)?).expect("a summary is plain data");
                Ok(("end", json.into_py_any(py)?))
            }
            Err(RecvTimeoutError::Timeout) => Ok(("waiting", py.None())),
            Err(RecvTimeoutError::Disconnected) => Err(Error::new_err("the job's thread failed")),
        }
    }

    /// The bytes read, the bytes in all if that is known, and the games read.
    fn progress(&self) -> (u64, Option<u64>, u64) {
        let progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        (progress.bytes, progress.total_bytes, progress.games)
    }

    fn cancel(&self) {
        self.cancel.cancel();
    }
}
