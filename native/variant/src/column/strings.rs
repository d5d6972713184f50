//! Converts string arrays between their plain and dictionary-encoded layouts.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BinaryArray, DictionaryArray, Int32Array};
use arrow::datatypes::{DataType, Int32Type};

use super::{ByteColumn, BytesBuilder, as_text};
use crate::Result;
use crate::memory::Reservation;

pub fn string_dictionary() -> DataType {
    DataType::Dictionary(Box::new(DataType::Int32), Box::new(DataType::Utf8))
}

/// The offsets of plain strings or binary values.
pub fn text_offsets(array: &ArrayRef) -> Option<&[i32]> {
    array
        .as_string_opt::<i32>()
        .map(|text| text.value_offsets())
        .or_else(|| array.as_binary_opt::<i32>().map(|bytes| bytes.value_offsets()))
}

/// Converts strings to the layout that `wanted` names, plain or dictionary-encoded. Any other array
/// is returned unchanged.
pub fn present(array: &ArrayRef, wanted: &DataType) -> Result<ArrayRef> {
    let is_plain = |array: &ArrayRef| text_offsets(array).is_some();
    let dictionary =
        array.as_dictionary_opt::<Int32Type>().filter(|dictionary| is_plain(dictionary.values()));
    Ok(match (wanted, dictionary) {
        (DataType::Utf8, Some(dictionary)) => unpack(dictionary)?,
        (DataType::Utf8, None) if !is_plain(array) => copy(array)?,
        // Each row gets its own dictionary entry, because finding duplicates would cost more than
        // it saves.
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

/// Works like [`present`], and charges any copy of the strings to `reservation` after it is made.
/// One copy is no larger than the input, which is bounded, but many terms can each ask for one.
pub fn present_within(
    array: &ArrayRef,
    wanted: &DataType,
    reservation: &Reservation,
) -> Result<ArrayRef> {
    let presented = present(array, wanted)?;
    if let (Some(offsets), None) = (text_offsets(&presented), text_offsets(array)) {
        reservation.charge(offsets[offsets.len() - 1] as usize)?;
    }
    Ok(presented)
}

fn unpack(dictionary: &DictionaryArray<Int32Type>) -> Result<ArrayRef> {
    let values: BinaryArray = dictionary
        .values()
        .as_string_opt::<i32>()
        .map_or_else(|| dictionary.values().as_binary().clone(), |text| text.clone().into());
    let (offsets, keys) = (values.value_offsets(), dictionary.keys());
    let nulls = dictionary.logical_nulls();
    let part = |key: &i32| offsets[*key as usize] as usize..offsets[*key as usize + 1] as usize;
    // A small dictionary is padded at its end, so that even its last value can use a fixed-size
    // copy.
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
