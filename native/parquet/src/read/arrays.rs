//! Measures Arrow arrays, and removes their dictionary and view encodings.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BinaryArray};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Field, Int32Type};
use varve_variant::column::{ListColumn, present, text_offsets};

use crate::Result;

/// The bytes of an array's values, with each use of a dictionary's value counted.
pub fn logical_bytes(array: &ArrayRef) -> usize {
    /// A dictionary's values are counted one by one only if they could expand to more than this
    /// many bytes.
    const SMALL_BATCH: usize = 1 << 20;
    let rows = array.len();
    match array.data_type() {
        DataType::Struct(_) => array.as_struct().columns().iter().map(logical_bytes).sum(),
        DataType::BinaryView => {
            4 * rows + array.as_binary_view().lengths().map(|len| len as usize).sum::<usize>()
        }
        DataType::Utf8 => 4 * rows + span(array.as_string::<i32>().value_offsets()),
        DataType::Binary => 4 * rows + span(array.as_binary::<i32>().value_offsets()),
        DataType::FixedSizeBinary(width) => rows * *width as usize,
        DataType::Dictionary(..)
            if let Some(dictionary) = array.as_dictionary_opt::<Int32Type>() =>
        {
            let (keys, values) =
                (dictionary.keys().values().iter().map(|key| *key as usize), dictionary.values());
            4 * rows
                + match (text_offsets(values), values.as_binary_view_opt()) {
                    (Some(offsets), _) if span(offsets) * rows > SMALL_BATCH => {
                        keys.filter_map(|key| offsets.get(key..key + 2)).map(span).sum()
                    }
                    (_, Some(binary)) => keys
                        .filter_map(|key| binary.views().get(key))
                        .map(|view| *view as u32 as usize)
                        .sum(),
                    _ => 12 * rows,
                }
        }
        other => match ListColumn::new(array).filter(|_| rows > 0) {
            Some(list) => {
                let (start, end) = (list.range(0).start, list.range(rows - 1).end);
                4 * rows + logical_bytes(&list.elements.slice(start, end.saturating_sub(start)))
            }
            None => rows * other.primitive_width().unwrap_or(1),
        },
    }
}

/// The memory that an array keeps alive, without a dictionary that its column chunk holds too.
pub fn own_memory(array: &ArrayRef) -> usize {
    match array.as_any_dictionary_opt() {
        Some(dictionary) if Arc::strong_count(dictionary.values()) > 1 => 4 * array.len(),
        _ => array.get_buffer_memory_size(),
    }
}

fn span(offsets: &[i32]) -> usize {
    (offsets[offsets.len() - 1] - offsets[0]) as usize
}

/// Converts strings and binary values to a plain binary array. Any other array is returned
/// unchanged.
pub fn plain_bytes(array: &ArrayRef) -> Result<ArrayRef> {
    let array = match array.data_type() {
        DataType::Dictionary(..) | DataType::BinaryView => present(array, &DataType::Utf8)?,
        _ => array.clone(),
    };
    Ok(match array.as_string_opt::<i32>() {
        Some(text) => Arc::new(BinaryArray::from(text.clone())),
        None => array,
    })
}

/// Returns the same values with no dictionary or view encoding at any level.
pub fn without_encodings(array: &ArrayRef) -> Result<ArrayRef> {
    fn plain(data_type: &DataType) -> DataType {
        let field = |field: &Arc<Field>| {
            Arc::new((**field).clone().with_data_type(plain(field.data_type())))
        };
        match data_type {
            DataType::Dictionary(_, values) => plain(values),
            DataType::BinaryView => DataType::Binary,
            DataType::Struct(fields) => DataType::Struct(fields.iter().map(field).collect()),
            DataType::List(element) => DataType::List(field(element)),
            other => other.clone(),
        }
    }
    Ok(cast(array, &plain(array.data_type()))?)
}
