//! Turns Arrow columns into whole Variant values.
//!
//! An [`Input`] is a column of JSON, of typed values or of Variants. A [`RowLoader`] loads its rows
//! one at a time into a document, which is then encoded here or shredded by a writer.
//!
//! `loader` has both types. It reads typed Arrow columns through `typed`, and Variant columns
//! through `variant`.

mod loader;
mod typed;
mod variant;

use arrow::array::{Array, ArrayRef, StringArray, StructArray};
pub use loader::{Detached, HostParser, Input, InputKind, Parsed, RowLoader};
pub use variant::VariantColumn;

use crate::column::{BytesBuilder, VariantBuilder};
use crate::memory::Reservation;
use crate::text::{Locale, write_json};
use crate::{Error, Result};

/// Encodes a column as unshredded Variant. With `null_on_error`, a bad row becomes null.
pub fn encode(input: &Input, loader: &mut RowLoader, null_on_error: bool) -> Result<StructArray> {
    let room = (0..input.len()).map(|row| input.size(row)).sum::<usize>() / 3 * 2;
    let mut builder =
        VariantBuilder::with_capacity(&Reservation::default(), input.len(), room, room)?;
    for row in 0..input.len() {
        if input.is_null(row) {
            builder.push_null();
            continue;
        }
        match builder.push_with(|metadata, value| loader.encode(input, row, metadata, value)) {
            Ok(()) => {}
            Err(error) if null_on_error && !error.is_exhaustion() => builder.push_null(),
            Err(error) => return Err(error.at_row(row)),
        }
    }
    builder.finish()
}

/// Prints a Variant column, shredded or not, as Spark's `to_json` does.
pub fn to_json(array: &ArrayRef, locale: &Locale) -> Result<StringArray> {
    let column = VariantColumn::new(array)?;
    let mut text = BytesBuilder::default();
    for row in 0..array.len() {
        if array.is_valid(row) {
            let print = |(metadata, value)| write_json(&mut text.data, metadata, value, locale);
            column
                .row(row)
                .map_err(Error::from)
                .and_then(print)
                .map_err(|error| error.at_row(row))?;
        }
        text.end_value();
    }
    Ok(StringArray::try_from_binary(text.finish(array.nulls().cloned())?)?)
}
