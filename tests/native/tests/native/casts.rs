//! Spark itself is the reference for casts, in the cross-engine tests. These pin the layouts,
//! the errors, and the types that Spark lacks.

use arrow::array::AsArray;
use proptest::prelude::*;
use varve_parquet::read::{Form, Request, TermSpec};
use varve_tests::{json_options, select};
use varve_variant::cast::cast;
use varve_variant::extract::Mode;
use varve_variant::text::{Host, Locale, Zone};
use varve_variant::{Decimal, Scalar, ScalarType, Timestamp};

use crate::model::seeded;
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
    #[derive(Debug)]
    struct TwoRegions;
    impl Host for TwoRegions {
        fn region(&self, name: &str) -> Option<Zone> {
            Zone::of_offsets(match name {
                "America/Los_Angeles" => &[-28_800, 1_772_964_000, -25_200, 1_793_523_600, -28_800],
                "Asia/Tokyo" => &[32_400],
                _ => &[],
            })
        }
        fn print_float(&self, _: Scalar<'_>) -> Option<String> {
            None
        }
    }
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
        let request = Request {
            zone: "America/Los_Angeles".to_owned(),
            host: Some(std::sync::Arc::new(TwoRegions)),
            ..select([path("$", type_name)])
        };
        assert_eq!(try_read(&file, request).unwrap().0, [[expected]], "{text}");
    }
}

#[test]
fn values_keep_their_rows_among_nulls_fallbacks_and_repeats() {
    let text = |row: usize, distinct: usize| match row % 7 {
        0 => format!("{row:070}"),
        1 => row.to_string(),
        _ => format!("s{}", row * 31 % distinct),
    };
    for distinct in [3, 1000] {
        let line = |row: usize| match (row % 5, row % 7) {
            (0, _) => "{}".to_owned(),
            (1, _) => r#"{"n":null,"s":null}"#.to_owned(),
            (_, 1) => format!(r#"{{"n":"{row}","s":{row}}}"#),
            _ => format!(r#"{{"n":{row},"s":"{}"}}"#, text(row, distinct)),
        };
        let expected = |value: &dyn Fn(usize) -> String| -> Vec<_> {
            (0..3000).map(|row| if row % 5 < 2 { "NULL".to_owned() } else { value(row) }).collect()
        };
        let lines: Vec<_> = (0..3000).map(line).collect();
        for paths in ["", "n tinyint, s string", "n smallint, s int", "n bigint"] {
            let (file, _) = write_json_with(&lines, json_options(paths));
            for type_name in ["int", "bigint", "decimal(9,0)"] {
                let numbers = read(&file, path("$.n", type_name));
                assert_eq!(numbers, expected(&|row| row.to_string()), "{paths}: {type_name}");
            }
            assert_eq!(read(&file, path("$.s", "string")), expected(&|row| text(row, distinct)));
        }
    }
}

#[test]
fn a_few_strings_from_unshredded_values_come_as_a_small_dictionary() {
    let lines: Vec<_> = (0..3000).map(|row| format!(r#"{{"s":"v{}"}}"#, row % 4)).collect();
    let (file, _) = write_json_with(&lines, json_options(""));
    let term = TermSpec { form: Form::Dictionary, ..path("$.s", "string") };
    assert_eq!(
        as_texts(read_array(&file, term).as_any_dictionary().values()),
        ["v0", "v1", "v2", "v3"]
    );
}

#[test]
fn a_cast_rounds_where_and_as_often_as_spark_does() {
    let last_instant = Timestamp { ticks: 253_402_300_799_999_999, nanos: false, utc: true };
    let (file, _) = write_scalars(&[Scalar::Timestamp(last_instant)], "");
    assert_eq!(read(&file, path("$", "decimal(38,6)")), ["253402300799.999999"]);

    for (text, type_name, expected) in [
        ("0x1.000001000000001p0", "float", "1.0000001"),
        ("0x1.000001p0", "float", "1.0"),
        ("0x1.000003p0", "float", "1.0000002"),
        ("0x1.00000000000008000000000000000000000000001p0", "double", "1.0000000000000002"),
        ("0x1.8p-149", "float", "3e-45"),
        ("0x1p-150", "float", "0.0"),
        ("0x1.0001p-1075", "double", "5e-324"),
        ("-0x1p99999999999", "double", "-inf"),
        ("0x0p99999999999", "double", "0.0"),
        ("0x.p1", "double", "NULL"),
    ] {
        let (file, _) = write_json(&[&format!("{text:?}")], "");
        assert_eq!(read(&file, path("$", type_name)), [expected], "{text}");
    }
}

/// Decimals of any length, and those next to the middle between two floats or two doubles.
fn decimals() -> impl Strategy<Value = Decimal> {
    let any_length = (any::<i128>(), 0u8..=38, 0u8..=38).prop_map(|(digits, precision, scale)| {
        Decimal::new(digits % Decimal::power_of_ten(precision), scale)
    });
    let near_a_tie = (any::<u64>(), prop::sample::select(vec![25, 54]), 0u8..=28, -1i128..=1)
        .prop_map(|(random, bits, scale, off)| {
            let tie = i128::from(random >> (64 - bits) | 1 << (bits - 1) | 1);
            Decimal::new(tie * 5i128.pow(scale.into()) + off, scale)
        });
    prop_oneof![any_length, near_a_tie]
}

proptest! {
    #![proptest_config(seeded(20_000))]

    /// Java's `BigDecimal` converts through its text.
    #[test]
    fn a_decimal_becomes_the_float_and_the_double_that_its_text_does(value in decimals()) {
        let text = format!("{}e-{}", value.unscaled, value.scale);
        let as_text = |target| {
            let (locale, mut scratch) = (Locale::default(), Vec::new());
            format!("{:?}", cast(Scalar::decimal(value, 38), target, &locale, &mut scratch).unwrap())
        };
        prop_assert_eq!(as_text(ScalarType::Double), format!("{:?}", Scalar::Double(text.parse().unwrap())));
        prop_assert_eq!(as_text(ScalarType::Float), format!("{:?}", Scalar::Float(text.parse().unwrap())));
    }
}
