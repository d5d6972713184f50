use std::collections::BTreeMap;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, Int64Array};
use varve_parquet::literal::Literal;
use varve_parquet::read::{AggregateKind, FileScan, PartialAggregate, Request, TermSpec};
use varve_parquet::schema::{Column, Kind, LeafType};
use varve_parquet::write::Options;
use varve_tests::{batch, scan, scan_with, select, write};
use varve_variant::cast::ScalarBuilder;
use varve_variant::{Decimal, Scalar, ScalarType, Timestamp};

use crate::support::*;

/// Each key's count and sum, and the rows that the reader returned for them.
fn aggregated(rows: usize, key: impl Fn(usize) -> usize) -> (BTreeMap<String, (i64, i64)>, u64) {
    let lines: Vec<_> =
        (0..rows).map(|row| format!(r#"{{"k":"{}","n":{row}}}"#, key(row))).collect();
    let (file, _) = write_json_with(&lines, varve_tests::json_options("k string, n bigint"));
    let term = |path_text, type_name, kind| TermSpec {
        aggregate: Some(PartialAggregate { kind, ..PartialAggregate::default() }),
        ..path(path_text, type_name)
    };
    let request = select([
        term("$.k", "string", AggregateKind::Key),
        term("$.n", "bigint", AggregateKind::Rows),
        term("$.n", "bigint", AggregateKind::Sum),
    ]);
    let mut groups = BTreeMap::new();
    let profile = scan(&file, request, |batch| {
        let [keys, counts, sums] = [0, 1, 2].map(|column| as_texts(&batch.columns[column]));
        for ((key, count), sum) in keys.into_iter().zip(counts).zip(sums) {
            let totals: &mut (i64, i64) = groups.entry(key).or_default();
            totals.0 += count.parse::<i64>().unwrap();
            totals.1 += sum.parse::<i64>().unwrap();
        }
    });
    (groups, profile.unwrap().rows_returned)
}

#[test]
fn few_groups_are_aggregated_across_batches() {
    let (groups, returned) = aggregated(30_000, |row| row % 3);
    assert_eq!(returned, 3);
    assert_eq!(groups["1"], (10_000, (1..30_000).step_by(3).sum()));
}

#[test]
fn with_many_groups_it_gives_up_and_passes_rows_on() {
    let (groups, returned) = aggregated(400_000, |row| row.min(300_000));
    assert_eq!(returned, 400_000);
    assert_eq!(groups.len(), 300_001);
    assert_eq!(groups["300000"], (100_000, (300_000..400_000).sum()));
}

/// Each type of a table's column, with a lesser and a greater value.
fn every_type() -> Vec<(&'static str, [Scalar<'static>; 2])> {
    let ints = [-3, 100].map(Scalar::int);
    let decimals = [-150, 275].map(|unscaled| Scalar::decimal(Decimal::new(unscaled, 2), 5));
    let times = [1000, 86_399_000_000].map(Scalar::Time);
    let instants = |nanos, utc| {
        [-2_000_000, 5_000_000].map(|ticks| Scalar::Timestamp(Timestamp { ticks, nanos, utc }))
    };
    let bytes = [b"\x01bc", b"\xfebc"].map(|bytes| Scalar::Binary(bytes));
    vec![
        ("boolean", [false, true].map(Scalar::Boolean)),
        ("tinyint", ints),
        ("smallint", ints),
        ("int", ints),
        ("bigint", ints),
        ("float", [-1.5, 2.0].map(Scalar::Float)),
        ("double", [-1.5, 2.0].map(Scalar::Double)),
        ("decimal(9,2)", decimals),
        ("decimal(38,2)", decimals),
        ("date", [-1, 20_000].map(Scalar::Date)),
        ("time", times),
        ("time_ms", times),
        ("timestamp", instants(false, true)),
        ("timestamp_ntz", instants(false, false)),
        ("timestamp_ns", instants(true, true)),
        ("timestamp_ms", instants(false, true)),
        ("timestamp_ntz_ms", instants(false, false)),
        ("timestamp_int96", instants(true, true)),
        ("string", [Scalar::String(b"a"), Scalar::String(b"b")]),
        ("binary", bytes),
        ("fixed(3)", bytes),
        ("uuid", [Scalar::Uuid(&[1; 16]), Scalar::Uuid(&[0xfe; 16])]),
    ]
}

fn array_of(scalar_type: ScalarType, values: &[Scalar<'_>]) -> ArrayRef {
    let mut builder = ScalarBuilder::new(scalar_type, values.len());
    values.iter().for_each(|value| builder.push(*value));
    builder.finish().unwrap()
}

/// The reader checks each batch against its schema, and this compares the arrays, types and all.
#[test]
fn keys_and_totals_of_every_type_are_arrays_of_that_type() {
    for (name, [low, high]) in every_type() {
        let leaf: LeafType = name.parse().unwrap();
        let wide = array_of(leaf.scalar_type(), &[high, Scalar::Null, low, high]);
        let expected =
            |values: &[Scalar<'_>]| leaf.narrow(array_of(leaf.scalar_type(), values)).unwrap();
        let column = Column::new("c", None, Kind::Leaf(leaf.clone()), true, Vec::new());
        let group = Column::new("g", None, Kind::Leaf("bigint".parse().unwrap()), true, Vec::new());
        let input = batch(vec![("g", Arc::new(Int64Array::from(vec![1, 2, 1, 1]))), ("c", wide)]);
        let stored = |leaf: LeafType| {
            let columns =
                Some(vec![group.clone(), Column { kind: Kind::Leaf(leaf), ..column.clone() }]);
            write(std::slice::from_ref(&input), Options { columns, ..Options::default() })
                .unwrap()
                .0
        };
        // The file may have a finer unit than the table.
        for file in [stored(leaf.clone()), stored(LeafType::Scalar(leaf.scalar_type()))] {
            let aggregated = |column: &Column, terms: &[(&str, AggregateKind)], pruning| {
                let terms = terms.iter().map(|(name, kind)| TermSpec {
                    aggregate: Some(PartialAggregate {
                        kind: *kind,
                        ..PartialAggregate::default()
                    }),
                    ..TermSpec::column(name)
                });
                let columns = Some(vec![group.clone(), column.clone()]);
                let (request, mut last) = (Request { pruning, ..select(terms) }, None);
                let table = FileScan { columns, ..FileScan::default() };
                scan_with(&file, request, table, |mut batch| last = batch.columns.pop()).unwrap();
                last.unwrap().to_data()
            };
            let check = |column: &Column,
                         terms: &[(&str, AggregateKind)],
                         values: &[Scalar<'_>]| {
                for pruning in [true, false] {
                    let expected = expected(values).to_data();
                    assert_eq!(aggregated(column, terms, pruning), expected, "{name} {terms:?}");
                }
            };
            let by_group = |kind| [("g", AggregateKind::Key), ("c", kind)];
            check(&column, &[("c", AggregateKind::Key)], &[Scalar::Null, high, low]);
            check(&column, &[("c", AggregateKind::Min)], &[low]);
            check(&column, &[("c", AggregateKind::Max)], &[high]);
            check(&column, &by_group(AggregateKind::Min), &[low, Scalar::Null]);
            check(&column, &by_group(AggregateKind::First), &[high, Scalar::Null]);

            let constant = Column { constant: Some(Literal::new(low)), ..column.clone() };
            check(&constant, &[("c", AggregateKind::Max)], &[low]);
            let missing = Column { file_names: Some(Vec::new()), ..column.clone() };
            check(&missing, &by_group(AggregateKind::Max), &[Scalar::Null; 2]);
        }
    }
}
