//! Values as text, and text as values, in the forms that Spark uses.

mod calendar;
mod json;
pub mod parse_datetime;
pub mod parse_number;
pub mod print;
mod zone;

pub use json::write_json;
pub use zone::{Zone, set_zone_source};

use crate::Malformed;

/// Returns the bytes if they are UTF-8.
#[inline(always)]
pub fn utf8(bytes: &[u8]) -> Result<&[u8], Malformed> {
    if bytes.is_ascii() || simdutf8::basic::from_utf8(bytes).is_ok() {
        Ok(bytes)
    } else {
        Err(Malformed::Utf8)
    }
}

/// Cuts text from the data to a length that suits an error message.
pub fn abbreviate(text: &str) -> String {
    match text.char_indices().nth(200) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// Removes the spaces and control characters that Spark ignores around a value.
pub(crate) fn trim(text: &[u8]) -> &[u8] {
    let is_content = |byte: &u8| *byte > b' ' && *byte != 0x7f;
    let start = text.iter().position(is_content).unwrap_or(text.len());
    &text[start..text.iter().rposition(is_content).map_or(start, |last| last + 1)]
}
