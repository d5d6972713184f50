//! Values as text, and text as values, in the forms that Spark uses.
//!
//! [`mod@print`], `json` and `schema` print scalars, whole values and types. [`parse_number`] and
//! [`parse_datetime`] parse strings for casts, and `like` matches them. Dates and times use
//! `calendar` and `zone`. Whatever depends on the session or on the JVM is passed in a [`Locale`].

mod calendar;
mod json;
mod like;
mod locale;
pub mod parse_datetime;
pub mod parse_number;
pub mod print;
mod schema;
mod zone;

pub use json::write_json;
pub(crate) use json::{JsonWriter, has_plain_keys};
pub use like::{Case, Like};
pub use locale::{Host, Locale};
pub use schema::{caseless, decimal_digits, write_schema};
pub use zone::Zone;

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
