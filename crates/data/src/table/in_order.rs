//! Puts what several threads make back in order.

use std::{
    collections::VecDeque,
    sync::{Mutex, PoisonError},
};

/// A queue whose places are numbered from 0, filled in any order, and emptied in order.
pub(crate) struct Turns<T> {
    places: VecDeque<Option<T>>,
    /// The number of the first place.
    first: u64,
}

impl<T> Default for Turns<T> {
    fn default() -> Self {
        Self { places: VecDeque::new(), first: 0 }
    }
}

impl<T> Turns<T> {
    /// How many places are given out or filled, and not yet emptied.
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Gives out the next place.
    pub fn reserve(&mut self) -> u64 {
        self.places.push_back(None);
        self.first + self.places.len() as u64 - 1
    }

    pub fn fill(&mut self, turn: u64, value: T) {
        let index = (turn - self.first) as usize;
        self.places.resize_with(self.places.len().max(index + 1), || None);
        self.places[index] = Some(value);
    }

    /// The value whose turn it is, if it has come.
    pub fn front(&mut self) -> Option<&mut T> {
        self.places.front_mut()?.as_mut()
    }

    pub fn pop(&mut self) -> Option<T> {
        self.front()?;
        self.first += 1;
        self.places.pop_front()?
    }
}

/// A destination that gets its pieces in the order of their turns.
pub struct InOrder<T, W>(Mutex<(Turns<T>, W)>);

impl<T, W> InOrder<T, W> {
    pub fn new(destination: W) -> Self {
        Self(Mutex::new((Turns::default(), destination)))
    }

    /// Keeps a piece until its turn, and writes every piece whose turn has come. Each turn must be handed in once.
    pub fn hand_in<E>(&self, turn: u64, piece: T, mut write: impl FnMut(&mut W, T) -> Result<(), E>) -> Result<(), E> {
        let (waiting, destination) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        waiting.fill(turn, piece);
        while let Some(piece) = waiting.pop() {
            write(destination, piece)?;
        }
        Ok(())
    }

    pub fn with<R>(&self, action: impl FnOnce(&mut W) -> R) -> R {
        action(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner).1)
    }

    pub fn into_inner(self) -> W {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner).1
    }
}
