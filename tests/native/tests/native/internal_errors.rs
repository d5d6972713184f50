//! A fault of ours is never called damage, and leaves a place from which another reader can go on.

use varve_parquet::Error;
use varve_parquet::read::{AggregateKind, FileScan, PartialAggregate, Request, TermSpec};
use varve_tests::{json_options, open, scan, select};

use crate::support::*;

fn numbers() -> bytes::Bytes {
    let lines: Vec<_> = (0..30).map(|row| format!(r#"{{"n":{row}}}"#)).collect();
    write_json_with(&lines, json_options("")).0
}

fn in_tens(term: TermSpec) -> Request {
    Request { batch_rows: 10, ..select([term]) }
}

#[test]
fn a_panic_in_one_of_our_files_names_both_places() {
    let request = Request { panics_at_row: Some(15), ..in_tens(path("$.n", "int")) };
    let named = FileScan { name: "the file".to_owned(), ..FileScan::default() };
    let mut reader = open(&numbers(), &request, named).unwrap();
    assert_eq!(reader.next_batch(usize::MAX).unwrap().unwrap().rows, 10);

    let error = reader.next_batch(usize::MAX).unwrap_err();
    assert!(error.is_internal() && !error.is_checksum_failure());
    let start = "the file: row group 0: internal error in Varve: a test asked for a panic at \
                 native/parquet/src/read/window.rs:";
    assert!(error.to_string().strip_prefix(start).is_some_and(|line| line.parse::<u32>().is_ok()));
    assert_eq!(reader.returned_until(), Some(10));
}

#[test]
#[should_panic(expected = "internal error in Varve")]
fn a_test_that_expects_an_error_is_failed_by_an_internal_one() {
    let request = Request { panics_at_row: Some(0), ..in_tens(path("$.n", "int")) };
    let _ = scan(&numbers(), request, drop);
}

#[test]
fn a_batch_that_fails_its_check_is_not_counted_as_returned() {
    let refuse = |_: &_, _| Err::<(), _>(Error::internal("a mismatch"));
    let mut rows = open(&numbers(), &in_tens(path("$.n", "int")), FileScan::default()).unwrap();
    rows.next_batch(usize::MAX).unwrap();
    assert!(rows.export_next(usize::MAX, refuse).is_err());
    assert_eq!(rows.returned_until(), Some(10));

    // All thirty rows are grouped at once, so no position lies between two batches of groups.
    let aggregate =
        Some(PartialAggregate { kind: AggregateKind::Key, ..PartialAggregate::default() });
    let request = in_tens(TermSpec { aggregate, ..path("$.n", "int") });
    let mut groups = open(&numbers(), &request, FileScan::default()).unwrap();
    let positions = [(); 3].map(|()| {
        groups.next_batch(usize::MAX).unwrap().unwrap();
        groups.returned_until()
    });
    assert_eq!(positions, [None, None, Some(30)]);
}
