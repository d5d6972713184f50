//! Asks for memory before a large step. A failed allocation would abort the host's process.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use crate::{Error, Result};

/// Tells whether so many more bytes can be allocated.
pub type Probe = fn(bytes: usize) -> bool;

static PROBE: OnceLock<Probe> = OnceLock::new();

/// A step of this size is large. Buffers are given back after one, and not kept for the next.
pub const LARGE_BYTES: usize = 4 << 20;

/// Without a probe, there is always room.
pub fn set_probe(probe: Probe) {
    PROBE.get_or_init(|| probe);
}

pub fn check_room(bytes: usize) -> Result<()> {
    if PROBE.get().is_none_or(|probe| probe(bytes)) {
        Ok(())
    } else {
        Err(Error::OutOfMemory(bytes))
    }
}

/// Makes room for exactly so many more items, or fails.
pub fn reserve<T>(buffer: &mut Vec<T>, more: usize) -> Result<()> {
    buffer.try_reserve_exact(more).map_err(|_| Error::OutOfMemory(more * size_of::<T>()))
}

/// Counts the memory that one batch's results take, against a limit. Its clones share both.
///
/// A result can be far larger than its input: each path has a slot for each element, and each use
/// of a key or a dictionary's entry is a copy. So kernels charge a step before they take it, and a
/// reader tries again with fewer rows where one fails.
#[derive(Debug, Clone, Default)]
pub struct Reservation(Option<Arc<Counts>>);

#[derive(Debug)]
struct Counts {
    limit: AtomicUsize,
    charged: AtomicUsize,
}

impl Reservation {
    /// One that can be given a limit. The default counts nothing, and only asks for room.
    pub fn counting() -> Self {
        Self(Some(Arc::new(Counts { limit: usize::MAX.into(), charged: 0.into() })))
    }

    /// Does some work under a limit. Returns too what it charged, with the charge that failed.
    pub fn within<T>(&self, limit: usize, work: impl FnOnce() -> T) -> (T, usize) {
        let Some(counts) = &self.0 else { return (work(), 0) };
        counts.charged.store(0, Relaxed);
        counts.limit.store(limit, Relaxed);
        let result = work();
        counts.limit.store(usize::MAX, Relaxed);
        (result, counts.charged.load(Relaxed))
    }

    pub fn charge(&self, bytes: usize) -> Result<()> {
        self.count(bytes).and_then(|()| check_room(bytes))
    }

    fn count(&self, bytes: usize) -> Result<()> {
        let Some(counts) = &self.0 else { return Ok(()) };
        let charged = counts.charged.load(Relaxed).saturating_add(bytes);
        counts.charged.store(charged, Relaxed);
        let limit = counts.limit.load(Relaxed);
        if charged > limit { Err(Error::ResultTooLarge(limit)) } else { Ok(()) }
    }

    pub fn growth(&self) -> Growth {
        Growth { reservation: self.clone(), charged: 0, next_charge: Growth::LEAST_STEP }
    }
}

/// Charges for a buffer whose final size is not known, in steps, so that a loop can tell it often.
#[derive(Debug)]
pub struct Growth {
    reservation: Reservation,
    charged: usize,
    next_charge: usize,
}

impl Growth {
    const LEAST_STEP: usize = 16 << 10;

    /// Says that the buffer has, or is about to have, so many bytes.
    #[inline(always)]
    pub fn reach(&mut self, bytes: usize) -> Result<()> {
        if bytes < self.next_charge { Ok(()) } else { self.charge_up_to(bytes) }
    }

    #[cold]
    fn charge_up_to(&mut self, bytes: usize) -> Result<()> {
        self.reservation.count(bytes - self.charged)?;
        // A buffer that keeps growing may move to one of twice its size before the next charge.
        let room = bytes + 2 * self.charged;
        (self.charged, self.next_charge) = (bytes, bytes + Self::LEAST_STEP.max(bytes / 4));
        check_room(room)
    }
}
