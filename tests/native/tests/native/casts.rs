//! Spark itself is the reference for casts, in the cross-engine tests. These pin the layouts,
//! the errors, and the types that Spark lacks.

use varve_parquet::read::{Request, TermSpec};
use varve_tests::select;
use varve_variant::extract::Mode;

use crate::support::*;

#[test]
fn an_overflow_is_null_an_error_or_a_failure_in_its_row() {
    for paths in ["", "a bigint", "a int"] {
        let (file, _) = write_json(&[r#"{"a":1}"#, r#"{"a":5000000000}"#], paths);
        let with = |mode| TermSpec { mode, ..path("$.a", "int") };
        assert_eq!(read(&file, with(Mode::Try)), ["1", "NULL"]);
        assert_eq!(read(&file, with(Mode::Failures)), ["NULL", "5000000000"]);
        let error = try_read(&file, select([with(Mode::Strict)])).unwrap_err();
        assert_eq!(
            error.to_string(),
            "the file: column payload, row 1: can't cast 5000000000 at $.a to int"
        );
    }
}

#[test]
fn text_does_not_depend_on_the_layout() {
    for paths in ["", "$ decimal(9,2)", "$ decimal(38,10)"] {
        assert_eq!(
            read(&write_json(&["2.50", "100", "-0.05"], paths).0, path("$", "string")),
            ["2.5", "100", "-0.05"]
        );
    }
}

#[test]
fn strings_become_times_in_the_requests_zone() {
    let cases = [
        ("2026-03-08 02:30:00", "timestamp", "1772965800000000"),
        ("2026-11-01T01:30:00", "timestamp", "1793521800000000"),
        ("1970-01-01 00:00:01.123456789+01", "timestamp_ns", "-3598876543211"),
        ("1970-01-02 00:00:00 Asia/Tokyo", "timestamp_ntz", "86400000000"),
        ("2026-02-30", "date", "NULL"),
        ("12:34:56.5", "time", "12:34:56.500"),
        ("00010203-0405-0607-0809-0a0b0c0d0e0f", "uuid", "000102030405060708090a0b0c0d0e0f"),
    ];
    for (text, type_name, expected) in cases {
        let (file, _) = write_json(&[&format!("{text:?}")], "*");
        let request =
            Request { zone: "America/Los_Angeles".to_owned(), ..select([path("$", type_name)]) };
        assert_eq!(try_read(&file, request).unwrap().0, [[expected]], "{text}");
    }
}
