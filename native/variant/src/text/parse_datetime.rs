//! Dates and times from strings, in the forms that Spark's casts take.

use super::calendar::{NANOS_PER_SECOND, SECONDS_PER_DAY, days_of};
use super::{Locale, trim};

pub const NANOS_PER_DAY: i128 = SECONDS_PER_DAY as i128 * NANOS_PER_SECOND;

struct Scanner<'a>(&'a [u8]);

impl<'a> Scanner<'a> {
    fn eat(&mut self, any_of: &[u8]) -> bool {
        let found = self.0.first().is_some_and(|byte| any_of.contains(byte));
        self.0 = &self.0[usize::from(found)..];
        found
    }

    fn digits(&mut self) -> &'a [u8] {
        let (digits, rest) =
            self.0.split_at(self.0.iter().take_while(|byte| byte.is_ascii_digit()).count());
        self.0 = rest;
        digits
    }

    fn number(&mut self, fewest: usize, most: usize) -> Option<i64> {
        let digits = self.digits();
        (fewest..=most)
            .contains(&digits.len())
            .then(|| digits.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')))
    }

    /// Parses `[+-]yyyy[-m[-d]]`. More text may follow only if the day is present.
    fn date(&mut self, year_digits: usize) -> Option<i64> {
        let sign = if self.0.starts_with(b"-") { -1 } else { 1 };
        self.eat(b"+-");
        let year = sign * self.number(4, year_digits)?;
        let mut part = || {
            if self.0.is_empty() { Some(1) } else { self.eat(b"-").then(|| self.number(1, 2))? }
        };
        days_of(year, part()?, part()?)
    }

    /// Parses `h[:m[:s[.fraction]]]` to nanoseconds. More text may follow only if the seconds are
    /// present.
    fn time(&mut self) -> Option<i128> {
        let hour = self.number(1, 2).filter(|hour| *hour < 24)?;
        let mut part = || {
            if self.0.is_empty() {
                Some(0)
            } else {
                self.eat(b":").then(|| self.number(1, 2))?.filter(|part| *part < 60)
            }
        };
        let seconds = hour * 3600 + part()? * 60 + part()?;
        let fraction = if self.eat(b".") { self.digits() } else { &[] };
        let nanos = fraction
            .iter()
            .chain(&[b'0'; 9])
            .take(9)
            .fold(0, |sum, digit| sum * 10 + i128::from(digit - b'0'));
        Some(i128::from(seconds) * NANOS_PER_SECOND + nanos)
    }
}

/// Parses a date to days since 1970. Anything after a space or a `T` is ignored.
pub fn date(text: &[u8]) -> Option<i32> {
    let mut scanner = Scanner(trim(text));
    let days = scanner.date(7)?;
    (scanner.0.is_empty() || scanner.eat(b" T")).then(|| days.try_into().ok())?
}

/// Given string bounds that are ISO dates or timestamps, returns the first and the last day that
/// any string between them can be cast to.
///
/// A cast accepts months and days of one digit, and `2024-01-2` sorts between `2024-01-19` and
/// `2024-01-20`. So the month or day of `low` is a bound only if that of `high` starts with the
/// same digit.
pub fn days_between(low: &[u8], high: &[u8]) -> Option<(i32, i32)> {
    let iso = |text: &[u8]| {
        let fits = |(at, byte): (usize, &u8)| {
            if at == 4 || at == 7 { *byte == b'-' } else { byte.is_ascii_digit() }
        };
        text.first_chunk::<10>().copied().filter(|date| date.iter().enumerate().all(fits))
    };
    let (mut first, last) = (iso(low)?, iso(high)?);
    match first.iter().zip(&last).take_while(|(a, b)| a == b).count() {
        ..5 => return None,
        5 => first[5..].copy_from_slice(b"01-01"),
        6..9 => first[8..].copy_from_slice(b"01"),
        _ => {}
    }
    date(&first).zip(date(&last))
}

/// Parses a time to nanoseconds since midnight.
pub fn time(text: &[u8]) -> Option<i128> {
    let mut scanner = Scanner(trim(text));
    scanner.time().filter(|_| scanner.0.is_empty() && text.contains(&b':'))
}

/// Parses a timestamp to nanoseconds since 1970. The result is an instant if `utc` is set, and
/// otherwise a local time.
pub fn timestamp(text: &[u8], utc: bool, locale: &Locale) -> Option<i128> {
    let mut scanner = Scanner(trim(text));
    let only_time = (text.starts_with(b"T") && scanner.eat(b"T"))
        || scanner.0.iter().find(|byte| !byte.is_ascii_digit()) == Some(&b':');
    let days = if only_time { None } else { Some(scanner.date(6)?) };
    let time = match days {
        Some(_) if scanner.0.is_empty() => 0,
        Some(_) if !scanner.eat(b" T") => return None,
        _ => scanner.time()?,
    };
    let named = match scanner.0 {
        [] => None,
        name => Some(locale.find_zone(str::from_utf8(trim(name)).ok()?)?),
    };
    if !utc {
        return Some(i128::from(days?) * NANOS_PER_DAY + time);
    }
    let zone = named.as_ref().unwrap_or(&locale.zone);
    let today = || zone.to_local(locale.now()).div_euclid(NANOS_PER_DAY);
    Some(zone.to_instant(days.map_or_else(today, i128::from) * NANOS_PER_DAY + time))
}
