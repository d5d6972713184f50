//! Arrow columns as sources and sinks of Variant values.

mod builder;
mod bytes;
mod input;
mod lists;
mod scalars;
mod typed;

use std::collections::HashMap;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, StringArray, StructArray};
use arrow::compute::nullif;
use arrow::datatypes::{DataType, Field, Fields};
pub use builder::{BytesBuilder, VariantBuilder, as_text};
pub use bytes::{ByteColumn, VariantColumn};
pub use input::{HostParser, Input, InputKind, RowLoader};
pub use lists::ListColumn;
pub use scalars::ScalarColumn;

use crate::text::{Zone, write_json};
use crate::{Error, Result, ScalarType};

pub const METADATA: &str = "metadata";
pub const VALUE: &str = "value";
pub const TYPED_VALUE: &str = "typed_value";

const EXTENSION_NAME: &str = "ARROW:extension:name";
const VARIANT_EXTENSION: &str = "arrow.parquet.variant";
const UUID_EXTENSION: &str = "arrow.uuid";

/// `value`, then `metadata`: Spark and Paimon read the two by position.
pub fn variant_fields() -> Fields {
    [VALUE, METADATA].iter().map(|name| Field::new(*name, DataType::Binary, false)).collect()
}

/// Marks a field with Arrow's Variant extension type.
pub fn mark_variant(field: Field) -> Field {
    mark(field, VARIANT_EXTENSION)
}

pub fn scalar_field(name: &str, scalar_type: ScalarType) -> Field {
    let field = Field::new(name, scalar_type.to_arrow(), true);
    if scalar_type == ScalarType::Uuid { mark(field, UUID_EXTENSION) } else { field }
}

fn mark(field: Field, extension: &str) -> Field {
    field.with_metadata(HashMap::from([(EXTENSION_NAME.to_owned(), extension.to_owned())]))
}

pub fn is_uuid(field: &Field) -> bool {
    field.extension_type_name() == Some(UUID_EXTENSION)
}

/// Whether a type is laid out as a Variant, shredded or not, in any order.
pub fn is_variant(data_type: &DataType) -> bool {
    let DataType::Struct(fields) = data_type else {
        return false;
    };
    let is_binary = |field: &Field| {
        ScalarType::from_arrow(field.data_type(), false) == Some(ScalarType::Binary)
    };
    let belongs = |field: &Field| match field.name().as_str() {
        METADATA | VALUE => is_binary(field),
        name => name == TYPED_VALUE,
    };
    fields.len() > 1 && fields.find(METADATA).is_some() && fields.iter().all(|field| belongs(field))
}

/// Encodes a column as unshredded Variant. With `null_on_error`, a bad row becomes null.
pub fn encode(input: &Input, loader: &mut RowLoader, null_on_error: bool) -> Result<StructArray> {
    let room = (0..input.len()).map(|row| input.size(row)).sum::<usize>() / 3 * 2;
    let mut builder = VariantBuilder::with_capacity(input.len(), room, room);
    for row in 0..input.len() {
        if input.is_null(row) {
            builder.push_null();
            continue;
        }
        match builder.push_with(|metadata, value| loader.encode(input, row, metadata, value)) {
            Ok(()) => {}
            Err(_) if null_on_error => builder.push_null(),
            Err(error) => return Err(error.at_row(row)),
        }
    }
    builder.finish()
}

/// Prints a Variant column, shredded or not, as Spark's `to_json` does.
pub fn to_json(array: &ArrayRef, zone: &Zone) -> Result<StringArray> {
    let column = VariantColumn::new(array)?;
    let mut text = BytesBuilder::default();
    for row in 0..array.len() {
        if array.is_valid(row) {
            let print = |(metadata, value)| write_json(&mut text.data, metadata, value, zone);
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

pub(crate) fn as_variant_struct(array: &ArrayRef) -> Result<&StructArray> {
    array.as_struct_opt().filter(|_| is_variant(array.data_type())).ok_or_else(|| {
        Error::argument(format!(
            "a Variant column is a struct of binary value and metadata, not {}",
            array.data_type()
        ))
    })
}

/// A child that is null wherever its group is, which Arrow doesn't promise.
pub fn child_of(group: &StructArray, name: &str) -> Result<Option<ArrayRef>> {
    let Some(child) = group.column_by_name(name) else {
        return Ok(None);
    };
    Ok(Some(match group.nulls().filter(|nulls| nulls.null_count() > 0) {
        Some(nulls) if !child.logical_nulls().is_some_and(|own| own.contains(nulls)) => {
            nullif(child, &BooleanArray::new(!nulls.inner(), None))?
        }
        _ => child.clone(),
    }))
}
