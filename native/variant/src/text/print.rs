//! Appends scalars as text.

use std::io::Write;

use super::Locale;
use super::calendar::{NANOS_PER_SECOND, SECONDS_PER_DAY, date_of};
use crate::{Decimal, Scalar};

/// Appends the text that a cast to string gives. Binary is taken as UTF-8.
pub fn scalar(out: &mut Vec<u8>, scalar: Scalar<'_>, locale: &Locale) {
    match scalar {
        Scalar::Null => out.extend_from_slice(b"null"),
        Scalar::Boolean(value) => out.extend_from_slice(if value { b"true" } else { b"false" }),
        Scalar::Int { value, .. } => {
            out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes())
        }
        Scalar::Decimal { value, .. } => decimal(out, value),
        Scalar::Float(_) | Scalar::Double(_) if let Some(text) = locale.print_float(scalar) => {
            out.extend_from_slice(text.as_bytes())
        }
        Scalar::Float(value) => float(out, value.into(), &format!("{:e}", value.abs())),
        Scalar::Double(value) => float(out, value, &format!("{:e}", value.abs())),
        Scalar::Date(days) => date(out, days.into()),
        Scalar::Time(micros) => time(out, i128::from(micros) * 1000),
        Scalar::Timestamp(timestamp) => {
            let nanos = timestamp.as_nanos();
            let local = if timestamp.utc { locale.zone.to_local(nanos) } else { nanos };
            let day = i128::from(SECONDS_PER_DAY) * NANOS_PER_SECOND;
            date(out, local.div_euclid(day) as i64);
            out.push(b' ');
            time(out, local.rem_euclid(day));
        }
        Scalar::String(bytes) | Scalar::Binary(bytes) => {
            out.extend_from_slice(String::from_utf8_lossy(bytes).as_bytes())
        }
        Scalar::Uuid(bytes) => {
            for (index, byte) in bytes.iter().enumerate() {
                let dash = if matches!(index, 4 | 6 | 8 | 10) { "-" } else { "" };
                append(out, format_args!("{dash}{byte:02x}"));
            }
        }
    }
}

pub(super) fn append(out: &mut Vec<u8>, text: std::fmt::Arguments<'_>) {
    // Writing to memory can't fail.
    let _ = out.write_fmt(text);
}

/// Prints a decimal without the zeros that end its fraction. A shredded column has many, since all
/// its values have one scale.
fn decimal(out: &mut Vec<u8>, value: Decimal) {
    if value.unscaled < 0 {
        out.push(b'-');
    }
    let (mut buffer, magnitude) = (itoa::Buffer::new(), value.unscaled.unsigned_abs());
    let digits = match u64::try_from(magnitude) {
        Ok(small) => buffer.format(small).as_bytes(),
        Err(_) => buffer.format(magnitude).as_bytes(),
    };
    let scale = usize::from(value.scale);
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
    out.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
    if let Some(last) = fraction.iter().rposition(|digit| *digit != b'0') {
        out.push(b'.');
        out.resize(out.len() + scale - fraction.len(), b'0');
        out.extend_from_slice(&fraction[..=last]);
    }
}

/// Prints as Java does: plainly from 0.001 to ten million, else as `1.0E7`.
fn float(out: &mut Vec<u8>, value: f64, scientific: &str) {
    if value.is_nan() {
        return out.extend_from_slice(b"NaN");
    }
    if value.is_sign_negative() {
        out.push(b'-');
    }

    let Some((mantissa, exponent)) = scientific.split_once('e') else {
        return out.extend_from_slice(b"Infinity");
    };
    let digits = mantissa.replace('.', "");
    match exponent.parse::<i32>().unwrap_or(0) {
        exponent @ -3..0 => {
            append(out, format_args!("0.{}{digits}", "0".repeat((-1 - exponent) as usize)))
        }
        exponent @ 0..7 => {
            let point = exponent as usize + 1;
            let padded = format!("{digits:0<width$}", width = point + 1);
            append(out, format_args!("{}.{}", &padded[..point], &padded[point..]));
        }
        exponent => append(out, format_args!("{}.{:0<1}E{exponent}", &digits[..1], &digits[1..])),
    }
}

fn date(out: &mut Vec<u8>, days: i64) {
    let (year, month, day) = date_of(days);
    let sign = match year {
        ..0 => "-",
        10_000.. => "+",
        _ => "",
    };
    append(out, format_args!("{sign}{:04}-{month:02}-{day:02}", year.abs()));
}

fn time(out: &mut Vec<u8>, nanos: i128) {
    let (seconds, fraction) =
        (nanos.div_euclid(NANOS_PER_SECOND), nanos.rem_euclid(NANOS_PER_SECOND));
    append(out, format_args!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60));
    if fraction > 0 {
        append(out, format_args!(".{}", format!("{fraction:09}").trim_end_matches('0')));
    }
}
