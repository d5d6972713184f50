//! Casts, as Spark's `variant_get` defines them. Spark has no time, nanosecond or UUID types, so
//! those follow the rules of the most similar type.
//!
//! [`cast`] passes a scalar to `numeric` or `temporal`, depending on the target type, and a
//! [`ScalarBuilder`] collects the results in an Arrow array.

mod builder;
mod numeric;
mod temporal;

pub use builder::ScalarBuilder;

use crate::binary::utf8;
use crate::text::{Locale, parse_number, print};
use crate::{Scalar, ScalarType};

/// Casts a value that is not null. `scratch` holds the result if it needs new bytes.
///
/// # Examples
///
/// ```
/// use varve_variant::cast::cast;
/// use varve_variant::text::Locale;
/// use varve_variant::{Scalar, ScalarType};
///
/// let (locale, mut scratch) = (Locale::default(), Vec::new());
/// let seven = cast(Scalar::String(b" 7 "), ScalarType::Int64, &locale, &mut scratch);
/// assert_eq!(seven, Some(Scalar::Int { value: 7, bytes: 8 }));
///
/// // A value that doesn't fit the target fails.
/// assert_eq!(cast(Scalar::int(128), ScalarType::Int8, &locale, &mut scratch), None);
/// ```
#[inline(always)]
pub fn cast<'a>(
    scalar: Scalar<'a>,
    target: ScalarType,
    locale: &Locale,
    scratch: &'a mut Vec<u8>,
) -> Option<Scalar<'a>> {
    match (scalar, target) {
        (Scalar::String(text), ScalarType::String) if utf8(text).is_ok() => Some(scalar),
        (Scalar::Int { .. }, ScalarType::Int64) | (Scalar::Double(_), ScalarType::Double) => {
            Some(scalar)
        }
        _ => convert(scalar, target, locale, scratch),
    }
}

fn convert<'a>(
    scalar: Scalar<'a>,
    target: ScalarType,
    locale: &Locale,
    scratch: &'a mut Vec<u8>,
) -> Option<Scalar<'a>> {
    scratch.clear();
    match (target, scalar) {
        // Spark keeps any bytes in a string.
        (ScalarType::String, Scalar::Binary(bytes)) => Some(Scalar::String(bytes)),
        (ScalarType::String, _) => {
            print::scalar(scratch, scalar, locale);
            Some(Scalar::String(scratch))
        }
        (ScalarType::Binary, Scalar::String(bytes) | Scalar::Binary(bytes)) => {
            Some(Scalar::Binary(bytes))
        }
        (ScalarType::Uuid, Scalar::Uuid(_)) => Some(scalar),
        (ScalarType::Uuid, Scalar::String(text)) => {
            scratch.extend(parse_number::uuid(text)?);
            scratch.first_chunk().map(Scalar::Uuid)
        }
        (ScalarType::Binary | ScalarType::Uuid, _) => None,
        (ScalarType::Boolean, _) => numeric::to_boolean(scalar).map(Scalar::Boolean),
        (ScalarType::Int8 | ScalarType::Int16 | ScalarType::Int32 | ScalarType::Int64, _) => {
            let bits = target.integer_bits()?;
            let value = numeric::to_integer(scalar, bits)
                .filter(|value| matches!(value >> (bits - 1), 0 | -1))?;
            Some(Scalar::Int { value, bytes: (bits / 8) as u8 })
        }
        (ScalarType::Float, _) => numeric::to_float(scalar).map(Scalar::Float),
        (ScalarType::Double, _) => numeric::to_double(scalar).map(Scalar::Double),
        (ScalarType::Decimal { precision, scale }, _) => {
            numeric::to_decimal(scalar, precision, scale, locale, scratch)
                .map(|value| Scalar::decimal(value, precision))
        }
        (ScalarType::Date, _) => temporal::to_date(scalar, locale).map(Scalar::Date),
        (ScalarType::Time, _) => temporal::to_time(scalar).map(Scalar::Time),
        (ScalarType::Timestamp { nanos, utc }, _) => {
            temporal::to_timestamp(scalar, nanos, utc, locale).map(Scalar::Timestamp)
        }
    }
}

/// Whether the cast is monotonic: `a <= b` implies `cast(a) <= cast(b)` when both casts succeed,
/// and then the cast also succeeds for every value between them. Only then can a leaf's minimum and
/// maximum be cast to get bounds for the result.
pub fn keeps_order(from: ScalarType, to: ScalarType) -> bool {
    let is_float = |scalar_type| matches!(scalar_type, ScalarType::Float | ScalarType::Double);
    match (from, to) {
        (ScalarType::Timestamp { utc: a, .. }, ScalarType::Timestamp { utc: b, .. }) => a == b,
        (ScalarType::String, ScalarType::Binary) => true,
        _ => {
            from == to
                || (is_float(to) && (is_float(from) || from.is_exact_number()))
                || (from.is_exact_number() && to.is_exact_number())
        }
    }
}

/// Whether the cast succeeds for every value of the type `from`.
pub fn never_fails(from: ScalarType, to: ScalarType) -> bool {
    let is_number =
        from.is_exact_number() || matches!(from, ScalarType::Float | ScalarType::Double);
    match (from.integer_bits(), to.integer_bits()) {
        (Some(from_bits), Some(to_bits)) => from_bits <= to_bits,
        _ => {
            from == to
                || to == ScalarType::String
                || (is_number && matches!(to, ScalarType::Float | ScalarType::Double))
        }
    }
}
