//! Converts unshredded Variants between having a copy of the metadata in each row, and having it as
//! a dictionary.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BinaryArray, DictionaryArray, Int32Array, StructArray,
};
use arrow::buffer::NullBuffer;
use arrow::datatypes::{DataType, Field, Fields};

use super::{ByteColumn, BytesBuilder, METADATA, VALUE};
use crate::Result;
use crate::memory::Reservation;

fn fields_with(metadata: DataType) -> Fields {
    vec![Field::new(VALUE, DataType::Binary, false), Field::new(METADATA, metadata, false)].into()
}

/// The type of an unshredded Variant whose metadata is a dictionary.
pub fn variant_with_shared_metadata() -> DataType {
    let dictionary = DataType::Dictionary(DataType::Int32.into(), DataType::Binary.into());
    DataType::Struct(fields_with(dictionary))
}

pub(crate) fn variant_of(
    values: ArrayRef,
    metadata: ArrayRef,
    nulls: Option<NullBuffer>,
) -> Result<ArrayRef> {
    let fields = fields_with(metadata.data_type().clone());
    Ok(Arc::new(StructArray::try_new(fields, vec![values, metadata], nulls)?))
}

/// Gives a Variant's metadata the layout that `wanted` has. Returns `None` if it has that already,
/// or if the array is no unshredded Variant.
pub(super) fn present_metadata(
    array: &ArrayRef,
    wanted: &DataType,
    reservation: &Reservation,
) -> Result<Option<ArrayRef>> {
    let Some(variant) = array.as_struct_opt() else { return Ok(None) };
    let shared = variant_with_shared_metadata();
    let ([values, metadata], true) =
        (variant.columns(), (*wanted == shared) != (*array.data_type() == shared))
    else {
        return Ok(None);
    };
    let metadata: ArrayRef = if *wanted == shared {
        let keys = Int32Array::new((0..array.len() as i32).collect(), None);
        // The metadata of a null row may be null too, which a dictionary's entries must not be.
        let (offsets, data, _) = metadata.as_binary::<i32>().clone().into_parts();
        Arc::new(DictionaryArray::try_new(
            keys,
            Arc::new(BinaryArray::try_new(offsets, data, None)?),
        )?)
    } else {
        let column = ByteColumn::new(metadata)?;
        let rows = column.values(0..array.len());
        let bytes = rows.iter().map(|row| row.len()).sum();
        reservation.charge(bytes)?;
        let mut copies = BytesBuilder::with_capacity(rows.len(), bytes);
        rows.iter().for_each(|row| copies.push(row));
        Arc::new(copies.finish(None)?)
    };
    variant_of(values.clone(), metadata, variant.nulls().cloned()).map(Some)
}
