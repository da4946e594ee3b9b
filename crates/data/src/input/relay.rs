//! Turns a library that calls back with each item into an iterator, by running it on a thread of its own.

use std::{
    io,
    sync::mpsc::{Receiver, SyncSender, sync_channel},
};

use super::error::invalid;
use crate::table::guarded;

/// `None` is the end.
type Message<T> = Option<io::Result<T>>;

pub(super) struct Sender<T>(SyncSender<Message<T>>);

impl<T> Sender<T> {
    /// Fails once the items are no longer wanted.
    pub fn send(&self, item: T) -> io::Result<()> {
        self.0.send(Some(Ok(item))).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

/// What `produce` sends, and then its error if it has one. It runs at most `ahead` items ahead.
pub(super) fn relay<T: Send + 'static>(
    ahead: usize,
    produce: impl FnOnce(&Sender<T>) -> io::Result<()> + Send + 'static,
) -> io::Result<Relay<T>> {
    let (sender, receiver) = sync_channel(ahead);
    std::thread::Builder::new().spawn(move || {
        let sender = Sender(sender);
        let outcome = guarded(|| Ok::<_, String>(produce(&sender))).unwrap_or_else(|problem| Err(invalid(problem)));
        // Nobody may be listening any more.
        let _ = sender.0.send(outcome.err().map(Err));
    })?;
    Ok(Relay(receiver))
}

pub(super) struct Relay<T>(Receiver<Message<T>>);

impl<T> Iterator for Relay<T> {
    type Item = io::Result<T>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.recv().ok().flatten()
    }
}
