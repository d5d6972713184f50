use crate::{Decimal, Scalar};

/// Types a valid JSON number as Spark does: an integer if it fits 64 bits, else a decimal if it
/// has no exponent and fits 38 digits, else a double.
#[inline(always)]
pub fn parse(text: &[u8]) -> Scalar<'static> {
    let negative = text.first() == Some(&b'-');
    let digits = &text[usize::from(negative)..];
    if digits.len() > 18 {
        return parse_long(text, digits, negative);
    }
    let (mut unscaled, mut scale) = (0i64, 0);
    for (index, byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' => unscaled = unscaled * 10 + i64::from(byte - b'0'),
            b'.' => scale = (digits.len() - index - 1) as u8,
            _ => return parse_double(text),
        }
    }
    let precision = if unscaled < 1_000_000_000 { 9 } else { 18 };
    let unscaled = if negative { -unscaled } else { unscaled };
    match scale {
        0 => Scalar::int(unscaled),
        _ => Scalar::decimal(Decimal::new(unscaled.into(), scale), precision),
    }
}

fn parse_long(text: &[u8], digits: &[u8], negative: bool) -> Scalar<'static> {
    let (mut unscaled, mut scale) = (0i128, 0);
    for (index, byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' if Decimal::fits(unscaled, Decimal::MAX_DIGITS - 1) => {
                unscaled = unscaled * 10 + i128::from(byte - b'0');
            }
            b'.' => scale = digits.len() - index - 1,
            _ => return parse_double(text),
        }
    }
    if scale > usize::from(Decimal::MAX_DIGITS) {
        return parse_double(text);
    }
    let value = Decimal::new(if negative { -unscaled } else { unscaled }, scale as u8);
    match i64::try_from(value.unscaled) {
        Ok(integer) if scale == 0 => Scalar::int(integer),
        _ => Scalar::decimal(value, value.digits()),
    }
}

fn parse_double(text: &[u8]) -> Scalar<'static> {
    // The tokenizer has checked the syntax.
    Scalar::Double(fast_float2::parse(text).unwrap_or(f64::NAN))
}
