//! Views and builders of Arrow columns, and the Arrow layout of a Variant.
//!
//! A view such as [`ByteColumn`] hides which of Arrow's many layouts a column came in. Nothing here
//! looks inside a Variant's bytes.
//!
//! `bytes`, `lists` and `scalars` have the views. `builder` makes binary and Variant arrays, and
//! `strings` converts between plain and dictionary-encoded strings.

mod builder;
mod bytes;
mod lists;
mod scalars;
mod strings;

use std::collections::HashMap;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, StructArray};
use arrow::compute::nullif;
use arrow::datatypes::{DataType, Field, Fields};
pub(crate) use builder::reserve_for_rows;
pub use builder::{BytesBuilder, VariantBuilder, as_text};
pub use bytes::ByteColumn;
pub use lists::{ListColumn, rows_of_elements};
pub use scalars::ScalarColumn;
pub use strings::{present, present_within, string_dictionary, text_offsets};

use crate::{Error, Result, ScalarType};

pub const METADATA: &str = "metadata";
pub const VALUE: &str = "value";
pub const TYPED_VALUE: &str = "typed_value";

const EXTENSION_NAME: &str = "ARROW:extension:name";
const VARIANT_EXTENSION: &str = "arrow.parquet.variant";
const UUID_EXTENSION: &str = "arrow.uuid";

/// The fields of an unshredded Variant. `value` comes before `metadata`, because Spark and Paimon
/// read the two by position.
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

pub(crate) fn as_variant_struct(array: &ArrayRef) -> Result<&StructArray> {
    array.as_struct_opt().filter(|_| is_variant(array.data_type())).ok_or_else(|| {
        Error::argument(format!(
            "a Variant column is a struct of binary value and metadata, not {}",
            array.data_type()
        ))
    })
}

/// Returns a child of a struct, made null wherever the struct is null. Arrow doesn't guarantee that
/// by itself.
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
