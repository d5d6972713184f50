use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::calendar::{NANOS_PER_SECOND, SECONDS_PER_DAY};
use crate::{Error, Result};

/// A time zone, named as Java names them. Times are nanoseconds since 1970.
#[derive(Debug, Clone)]
pub struct Zone(TimeZone);

/// The three-letter names that Java and Spark still take.
const SHORT_NAMES: [(&str, &str); 28] = [
    ("ACT", "Australia/Darwin"),
    ("AET", "Australia/Sydney"),
    ("AGT", "America/Argentina/Buenos_Aires"),
    ("ART", "Africa/Cairo"),
    ("AST", "America/Anchorage"),
    ("BET", "America/Sao_Paulo"),
    ("BST", "Asia/Dhaka"),
    ("CAT", "Africa/Harare"),
    ("CNT", "America/St_Johns"),
    ("CST", "America/Chicago"),
    ("CTT", "Asia/Shanghai"),
    ("EAT", "Africa/Addis_Ababa"),
    ("ECT", "Europe/Paris"),
    ("EST", "-05:00"),
    ("HST", "-10:00"),
    ("IET", "America/Indiana/Indianapolis"),
    ("IST", "Asia/Kolkata"),
    ("JST", "Asia/Tokyo"),
    ("MIT", "Pacific/Apia"),
    ("MST", "-07:00"),
    ("NET", "Asia/Yerevan"),
    ("NST", "Pacific/Auckland"),
    ("PLT", "Asia/Karachi"),
    ("PNT", "America/Phoenix"),
    ("PRT", "America/Puerto_Rico"),
    ("PST", "America/Los_Angeles"),
    ("SST", "Pacific/Guadalcanal"),
    ("VST", "Asia/Ho_Chi_Minh"),
];

impl Default for Zone {
    fn default() -> Self {
        Self(TimeZone::UTC)
    }
}

impl Zone {
    pub fn named(name: &str) -> Result<Self> {
        Self::find(name).ok_or_else(|| Error::argument(format!("unknown time zone {name:?}")))
    }

    pub(super) fn find(name: &str) -> Option<Self> {
        let name =
            SHORT_NAMES.iter().find(|(short, _)| *short == name).map_or(name, |(_, long)| long);
        let offset = ["UTC", "GMT", "UT"].iter().find_map(|prefix| name.strip_prefix(prefix));
        match offset.unwrap_or(name) {
            "" if offset.is_some() => Some(Self::default()),
            "Z" if offset.is_none() => Some(Self::default()),
            signed if signed.starts_with(['+', '-']) => {
                Some(Self(TimeZone::fixed(Offset::from_seconds(parse_offset(signed)?).ok()?)))
            }
            // The database ignores case, and Java doesn't.
            _ => TimeZone::get(name).ok().filter(|zone| zone.iana_name() == Some(name)).map(Self),
        }
    }

    /// The seconds that the zone is ahead of UTC at an instant.
    pub fn offset_at(&self, instant: i128) -> i32 {
        self.0.to_offset(within_database(instant)).seconds()
    }

    pub fn to_local(&self, instant: i128) -> i128 {
        instant + i128::from(self.offset_at(instant)) * NANOS_PER_SECOND
    }

    /// A time that the clocks skip or repeat takes the offset from before the change.
    pub fn to_instant(&self, local: i128) -> i128 {
        let reading = Offset::UTC.to_datetime(within_database(local));
        let offset = match self.0.to_ambiguous_timestamp(reading).offset() {
            AmbiguousOffset::Unambiguous { offset } => offset,
            AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => before,
        };
        local - i128::from(offset.seconds()) * NANOS_PER_SECOND
    }
}

/// The database ends near the year 9999, and its last rules repeat every 400 years.
fn within_database(nanos: i128) -> jiff::Timestamp {
    const CYCLE: i64 = 146_097 * SECONDS_PER_DAY;
    let seconds = nanos.div_euclid(NANOS_PER_SECOND) as i64;
    let seconds =
        if seconds > 10 * CYCLE { 9 * CYCLE + seconds % CYCLE } else { seconds.max(-10 * CYCLE) };
    jiff::Timestamp::from_second(seconds).unwrap_or_default()
}

/// Parses `+h`, `+hh`, `+hhmm`, `+hhmmss`, `+h:m` or `+hh:mm:ss` to seconds.
fn parse_offset(text: &str) -> Option<i32> {
    let (sign, digits) = text.split_at(1);
    let parts: Vec<&str> = match digits.len() {
        _ if digits.contains(':') => digits.split(':').collect(),
        1 | 2 => vec![digits],
        4 | 6 => (0..digits.len() / 2)
            .map(|pair| digits.get(2 * pair..2 * pair + 2))
            .collect::<Option<_>>()?,
        _ => return None,
    };
    if parts.len() > 3 || (parts.len() == 3 && parts[1..].iter().any(|part| part.len() != 2)) {
        return None;
    }
    let mut seconds = 0;
    for (part, unit) in parts.iter().zip([3600, 60, 1]) {
        let plain = part.len() <= 2 && part.bytes().all(|byte| byte.is_ascii_digit());
        seconds += unit * part.parse::<i32>().ok().filter(|number| plain && *number < 60)?;
    }
    (seconds <= 18 * 3600).then_some(if sign == "-" { -seconds } else { seconds })
}
