//! The types of a table's primitive columns, and how each is stored.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray};
use arrow::datatypes::{
    DataType, TimeUnit as ArrowUnit, TimestampMicrosecondType, TimestampMillisecondType,
};
use parquet::basic::{LogicalType, TimeUnit, Type as Physical};
use varve_variant::shred::{Packed, packed_width};
use varve_variant::{Decimal, Scalar, ScalarType, Timestamp};

use crate::{Error, Result};

/// The type of a primitive column: a Variant scalar's, or one that only table formats have.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LeafType {
    Scalar(ScalarType),
    Fixed(usize),
    TimeMillis,
    TimestampMillis { utc: bool },
    Int96 { utc: bool },
    Geometry { crs: String },
    Geography { crs: String, algorithm: String },
}

const NANOS_PER_DAY: i128 = 86_400_000_000_000;
const JULIAN_DAY_OF_1970: i128 = 2_440_588;

const NAMES: [(&str, LeafType); 5] = [
    ("time_ms", LeafType::TimeMillis),
    ("timestamp_ms", LeafType::TimestampMillis { utc: true }),
    ("timestamp_ntz_ms", LeafType::TimestampMillis { utc: false }),
    ("timestamp_int96", LeafType::Int96 { utc: true }),
    ("timestamp_ntz_int96", LeafType::Int96 { utc: false }),
];

impl LeafType {
    pub fn from_arrow(data_type: &DataType, uuid: bool) -> Option<Self> {
        match data_type {
            DataType::FixedSizeBinary(width @ 1..) if !uuid => Some(Self::Fixed(*width as usize)),
            other => ScalarType::from_arrow(other, uuid).map(Self::Scalar),
        }
    }

    /// The Variant type that holds its values.
    pub fn scalar_type(&self) -> ScalarType {
        match *self {
            Self::Scalar(scalar_type) => scalar_type,
            Self::Fixed(_) | Self::Geometry { .. } | Self::Geography { .. } => ScalarType::Binary,
            Self::TimeMillis => ScalarType::Time,
            Self::TimestampMillis { utc } => ScalarType::timestamp(false, utc),
            Self::Int96 { utc } => ScalarType::timestamp(true, utc),
        }
    }

    pub fn to_arrow(&self) -> DataType {
        match (self, self.scalar_type().to_arrow()) {
            (Self::Fixed(width), _) => DataType::FixedSizeBinary(*width as i32),
            (Self::TimeMillis, _) => DataType::Time32(ArrowUnit::Millisecond),
            (Self::TimestampMillis { .. }, DataType::Timestamp(_, zone)) => {
                DataType::Timestamp(ArrowUnit::Millisecond, zone)
            }
            (_, data_type) => data_type,
        }
    }

    /// Converts an array of [`Self::scalar_type`] to the type [`Self::to_arrow`]. All its values
    /// must fit.
    pub fn narrow(&self, array: ArrayRef) -> Result<ArrayRef> {
        Ok(match (self, array.as_primitive_opt::<TimestampMicrosecondType>()) {
            (Self::Scalar(_), _) => array,
            (Self::TimestampMillis { .. }, Some(micros)) => {
                let millis = micros.unary::<_, TimestampMillisecondType>(|ticks| ticks / 1000);
                Arc::new(millis.with_data_type(self.to_arrow()))
            }
            _ => arrow::compute::cast(&array, &self.to_arrow())?,
        })
    }

    /// The bytes of each packed value, or `None` if they vary.
    pub fn width(&self) -> Option<usize> {
        match self {
            Self::Fixed(width) => Some(*width),
            Self::TimeMillis => Some(4),
            Self::Int96 { .. } => Some(12),
            _ => packed_width(self.scalar_type()),
        }
    }

    pub fn physical(&self) -> Physical {
        match (self, self.width()) {
            (Self::Scalar(ScalarType::Boolean), _) => Physical::BOOLEAN,
            (Self::Scalar(ScalarType::Float), _) => Physical::FLOAT,
            (Self::Scalar(ScalarType::Double), _) => Physical::DOUBLE,
            (Self::Int96 { .. }, _) => Physical::INT96,
            (Self::Fixed(_), _) | (_, Some(9..)) => Physical::FIXED_LEN_BYTE_ARRAY,
            (_, Some(4)) => Physical::INT32,
            (_, Some(_)) => Physical::INT64,
            (_, None) => Physical::BYTE_ARRAY,
        }
    }

