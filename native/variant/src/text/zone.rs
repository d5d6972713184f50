//! A time zone's offsets, and the conversions between its clocks and instants.

use std::sync::Arc;

use super::calendar::{NANOS_PER_SECOND, SECONDS_PER_DAY};

/// The calendar repeats every 400 years, and so do a zone's last rules.
const CYCLE_SECONDS: i64 = 146_097 * SECONDS_PER_DAY;

/// A time zone, named as Java names them. Times are nanoseconds since 1970.
#[derive(Debug, Clone, Default)]
pub struct Zone {
    first_offset: i32,
    changes: Arc<[Change]>,
}

#[derive(Debug)]
struct Change {
    instant: i64,
    /// The first local time that is unambiguously after the change.
    local: i64,
    offset: i32,
}

impl Zone {
    /// A zone that is named by its offset, such as `UTC` or `+01:00`.
    pub(super) fn fixed(name: &str) -> Option<Self> {
        let offset = ["UTC", "GMT", "UT"].iter().find_map(|prefix| name.strip_prefix(prefix));
        match offset.unwrap_or(name) {
            "" if offset.is_some() => Some(Self::default()),
            "Z" if offset.is_none() => Some(Self::default()),
            signed if signed.starts_with(['+', '-']) => {
                Some(Self { first_offset: parse_offset(signed)?, ..Self::default() })
            }
            _ => None,
        }
    }

    /// Builds a zone from its first offset, followed by each change's instant and new offset, all
    /// in seconds. The changes must cover two cycles of 400 years from 1970.
    pub fn of_offsets(numbers: &[i64]) -> Option<Self> {
        // Each change lies between the offset before it and the one after.
        let changes = numbers.array_windows().step_by(2).map(|&[before, instant, after]| Change {
            instant,
            local: instant + before.max(after),
            offset: after as i32,
        });
        Some(Self { first_offset: *numbers.first()? as i32, changes: changes.collect() })
    }

    /// The seconds that the zone is ahead of UTC at an instant.
    pub fn offset_at(&self, instant: i128) -> i32 {
        self.offset_by(instant, |change| change.instant)
    }

    pub fn to_local(&self, instant: i128) -> i128 {
        instant + i128::from(self.offset_at(instant)) * NANOS_PER_SECOND
    }

    /// Converts a local time to an instant. A time that the clocks skip or repeat uses the offset
    /// from before the change.
    pub fn to_instant(&self, local: i128) -> i128 {
        local - i128::from(self.offset_by(local, |change| change.local)) * NANOS_PER_SECOND
    }

    fn offset_by(&self, time: i128, start_of: impl Fn(&Change) -> i64) -> i32 {
        let seconds = time.div_euclid(NANOS_PER_SECOND) as i64;
        let seconds = seconds.min(CYCLE_SECONDS + seconds.rem_euclid(CYCLE_SECONDS));
        let passed = self.changes.partition_point(|change| start_of(change) <= seconds);
        self.changes[..passed].last().map_or(self.first_offset, |change| change.offset)
    }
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
