//! Turns a panic into an error, and tells our own bugs from a decoder's panic on malformed bytes.
//!
//! Our code must not panic on any input, so a panic is an internal error. Some decoders of the
//! `parquet` crate do panic on malformed bytes. Only a panic inside such a call is blamed on the
//! file.

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, set_hook, take_hook};
use std::sync::{Mutex, Once, PoisonError};

use crate::error::short_location;
use crate::{Error, Result};

thread_local! {
    static LOCATION: Cell<Option<String>> = const { Cell::new(None) };
}

/// The location of the last panic on any thread. It is needed because a pool raises a worker's
/// panic again on the thread that waits.
static LAST_LOCATION: Mutex<String> = Mutex::new(String::new());

/// Runs our own code. A panic becomes an [`Error::Internal`] with its source file and line.
pub fn without_panics<T, E: From<Error>>(work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    catch(work).unwrap_or_else(|panic| Err(Error::Internal(panic).into()))
}

/// Runs a decoder of another crate on a file's bytes. `decode` must hold no logic of ours.
pub(crate) fn decoding<T, E: Into<Error>>(decode: impl FnOnce() -> Result<T, E>) -> Result<T> {
    match catch(decode) {
        Ok(result) => result.map_err(Into::into),
        Err(panic) => Err(Error::MalformedOrUnsupported(format!(
            "it is damaged, and its decoder failed: {panic}"
        ))),
    }
}

#[inline]
fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(note_locations);
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let of_any_thread = || LAST_LOCATION.lock().unwrap_or_else(PoisonError::into_inner).clone();
        format!("{} at {}", summary(&*panic), LOCATION.take().unwrap_or_else(of_any_thread))
    })
}

/// A panic's payload lacks its location, which only the hook sees.
fn note_locations() {
    let earlier = take_hook();
    set_hook(Box::new(move |panic| {
        let location = panic.location().map(short_location).unwrap_or_default();
        LAST_LOCATION.lock().unwrap_or_else(PoisonError::into_inner).clone_from(&location);
        // The thread-local may already be destroyed if the thread is ending.
        let _ = LOCATION.try_with(|own| own.set(Some(location)));
        earlier(panic);
    }));
}

/// A formatted message may quote a table's values, so only the words before them are kept.
fn summary(panic: &(dyn Any + Send)) -> &str {
    let formatted = || panic.downcast_ref::<String>()?.split([':', '`', '\'', '"', '\n']).next();
    panic.downcast_ref::<&str>().copied().or_else(formatted).unwrap_or("a panic").trim()
}

#[cfg(test)]
mod tests {
    use parquet::encodings::rle::RleDecoder;

    use super::*;

    #[test]
    fn a_panic_of_ours_is_an_internal_error_with_its_place_and_no_value() {
        let (text, line) = (std::hint::black_box("é secret"), line!() + 1);
        let error = without_panics(|| Ok::<_, Error>(&text[1..])).err();
        assert!(error.as_ref().is_some_and(Error::is_internal));
        let message =
            error.map(|error| error.into_checksum_failure().to_string()).unwrap_or_default();
        assert!(message.starts_with("internal error in Varve: "), "{message}");
        assert!(
            message.ends_with(&format!(" at native/parquet/src/panics.rs:{line}")),
            "{message}"
        );
        assert!(!message.contains("secret") && !message.contains('é'), "{message}");
    }

    #[test]
    fn a_panic_in_a_decoder_means_malformed_input() {
        let too_wide = || {
            let mut decoder = RleDecoder::new(64);
            decoder.set_data(vec![3; 80].into())?;
            decoder.get_batch(&mut [0u8; 8])
        };
        let error = without_panics(|| decoding(too_wide)).err();
        assert!(
            matches!(&error, Some(Error::MalformedOrUnsupported(text)) if text.contains(" at parquet-"))
        );
    }
}
