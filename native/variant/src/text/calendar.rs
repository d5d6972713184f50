//! The proleptic Gregorian calendar, over more years than date libraries cover.

pub const SECONDS_PER_DAY: i64 = 86_400;
pub const NANOS_PER_SECOND: i128 = 1_000_000_000;
const DAYS_PER_400_YEARS: i64 = 146_097;
/// The days from 1 March of year 0 to 1970. Years start in March here, so that the leap day comes
/// last.
const DAYS_TO_EPOCH: i64 = 719_468;

/// The days since 1970, if the date exists.
pub fn days_of(year: i64, month: i64, day: i64) -> Option<i64> {
    let (year_from_march, month_from_march) =
        if month <= 2 { (year - 1, month + 9) } else { (year, month - 3) };
    let (era, year_of_era) = (year_from_march.div_euclid(400), year_from_march.rem_euclid(400));
    let day_of_era = 365 * year_of_era + year_of_era / 4 - year_of_era / 100
        + (153 * month_from_march + 2) / 5
        + day
        - 1;
    let days = era * DAYS_PER_400_YEARS + day_of_era - DAYS_TO_EPOCH;
    (date_of(days) == (year, month, day)).then_some(days)
}

/// The year, month and day.
pub fn date_of(days: i64) -> (i64, i64, i64) {
    let days = days + DAYS_TO_EPOCH;
    let (era, day_of_era) =
        (days.div_euclid(DAYS_PER_400_YEARS), days.rem_euclid(DAYS_PER_400_YEARS));
    let year_of_era =
        (day_of_era - day_of_era / 1460 + day_of_era / 36_524 - day_of_era / 146_096) / 365;
    let day_of_year = day_of_era - (365 * year_of_era + year_of_era / 4 - year_of_era / 100);
    let month_from_march = (5 * day_of_year + 2) / 153;
    let month = (month_from_march + 2) % 12 + 1;
    (
        era * 400 + year_of_era + i64::from(month <= 2),
        month,
        day_of_year - (153 * month_from_march + 2) / 5 + 1,
    )
}
