//! Spreads a writer's work over threads.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

/// The calling thread and, for a count above one, a pool of the others.
///
/// Writers with the same count share a pool, whose threads end with the last of them.
#[derive(Debug)]
pub struct Threads(Option<Arc<ThreadPool>>);

static POOLS: Mutex<Vec<Weak<ThreadPool>>> = Mutex::new(Vec::new());

impl Threads {
    pub fn new(count: NonZeroUsize) -> Result<Self> {
        let workers = count.get() - 1;
        if workers == 0 {
            return Ok(Self(None));
        }
        let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
        pools.retain(|pool| pool.strong_count() > 0);
        if let Some(pool) = pools
            .iter()
            .filter_map(Weak::upgrade)
            .find(|pool| pool.current_num_threads() == workers)
        {
            return Ok(Self(Some(pool)));
        }
        let builder = ThreadPoolBuilder::new()
            .num_threads(workers)
            .thread_name(|index| format!("varve-{index}"));
        let pool =
            Arc::new(builder.build().map_err(|error| {
                Error::Argument(format!("can't start {count} threads: {error}"))
            })?);
        pools.push(Arc::downgrade(&pool));
        Ok(Self(Some(pool)))
    }

    pub fn is_single(&self) -> bool {
        self.0.is_none()
    }

    /// Runs the tasks, each thread with scratch space of its own, and returns the results in
    /// order. The error is the first task's that failed, whatever the timing.
    pub fn map<T: Send, S, R: Send>(
        &self,
        tasks: Vec<T>,
        scratch: impl Fn() -> S + Sync,
        run: impl Fn(&mut S, T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let Some(pool) = self.0.as_ref().filter(|_| tasks.len() > 1) else {
            let mut space = None;
            return tasks
                .into_iter()
                .map(|task| run(space.get_or_insert_with(&scratch), task))
                .collect();
        };
        let workers = pool.current_num_threads().min(tasks.len() - 1);
        let mut results: Vec<Option<Result<R>>> = tasks.iter().map(|_| None).collect();
        let queue = Mutex::new(tasks.into_iter().zip(&mut results));
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || {
            let mut space = None;
            while let Some((task, result)) = next() {
                *result = Some(run(space.get_or_insert_with(&scratch), task));
            }
        };
        pool.in_place_scope(|scope| {
            (0..workers).for_each(|_| scope.spawn(|_| work()));
            work();
        });
        results.into_iter().flatten().collect()
    }
}