    pub fn logical(&self) -> Option<LogicalType> {
        let named = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
        Some(match self {
            Self::Scalar(ScalarType::Int8) => LogicalType::integer(8, true),
            Self::Scalar(ScalarType::Int16) => LogicalType::integer(16, true),
            Self::Scalar(ScalarType::Decimal { precision, scale }) => {
                LogicalType::decimal((*scale).into(), (*precision).into())
            }
            Self::Scalar(ScalarType::Date) => LogicalType::Date,
            Self::Scalar(ScalarType::Time) => LogicalType::time(false, TimeUnit::MICROS),
            Self::Scalar(ScalarType::Timestamp { nanos, utc }) => LogicalType::timestamp(
                *utc,
                if *nanos { TimeUnit::NANOS } else { TimeUnit::MICROS },
            ),
            Self::Scalar(ScalarType::String) => LogicalType::String,
            Self::Scalar(ScalarType::Uuid) => LogicalType::Uuid,
            Self::TimeMillis => LogicalType::time(true, TimeUnit::MILLIS),
            Self::TimestampMillis { utc } => LogicalType::timestamp(*utc, TimeUnit::MILLIS),
            Self::Geometry { crs } => LogicalType::geometry(named(crs)),
            Self::Geography { crs, algorithm } => {
                LogicalType::geography(named(crs), algorithm.parse().ok())
            }
            Self::Scalar(_) | Self::Fixed(_) | Self::Int96 { .. } => return None,
        })
    }

    /// Whether values of the type `from` can be converted to this type. Single values may still not
    /// fit.
    pub fn takes(&self, from: ScalarType) -> bool {
        use ScalarType as T;
        match (from, self.scalar_type()) {
            (T::Timestamp { utc: a, .. }, T::Timestamp { utc: b, .. }) => a == b,
            (T::Float, T::Double)
            | (T::String | T::Binary | T::Uuid, T::Binary)
            | (T::Binary, T::String | T::Uuid) => true,
            (T::Date, T::Timestamp { utc: false, .. }) => true,
            (from, to) => from == to || (from.is_exact_number() && to.is_exact_number()),
        }
    }

    /// Converts a value to [`Self::scalar_type`], if it fits with nothing lost.
    #[inline]
    pub fn convert<'a>(&self, scalar: Scalar<'a>) -> Option<Scalar<'a>> {
        use ScalarType as T;
        let converted = match (scalar, self.scalar_type()) {
            (Scalar::Float(value), T::Double) => Scalar::Double(value.into()),
            (Scalar::Double(value), T::Float) if f64::from(value as f32) == value => {
                Scalar::Float(value as f32)
            }
            (Scalar::String(bytes) | Scalar::Binary(bytes), T::String) => Scalar::String(bytes),
            (Scalar::String(bytes) | Scalar::Binary(bytes), T::Binary) => Scalar::Binary(bytes),
            (Scalar::Uuid(bytes), T::Binary) => Scalar::Binary(bytes),
            (Scalar::Binary(bytes), T::Uuid) => Scalar::Uuid(bytes.try_into().ok()?),
            (Scalar::Timestamp(value), T::Timestamp { nanos, utc })
                if value.nanos != nanos || value.utc != utc =>
            {
                timestamp(value.as_nanos(), nanos, utc)?
            }
            (Scalar::Date(days), T::Timestamp { nanos, utc }) => {
                timestamp(i128::from(days) * NANOS_PER_DAY, nanos, utc)?
            }
            (Scalar::Int { .. }, T::Int64) => scalar,
            (_, T::Decimal { precision, scale }) => {
                let unscaled = scalar
                    .exact()?
                    .rescale(scale)
                    .filter(|value| Decimal::fits(*value, precision))?;
                Scalar::decimal(Decimal::new(unscaled, scale), precision)
            }
            (_, to) => match to.integer_bits() {
                Some(bits) => Scalar::int(
                    scalar
                        .exact()?
                        .rescale(0)
                        .filter(|value| matches!(value >> (bits - 1), 0 | -1))?
                        as i64,
                ),
                None => Some(scalar).filter(|scalar| scalar.class() == Some(to))?,
            },
        };
        let fits = match (self, converted) {
            (Self::Fixed(width), Scalar::Binary(bytes)) => bytes.len() == *width,
            (Self::TimeMillis, Scalar::Time(micros)) => {
                micros % 1000 == 0 && i32::try_from(micros / 1000).is_ok()
            }
            (Self::TimestampMillis { .. }, Scalar::Timestamp(value)) => value.ticks % 1000 == 0,
            _ => true,
        };
        fits.then_some(converted)
    }

    /// Adds a value if it fits with nothing lost.
    #[inline]
    pub fn try_pack(&self, scalar: Scalar<'_>, out: &mut Packed) -> bool {
        match (self, scalar) {
            (Self::Scalar(scalar_type), _) if out.try_push(*scalar_type, scalar) => return true,
            (Self::Int96 { .. }, Scalar::Timestamp(value)) => {
                let (days, nanos) = (
                    value.as_nanos().div_euclid(NANOS_PER_DAY),
                    value.as_nanos().rem_euclid(NANOS_PER_DAY),
                );
                out.push_fixed(&((days + JULIAN_DAY_OF_1970) << 64 | nanos).to_le_bytes()[..12]);
                return true;
            }
            _ => {}
        }
        match (self, self.convert(scalar)) {
            (Self::Fixed(_), Some(Scalar::Binary(bytes))) => out.push_fixed(bytes),
            (Self::TimeMillis, Some(Scalar::Time(micros))) => {
                out.push_fixed(&((micros / 1000) as i32).to_le_bytes())
            }
            (Self::TimestampMillis { .. }, Some(Scalar::Timestamp(value))) => {
                out.push_fixed(&(value.ticks / 1000).to_le_bytes())
            }
            (Self::Int96 { .. }, converted) => {
                return converted.is_some_and(|converted| self.try_pack(converted, out));
            }
            (_, converted) => {
                return converted
                    .is_some_and(|converted| out.try_push(self.scalar_type(), converted));
            }
        }
        true
    }

    /// Decodes a value from PLAIN bytes. `physical` is the file's physical type, which may differ
    /// from the one that Varve would write.
    #[inline]
    pub fn unpack<'a>(&self, physical: Physical, bytes: &'a [u8]) -> Option<Scalar<'a>> {
        use ScalarType as T;
        let integer = || match physical {
            Physical::INT32 => bytes.try_into().ok().map(|bytes| i32::from_le_bytes(bytes).into()),
            Physical::INT64 => bytes.try_into().ok().map(i64::from_le_bytes),
            _ => None,
        };
        let unit =
            if matches!(self, Self::TimeMillis | Self::TimestampMillis { .. }) { 1000 } else { 1 };
        Some(match self.scalar_type() {
            T::Timestamp { nanos, utc } if physical == Physical::INT96 => {
                let time = i128::from(i64::from_le_bytes(*bytes.first_chunk()?))
                    + (i128::from(i32::from_le_bytes(*bytes.last_chunk()?)) - JULIAN_DAY_OF_1970)
                        * NANOS_PER_DAY;
                // Overflow wraps around here, as it does in Spark's conversion to microseconds.
                let ticks =
                    if nanos { time.try_into().ok()? } else { time.div_euclid(1000) as i64 };
                Scalar::Timestamp(Timestamp { ticks, nanos, utc })
            }
            T::Boolean => Scalar::Boolean(*bytes.first()? != 0),
            T::Int8 | T::Int16 | T::Int32 | T::Int64 => Scalar::int(integer()?),
            T::Float if let Ok(half) = bytes.try_into() => {
                Scalar::Float(half::f16::from_le_bytes(half).to_f32())
            }
            T::Float => Scalar::Float(f32::from_le_bytes(bytes.try_into().ok()?)),
            T::Double => Scalar::Double(f64::from_le_bytes(bytes.try_into().ok()?)),
            T::Decimal { precision, scale } => {
                let unscaled = integer().map(i128::from).or_else(|| big_endian(bytes))?;
                Scalar::decimal(Decimal::new(unscaled, scale), precision)
            }
            T::Date => Scalar::Date(integer()? as i32),
            T::Time => Scalar::Time(integer()?.checked_mul(unit)?),
            T::Timestamp { nanos, utc } => {
                Scalar::Timestamp(Timestamp { ticks: integer()?.checked_mul(unit)?, nanos, utc })
            }
            T::String => Scalar::String(bytes),
            T::Binary => Scalar::Binary(bytes),
            T::Uuid => Scalar::Uuid(bytes.try_into().ok()?),
        })
    }
}

