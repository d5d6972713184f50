//! Numbers from strings, in the forms that Java's parsers take.

use std::borrow::Cow;
use std::str::FromStr;

use super::trim;
use crate::Decimal;

pub fn boolean(text: &[u8]) -> Option<bool> {
    let is_any = |words: [&str; 5]| {
        words.iter().any(|word| trim(text).eq_ignore_ascii_case(word.as_bytes()))
    };
    if is_any(["t", "true", "y", "yes", "1"]) {
        Some(true)
    } else {
        is_any(["f", "false", "n", "no", "0"]).then_some(false)
    }
}

pub fn integer(text: &[u8]) -> Option<i64> {
    str::from_utf8(trim(text)).ok()?.parse().ok()
}

/// Java's `String.trim`, which keeps U+007F.
fn java_trim(text: &[u8]) -> Option<&str> {
    Some(str::from_utf8(text).ok()?.trim_matches(|c| c <= ' '))
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

/// Parses a float or a double. `digits` and `min_exponent` describe `T`, and `from_double` is only
/// given values that `T` can hold.
pub fn float<T: FromStr>(
    text: &[u8],
    digits: u32,
    min_exponent: i32,
    from_double: fn(f64) -> T,
) -> Option<T> {
    let text = java_trim(text)?;
    let (negative, unsigned) = split_sign(text);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        // A NaN can have a sign only in Java's own spelling.
        let signed_nan =
            text != unsigned && unsigned.eq_ignore_ascii_case("nan") && unsigned != "NaN";
        return text.parse().ok().filter(|_| !signed_nan);
    }
    let without_suffix =
        |text: &'_ str| text.len() - usize::from(text.ends_with(['f', 'F', 'd', 'D']));
    match unsigned.strip_prefix("0x").or_else(|| unsigned.strip_prefix("0X")) {
        Some(hex) => hexadecimal(&hex[..without_suffix(hex)], digits, min_exponent)
            .map(|value| from_double(if negative { -value } else { value })),
        None => text[..without_suffix(text)].parse().ok(),
    }
}

/// Parses a hexadecimal float. It is rounded once, to `digits` bits, with ties to even.
fn hexadecimal(text: &str, digits: u32, min_exponent: i32) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let (negative, unsigned) = split_sign(exponent);
    let magnitude = unsigned.chars().try_fold(0i64, |sum, digit| {
        Some((10 * sum + i64::from(digit.to_digit(10)?)).min(1 << 40))
    })?;
    if unsigned.is_empty() || whole.len() + fraction.len() == 0 {
        return None;
    }
    let mut exponent = if negative { -magnitude } else { magnitude } - 4 * fraction.len() as i64;
    let mut value = 0u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if value < 1 << 100 {
            value = value << 4 | digit;
        } else {
            // Digits this far down only matter for telling an exact tie from a value just above it.
            (value, exponent) = (value | u128::from(digit != 0), exponent + 4);
        }
    }
    let excess = i64::from(u128::BITS - value.leading_zeros()) - i64::from(digits);
    let below_normal = i64::from(min_exponent) - i64::from(digits) - exponent;
    let dropped = excess.max(below_normal).clamp(0, 120);
    let (kept, rest) = (value >> dropped, value & ((1 << dropped) - 1));
    let rounded = kept + u128::from(2 * rest + (kept & 1) > 1 << dropped);
    let exponent = (exponent + dropped).clamp(-2000, 2000) as i32;
    Some(rounded as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

/// Parses a decimal to its unscaled value at `scale`, with halves rounded away from zero.
pub fn decimal(text: &[u8], scale: u8) -> Option<i128> {
    let text = with_ascii_digits(java_trim(text)?);
    let (negative, unsigned) = split_sign(&text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits = whole.bytes().chain(fraction.bytes()).map(|byte| byte.wrapping_sub(b'0'));
    if whole.len() + fraction.len() == 0 || digits.clone().any(|digit| digit > 9) {
        return None;
    }
    let kept = whole.len() as i64 + i64::from(exponent.parse::<i32>().ok()?) + i64::from(scale);
    let mut unscaled = 0i128;
    for _ in 0..kept {
        let digit = digits.next();
        if digit.is_none() && unscaled == 0 {
            break;
        }
        unscaled = unscaled.checked_mul(10)?.checked_add(digit.unwrap_or(0).into())?;
    }
    let up = kept >= 0 && digits.next().is_some_and(|digit| digit >= 5);
    let unscaled = unscaled
        .checked_add(up.into())
        .filter(|unscaled| Decimal::fits(*unscaled, Decimal::MAX_DIGITS))?;
    Some(if negative { -unscaled } else { unscaled })
}

/// Java's decimals take the digits of every script in the basic plane.
fn with_ascii_digits(text: &str) -> Cow<'_, str> {
    const ZEROS: [u32; 36] = [
        0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xde6,
        0xe50, 0xed0, 0xf20, 0x1040, 0x1090, 0x17e0, 0x1810, 0x1946, 0x19d0, 0x1a80, 0x1a90,
        0x1b50, 0x1bb0, 0x1c40, 0x1c50, 0xa620, 0xa8d0, 0xa900, 0xa9d0, 0xa9f0, 0xaa50, 0xabf0,
        0xff10,
    ];
    let ascii = |c: char| {
        ZEROS
            .iter()
            .find_map(|zero| char::from_digit(u32::from(c).checked_sub(*zero)?, 10))
            .unwrap_or(c)
    };
    if text.is_ascii() { text.into() } else { text.chars().map(ascii).collect::<String>().into() }
}

/// Parses a number without rounding. Returns `None` if it needs more than 38 digits.
pub fn exact(text: &[u8]) -> Option<Decimal> {
    let text = java_trim(text)?;
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let fraction =
        mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.trim_end_matches('0').len());
    let scale = u8::try_from((fraction as i64 - i64::from(exponent.parse::<i32>().ok()?)).max(0))
        .ok()
        .filter(|scale| *scale <= Decimal::MAX_DIGITS)?;
    Some(Decimal::new(decimal(text.as_bytes(), scale)?, scale))
}

pub fn uuid(text: &[u8]) -> Option<[u8; 16]> {
    let groups: Vec<&str> = str::from_utf8(trim(text)).ok()?.split('-').collect();
    let digits = groups.concat();
    let well_formed =
        groups.iter().map(|group| group.len()).eq([8, 4, 4, 4, 12]) && !digits.starts_with('+');
    u128::from_str_radix(&digits, 16).ok().filter(|_| well_formed).map(u128::to_be_bytes)
}
