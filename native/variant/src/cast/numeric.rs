//! Casts to booleans, integers, floats and decimals.

use std::str::FromStr;

use crate::text::{Locale, parse_number, print};
use crate::{Decimal, Scalar, Timestamp};

pub fn to_boolean(scalar: Scalar<'_>) -> Option<bool> {
    match scalar {
        Scalar::Boolean(value) => Some(value),
        Scalar::Float(value) => Some(value != 0.0),
        Scalar::Double(value) => Some(value != 0.0),
        Scalar::String(text) => parse_number::boolean(text),
        _ => Some(scalar.exact()?.unscaled != 0),
    }
}

/// Casts to an integer. A fraction is dropped, and a timestamp with a zone gives its seconds since
/// 1970.
pub fn to_integer(scalar: Scalar<'_>, bits: u32) -> Option<i64> {
    match scalar {
        Scalar::Int { value, .. } => Some(value),
        Scalar::Boolean(value) => Some(value.into()),
        // Spark narrows a decimal through a double, so 0.999... with enough nines is 1.
        Scalar::Decimal { .. } if bits < 64 => truncate(to_double(scalar)?),
        Scalar::Decimal { value, .. } => value.truncate().try_into().ok(),
        Scalar::Float(value) => truncate(value.into()),
        Scalar::Double(value) => truncate(value),
        Scalar::String(text) => parse_number::integer(text),
        Scalar::Timestamp(instant) if instant.utc => {
            instant.as_nanos().div_euclid(1_000_000_000).try_into().ok()
        }
        _ => None,
    }
}

/// Spark compares with the limits as doubles, so 2^63 passes and becomes the largest long.
pub fn truncate(value: f64) -> Option<i64> {
    (value.abs() <= i64::MAX as f64).then_some(value as i64)
}

fn seconds(instant: Timestamp) -> f64 {
    instant.ticks as f64 / if instant.nanos { 1e9 } else { 1e6 }
}

pub fn to_double(scalar: Scalar<'_>) -> Option<f64> {
    match scalar {
        Scalar::Double(value) => Some(value),
        Scalar::Float(value) => Some(value.into()),
        Scalar::Int { value, .. } => Some(value as f64),
        // Both numbers are exact as doubles, so their quotient is rounded once.
        Scalar::Decimal { value, .. }
            if value.unscaled.unsigned_abs() < 1 << 53 && value.scale <= 18 =>
        {
            Some(value.unscaled as i64 as f64 / Decimal::power_of_ten(value.scale) as i64 as f64)
        }
        Scalar::Decimal { value, .. } => match quotient(value) {
            Some((digits, unit)) => Some(digits as f64 * unit),
            None => parse_scientific(value),
        },
        Scalar::Boolean(value) => Some(value.into()),
        Scalar::String(text) => {
            parse_number::float(text, f64::MANTISSA_DIGITS, f64::MIN_EXP, |double| double)
        }
        Scalar::Timestamp(instant) if instant.utc => Some(seconds(instant)),
        _ => None,
    }
}

/// Exact numbers and text don't go through a double, which would round them twice.
pub fn to_float(scalar: Scalar<'_>) -> Option<f32> {
    match scalar {
        Scalar::Int { value, .. } => Some(value as f32),
        Scalar::Decimal { value, .. } => match quotient(value) {
            Some((digits, unit)) => Some((f64::from(digits as f32) * unit) as f32),
            None => parse_scientific(value),
        },
        Scalar::String(text) => {
            parse_number::float(text, f32::MANTISSA_DIGITS, f32::MIN_EXP, |double| double as f32)
        }
        _ => to_double(scalar).map(|double| double as f32),
    }
}

/// Returns a decimal as at least 62 binary digits, and the power of two to multiply them by. The
/// last digit is set if more would follow, so that they round as the exact value does.
#[inline]
fn quotient(value: Decimal) -> Option<(i64, f64)> {
    // Ten to the scale is this times a power of two. It fits up to a scale of 27.
    let divisor = u64::try_from(Decimal::power_of_ten(value.scale) >> value.scale).ok()?;
    let dividend = value.unscaled.unsigned_abs();
    let shift = (62 + divisor.ilog2()).checked_sub(dividend.checked_ilog2().unwrap_or(0))?;
    let dividend = dividend << shift;
    let digits = (dividend / u128::from(divisor)) as i64;
    let digits = digits | i64::from(digits as u128 * u128::from(divisor) != dividend);
    let unit = f64::from_bits(u64::from(1023 - shift - u32::from(value.scale)) << 52);
    Some((if value.unscaled < 0 { -digits } else { digits }, unit))
}

#[cold]
fn parse_scientific<F: FromStr>(value: Decimal) -> Option<F> {
    format!("{}e-{}", value.unscaled, value.scale).parse().ok()
}

pub fn to_decimal(
    scalar: Scalar<'_>,
    precision: u8,
    scale: u8,
    locale: &Locale,
    scratch: &mut Vec<u8>,
) -> Option<Decimal> {
    let unscaled = match (scalar, scalar.exact()) {
        (_, Some(exact)) => exact.round(scale)?,
        (Scalar::Boolean(value), _) => Decimal::new(value.into(), 0).rescale(scale)?,
        (Scalar::String(text), _) => parse_number::decimal(text, scale)?,
        (Scalar::Timestamp(instant), _)
            if instant.utc && (instant.nanos || !locale.rounds_seconds) =>
        {
            Decimal::new(instant.as_nanos(), 9).round(scale)?
        }
        // Java takes the digits that it prints for a double, not its exact value.
        _ => {
            print::scalar(scratch, Scalar::Double(to_double(scalar)?), locale);
            parse_number::decimal(scratch, scale)?
        }
    };
    Decimal::fits(unscaled, precision).then_some(Decimal::new(unscaled, scale))
}
