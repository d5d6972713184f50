//! The size and the final form of Arrow arrays.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BinaryArray, DictionaryArray, Int32Array};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Field, Int32Type};
use varve_variant::column::{ByteColumn, BytesBuilder, ListColumn, as_text};

use crate::Result;

/// The bytes of an array's values, with each use of a dictionary's value counted.
pub fn logical_bytes(array: &ArrayRef) -> usize {
    /// A dictionary that can't make more than this isn't worth counting.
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

fn text_offsets(array: &ArrayRef) -> Option<&[i32]> {
    array
        .as_string_opt::<i32>()
        .map(|text| text.value_offsets())
        .or_else(|| array.as_binary_opt::<i32>().map(|bytes| bytes.value_offsets()))
}

/// Gives strings the layout that was asked for: a dictionary, or plain.
pub fn present(array: &ArrayRef, wanted: &DataType) -> Result<ArrayRef> {
    let is_plain = |array: &ArrayRef| text_offsets(array).is_some();
    let dictionary =
        array.as_dictionary_opt::<Int32Type>().filter(|dictionary| is_plain(dictionary.values()));
    Ok(match (wanted, dictionary) {
        (DataType::Utf8, Some(dictionary)) => unpack(dictionary)?,
        (DataType::Utf8, None) if !is_plain(array) => copy(array)?,
        // Finding equal strings would cost more than it saves.
        (DataType::Dictionary(..), None) => {
            let values = present(array, &DataType::Utf8)?;
            Arc::new(DictionaryArray::try_new(
                Int32Array::new((0..array.len() as i32).collect(), array.logical_nulls()),
                values,
            )?)
        }
        _ => array.clone(),
    })
}

fn unpack(dictionary: &DictionaryArray<Int32Type>) -> Result<ArrayRef> {
    let values: BinaryArray = dictionary
        .values()
        .as_string_opt::<i32>()
        .map_or_else(|| dictionary.values().as_binary().clone(), |text| text.clone().into());
    let (offsets, keys) = (values.value_offsets(), dictionary.keys());
    let nulls = dictionary.logical_nulls();
    let part = |key: &i32| offsets[*key as usize] as usize..offsets[*key as usize + 1] as usize;
    // With room after the last value, each of a small dictionary's is copied at a fixed size.
    let padded =
        (values.value_data().len() <= keys.len()).then(|| [values.value_data(), &[0; 32]].concat());
    let bytes = padded.as_deref().unwrap_or(values.value_data());
    let mut text = BytesBuilder::default();
    match &nulls {
        Some(nulls) => text.extend_parts(
            bytes,
            nulls.valid_indices().map(|row| keys.value(row)).collect::<Vec<_>>().iter().map(part),
        ),
        None => text.extend_parts(bytes, keys.values().iter().map(part)),
    }
    Ok(as_text(text.spread(nulls)?))
}

fn copy(array: &ArrayRef) -> Result<ArrayRef> {
    let values = ByteColumn::new(array)?;
    let mut text = BytesBuilder::with_capacity(array.len(), 0);
    (0..array.len()).for_each(|row| text.push(values.get(row).unwrap_or_default()));
    Ok(as_text(text.finish(array.logical_nulls())?))
}

/// The same values with no dictionary or view at any level.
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
