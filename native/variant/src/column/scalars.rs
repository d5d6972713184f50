//! A view of any primitive Arrow column as scalars.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, ArrowNativeTypeOp, AsArray};
use arrow::buffer::{BooleanBuffer, NullBuffer, ScalarBuffer};
use arrow::compute::{CastOptions, cast_with_options};
use arrow::datatypes::{
    ArrowNativeType, DataType, Time64NanosecondType, TimeUnit, TimestampMicrosecondType,
    TimestampMillisecondType,
};

use super::ByteColumn;
use crate::{Decimal, Error, Result, Scalar, ScalarType, Timestamp};

#[derive(Debug, Clone)]
enum Values {
    Boolean(BooleanBuffer),
    Int8(ScalarBuffer<i8>),
    Int16(ScalarBuffer<i16>),
    Int32(ScalarBuffer<i32>),
    Int64(ScalarBuffer<i64>),
    Float(ScalarBuffer<f32>),
    Double(ScalarBuffer<f64>),
    Decimal(ScalarBuffer<i128>, u8, u8),
    Date(ScalarBuffer<i32>),
    Time(ScalarBuffer<i64>),
    Timestamp(ScalarBuffer<i64>, bool, bool),
    String(ByteColumn),
    Binary(ByteColumn),
    Uuid(ByteColumn),
}

/// Any Arrow array of scalars, read as Variant primitives.
#[derive(Debug, Clone)]
pub struct ScalarColumn {
    values: Values,
    nulls: Option<NullBuffer>,
    scalar_type: ScalarType,
    len: usize,
}

impl ScalarColumn {
    /// `uuid` says whether sixteen fixed bytes are a UUID.
    pub fn new(array: &ArrayRef, uuid: bool) -> Result<Self> {
        let scalar_type = ScalarType::from_arrow(array.data_type(), uuid).ok_or_else(|| {
            Error::argument(format!("Variant has no type for Arrow's {}", array.data_type()))
        })?;
        let values = match scalar_type {
            ScalarType::Boolean => {
                Values::Boolean(widen(array, scalar_type)?.as_boolean().values().clone())
            }
            ScalarType::Int8 => Values::Int8(numbers(array, scalar_type)?),
            ScalarType::Int16 => Values::Int16(numbers(array, scalar_type)?),
            ScalarType::Int32 => Values::Int32(numbers(array, scalar_type)?),
            ScalarType::Int64 => Values::Int64(numbers(array, scalar_type)?),
            ScalarType::Float => Values::Float(numbers(array, scalar_type)?),
            ScalarType::Double => Values::Double(numbers(array, scalar_type)?),
            ScalarType::Decimal { precision, scale } => {
                Values::Decimal(numbers(array, scalar_type)?, precision, scale)
            }
            ScalarType::Date => Values::Date(numbers(array, scalar_type)?),
            ScalarType::Time => Values::Time(numbers(array, scalar_type)?),
            ScalarType::Timestamp { nanos, utc } => {
                Values::Timestamp(numbers(array, scalar_type)?, nanos, utc)
            }
            ScalarType::String => Values::String(ByteColumn::new(array)?),
            ScalarType::Binary => Values::Binary(ByteColumn::new(array)?),
            ScalarType::Uuid => Values::Uuid(ByteColumn::new(array)?),
        };
        Ok(Self { values, nulls: array.logical_nulls(), scalar_type, len: array.len() })
    }

    /// Reads binary values as strings, without checking that they are UTF-8.
    pub fn strings(array: &ArrayRef) -> Result<Self> {
        let (values, nulls) = (Values::String(ByteColumn::new(array)?), array.logical_nulls());
        Ok(Self { values, nulls, scalar_type: ScalarType::String, len: array.len() })
    }

    /// The values of some rows that are not null.
    pub fn select(&self, rows: &[u32]) -> Self {
        fn pick<T: ArrowNativeType>(values: &[T], rows: &[u32]) -> ScalarBuffer<T> {
            rows.iter().map(|row| values[*row as usize]).collect()
        }
        let values = match &self.values {
            Values::Boolean(own) => {
                Values::Boolean(rows.iter().map(|row| own.value(*row as usize)).collect())
            }
            Values::Int8(own) => Values::Int8(pick(own, rows)),
            Values::Int16(own) => Values::Int16(pick(own, rows)),
            Values::Int32(own) => Values::Int32(pick(own, rows)),
            Values::Int64(own) => Values::Int64(pick(own, rows)),
            Values::Float(own) => Values::Float(pick(own, rows)),
            Values::Double(own) => Values::Double(pick(own, rows)),
            Values::Decimal(own, digits, scale) => {
                Values::Decimal(pick(own, rows), *digits, *scale)
            }
            Values::Date(own) => Values::Date(pick(own, rows)),
            Values::Time(own) => Values::Time(pick(own, rows)),
            Values::Timestamp(own, nanos, utc) => Values::Timestamp(pick(own, rows), *nanos, *utc),
            Values::String(own) => Values::String(own.select(rows)),
            Values::Binary(own) => Values::Binary(own.select(rows)),
            Values::Uuid(own) => Values::Uuid(own.select(rows)),
        };
        Self { values, nulls: None, scalar_type: self.scalar_type, len: rows.len() }
    }

