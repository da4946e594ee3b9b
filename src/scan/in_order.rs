//! Puts what several threads make back in order.

use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
};

/// A destination that gets its pieces in the order of their turns.
pub(crate) struct InOrder<T, W>(Mutex<(u64, BTreeMap<u64, T>, W)>);

impl<T, W> InOrder<T, W> {
    pub fn new(destination: W) -> Self {
        Self(Mutex::new((0, BTreeMap::new(), destination)))
    }

    /// Keeps a piece until its turn, and writes every piece whose turn has come. Each turn must be handed in once.
    pub fn hand_in<E>(&self, turn: u64, piece: T, write: impl Fn(&mut W, T) -> Result<(), E>) -> Result<(), E> {
        let (next, waiting, destination) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        waiting.insert(turn, piece);
        while let Some(piece) = waiting.remove(next) {
            *next += 1;
            write(destination, piece)?;
        }
        Ok(())
    }

    pub fn with<R>(&self, action: impl FnOnce(&mut W) -> R) -> R {
        action(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner).2)
    }

    pub fn into_inner(self) -> W {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner).2
    }
}
