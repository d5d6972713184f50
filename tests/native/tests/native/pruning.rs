use varve_parquet::literal::Literal;
use varve_parquet::read::{Op, PathBounds, Request, TermSpec, might_match};
use varve_parquet::write::Options;
use varve_tests::{PAYLOAD, json_options, scan, select};
use varve_variant::Scalar;
use varve_variant::extract::Mode;

use crate::support::*;

fn text(text: &str) -> Scalar<'_> {
    Scalar::String(text.as_bytes())
}

/// Four row groups of ten pages. Only `n` is in order.
fn events(dictionary: bool) -> bytes::Bytes {
    let line = |row: usize| {
        format!(
            r#"{{"n":{row},"tag":"{}","rest":{{"x":{row},"y":1}}}}"#,
            if row == 2500 { "m" } else { ["a", "z"][row % 2] }
        )
    };
    let mut options = Options {
        row_group_rows: 1000,
        page_rows: 100,
        dictionary,
        ..json_options("n bigint, tag string")
    };
    if !dictionary {
        options.column_options.entry(PAYLOAD.to_owned()).or_default().bloom_filter_paths =
            vec!["tag".to_owned()];
    }
    write_json_with(&(0..4000).map(line).collect::<Vec<_>>(), options).0
}

#[test]
fn statistics_skip_row_groups_and_the_page_index_skips_pages() {
    let (ids, profile) =
        matching(&events(true), test(path("$.n", "int"), Op::In, &[Scalar::int(1234)]));
    assert_eq!(ids, ["1234"]);
    assert_eq!((profile.row_groups_skipped, profile.pages_read, profile.pages_skipped), (3, 2, 18));
}

#[test]
fn dictionaries_and_bloom_filters_skip_what_bounds_cannot() {
    for dictionary in [true, false] {
        let (ids, profile) =
            matching(&events(dictionary), test(path("$.tag", "string"), Op::In, &[text("m")]));
        assert_eq!((ids, profile.row_groups_skipped), (vec!["2500".to_owned()], 3));
    }
}

#[test]
fn only_the_rows_that_pass_are_rebuilt() {
    let request = Request {
        filter: Some(test(path("$.tag", "string"), Op::In, &[text("m")])),
        ..select([TermSpec::column(PAYLOAD)])
    };
    let (columns, profile) = try_read(&events(true), request).unwrap();
    assert_eq!(columns[0], [r#"{"n":2500,"rest":{"x":2500,"y":1},"tag":"m"}"#]);
    assert_eq!(profile.rows.rows_rebuilt, 1);
}

#[test]
fn the_profile_tells_leaves_from_seeks() {
    let profile = scan(
        &events(true),
        select([path("$.n", "bigint"), path("$.rest.x", "int"), path("$.rest.y", "int")]),
        drop,
    )
    .unwrap();
    assert_eq!(
        (profile.columns_as_leaf, profile.columns_with_residual, profile.columns_whole),
        (4, 8, 0)
    );
    assert_eq!(
        (
            profile.rows.rows_from_leaf,
            profile.rows.rows_sought,
            profile.rows.rows_with_reused_prefix
        ),
        (4000, 4000, 4000)
    );
}

#[test]
fn a_row_in_a_fallback_is_not_pruned() {
    let (file, _) = write_json(&[r#"{"a":3}"#, r#"{"a":5000}"#], "a tinyint");
    assert_eq!(matching(&file, test(path("$.a", "bigint"), Op::Gt, &[Scalar::int(100)])).0, ["1"]);
}

#[test]
fn a_cast_that_changes_order_is_not_pruned_by() {
    let (file, _) = write_json(&["9", "10", "100"], "$ int");
    assert_eq!(matching(&file, test(path("$", "string"), Op::Lt, &[text("2")])).0, ["1", "2"]);
}

#[test]
fn the_column_itself_is_not_null_wherever_it_has_a_value() {
    let (file, _) = write_json(&["{}", "NULL", "null", r#"{"b":1}"#], "a int");
    let is_null = test(TermSpec::column(PAYLOAD), Op::IsNull, &[]);
    let (ids, profile) = matching(&file, combine(Op::Not, vec![is_null.clone()]));
    assert_eq!(ids, ["0", "2", "3"]);
    assert_eq!((profile.rows.rows_rebuilt, profile.pages_read), (0, 2));
    assert_eq!(matching(&file, is_null).0, ["1"]);
}

#[test]
fn nan_is_above_every_bound() {
    let (file, _) = write_scalars(&[Scalar::Double(f64::NAN), Scalar::Double(2.0)], "$ double");
    let request = Request {
        filter: Some(test(path("$", "double"), Op::Gt, &[Scalar::int(5)])),
        ..select([path("$", "double")])
    };
    assert_eq!(try_read(&file, request).unwrap().0, [["NaN"]]);
}

#[test]
fn a_files_bounds_rule_it_out_only_where_no_cast_could_fail() {
    let with = |type_name, upper| {
        let failed = combine(
            Op::Not,
            vec![test(
                TermSpec { mode: Mode::Failures, ..path("$.a", type_name) },
                Op::IsNull,
                &[],
            )],
        );
        let filter =
            combine(Op::Or, vec![test(path("$.a", type_name), Op::Lt, &[Scalar::int(0)]), failed]);
        let bounds = PathBounds {
            term: path("$['a']", "bigint"),
            lower: Some(Literal::new(Scalar::int(1))),
            upper: Some(Literal::new(Scalar::int(upper))),
        };
        might_match(&Request { filter: Some(filter), ..Request::default() }, &[bounds]).unwrap()
    };
    assert_eq!(
        [with("bigint", 1000), with("tinyint", 100), with("tinyint", 1000)],
        [false, false, true]
    );
}

#[test]
fn a_limit_stops_the_read_and_bytes_bound_a_batch() {
    let profile =
        scan(&events(true), Request { limit: Some(5), ..select([path("$.n", "bigint")]) }, drop)
            .unwrap();
    assert_eq!((profile.rows_returned, profile.pages_read), (5, 1));

    let (file, _) = write_json_with(
        &vec![format!("\"{}\"", "x".repeat(100_000)); 300],
        json_options("$ string"),
    );
    let mut sizes = Vec::new();
    scan(&file, Request { batch_bytes: 2_000_000, ..select([path("$", "string")]) }, |batch| {
        sizes.push(batch.rows)
    })
    .unwrap();
    assert_eq!((sizes.iter().sum::<usize>(), sizes.iter().max()), (300, Some(&19)));
}

#[test]
fn a_filter_or_a_count_that_reads_no_leaf_still_fills_its_batches() {
    let is_there = combine(Op::Not, vec![test(TermSpec::column(PAYLOAD), Op::IsNull, &[])]);
    for request in [select([]), Request { filter: Some(is_there), ..select([path("$.n", "int")]) }]
    {
        let mut sizes = Vec::new();
        scan(&events(true), request, |batch| sizes.push(batch.rows)).unwrap();
        assert_eq!(sizes, [1000; 4]);
    }
}
