//! Casts to dates, times and timestamps.

use super::numeric::{to_double, truncate};
use crate::text::Locale;
use crate::text::parse_datetime::{self, NANOS_PER_DAY};
use crate::{Decimal, Scalar, Timestamp};

pub fn to_date(scalar: Scalar<'_>, locale: &Locale) -> Option<i32> {
    match scalar {
        Scalar::Date(days) => Some(days),
        Scalar::String(text) => parse_datetime::date(text),
        Scalar::Timestamp(timestamp) => {
            let nanos = timestamp.as_nanos();
            let local = if timestamp.utc { locale.zone.to_local(nanos) } else { nanos };
            local.div_euclid(NANOS_PER_DAY).try_into().ok()
        }
        _ => None,
    }
}

pub fn to_time(scalar: Scalar<'_>) -> Option<i64> {
    match scalar {
        Scalar::Time(micros) => Some(micros),
        Scalar::String(text) => (parse_datetime::time(text)? / 1000).try_into().ok(),
        _ => None,
    }
}

/// Casts to a timestamp. A number is taken as seconds since 1970, and can only become a timestamp
/// with a zone.
pub fn to_timestamp(
    scalar: Scalar<'_>,
    nanos: bool,
    utc: bool,
    locale: &Locale,
) -> Option<Timestamp> {
    let from_local = |local| if utc { locale.zone.to_instant(local) } else { local };
    let from_nanos =
        |time: i128| i64::try_from(if nanos { time } else { time.div_euclid(1000) }).ok();
    let digits = if nanos { 9 } else { 6 };
    let ticks = match scalar {
        Scalar::Timestamp(from) if !from.utc => from_nanos(from_local(from.as_nanos())),
        Scalar::Timestamp(from) if utc => from_nanos(from.as_nanos()),
        Scalar::Timestamp(from) => from_nanos(locale.zone.to_local(from.as_nanos())),
        Scalar::Date(days) => from_nanos(from_local(i128::from(days) * NANOS_PER_DAY)),
        Scalar::String(text) => from_nanos(parse_datetime::timestamp(text, utc, locale)?),
        _ if !utc => None,
        Scalar::Float(_) | Scalar::Double(_) => {
            truncate(to_double(scalar)? * Decimal::power_of_ten(digits) as f64)
        }
        _ => {
            let seconds = scalar.exact()?;
            let truncated = || Decimal::new(seconds.unscaled, seconds.scale - digits).truncate();
            if seconds.scale > digits { truncated() } else { seconds.rescale(digits)? }
                .try_into()
                .ok()
        }
    }?;
    Some(Timestamp { ticks, nanos, utc })
}
