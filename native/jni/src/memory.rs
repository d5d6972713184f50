//! Counts native memory, so that hosts can be told of it, and tells whether there is more.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicIsize, AtomicUsize};

use mimalloc::MiMalloc;

static CURRENT: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// What this thread has allocated, less what it has freed.
    static OF_THREAD: Cell<isize> = const { Cell::new(0) };
}

/// The memory of one handle: what its calls allocated on the calling thread, and have not freed.
#[derive(Clone, Default)]
pub struct Account(Arc<AtomicIsize>);

impl Account {
    pub fn charge<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = OF_THREAD.get();
        let result = work();
        // The thread's count is reset, so that an outer call isn't charged for this one's memory
        // too.
        self.0.fetch_add(OF_THREAD.replace(before).wrapping_sub(before), Relaxed);
        result
    }

    pub fn bytes(&self) -> usize {
        self.0.load(Relaxed).max(0) as usize
    }
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The bytes allocated now, and the most since the last reset.
pub fn usage(reset_peak: bool) -> (usize, usize) {
    let current = CURRENT.load(Relaxed);
    (current, if reset_peak { PEAK.swap(current, Relaxed) } else { PEAK.load(Relaxed) })
}

/// Whether `bytes` more bytes can be allocated, with some to spare for the small allocations around
/// them. The trial allocation is never touched, and a small request skips it unless Varve's memory
/// has grown.
pub fn has_room(bytes: usize) -> bool {
    const SPARE_BYTES: usize = 16 << 20;
    static PROVED: AtomicUsize = AtomicUsize::new(0);
    let wanted = CURRENT.load(Relaxed).saturating_add(bytes);
    if bytes < SPARE_BYTES && wanted <= PROVED.load(Relaxed) {
        return true;
    }
    let Ok(layout) = Layout::array::<u8>(bytes.saturating_add(SPARE_BYTES)) else {
        return false;
    };
    // SAFETY: the layout is not empty.
    let block = unsafe { MiMalloc.alloc(layout) };
    if !block.is_null() {
        // SAFETY: it was just allocated with this layout.
        unsafe { MiMalloc.dealloc(block, layout) };
        PROVED.store(wanted + SPARE_BYTES / 4, Relaxed);
    }
    !block.is_null()
}

#[inline]
fn count(pointer: *mut u8, added: usize, removed: usize) -> *mut u8 {
    if !pointer.is_null() {
        let change = added.wrapping_sub(removed);
        OF_THREAD.set(OF_THREAD.get().wrapping_add(change as isize));
        let now = CURRENT.fetch_add(change, Relaxed).wrapping_add(change);
        if now > PEAK.load(Relaxed) {
            PEAK.fetch_max(now, Relaxed);
        }
    }
    pointer
}

// SAFETY: each method passes its arguments to mimalloc and returns its result unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise is mimalloc's requirement.
        count(unsafe { MiMalloc.alloc(layout) }, layout.size(), 0)
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        count(unsafe { MiMalloc.alloc_zeroed(layout) }, layout.size(), 0)
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        count(unsafe { MiMalloc.realloc(pointer, layout, size) }, size, layout.size())
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(pointer, 0, layout.size());
        // SAFETY: as above.
        unsafe { MiMalloc.dealloc(pointer, layout) }
    }
}
