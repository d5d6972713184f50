//! A batch is bounded by the size of its results, however much larger than the input those are.

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::compute::concat;
use varve_parquet::read::{
    AggregateKind, ColumnRef, Derived, Expr, Op, PartialAggregate, Request, TermSpec,
};
use varve_tests::{json_options, scan, select};
use varve_variant::Scalar;

use crate::support::*;

const ROWS: usize = 120;
const BATCH_BYTES: usize = 256 << 10;

fn nested(path_text: &str, function: Derived, members: Vec<TermSpec>) -> TermSpec {
    let (column, path) = (ColumnRef::Name(varve_tests::PAYLOAD.to_owned()), path_text.to_owned());
    TermSpec::new(Expr::Derive { column, path, function, members, seen: Default::default() })
}

/// `$.q`, and 40 paths that nothing has.
fn members() -> Vec<TermSpec> {
    let names = std::iter::once("q".to_owned()).chain((0..40).map(|index| format!("p{index}")));
    names
        .map(|name| TermSpec { name: Some(name.clone()), ..path(&format!("$.{name}"), "bigint") })
        .collect()
}

/// What a column takes once it is exported.
fn bytes(column: &ArrayRef) -> usize {
    match column.as_list_opt::<i32>() {
        Some(lists) => {
            let (start, end) = (lists.offsets()[0], lists.offsets()[lists.len()]);
            bytes(&lists.values().slice(start as usize, (end - start) as usize))
        }
        None => column.to_data().get_slice_memory_size().unwrap(),
    }
}

/// Checks that small batches hold what large ones do, in both layouts.
fn check(line: impl Fn(usize) -> String, shredding: &str, request: Request) {
    let lines: Vec<_> = (0..ROWS).map(line).collect();
    for paths in ["", shredding] {
        let (file, _) = write_json_with(&lines, json_options(paths));
        let mut parts = Vec::new();
        let large = Request { batch_bytes: 256 << 20, ..request.clone() };
        scan(&file, large, |batch| parts.push(batch.columns)).unwrap();
        let column = |index: usize| {
            concat(
                &parts
                    .iter()
                    .map(|part: &Vec<ArrayRef>| part[index].as_ref())
                    .collect::<Vec<&dyn Array>>(),
            )
            .unwrap()
        };
        let whole: Vec<ArrayRef> = (0..parts[0].len()).map(column).collect();
        assert!(whole.iter().map(bytes).sum::<usize>() > 8 * BATCH_BYTES);

        let mut start = 0;
        let small = Request { batch_bytes: BATCH_BYTES as i64, ..request.clone() };
        scan(&file, small, |batch| {
            let size: usize = batch.columns.iter().map(bytes).sum();
            assert!(size <= 3 * BATCH_BYTES, "{size} bytes when shredded as {paths:?}");
            for (part, all) in batch.columns.iter().zip(&whole) {
                assert!(*part == all.slice(start, batch.rows));
            }
            start += batch.rows;
        })
        .unwrap();
        assert_eq!(start, whole[0].len());
    }
}

/// The later rows are far longer than the first, from which the next batch's size is guessed.
fn elements(row: usize, element: &str) -> String {
    vec![element; if row < 20 { row % 3 } else { 150 }].join(",")
}

