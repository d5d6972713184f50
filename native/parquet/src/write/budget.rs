//! Bounds the memory that several writers buffer together.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Debug)]
pub struct WriteBudget {
    limit: AtomicUsize,
    buffered: AtomicUsize,
    writers: AtomicUsize,
}

impl Default for WriteBudget {
    fn default() -> Self {
        Self { limit: (1 << 30).into(), buffered: 0.into(), writers: 0.into() }
    }
}

impl WriteBudget {
    pub fn set_limit(&self, bytes: usize) {
        self.limit.store(bytes, Relaxed);
    }
}

/// One writer's part of the buffered memory.
///
/// A writer's stream belongs to its caller's thread, so no writer can flush another. Each flushes
/// itself, the next time that it is written to.
#[derive(Debug)]
pub struct Share {
    budget: Arc<WriteBudget>,
    bytes: usize,
}

impl Share {
    pub fn new(budget: Arc<WriteBudget>) -> Self {
        budget.writers.fetch_add(1, Relaxed);
        Self { budget, bytes: 0 }
    }

    pub fn set(&mut self, bytes: usize) {
        self.budget.buffered.fetch_add(bytes.wrapping_sub(self.bytes), Relaxed);
        self.bytes = bytes;
    }

    /// Whether this writer must flush. Near the limit, the writers that hold more than the average
    /// do, and past it all do.
    pub fn must_give_way(&self) -> bool {
        let (buffered, limit) =
            (self.budget.buffered.load(Relaxed), self.budget.limit.load(Relaxed));
        let is_large = self.bytes >= buffered / self.budget.writers.load(Relaxed).max(1);
        self.bytes > 0 && (buffered > limit || (buffered > limit - limit / 8 && is_large))
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.set(0);
        self.budget.writers.fetch_sub(1, Relaxed);
    }
}
