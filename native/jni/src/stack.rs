//! Runs native work on a stack of its own.
//!
//! Arrow, Parquet and this library walk schemas by recursion. A Java thread may have as little as
//! 80 KiB left for a native call, and an overflow there kills the process. Java in turn runs only
//! on the stack that the JVM knows, so each call to it switches back.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::convert::Infallible;
use std::ptr;

use corosensei::stack::DefaultStack;
use corosensei::{CoroutineResult, ScopedCoroutine, Yielder};

use crate::failure::{Failure, Result};

/// The deepest input that the limits allow takes about 1 MiB. Pages cost memory only once used.
const STACK_BYTES: usize = 8 << 20;

type WayBack = *const Yielder<(), Infallible>;

thread_local! {
    /// Empty while in use, so a host's stream that calls Varve again gets another.
    static SPARE: Cell<Option<DefaultStack>> = const { Cell::new(None) };
    /// Null while the thread is on the stack that it came with.
    static WAY_BACK: Cell<WayBack> = const { Cell::new(ptr::null()) };
}

/// Puts the earlier way back in place when it is dropped, also in a panic.
struct Switched(WayBack);

impl Drop for Switched {
    fn drop(&mut self) {
        WAY_BACK.set(self.0);
    }
}

/// `Send` keeps the JNI environment out of `work`.
pub fn on_own_stack<T>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let stack = SPARE.take().map_or_else(|| DefaultStack::new(STACK_BYTES), Ok);
    let mut stack = stack.map_err(Failure::Stack)?;
    let coroutine = ScopedCoroutine::with_stack(&mut stack, |way_back, ()| {
        let _switched = Switched(WAY_BACK.replace(way_back));
        work()
    });
    let CoroutineResult::Return(result) = coroutine.scope(|mut running| running.resume(()));
    SPARE.set(Some(stack));
    result
}

/// For whatever may reach the JVM: a JNI call, or a release callback of the host's.
pub fn on_host_stack<T>(call: impl FnOnce() -> T + Send) -> T {
    let switched = Switched(WAY_BACK.replace(ptr::null()));
    // SAFETY: the pointer is set only while this thread runs the coroutine that it belongs to.
    match unsafe { switched.0.as_ref() } {
        Some(way_back) => way_back.on_parent_stack(call),
        None => call(),
    }
}
