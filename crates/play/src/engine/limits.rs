//! How long a search may go on.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

/// A chess clock, from the mover's side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    pub remaining: Duration,
    pub increment: Duration,
    pub moves_to_go: Option<u32>,
    /// The other side's remaining time and increment, which an outside engine is told.
    pub opponent: (Duration, Duration),
}

/// A search ends at whichever limit comes first.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    pub nodes: Option<u64>,
    pub depth: Option<u32>,
    pub time: Option<Duration>,
    pub clock: Option<Clock>,
    /// The caller means to end the search with `stop`, so a player's default limit does not apply.
    pub infinite: bool,
    /// Once set, the best move so far is returned.
    pub stop: Option<Arc<AtomicBool>>,
}

impl Limits {
    /// What a move is taken to lose on its way to the clock's keeper.
    const LAG: Duration = Duration::from_millis(30);

    pub fn nodes(nodes: u64) -> Self {
        Self { nodes: Some(nodes), ..Self::default() }
    }

    pub fn depth(depth: u32) -> Self {
        Self { depth: Some(depth), ..Self::default() }
    }

    pub fn time(time: Duration) -> Self {
        Self { time: Some(time), ..Self::default() }
    }

    /// Whether the search has a limit other than `stop`.
    pub(crate) fn is_bounded(&self) -> bool {
        self.nodes.is_some() || self.depth.is_some() || self.time.is_some() || self.clock.is_some()
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed))
    }

    /// The tighter of each limit.
    pub fn and(&self, other: &Self) -> Self {
        Self {
            nodes: least(self.nodes, other.nodes),
            depth: least(self.depth, other.depth),
            time: least(self.time, other.time),
            clock: self.clock.or(other.clock),
            infinite: self.infinite || other.infinite,
            stop: self.stop.clone().or_else(|| other.stop.clone()),
        }
    }

    /// The limits for one of `searches` searches that make up a move.
    pub(crate) fn shared_by(&self, searches: u32) -> Self {
        let time = least(self.time, self.time_to_deepen()).map(|time| time / searches);
        Self { time, clock: None, ..self.clone() }
    }

    /// On a clock, the time after which no deeper search should begin.
    pub(super) fn time_to_deepen(&self) -> Option<Duration> {
        let clock = self.clock?;
        let usable = clock.remaining.saturating_sub(Self::LAG);
        let share = usable / clock.moves_to_go.map_or(22, |moves| moves.clamp(1, 30)) + clock.increment.min(usable);
        Some((share / 2).min(usable / 3))
    }

    /// The time after which a search is cut off.
    pub(super) fn time_to_stop(&self) -> Option<Duration> {
        let on_clock = self.clock.zip(self.time_to_deepen());
        least(
            self.time,
            on_clock.map(|(clock, deepen)| (deepen * 5).min(clock.remaining.saturating_sub(Self::LAG) / 2)),
        )
    }
}

fn least<T: Ord>(a: Option<T>, b: Option<T>) -> Option<T> {
    a.into_iter().chain(b).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_never_takes_more_than_half_the_clock() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..1000 {
            let clock = Clock {
                remaining: Duration::from_millis(rng.u64(..1 << 24) >> rng.u32(..24)),
                increment: Duration::from_millis(rng.u64(..60_000)),
                moves_to_go: rng.bool().then(|| rng.u32(..50)),
                ..Clock::default()
            };
            let limits = Limits { clock: Some(clock), ..Limits::default() };
            assert!(limits.time_to_deepen() <= limits.time_to_stop(), "{clock:?}");
            assert!(limits.time_to_stop().unwrap() <= clock.remaining / 2, "{clock:?}");
        }
    }
}
