use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryArray, Float64Array};
use parquet::basic::{ColumnOrder, SortOrder};
use varve_parquet::literal::Literal;
use varve_parquet::write::{Options, Stats, Summary};
use varve_tests::{batch, json_options, write};
use varve_variant::Scalar;

use crate::support::*;

fn of_path<'a>(summary: &'a Summary, path: &str) -> &'a Stats {
    summary.stats.iter().find(|stats| stats.shredded_path.as_deref() == Some(path)).unwrap()
}

fn bounds(stats: &Stats) -> [Option<Scalar<'_>>; 2] {
    [&stats.lower, &stats.upper].map(|bound| bound.as_ref().map(Literal::get))
}

fn footer_bounds(values: ArrayRef, statistics_bytes: i64) -> [Option<Vec<u8>>; 2] {
    let (file, _) =
        write(&[batch(vec![("c", values)])], Options { statistics_bytes, ..Options::default() })
            .unwrap();
    let statistics = footer(&file).row_group(0).column(0).statistics().unwrap().clone();
    [statistics.min_bytes_opt(), statistics.max_bytes_opt()].map(|bytes| bytes.map(<[u8]>::to_vec))
}

#[test]
fn the_summary_matches_the_footer() {
    let lines: Vec<_> = (0..1000)
        .map(|row| if row % 10 == 0 { "NULL".to_owned() } else { format!(r#"{{"n":{row}}}"#) })
        .collect();
    let (file, summary) =
        write_json_with(&lines, Options { row_group_rows: 400, ..json_options("*") });
    let footer = footer(&file);
    assert_eq!((summary.length, summary.rows), (file.len() as u64, 1000));
    assert_eq!(
        summary.split_offsets,
        footer.row_groups().iter().map(|group| group.column(0).byte_range().0).collect::<Vec<_>>()
    );
    let all_bytes: i64 = footer.row_groups().iter().map(|group| group.compressed_size()).sum();
    assert_eq!(summary.stats[0].bytes + summary.stats[1].bytes, all_bytes as u64);
    assert_eq!(
        (
            summary.stats[1].type_name.as_str(),
            summary.stats[1].value_count,
            summary.stats[1].null_count
        ),
        ("variant", 1000, 100)
    );
    assert_eq!(
        bounds(of_path(&summary, "$.n")),
        [1, 999].map(|value| Some(Scalar::Int { value, bytes: 8 }))
    );
}

#[test]
fn string_bounds_merge_in_byte_order() {
    let (_, summary) = write_json_with(
        &["\"\u{10000}\"", "\"\u{e000}\""],
        Options { row_group_rows: 1, ..json_options("$ string") },
    );
    assert_eq!(
        bounds(of_path(&summary, "$")),
        ["\u{e000}", "\u{10000}"].map(|text| Some(Scalar::String(text.as_bytes())))
    );
}

#[test]
fn a_truncated_upper_bound_is_rounded_up_or_left_out() {
    let binary = |bytes: [u8; 24]| Arc::new(BinaryArray::from_iter_values([bytes])) as ArrayRef;
    let mut carries = [0xff; 24];
    carries[0] = 7;
    assert_eq!(footer_bounds(binary([1; 24]), 2), [Some(vec![1, 1]), Some(vec![1, 2])]);
    assert_eq!(footer_bounds(binary(carries), 16)[1], Some(vec![8]));
    assert_eq!(footer_bounds(binary([0xff; 24]), 16)[1], None);
    assert_eq!(
        footer_bounds(strings(&["a\u{d7ff}éé"]), 5),
        ["a\u{d7ff}", "a\u{e000}"].map(|text| Some(text.into()))
    );
}

#[test]
fn a_fallback_in_use_takes_a_paths_bounds_and_a_variant_null_does_not() {
    let (_, summary) = write_json(&[r#"{"a":3,"b":3}"#, r#"{"a":"x","b":null}"#], "a int, b int");
    assert_eq!(
        (bounds(of_path(&summary, "$.a")), of_path(&summary, "$.a").fallback_count),
        ([None, None], 1)
    );
    assert_eq!(bounds(of_path(&summary, "$.b")), [Some(Scalar::Int { value: 3, bytes: 8 }); 2]);
}

#[test]
fn a_chunk_with_nan_has_no_footer_bounds() {
    let floats = |values: &[f64]| Arc::new(Float64Array::from(values.to_vec())) as ArrayRef;
    assert_eq!(footer_bounds(floats(&[f64::NAN, 2.0]), 64), [None, None]);
    assert_eq!(
        footer_bounds(floats(&[0.0]), 64),
        [-0.0f64, 0.0].map(|zero| Some(zero.to_le_bytes().to_vec()))
    );
    let (file, summary) =
        write(&[batch(vec![("f", floats(&[f64::NAN, 2.0, -1.0]))])], Options::default()).unwrap();
    assert_eq!(
        (bounds(&summary.stats[0]), summary.stats[0].nan_count),
        ([Some(Scalar::Double(-1.0)), Some(Scalar::Double(2.0))], 1)
    );
    assert_eq!(
        footer(&file).file_metadata().column_order(0),
        ColumnOrder::TYPE_DEFINED_ORDER(SortOrder::SIGNED)
    );
}
