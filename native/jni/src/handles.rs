//! The objects that Java holds. A handle is a number that is looked up and never used again, so
//! no order of calls, from any threads, reaches freed memory.

use std::any::Any;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use varve_parquet::without_panics;

use crate::failure::{Failure, Result};
use crate::memory::Account;

type Shared = Arc<dyn Any + Send + Sync>;

static OBJECTS: Mutex<BTreeMap<i64, (Shared, Account)>> = Mutex::new(BTreeMap::new());
static NEXT: AtomicI64 = AtomicI64::new(1);

thread_local! {
    /// The handles that this thread is inside of, which a host's stream could call again.
    static ENTERED: RefCell<Vec<i64>> = const { RefCell::new(Vec::new()) };
}

fn objects() -> MutexGuard<'static, BTreeMap<i64, (Shared, Account)>> {
    OBJECTS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn register<T: Any + Send + Sync>(make: impl FnOnce() -> Result<T>) -> Result<i64> {
    let account = Account::default();
    let object = Arc::new(account.charge(make)?);
    let handle = NEXT.fetch_add(1, Ordering::Relaxed);
    objects().insert(handle, (object, account));
    Ok(handle)
}

pub fn get<T: Any + Send + Sync>(handle: i64) -> Result<Arc<T>> {
    let found = objects().get(&handle).map(|(object, _)| object.clone());
    found.and_then(|object| object.downcast().ok()).ok_or(Failure::State("it is closed"))
}

/// Returns a handle's memory account, which is empty if the handle is closed.
pub fn account(handle: i64) -> Account {
    objects().get(&handle).map(|(_, account)| account.clone()).unwrap_or_default()
}

/// A call that is still using the object frees it when it returns.
pub fn free(handle: i64) {
    let removed = objects().remove(&handle);
    // Dropping can call into Java, so it happens outside the lock.
    drop(removed);
}

pub fn count() -> usize {
    objects().len()
}

/// A writer or a reader: one thread uses it at a time, and a failure poisons it.
pub struct Exclusive<T>(Mutex<(T, bool)>);

impl<T: Send + 'static> Exclusive<T> {
    pub fn register(make: impl FnOnce() -> Result<T>) -> Result<i64> {
        register(|| Ok(Self(Mutex::new((make()?, false)))))
    }

    pub fn with<R>(handle: i64, body: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        Self::enter(handle, |(object, failed)| {
            if std::mem::replace(failed, true) {
                return Err(Failure::State("it has failed before, and can only be closed"));
            }
            body(object).inspect(|_| *failed = false)
        })
    }

    /// Looks at the object even if it has failed.
    pub fn inspect<R>(handle: i64, body: impl FnOnce(&T) -> Result<R>) -> Result<R> {
        Self::enter(handle, |(object, _)| body(object))
    }

    fn enter<R>(handle: i64, body: impl FnOnce(&mut (T, bool)) -> Result<R>) -> Result<R> {
        let this = get::<Self>(handle)?;
        if ENTERED.with_borrow(|entered| entered.contains(&handle)) {
            return Err(Failure::State("it was called from its own stream"));
        }
        ENTERED.with_borrow_mut(|entered| entered.push(handle));
        let result = account(handle).charge(|| {
            without_panics(|| body(&mut this.0.lock().unwrap_or_else(PoisonError::into_inner)))
        });
        ENTERED.with_borrow_mut(Vec::pop);
        result
    }
}
