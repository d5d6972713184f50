use varve_parquet::write::{Options, Shredding};
use varve_tests::{PAYLOAD, json_batches, json_options, write};

use crate::support::*;

fn inferred_with(rows: usize, shredding: Shredding, line: impl Fn(usize) -> String) -> String {
    let lines: Vec<_> = (0..rows).map(line).collect();
    write_json_with(&lines, Options { default_shredding: shredding, ..json_options("") })
        .1
        .shredding[PAYLOAD]
        .clone()
}

fn inferred(line: impl Fn(usize) -> String) -> String {
    inferred_with(200, Shredding::of("*"), line)
}

#[test]
fn numbers_widen_without_loss() {
    let line = |row: usize| {
        format!(
            r#"{{"big":{},"int":{row},"mixed":{}}}"#,
            ["1", "12345678901234567890", "22345678901234567890"][row % 3],
            ["1", "2.5", "300.125"][row % 3]
        )
    };
    assert_eq!(inferred(line), "$.big decimal(38,0), $.int bigint, $.mixed decimal(18,3)");
}

#[test]
fn a_field_is_typed_if_it_is_mostly_one_type() {
    let line = |row: usize| {
        format!(
            r#"{{"mostly":{},"split":{}}}"#,
            if row.is_multiple_of(10) { r#""unknown""# } else { "1" },
            ["1", "true"][row % 2]
        )
    };
    assert_eq!(inferred(line), "$.mostly bigint, $.split variant");
}

#[test]
fn maps_and_rare_keys_stay_unshredded() {
    let line = |row: usize| {
        format!(
            r#"{{"map":{{"k{row}":1,"j{}":2}},"{}":1}}"#,
            row % 90,
            if row == 7 { "rare" } else { "usual" }
        )
    };
    assert_eq!(inferred(line), "$.map variant, $.usual bigint");
}

#[test]
fn of_keys_that_differ_only_in_case_one_is_shredded() {
    assert_eq!(
        inferred(|row| if row % 4 == 0 { r#"{"Id":1,"id":2}"# } else { r#"{"id":2}"# }.to_owned()),
        "$.id bigint"
    );
}

#[test]
fn limits_keep_the_most_frequent_and_the_shallowest() {
    let line = |row: usize| {
        format!(
            r#"{{{}"deep":{{"er":{{"est":1}}}},"top":[1]}}"#,
            if row.is_multiple_of(2) { r#""half":1,"# } else { "" }
        )
    };
    let with = |shredding| inferred_with(100, shredding, line);
    assert_eq!(
        with(Shredding { max_width: Some(2), ..Shredding::of("*") }),
        "$.deep.er.est bigint, $.top[*] bigint"
    );
    assert_eq!(
        with(Shredding { max_depth: Some(2), ..Shredding::of("*") }),
        "$.deep.er variant, $.half bigint, $.top[*] bigint"
    );
    assert_eq!(
        with(Shredding { min_frequency: Some(0.6), ..Shredding::of("*") }),
        "$.deep.er.est bigint, $.top[*] bigint"
    );
    assert_eq!(
        with(Shredding::of("half string, new date, *")),
        "$.deep.er.est bigint, $.half string, $.new date, $.top[*] bigint"
    );
}

#[test]
fn the_sample_is_the_first_rows_however_they_are_batched() {
    let lines: Vec<_> =
        (0..400).map(|row| if row < 100 { r#"{"early":1}"# } else { r#"{"late":1}"# }).collect();
    for rows in [1, 33, 400] {
        let options = Options {
            default_shredding: Shredding { sample_rows: Some(100), ..Shredding::of("*") },
            ..json_options("")
        };
        let (file, summary) =
            write(&json_batches(lines.iter().copied().map(Some), rows), options).unwrap();
        assert_eq!(summary.shredding[PAYLOAD], "$.early bigint");
        assert_eq!(read(&file, path("$", "variant")), lines);
    }
}

#[test]
fn an_integer_stays_an_integer_and_a_decimal_a_decimal() {
    let stored = |lines: &[&str], paths| {
        let (file, summary) = write_json(lines, paths);
        let is_integer = |row: Option<Encoded>| matches!(row.unwrap().1[0] >> 2, 3..=6);
        let rows = encoded_rows(&read_array(&file, path("$.x", "variant")));
        (summary.shredding[PAYLOAD].clone(), rows.into_iter().map(is_integer).collect::<Vec<_>>())
    };
    let decimals = [r#"{"x":7}"#, r#"{"x":2.5}"#, r#"{"x":3.00}"#];

    assert_eq!(stored(&decimals, "*"), ("$.x decimal(18,2)".to_owned(), vec![true, false, false]));
    for pinned in ["x decimal(9,2), *", "x decimal(38,0)", "x tinyint", "$.x bigint", "x double"] {
        assert_eq!(stored(&decimals, pinned).1, [true, false, false], "{pinned}");
    }
    assert_eq!(
        stored(&[r#"{"x":7}"#, r#"{"x":8}"#, r#"{"x":9.0}"#], "*"),
        ("$.x bigint".to_owned(), vec![true, true, false])
    );
}

#[test]
fn a_path_whose_integers_give_way_to_decimals_is_shredded_anew() {
    let line = |row: usize| format!(r#"{{"x":{row}{}}}"#, if row < 5000 { "" } else { ".5" });
    let lines: Vec<_> = (0..30_000).map(line).collect();
    let (file, summary) = write_json_with(&lines, json_options("*"));
    assert_eq!(summary.shredding[PAYLOAD], "$.x decimal(18,1)");
    let rows = encoded_rows(&read_array(&file, path("$.x", "variant")));
    let integers = rows.into_iter().flatten().filter(|row| matches!(row.1[0] >> 2, 3..=6));
    assert_eq!(integers.count(), 5000);
}

#[test]
fn a_pin_or_a_bloom_filter_that_does_nothing_is_reported() {
    let mut options = varve_tests::json_options("ts timestamp, n bigint, absent string");
    let paths = varve_parquet::write::ColumnOptions {
        bloom_filter_paths: vec!["n, other".to_owned()],
        ..Default::default()
    };
    options.column_options.insert(varve_tests::PAYLOAD.to_owned(), paths);

    let warnings = write_json_with(&[r#"{"ts":"2026-01-01","n":1,"other":2}"#], options).1.warnings;
    assert_eq!(warnings.len(), 2);
    assert!(warnings[0].starts_with("$.ts in payload is shredded as timestamp, and none of its"));
    assert!(warnings[1].starts_with("$.other in payload has no bloom filter"));
}

/// One in 300 rows is rare, and each has some of a hundred other keys.
fn wide_line(row: usize) -> String {
    let rare = if row % 300 == 5 { r#""rare":true,"# } else { "" };
    let keys = (0..20).map(|key| format!(r#""o{}":{{"k{}":{row}}}"#, key, (row * 7 + key) % 5));
    format!(r#"{{{rare}"inner":{{{}}}}}"#, keys.collect::<Vec<_>>().join(","))
}

#[test]
fn a_small_file_stays_narrow_and_a_large_one_affords_rare_paths() {
    let paths = |rows| inferred_with(rows, Shredding::of("*"), wide_line).split(", ").count();
    assert!(paths(100) < 25 && paths(20_000) > 50, "{} and {}", paths(100), paths(20_000));
    let line = |row: usize| format!(r#"{{"{}":1}}"#, if row % 300 == 5 { "rare" } else { "usual" });
    assert_eq!(inferred_with(3000, Shredding::of("*"), line), "$.usual bigint");
    assert_eq!(inferred_with(70_000, Shredding::of("*"), line), "$.rare bigint, $.usual bigint");
}

#[test]
fn first_rows_that_are_unlike_the_rest_are_shredded_anew() {
    let line = |row| match row {
        _ if row % 1000 == 999 => None,
        ..5000 => Some(format!(r#"{{"early":[{row}],"x":"text"}}"#)),
        _ => Some(format!(r#"{{"late":{{"a":"{row}"}},"x":{row}}}"#)),
    };
    // The first ends within a stage, and the second after a review.
    for rows in [16_000, 40_000] {
        let lines: Vec<_> = (0..rows).map(line).collect();
        let files = [(77, 1), (rows, 1), (5000, 2)].map(|(batch_rows, threads)| {
            let batches = json_batches(lines.iter().map(Option::as_deref), batch_rows);
            write(&batches, Options { threads, ..json_options("*") }).unwrap()
        });
        for (file, summary) in &files {
            assert_eq!(
                summary.shredding[PAYLOAD],
                "$.early[*] bigint, $.late.a string, $.x bigint"
            );
            let texts = lines.iter().map(|line| line.as_deref().unwrap_or("NULL"));
            assert!(read(file, path("$", "variant")).iter().eq(texts));
            let ids = (0..rows).map(|row| row.to_string());
            assert!(read(file, varve_parquet::read::TermSpec::column("id")).into_iter().eq(ids));
        }
    }
}

#[test]
fn the_rows_of_the_sample_are_stored_as_later_ones_are() {
    let lines = [Some(r#"{"z":1,"m":{"y":2,"b":3},"a":4}"#); 6000];
    let file = |rows| write(&json_batches(lines, rows), json_options("*")).unwrap().0;
    assert_eq!(file(100), file(6000));
}
