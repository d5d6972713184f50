//! A cached path is what reading it again would give.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bytes::Bytes;
use varve_parquet::read::{FileScan, PathCache, Request};
use varve_tests::{scan_with, select};
use varve_variant::Scalar;
use varve_variant::text::{Host, Zone};

use crate::support::*;

#[derive(Debug)]
struct Clock {
    hours_since_1970: u64,
}

impl Host for Clock {
    fn region(&self, _: &str) -> Option<Zone> {
        None
    }

    fn print_float(&self, _: Scalar<'_>) -> Option<String> {
        None
    }

    fn now(&self) -> SystemTime {
        UNIX_EPOCH + Duration::from_secs(3600 * self.hours_since_1970)
    }
}

/// The one row's value, and whether it came from the cache.
fn cached(file: &Bytes, cache: &Arc<PathCache>, request: Request) -> (String, bool) {
    cache.resize(1 << 20);
    let (identity, paths) = (Some("one file".to_owned()), Some(cache.clone()));
    let scan = FileScan { identity, paths, ..FileScan::default() };
    let mut values = Vec::new();
    let profile = scan_with(file, Request { caches_paths: true, ..request }, scan, |batch| {
        values.extend(as_texts(&batch.columns[0]))
    });
    (values.remove(0), profile.unwrap().path_cache_hits > 0)
}

fn hours(count: i64) -> String {
    (count * 3_600_000_000).to_string()
}

#[test]
fn a_time_with_no_date_is_of_the_day_on_which_it_is_read() {
    let (file, _) = write_json(&[r#"{"t":"10:00:00","z":"10:00:00+12","d":"1970-01-02"}"#], "");
    let cache = Arc::default();
    let at = |hours_since_1970, path_text| {
        let host = Some(Arc::new(Clock { hours_since_1970 }) as Arc<dyn Host>);
        cached(&file, &cache, Request { host, ..select([path(path_text, "timestamp")]) })
    };
    assert_eq!([at(23, "$.t"), at(25, "$.t")], [(hours(10), false), (hours(34), false)]);
    // Midnight is that of the text's own zone.
    assert_eq!([at(11, "$.z"), at(13, "$.z")], [(hours(-2), false), (hours(22), false)]);
    assert_eq!([at(23, "$.d"), at(25, "$.d")], [(hours(24), false), (hours(24), true)]);
}

#[test]
fn each_type_and_zone_has_its_own_entry() {
    let (file, _) = write_json(&[r#"{"d":"1970-01-02"}"#], "");
    let cache = Arc::default();
    for is_cached in [false, true] {
        for (type_name, zone, value) in [
            ("timestamp", "UTC", hours(24)),
            ("timestamp", "+01:00", hours(23)),
            ("timestamp_ntz", "+01:00", hours(24)),
            ("date", "UTC", "1970-01-02".to_owned()),
            ("int", "UTC", "NULL".to_owned()),
        ] {
            let request = Request { zone: zone.to_owned(), ..select([path("$.d", type_name)]) };
            assert_eq!(cached(&file, &cache, request), (value, is_cached));
        }
    }
}
