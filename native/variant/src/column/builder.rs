//! Builds binary and Variant arrays whose values are written in place.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryArray, NullBufferBuilder, StringArray, StructArray};
use arrow::buffer::{NullBuffer, OffsetBuffer};

use super::variant_fields;
use crate::memory::{Growth, LARGE_BYTES, Reservation, reserve};
use crate::{Error, Result};

/// Builds a binary array whose values are written in place.
#[derive(Debug)]
pub struct BytesBuilder {
    pub data: Vec<u8>,
    offsets: Vec<i32>,
}

impl Default for BytesBuilder {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl BytesBuilder {
    pub fn with_capacity(rows: usize, bytes: usize) -> Self {
        let mut offsets = Vec::with_capacity(rows + 1);
        offsets.push(0);
        Self { data: Vec::with_capacity(bytes), offsets }
    }

    /// Ends the current value, which is everything added to `data` since the previous value.
    #[inline]
    pub fn end_value(&mut self) {
        self.offsets.push(self.data.len() as i32);
    }

    #[inline(always)]
    pub fn push(&mut self, value: &[u8]) {
        self.data.extend_from_slice(value);
        self.end_value();
    }

    /// Adds a value for each part of `bytes`.
    #[inline]
    pub fn extend_parts(
        &mut self,
        bytes: &[u8],
        parts: impl Iterator<Item = Range<usize>> + Clone,
    ) {
        const SHORT: usize = 32;
        let mut end = self.data.len();
        let (count, total) =
            parts.clone().fold((0, 0), |(count, total), part| (count + 1, total + part.len()));
        if total > count * SHORT {
            self.data.reserve(total);
            return parts.for_each(|part| self.push(&bytes[part]));
        }
        // Short values are copied with a fixed-size copy. Each overwrites the excess bytes that the
        // previous copy left.
        let first = self.offsets.len();
        self.offsets.resize(first + count, 0);
        self.data.resize(end + total + SHORT, 0);
        let data = &mut self.data[..];
        self.offsets[first..].iter_mut().zip(parts).for_each(|(offset, part)| {
            match bytes.get(part.start..part.start + SHORT).filter(|_| part.len() <= SHORT) {
                Some(padded) => data[end..end + SHORT].copy_from_slice(padded),
                None => data[end..end + part.len()].copy_from_slice(&bytes[part.clone()]),
            }
            end += part.len();
            *offset = end as i32;
        });
        self.data.truncate(end);
    }

    /// Finishes the array, placing the values in order in the slots that `nulls` marks as valid.
    pub fn spread(mut self, nulls: Option<NullBuffer>) -> Result<BinaryArray> {
        if let Some(nulls) = &nulls {
            let (mut spread, mut values) = (vec![0; nulls.len() + 1], 0);
            for (ends, bits) in
                spread[1..].chunks_mut(64).zip(nulls.inner().bit_chunks().iter_padded())
            {
                for (slot, end) in ends.iter_mut().enumerate() {
                    values += (bits >> slot & 1) as usize;
                    *end = self.offsets[values];
                }
            }
            self.offsets = spread;
        }
        self.finish(nulls)
    }

    pub fn finish(self, nulls: Option<NullBuffer>) -> Result<BinaryArray> {
        if i32::try_from(self.data.len()).is_err() {
            return Err(Error::BatchTooLarge);
        }
        Ok(BinaryArray::try_new(OffsetBuffer::new(self.offsets.into()), self.data.into(), nulls)?)
    }
}

/// Makes room for `rows` rows, of which the first `done` take `bytes`. Doubling the buffer as it
/// fills would copy each byte once more.
pub(crate) fn reserve_for_rows(
    data: &mut Vec<u8>,
    bytes: usize,
    done: usize,
    rows: usize,
) -> Result<()> {
    let rest = bytes / done * (rows - done) / 8 * 9;
    // The guess is limited, in case the rows so far were the large ones.
    let most = (32 * bytes).min(4 * LARGE_BYTES).max(bytes / 4);
    reserve(data, bytes - data.len() + rest.max(bytes / 8).min(most))
}

/// Converts binary values to a string array, or leaves them as binary if they aren't UTF-8. Spark
/// stores any bytes in a string column, and the two types have the same layout, so the host gets
/// back what it stored.
#[allow(unsafe_code)]
pub fn as_text(bytes: BinaryArray) -> ArrayRef {
    // Arrow's own check is several times slower on text that is not ASCII.
    let is_text = bytes.value_data().is_ascii()
        || simdutf8::basic::from_utf8(bytes.value_data()).is_ok_and(|text| {
            bytes.value_offsets().iter().all(|offset| text.is_char_boundary(*offset as usize))
        });
    if !is_text {
        return Arc::new(bytes);
    }
    let (offsets, data, nulls) = bytes.into_parts();
    // SAFETY: the parts made a valid binary array, and each of its values is UTF-8.
    Arc::new(unsafe { StringArray::new_unchecked(offsets, data, nulls) })
}

/// Builds an unshredded Variant column.
#[derive(Debug)]
pub struct VariantBuilder {
    metadata: BytesBuilder,
    values: BytesBuilder,
    nulls: NullBufferBuilder,
    growth: Growth,
}

impl Default for VariantBuilder {
    fn default() -> Self {
        Self::with_growth(Reservation::default().growth(), 0, 0, 0)
    }
}

impl VariantBuilder {
    /// Creates a builder that charges its memory to `reservation`, starting with the expected
    /// sizes.
    pub fn with_capacity(
        reservation: &Reservation,
        rows: usize,
        metadata_bytes: usize,
        value_bytes: usize,
    ) -> Result<Self> {
        let mut growth = reservation.growth();
        growth.reach(metadata_bytes + value_bytes)?;
        Ok(Self::with_growth(growth, rows, metadata_bytes, value_bytes))
    }

    fn with_growth(growth: Growth, rows: usize, metadata_bytes: usize, value_bytes: usize) -> Self {
        Self {
            growth,
            metadata: BytesBuilder::with_capacity(rows, metadata_bytes),
            values: BytesBuilder::with_capacity(rows, value_bytes),
            nulls: NullBufferBuilder::new(rows),
        }
    }

    /// Adds a row, whose metadata and value `write` appends. If `write` fails, nothing is added.
    #[inline]
    pub fn push_with(
        &mut self,
        write: impl FnOnce(&mut Vec<u8>, &mut Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let lengths = (self.metadata.data.len(), self.values.data.len());
        let written = write(&mut self.metadata.data, &mut self.values.data)
            .and_then(|()| self.growth.reach(self.metadata.data.len() + self.values.data.len()));
        if let Err(error) = written {
            self.metadata.data.truncate(lengths.0);
            self.values.data.truncate(lengths.1);
            return Err(error);
        }
        self.end_row(true);
        Ok(())
    }

    pub fn push_null(&mut self) {
        self.end_row(false);
    }

    #[inline]
    fn end_row(&mut self, valid: bool) {
        self.metadata.end_value();
        self.values.end_value();
        self.nulls.append(valid);
    }

    pub fn finish(mut self) -> Result<StructArray> {
        let (values, metadata) = (self.values.finish(None)?, self.metadata.finish(None)?);
        Ok(StructArray::try_new(
            variant_fields(),
            vec![Arc::new(values), Arc::new(metadata)],
            self.nulls.finish(),
        )?)
    }
}