    /// For numbers that a Variant lays out as Arrow does, the bytes of all and the width of each.
    pub fn number_bytes(&self) -> Option<(&[u8], usize)> {
        let (buffer, width) = match &self.values {
            Values::Int8(own) => (own.inner(), 1),
            Values::Int16(own) => (own.inner(), 2),
            Values::Int32(own) | Values::Date(own) => (own.inner(), 4),
            Values::Float(own) => (own.inner(), 4),
            Values::Int64(own) | Values::Time(own) | Values::Timestamp(own, ..) => (own.inner(), 8),
            Values::Double(own) => (own.inner(), 8),
            _ => return None,
        };
        Some((buffer.as_slice(), width))
    }

    /// The bytes of the values, if they are strings.
    pub fn string_bytes(&self) -> Option<&ByteColumn> {
        if let Values::String(bytes) = &self.values { Some(bytes) } else { None }
    }

    pub fn scalar_type(&self) -> ScalarType {
        self.scalar_type
    }

    #[inline(always)]
    pub fn is_valid(&self, row: usize) -> bool {
        self.nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row))
    }

    pub fn valid_rows(&self) -> impl Iterator<Item = usize> {
        let all = 0..if self.nulls.is_none() { self.len } else { 0 };
        all.chain(self.nulls.iter().flat_map(NullBuffer::valid_indices))
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Option<Scalar<'_>> {
        self.is_valid(row).then(|| self.value(row))
    }

    /// The value in a row's slot, which means nothing if the row is null.
    #[inline(always)]
    pub fn value(&self, row: usize) -> Scalar<'_> {
        let int = |value: i64, bytes| Scalar::Int { value, bytes };
        match &self.values {
            Values::Boolean(values) => Scalar::Boolean(values.value(row)),
            Values::Int8(values) => int(values[row].into(), 1),
            Values::Int16(values) => int(values[row].into(), 2),
            Values::Int32(values) => int(values[row].into(), 4),
            Values::Int64(values) => int(values[row], 8),
            Values::Float(values) => Scalar::Float(values[row]),
            Values::Double(values) => Scalar::Double(values[row]),
            Values::Decimal(values, precision, scale) => {
                let value = Decimal::new(values[row], *scale);
                // Nothing checks an Arrow decimal against its declared precision.
                let fits = Decimal::fits(value.unscaled, *precision);
                Scalar::decimal(value, if fits { *precision } else { value.digits() })
            }
            Values::Date(values) => Scalar::Date(values[row]),
            Values::Time(values) => Scalar::Time(values[row]),
            Values::Timestamp(values, nanos, utc) => {
                Scalar::Timestamp(Timestamp { ticks: values[row], nanos: *nanos, utc: *utc })
            }
            Values::String(values) => Scalar::String(values.value(row)),
            Values::Binary(values) => Scalar::Binary(values.value(row)),
            Values::Uuid(values) => {
                values.value(row).first_chunk().map_or(Scalar::Null, Scalar::Uuid)
            }
        }
    }
}

fn numbers<T: ArrowNativeType>(
    array: &ArrayRef,
    scalar_type: ScalarType,
) -> Result<ScalarBuffer<T>> {
    let data = widen(array, scalar_type)?.to_data();
    Ok(ScalarBuffer::new(data.buffers()[0].clone(), data.offset(), data.len()))
}

/// Converts to the Arrow type of `scalar_type`, or fails if a value would change.
fn widen(array: &ArrayRef, scalar_type: ScalarType) -> Result<ArrayRef> {
    let exactly = CastOptions { safe: false, ..CastOptions::default() };
    let target = match (array.data_type(), scalar_type.to_arrow()) {
        (DataType::Dictionary(_, values), _) => {
            return widen(&cast_with_options(array, values, &exactly)?, scalar_type);
        }
        (DataType::RunEndEncoded(_, values), _) => {
            return widen(&cast_with_options(array, values.data_type(), &exactly)?, scalar_type);
        }
        // Flink usually sends milliseconds, and Arrow's cast, which is built without optimization,
        // would be too slow.
        (DataType::Timestamp(TimeUnit::Millisecond, _), target) => {
            let millis = array.as_primitive::<TimestampMillisecondType>();
            let micros = millis
                .try_unary::<_, TimestampMicrosecondType, _>(|ticks| ticks.mul_checked(1000))?;
            return Ok(Arc::new(micros.with_data_type(target)));
        }
        (DataType::Timestamp(_, zone), DataType::Timestamp(unit, _)) => {
            DataType::Timestamp(unit, zone.clone())
        }
        (DataType::Time64(TimeUnit::Nanosecond), target) => {
            let times = array.as_primitive::<Time64NanosecondType>();
            if let Some(row) =
                times.iter().position(|time| time.is_some_and(|nanos| nanos % 1000 != 0))
            {
                return Err(Error::value(
                    "a time has nanoseconds, and only microseconds can be stored",
                )
                .at_row(row));
            }
            target
        }
        (_, target) => target,
    };
    if *array.data_type() == target {
        return Ok(array.clone());
    }
    Ok(cast_with_options(array, &target, &exactly)?)
}
