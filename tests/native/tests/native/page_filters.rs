//! The lookup of ids, which page filters narrow to a few pages.

use bytes::Bytes;
use varve_parquet::read::{FilterSpec, Op};
use varve_parquet::write::Options;
use varve_tests::{PAYLOAD, json_options};
use varve_variant::Scalar;

use crate::support::*;

const ROWS: usize = 120_000;

fn key(row: usize) -> String {
    let mixed = (row as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    format!("{:016x}", (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9))
}

/// Two row groups of 60 pages, in which `k` has some JSON.
fn file(rows: usize, is_asked: bool, json: impl Fn(usize) -> String) -> Bytes {
    let mut options =
        Options { row_group_rows: ROWS as i64 / 2, page_rows: 1000, ..json_options("k string") };
    if is_asked {
        options.column_options.entry(PAYLOAD.to_owned()).or_default().bloom_filter_paths =
            vec!["k".to_owned()];
    }
    let lines: Vec<_> = (0..rows).map(|row| format!(r#"{{"k":{}}}"#, json(row))).collect();
    write_json_with(&lines, options).0
}

fn quoted(text: String) -> String {
    format!("\"{text}\"")
}

fn is_in(keys: &[&str]) -> FilterSpec {
    let keys: Vec<_> = keys.iter().map(|key| Scalar::String(key.as_bytes())).collect();
    test(path("$.k", "string"), Op::In, &keys)
}

/// Where the first filter starts, if there is one.
fn first_filter(file: &Bytes) -> Option<usize> {
    let entries = footer(file).file_metadata().key_value_metadata()?.clone();
    let places = entries.into_iter().find(|entry| entry.key == "varve.page-filters")?.value?;
    places.split(':').nth(2)?.parse().ok()
}

#[test]
fn a_lookup_reads_a_few_pages_and_finds_every_row() {
    let file = file(ROWS, false, |row| match row {
        5000..7000 => "null".to_owned(),
        70_000 => "12345".to_owned(),
        100_000 => quoted(key(3)),
        _ => quoted(key(row)),
    });
    assert_eq!(read_stock(&file).num_rows(), ROWS);
    for row in (0..ROWS).step_by(997).filter(|row| !(5000..7000).contains(row)) {
        let (ids, profile) = matching(&file, is_in(&[&key(row)]));
        assert_eq!(ids, [row.to_string()]);
        assert!(profile.pages_read < 40, "{profile:?}");
    }
    assert_eq!(matching(&file, is_in(&[&key(3), &key(ROWS - 1)])).0, ["3", "100000", "119999"]);
    assert_eq!(matching(&file, is_in(&["12345"])).0, ["70000"]);
    assert_eq!(matching(&file, is_in(&[&key(ROWS)])).0, [""; 0]);
    assert_eq!(matching(&file, combine(Op::Not, vec![is_in(&[&key(3)])])).0.len(), ROWS - 2002);
}

#[test]
fn a_damaged_filter_rules_nothing_out() {
    let file = file(ROWS, false, |row| quoted(key(row)));
    let second_group = footer(&file).row_group(1).column(0).byte_range().0 as usize;
    let mut damaged = file.to_vec();
    damaged[first_filter(&file).unwrap()..second_group].fill(0);
    assert_eq!(matching(&damaged.into(), is_in(&[&key(4321)])).0, ["4321"]);
}

#[test]
fn only_many_random_ids_get_a_filter_unless_it_is_asked_for() {
    let uneven = |row| quoted(key(row / 2) + &"x".repeat(row / 2 % 3));
    assert_eq!(first_filter(&file(10_000, false, |row| quoted(key(row)))), None);
    assert_eq!(first_filter(&file(ROWS, false, |row| quoted(format!("{row:016}")))), None);
    assert_eq!(first_filter(&file(ROWS, false, uneven)), None);

    let (ids, profile) = matching(&file(ROWS, true, uneven), is_in(&[&key(300)]));
    assert_eq!(ids, ["600", "601"]);
    assert!(profile.pages_read < 20, "{profile:?}");
}
