//! Collects cast scalars in the Arrow array of their type.

use std::sync::Arc;

use arrow::array::{ArrayData, ArrayRef, BooleanArray, NullBufferBuilder, make_array};
use arrow::buffer::{BooleanBuffer, MutableBuffer};

use crate::column::{BytesBuilder, as_text};
use crate::{Result, Scalar, ScalarType};

/// Builds an Arrow array from scalars that already have its type.
#[derive(Debug)]
pub struct ScalarBuilder {
    scalar_type: ScalarType,
    /// The width of a value in bytes, or zero for strings and binary.
    width: usize,
    fixed: MutableBuffer,
    bytes: BytesBuilder,
    nulls: NullBufferBuilder,
}

impl ScalarBuilder {
    pub fn new(scalar_type: ScalarType, rows: usize) -> Self {
        let width = match scalar_type {
            ScalarType::Boolean => 1,
            ScalarType::Uuid => 16,
            _ => scalar_type.to_arrow().primitive_width().unwrap_or(0),
        };
        let byte_rows = if width == 0 { rows } else { 0 };
        Self {
            scalar_type,
            width,
            fixed: MutableBuffer::with_capacity(rows * width),
            bytes: BytesBuilder::with_capacity(byte_rows, byte_rows * 8),
            nulls: NullBufferBuilder::new(rows),
        }
    }

    /// The bytes of the strings or binary values so far.
    pub fn text_bytes(&self) -> usize {
        self.bytes.data.len()
    }

    #[inline(always)]
    pub fn push(&mut self, scalar: Scalar<'_>) {
        match scalar {
            Scalar::Null => return self.push_null(),
            Scalar::Boolean(value) => self.fixed.push(u8::from(value)),
            Scalar::Int { value, .. } => match self.width {
                1 => self.fixed.push(value as i8),
                2 => self.fixed.push(value as i16),
                4 => self.fixed.push(value as i32),
                _ => self.fixed.push(value),
            },
            Scalar::Decimal { value, .. } => self.fixed.push(value.unscaled),
            Scalar::Float(value) => self.fixed.push(value),
            Scalar::Double(value) => self.fixed.push(value),
            Scalar::Date(days) => self.fixed.push(days),
            Scalar::Time(micros) => self.fixed.push(micros),
            Scalar::Timestamp(timestamp) => self.fixed.push(timestamp.ticks),
            Scalar::Uuid(bytes) => self.fixed.extend_from_slice(bytes),
            Scalar::String(bytes) | Scalar::Binary(bytes) => {
                self.bytes.data.extend_from_slice(bytes);
                self.bytes.end_value();
            }
        }
        self.nulls.append_non_null();
    }

    #[inline(always)]
    pub fn push_null(&mut self) {
        match self.width {
            0 => self.bytes.end_value(),
            8 => self.fixed.push(0i64),
            width => self.fixed.extend_zeros(width),
        }
        self.nulls.append_null();
    }

    pub fn finish(mut self) -> Result<ArrayRef> {
        let (len, nulls) = (self.nulls.len(), self.nulls.finish());
        Ok(match self.scalar_type {
            ScalarType::String => as_text(self.bytes.finish(nulls)?),
            ScalarType::Binary => Arc::new(self.bytes.finish(nulls)?),
            ScalarType::Boolean => Arc::new(BooleanArray::new(
                BooleanBuffer::collect_bool(len, |row| self.fixed[row] != 0),
                nulls,
            )),
            other => make_array(
                ArrayData::builder(other.to_arrow())
                    .len(len)
                    .add_buffer(self.fixed.into())
                    .nulls(nulls)
                    .build()?,
            ),
        })
    }
}