fn timestamp(time: i128, nanos: bool, utc: bool) -> Option<Scalar<'static>> {
    let ticks = if nanos { time } else { (time % 1000 == 0).then_some(time / 1000)? };
    Some(Scalar::Timestamp(Timestamp { ticks: ticks.try_into().ok()?, nanos, utc }))
}

/// A two's-complement number of any width that fits 128 bits.
fn big_endian(bytes: &[u8]) -> Option<i128> {
    let (first, rest) = bytes.split_first()?;
    rest.iter().try_fold(i128::from(*first as i8), |sum, byte| {
        Some(sum.checked_mul(256)? | i128::from(*byte))
    })
}

impl FromStr for LeafType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let arguments = |function| {
            name.strip_prefix(function)
                .and_then(|rest: &str| rest.strip_prefix('(')?.strip_suffix(')'))
        };
        if let Some((_, known)) = NAMES.iter().find(|(known, _)| *known == name) {
            Ok(known.clone())
        } else if let Some(width @ 1..=0x7fff_ffff) =
            arguments("fixed").and_then(|width| width.parse().ok())
        {
            Ok(Self::Fixed(width))
        } else if let Some(crs) = arguments("geometry") {
            Ok(Self::Geometry { crs: crs.to_owned() })
        } else if let Some((crs, algorithm)) =
            arguments("geography").and_then(|both| both.rsplit_once(','))
        {
            Ok(Self::Geography { crs: crs.to_owned(), algorithm: algorithm.trim().to_uppercase() })
        } else {
            Ok(Self::Scalar(name.parse()?))
        }
    }
}

impl fmt::Display for LeafType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar_type) => scalar_type.fmt(f),
            Self::Fixed(width) => write!(f, "fixed({width})"),
            Self::Geometry { crs } => write!(f, "geometry({crs})"),
            Self::Geography { crs, algorithm } => write!(f, "geography({crs},{algorithm})"),
            other => f.write_str(
                NAMES.iter().find(|(_, known)| known == other).map_or("", |(name, _)| name),
            ),
        }
    }
}
