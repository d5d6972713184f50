//! Pairs whole values with their rows' metadata, which is copied or shared.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, BinaryArray, DictionaryArray, Int32Array};

use super::Settings;
use crate::Result;
use crate::binary::{EMPTY_METADATA, Metadata, MetadataCache};
use crate::column::{ByteColumn, BytesBuilder, variant_of};

/// The distinct metadata of some rows. One may be listed more than once.
pub struct DistinctMetadata<'a> {
    entries: Vec<&'a [u8]>,
    /// Each row's entry.
    keys: Vec<i32>,
}

impl<'a> DistinctMetadata<'a> {
    /// Returns `None` if some row can't keep its bytes, because its keys may sort differently in
    /// UTF-8 and UTF-16, or because its metadata is malformed.
    pub fn new(metadata: Option<&'a ByteColumn>, rows: usize) -> Option<Self> {
        let (mut entries, mut keys) = (Vec::new(), Vec::with_capacity(rows));
        let mut cache = MetadataCache::new(1);
        for row in 0..rows {
            let bytes = metadata.and_then(|names| names.get(row)).unwrap_or(EMPTY_METADATA);
            let (entry, sightings) = cache.entry(bytes);
            if sightings == 0 {
                Metadata::new(bytes).ok().filter(|names| !names.orders_may_differ())?;
                entry[0] = entries.len() as u32;
                entries.push(bytes);
            }
            keys.push(entry[0] as i32);
        }
        Some(Self { entries, keys })
    }

    /// Makes a Variant column, which is null where `values` is.
    pub fn with_values(self, values: BinaryArray, settings: &Settings) -> Result<ArrayRef> {
        let Self { entries, keys } = self;
        let metadata: ArrayRef = if settings.shares_metadata {
            let entries = Arc::new(copy(entries.iter().copied(), settings)?);
            Arc::new(DictionaryArray::try_new(Int32Array::from(keys), entries)?)
        } else {
            let of_row = |(row, key): (usize, &i32)| match values.is_valid(row) {
                true => entries[*key as usize],
                false => &[],
            };
            Arc::new(copy(keys.iter().enumerate().map(of_row), settings)?)
        };
        let (offsets, data, nulls) = values.into_parts();
        variant_of(Arc::new(BinaryArray::try_new(offsets, data, None)?), metadata, nulls)
    }
}

/// Copies values into an array, after charging for them.
fn copy<'a>(
    values: impl ExactSizeIterator<Item = &'a [u8]> + Clone,
    settings: &Settings,
) -> Result<BinaryArray> {
    let bytes = values.clone().map(<[u8]>::len).sum();
    settings.reservation.charge(bytes)?;
    let mut copies = BytesBuilder::with_capacity(values.len(), bytes);
    values.for_each(|value| copies.push(value));
    copies.finish(None)
}
