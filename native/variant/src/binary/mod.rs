//! Reads and writes the Variant binary encoding.
//!
//! [`Metadata`] and [`Value`] are views that check bounds as they go and validate nothing up front.
//! [`peek`] has shortcuts for common scalars, and `cache` remembers key ids for a metadata that
//! many rows share. [`walk()`] visits every part of a value, which [`validate()`] uses to check all
//! of it. [`encode`] writes scalars, headers and metadata.

mod cache;
pub mod encode;
mod metadata;
pub mod peek;
mod validate;
mod value;
mod walk;

pub(crate) use cache::MetadataCache;
pub use metadata::{Metadata, is_same_name};
pub use validate::{Facts, KeyOrder, validate};
pub use value::{Array, Object, Value, encoded};
pub(crate) use walk::walk_within;
pub use walk::{Visitor, walk};

use crate::Malformed;

/// The metadata of a value that has no keys.
pub const EMPTY_METADATA: &[u8] = &[1, 0, 0];

/// The value that is a Variant null.
pub const NULL_VALUE: &[u8] = &[0];

/// The low two bits of a value's first byte.
pub(crate) mod basic {
    pub const PRIMITIVE: u8 = 0;
    pub const SHORT_STRING: u8 = 1;
    pub const OBJECT: u8 = 2;
    pub const ARRAY: u8 = 3;
}

/// The high six bits of a primitive's first byte.
pub(crate) mod primitive {
    pub const NULL: u8 = 0;
    pub const TRUE: u8 = 1;
    pub const FALSE: u8 = 2;
    pub const INT8: u8 = 3;
    pub const INT16: u8 = 4;
    pub const INT32: u8 = 5;
    pub const INT64: u8 = 6;
    pub const DOUBLE: u8 = 7;
    pub const DECIMAL4: u8 = 8;
    pub const DECIMAL8: u8 = 9;
    pub const DECIMAL16: u8 = 10;
    pub const DATE: u8 = 11;
    pub const TIMESTAMP: u8 = 12;
    pub const TIMESTAMP_NTZ: u8 = 13;
    pub const FLOAT: u8 = 14;
    pub const BINARY: u8 = 15;
    pub const STRING: u8 = 16;
    pub const TIME: u8 = 17;
    pub const TIMESTAMP_NANOS: u8 = 18;
    pub const TIMESTAMP_NTZ_NANOS: u8 = 19;
    pub const UUID: u8 = 20;
}

/// The `index`th little-endian number of `width` bytes.
#[inline(always)]
fn unsigned(bytes: &[u8], index: usize, width: usize) -> Option<usize> {
    let at = index * width;
    if let Some(word) = bytes.get(at..at + 4).and_then(|word| word.first_chunk()) {
        // One load and a mask, where a branch on the width would be mispredicted.
        return Some((u32::from_le_bytes(*word) & (u32::MAX >> (32 - 8 * width))) as usize);
    }
    let digits = bytes.get(at..at + width)?;
    Some(digits.iter().rfold(0, |sum, digit| sum << 8 | usize::from(*digit)))
}

/// Returns the bytes if they are UTF-8.
#[inline(always)]
pub fn utf8(bytes: &[u8]) -> Result<&[u8], Malformed> {
    if bytes.is_ascii() || simdutf8::basic::from_utf8(bytes).is_ok() {
        Ok(bytes)
    } else {
        Err(Malformed::Utf8)
    }
}
