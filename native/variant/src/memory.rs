//! Asks for memory before a large step. A failed allocation would abort the host's process.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use crate::{Error, Result};

/// A function that tells whether `bytes` more bytes can be allocated.
pub type Probe = fn(bytes: usize) -> bool;

static PROBE: OnceLock<Probe> = OnceLock::new();

/// An allocation of this size counts as large. Such buffers are freed after use instead of being
/// reused.
pub const LARGE_BYTES: usize = 4 << 20;

/// Installs the probe that [`check_room`] uses. Without one, the check always passes.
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

/// Reserves room for exactly `more` items, and returns an error instead of aborting if that fails.
pub fn reserve<T>(buffer: &mut Vec<T>, more: usize) -> Result<()> {
    buffer.try_reserve_exact(more).map_err(|_| Error::OutOfMemory(more * size_of::<T>()))
}

/// Counts the memory that one batch's results take, against a limit. Clones share the count and the
/// limit.
///
/// A result can be far larger than its input: each path has a slot for each element, and each use
/// of a key or a dictionary's entry is a copy. So kernels charge for memory before they allocate
/// it, and a reader retries with fewer rows if a charge fails.
#[derive(Debug, Clone, Default)]
pub struct Reservation(Option<Arc<Counts>>);

#[derive(Debug)]
struct Counts {
    limit: AtomicUsize,
    charged: AtomicUsize,
}

impl Reservation {
    /// Creates a reservation that can be given a limit. The default one counts nothing, and only
    /// calls [`check_room`].
    pub fn counting() -> Self {
        Self(Some(Arc::new(Counts { limit: usize::MAX.into(), charged: 0.into() })))
    }

    /// Runs `work` under a limit. Returns its result and the bytes that it charged, including a
    /// charge that failed.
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

/// Charges for a growing buffer whose final size is unknown. It charges in steps, so a loop can
/// report the size often at little cost.
#[derive(Debug)]
pub struct Growth {
    reservation: Reservation,
    charged: usize,
    next_charge: usize,
}

impl Growth {
    const LEAST_STEP: usize = 16 << 10;

    /// Reports that the buffer has, or is about to have, a size of `bytes`.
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
