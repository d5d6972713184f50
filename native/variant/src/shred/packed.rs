//! The typed values of one leaf, as they go into a Parquet page.

use crate::binary::{Value, basic, peek};
use crate::copy::append_first;
use crate::memory::LARGE_BYTES;
use crate::{Decimal, Scalar, ScalarType};

/// Values back to back, with no nulls, as Parquet's PLAIN encoding has them, except that a
/// boolean takes a whole byte.
#[derive(Debug, Clone, Default)]
pub struct Packed {
    pub data: Vec<u8>,
    pub count: usize,
}

/// Returns the width of a packed value in bytes, or `None` if each value is prefixed with its
/// length.
pub fn packed_width(scalar_type: ScalarType) -> Option<usize> {
    use ScalarType as T;
    match scalar_type {
        T::Boolean => Some(1),
        T::Int8 | T::Int16 | T::Int32 | T::Float | T::Date | T::Decimal { precision: ..=9, .. } => {
            Some(4)
        }
        T::Int64
        | T::Double
        | T::Time
        | T::Timestamp { .. }
        | T::Decimal { precision: ..=18, .. } => Some(8),
        // The fewest bytes for the digits and a sign, which is what Iceberg and Paimon write.
        T::Decimal { precision, .. } => {
            Some((Decimal::power_of_ten(precision).ilog2() as usize + 2).div_ceil(8))
        }
        T::Uuid => Some(16),
        T::String | T::Binary => None,
    }
}

impl Packed {
    #[inline(always)]
    pub fn push_fixed(&mut self, bytes: &[u8]) {
        self.data.extend_from_slice(bytes);
        self.count += 1;
    }

    #[inline(always)]
    pub fn push_sized(&mut self, bytes: &[u8]) {
        self.push_first(bytes, bytes.len());
    }

    /// Adds the first `len` of `bytes`, with that length before them.
    #[inline(always)]
    fn push_first(&mut self, bytes: &[u8], len: usize) {
        self.push_fixed(&(len as u32).to_le_bytes());
        append_first(&mut self.data, bytes, len);
    }

    /// Adds the bytes that `write` appends, with their length before them.
    #[inline(always)]
    pub fn push_written<T>(&mut self, write: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        self.push_fixed(&[0; 4]);
        let start = self.data.len();
        let result = write(&mut self.data);
        let len = (self.data.len() - start) as u32;
        self.data[start - 4..start].copy_from_slice(&len.to_le_bytes());
        result
    }

    /// Works like [`Self::try_push`], for the encoded Variant value that `bytes` starts with.
    #[inline(always)]
    pub fn try_push_encoded(&mut self, scalar_type: ScalarType, bytes: &[u8]) -> bool {
        match (scalar_type, bytes) {
            (ScalarType::String, [header, text @ ..]) if header & 3 == basic::SHORT_STRING => {
                self.push_first(text, usize::from(header >> 2))
            }
            (ScalarType::Int64, _) if let Some(value) = peek::integer(bytes) => {
                self.push_fixed(&value.to_le_bytes())
            }
            _ => {
                return Value::scalar(bytes).is_ok_and(|scalar| self.try_push(scalar_type, scalar));
            }
        }
        true
    }

    /// Adds a scalar if it would be read back as the same value of the same type. This is no cast.
    ///
    /// The specification lets integers and decimals share a column, but `schema_of_variant` tells
    /// them apart. It shows neither an integer's width nor a decimal's trailing zeros, so those may
    /// change.
    #[inline(always)]
    pub fn try_push(&mut self, scalar_type: ScalarType, scalar: Scalar<'_>) -> bool {
        use ScalarType as T;
        match (scalar_type, scalar) {
            (T::String, Scalar::String(bytes)) | (T::Binary, Scalar::Binary(bytes)) => {
                self.push_sized(bytes)
            }
            (T::Int64, Scalar::Int { value, .. }) | (T::Time, Scalar::Time(value)) => {
                self.push_fixed(&value.to_le_bytes())
            }
            (T::Boolean, Scalar::Boolean(value)) => self.push_fixed(&[value.into()]),
            (T::Float, Scalar::Float(value)) => self.push_fixed(&value.to_le_bytes()),
            (T::Double, Scalar::Double(value)) => self.push_fixed(&value.to_le_bytes()),
            (T::Date, Scalar::Date(days)) => self.push_fixed(&days.to_le_bytes()),
            (T::Uuid, Scalar::Uuid(bytes)) => self.push_fixed(bytes),
            (T::Timestamp { nanos, utc }, Scalar::Timestamp(value))
                if (value.nanos, value.utc) == (nanos, utc) =>
            {
                self.push_fixed(&value.ticks.to_le_bytes());
            }
            (T::Decimal { precision, scale }, Scalar::Decimal { value, .. })
                if let Some(unscaled) = value.rescale(scale)
                    && Decimal::fits(unscaled, precision) =>
            {
                self.push_exact(scalar_type, unscaled)
            }
            (_, Scalar::Int { value, .. })
                if let Some(bits) = scalar_type.integer_bits()
                    && matches!(value >> (bits - 1), 0 | -1) =>
            {
                self.push_exact(scalar_type, value.into())
            }
            _ => return false,
        }
        true
    }

    #[inline]
    fn push_exact(&mut self, scalar_type: ScalarType, unscaled: i128) {
        match packed_width(scalar_type).unwrap_or(16) {
            4 => self.push_fixed(&(unscaled as i32).to_le_bytes()),
            8 => self.push_fixed(&(unscaled as i64).to_le_bytes()),
            width => self.push_fixed(&unscaled.to_be_bytes()[16 - width..]),
        }
    }

    /// Moves the values out, and leaves a buffer with room for the next rows.
    pub fn drain(&mut self) -> Self {
        // The new buffer gets extra room, because groups of rows differ in size and growing it
        // again would copy.
        let len = self.data.len();
        let room = self.data.capacity().min(3 * len).max(len + len / 8);
        let room = Vec::with_capacity(if len < LARGE_BYTES { room } else { 0 });
        Self {
            data: std::mem::replace(&mut self.data, room),
            count: std::mem::take(&mut self.count),
        }
    }

    /// Yields each value without its length prefix. `width` must come from [`packed_width`].
    #[inline(always)]
    pub fn iter(&self, width: Option<usize>) -> impl Iterator<Item = &[u8]> {
        self.iter_onward(width).map(|(bytes, len)| &bytes[..len])
    }

    /// Yields a slice that starts with each value, and the value's length. The slice runs on past
    /// the value, so that callers can load a fixed number of bytes.
    #[inline(always)]
    pub fn iter_onward(&self, width: Option<usize>) -> impl Iterator<Item = (&[u8], usize)> {
        let mut rest = self.data.as_slice();
        std::iter::from_fn(move || {
            let len = match width {
                Some(width) => width,
                None => u32::from_le_bytes(*rest.split_off(..4)?.first_chunk()?) as usize,
            };
            let onward = rest;
            rest.split_off(..len).map(|_| (onward, len))
        })
    }
}