fn array_of_objects(row: usize) -> String {
    format!(r#"{{"a":[{}]}}"#, elements(row, &format!(r#"{{"q":{}}}"#, row % 2)))
}

#[test]
fn elements_times_paths() {
    let explode = nested("$.a", Derived::Explode, members());
    check(array_of_objects, "a[].q bigint", select([explode]));

    let structs = nested("$.a", Derived::List, vec![nested("$", Derived::Struct, members())]);
    check(array_of_objects, "a[].q bigint", select([structs]));

    let lists =
        members().into_iter().map(|it| path(&format!("$.a[*].{}", it.name.unwrap()), "bigint"));
    check(array_of_objects, "a[].q bigint", select(lists));
}

#[test]
fn elements_of_elements_times_paths() {
    let line =
        |row| format!(r#"{{"a":[{{"b":[{0}]}},{{"b":[{0}]}}]}}"#, elements(row, r#"{"q":1}"#));
    let inner = nested("$.b", Derived::Explode, members());
    check(line, "a[].b[].q bigint", select([nested("$.a", Derived::Explode, vec![inner])]));
}

#[test]
fn fields_times_paths() {
    let line = |row| {
        let fields: Vec<_> = (0..100).map(|key| format!(r#""k{key}":{{"q":{row}}}"#)).collect();
        format!("{{{}}}", fields.join(","))
    };
    check(line, "k1.q bigint", select([nested("$", Derived::Explode, members())]));
}

#[test]
fn elements_times_a_long_key() {
    let line =
        |row| format!(r#"{{"a":[{}]}}"#, elements(row, &format!(r#"{{"{}":1}}"#, "k".repeat(400))));
    let json = nested("$.a", Derived::Json, Vec::new());
    let keys = nested("$.a", Derived::List, vec![nested("$", Derived::Explode, Vec::new())]);
    for term in [json, path("$.a", "string"), path("$.a[*]", "variant"), keys] {
        check(line, "a[].q bigint", select([term]));
    }
}

#[test]
fn many_terms_of_one_string() {
    for distinct in [2, ROWS] {
        let line = |row| format!(r#"{{"s":"{}{}"}}"#, "x".repeat(1000), row % distinct);
        for type_name in ["string", "binary", "variant"] {
            check(line, "s string", select(vec![path("$.s", type_name); 40]));
        }
    }
}

#[test]
fn a_filter_of_elements_keeps_the_rows_in_order() {
    let tests = members().into_iter().map(|it| {
        test(path(&format!("$.a[*].{}", it.name.unwrap()), "bigint"), Op::In, &[Scalar::int(1)])
    });
    let filter = Some(combine(Op::Any, vec![combine(Op::Or, tests.collect())]));
    let request = Request {
        filter,
        ..select([TermSpec::column("id"), nested("$.a", Derived::Explode, members())])
    };
    check(array_of_objects, "a[].q bigint", request);
}

#[test]
fn a_key_that_is_repeated_for_each_element() {
    let line = |row| format!(r#"{{"s":"{}","a":[{}]}}"#, "x".repeat(1000), elements(row, "{}"));
    let (file, _) = write_json_with(&(0..ROWS).map(line).collect::<Vec<_>>(), json_options(""));
    let aggregate =
        |kind, member| Some(PartialAggregate { kind, member, ..PartialAggregate::default() });
    // A value that is not null in such a column keeps the rows from being grouped.
    let apart =
        TermSpec { aggregate: aggregate(AggregateKind::Apart, None), ..path("$.s", "variant") };
    let positions = TermSpec {
        aggregate: aggregate(AggregateKind::Key, Some(0)),
        ..nested("$.a", Derived::Explode, Vec::new())
    };

    let mut rows = 0;
    scan(
        &file,
        Request { batch_bytes: BATCH_BYTES as i64, ..select([apart, positions]) },
        |batch| {
            assert!(bytes(&batch.columns[0]) <= 3 * BATCH_BYTES);
            rows += batch.rows;
        },
    )
    .unwrap();
    assert_eq!(rows, 19 + 100 * 150);
}

#[test]
fn a_new_path_is_not_lost_with_a_batch_that_was_too_large() {
    let mut lines: Vec<_> = (0..ROWS).map(array_of_objects).collect();
    lines[100] = r#"{"new":1}"#.to_owned();
    let (file, _) = write_json_with(&lines, json_options(""));
    let new_schema = nested("$", Derived::NewSchema, Vec::new());
    let request = select([new_schema, nested("$.a", Derived::Explode, members())]);

    let mut new_rows = Vec::new();
    scan(&file, Request { batch_bytes: 1 << 20, ..request }, |batch| {
        new_rows.extend(as_texts(&batch.columns[0]))
    })
    .unwrap();
    assert_eq!([&new_rows[1], &new_rows[100]], [&lines[1], &lines[100]]);
}

#[test]
fn one_row_that_is_too_large_is_an_error_and_no_bad_row() {
    let (file, _) = write_json(&["{}", &format!(r#"{{"a":[{}0]}}"#, "0,".repeat(100_000))], "");
    let paths = (0..1000).map(|index| path(&format!("$.p{index}"), "bigint"));
    let error =
        scan(&file, select([nested("$.a", Derived::Explode, paths.collect())]), drop).unwrap_err();
    assert!(error.bad_row().is_none() && !error.is_checksum_failure());
    assert!(error.to_string().ends_with("more memory than the limit of 2048 MiB"), "{error}");
}
