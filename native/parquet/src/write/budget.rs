use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

static BUDGET: AtomicUsize = AtomicUsize::new(1 << 30);
static BUFFERED: AtomicUsize = AtomicUsize::new(0);
static WRITERS: AtomicUsize = AtomicUsize::new(0);

/// Sets the memory that all open writers may buffer together.
pub fn set_budget(bytes: usize) {
    BUDGET.store(bytes, Relaxed);
}

/// One writer's part of what is buffered.
///
/// A writer's stream belongs to its caller's thread, so no writer can flush another. Each gives
/// way itself, the next time that it is written to.
#[derive(Debug)]
pub struct Share(usize);

impl Share {
    pub fn new() -> Self {
        WRITERS.fetch_add(1, Relaxed);
        Self(0)
    }

    pub fn set(&mut self, bytes: usize) {
        BUFFERED.fetch_add(bytes.wrapping_sub(self.0), Relaxed);
        self.0 = bytes;
    }

    /// Near the budget the writers that hold more than the average flush, and past it all do.
    pub fn must_give_way(&self) -> bool {
        let (buffered, budget) = (BUFFERED.load(Relaxed), BUDGET.load(Relaxed));
        let is_large = self.0 >= buffered / WRITERS.load(Relaxed).max(1);
        self.0 > 0 && (buffered > budget || (buffered > budget - budget / 8 && is_large))
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.set(0);
        WRITERS.fetch_sub(1, Relaxed);
    }
}
