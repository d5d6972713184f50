//! Shredded objects and arrays that are rebuilt, printed or exploded.

use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryArray, Int64Array, RecordBatch, StructArray};
use parquet::file::properties::WriterProperties;
use proptest::prelude::*;
use varve_parquet::read::{ColumnRef, Derived, Expr, Request, TermSpec, evaluate};
use varve_parquet::write::Options;
use varve_tests::{PAYLOAD, batch, json_options, select, shredding, write};
use varve_variant::Malformed;
use varve_variant::binary::{KeyOrder, encode};
use varve_variant::extract::Mode;
use varve_variant::shred::Shape;

use crate::model::{Model, canonical, rows, seeded, shapes};
use crate::support::*;

fn derive(function: Derived, at: &str, members: &[TermSpec]) -> TermSpec {
    let named = members.iter().enumerate();
    let named =
        named.map(|(at, member)| TermSpec { name: Some(format!("m{at}")), ..member.clone() });
    TermSpec::new(Expr::Derive {
        column: ColumnRef::Name(PAYLOAD.to_owned()),
        path: at.to_owned(),
        function,
        members: named.collect(),
        seen: Default::default(),
    })
}

/// Terms that need the containers at a path. Their results have no Variants, so they print alike.
fn container_terms(at: &str) -> Vec<TermSpec> {
    let present = |at| TermSpec { mode: Mode::Present, ..path(at, "variant") };
    vec![
        derive(Derived::Json, at, &[]),
        path(at, "string"),
        present(at),
        derive(Derived::Explode, at, &[]),
        derive(
            Derived::Explode,
            at,
            &[path("$.a", "bigint"), present("$.b"), path("$[1]", "string")],
        ),
        derive(Derived::Explode, at, &[derive(Derived::Explode, "$", &[])]),
        derive(Derived::Map, at, &[path("$", "string")]),
        derive(Derived::Map, at, &[path("$", "double")]),
    ]
}

/// One key outside the Basic Multilingual Plane sends its whole batch down a slower route.
fn without_supplementary_keys(value: &mut Model) {
    match value {
        Model::Scalar(_) => {}
        Model::Array(elements) => elements.iter_mut().for_each(without_supplementary_keys),
        Model::Object(fields) => {
            fields.retain(|key, _| key.chars().all(|letter| letter.len_utf16() == 1));
            fields.values_mut().for_each(without_supplementary_keys);
        }
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn containers_give_the_answers_of_their_unshredded_values(
        mut rows in rows(), shape in shapes(), keeps_all_keys in prop::bool::weighted(0.2),
        len in prop_oneof![19 => 1usize..40, 1 => 1025usize..1100], batch_rows in prop_oneof![1i64..20, Just(8192)],
        at in prop::sample::select(vec!["$", "$", "$.a", "$.b", "$.a[0]"]),
    ) {
        prop_assume!(shape != Shape::Untyped);
        if !keeps_all_keys {
            rows.iter_mut().flatten().for_each(without_supplementary_keys);
        }
        let encoded: Vec<_> = rows.iter().cycle().take(len).map(|row| row.as_ref().map(Model::encode)).collect();
        let input = batch(vec![(PAYLOAD, variants(&encoded))]);
        let options = Options { page_rows: 7, compression: "none".to_owned(), ..shredding(&shape.to_string()) };
        let (file, _) = write(std::slice::from_ref(&input), options).unwrap();

        let canonical_rows = |rows: &[Option<Encoded>]| rows.iter().map(|row| row.as_ref().map(canonical)).collect::<Vec<_>>();
        let whole = encoded_rows(&read_array(&file, TermSpec::column(PAYLOAD)));
        prop_assert_eq!(canonical_rows(&whole), canonical_rows(&encoded));

        let request = Request { batch_rows, key_order: KeyOrder::Utf8, ..select(container_terms(at)) };
        let expected = evaluate(&request, None, usize::MAX, &input).unwrap().1.columns;
        prop_assert_eq!(try_read(&file, request).unwrap().0, expected.iter().map(as_texts).collect::<Vec<_>>());
    }
}

#[test]
fn headers_get_the_widths_that_their_counts_ids_and_sizes_need() {
    let line = |fields: usize, text: usize| {
        let object: serde_json::Map<_, _> =
            (0..fields).map(|field| (format!("k{field:03}"), field.into())).collect();
        let list: Vec<_> = (0..fields).collect();
        serde_json::json!({"list": list, "object": object, "texts": ["x".repeat(text), "y"]})
    };
    let sizes = [(0, 0), (3, 63), (254, 64), (255, 250), (256, 65_530), (300, 1 << 24), (1, 1)];
    let lines = sizes.map(|(fields, text)| line(fields, text).to_string());
    for step in [1, 3] {
        let fields = (0..300).step_by(step).map(|field| format!("object.k{field:03} int"));
        let paths =
            format!("list[] int, texts[] string, {}", fields.collect::<Vec<_>>().join(", "));
        let options = Options { compression: "none".to_owned(), ..json_options(&paths) };
        let (file, _) = write_json_with(&lines, options);
        let request = Request { batch_bytes: 1 << 28, ..select([TermSpec::column(PAYLOAD)]) };
        let mut rebuilt = Vec::new();
        let profile = varve_tests::scan(&file, request, |batch| {
            rebuilt.extend(encoded_rows(&batch.columns[0]).iter().flatten().map(canonical));
        });
        assert!(rebuilt.into_iter().eq(lines.iter().map(|line| canonical(&parse(line)))));
        assert_eq!(profile.unwrap().rows.rows_rebuilt, 7);
    }
}

#[test]
fn keys_that_need_escapes_are_printed_with_them() {
    let lines = [r#"{"a":1,"b\"":{"c\n":2},"ä":3}"#, r#"{"a":1,"b":{"c":2}}"#];
    for paths in ["a int", r#"['b"'] variant, ['ä'] int"#] {
        assert_eq!(read(&write_json(&lines, paths).0, derive(Derived::Json, "$", &[])), lines);
    }
}

#[test]
fn the_keys_and_the_presence_of_an_object_are_read_from_few_leaves() {
    let line = r#"{"o":{"p":{"a":1,"b":2,"c":3,"d":[4]},"q":5}}"#;
    let (file, _) = write_json(&[line], "o.p.a int, o.p.b int, o.p.c int, o.p.d[] int, o.q int");
    let pages = |term| try_read(&file, select([term])).unwrap().1.pages_read;
    // Each count includes the metadata's page.
    assert_eq!(pages(path("$.o", "variant")), 6);
    assert_eq!(pages(derive(Derived::Explode, "$.o", &[])), 3);
    assert_eq!(pages(TermSpec { mode: Mode::Present, ..path("$.o", "variant") }), 2);
    assert_eq!(pages(TermSpec { mode: Mode::Failures, ..path("$.o", "string") }), 0);
}

/// One row of a column that shreds the field `b` as a number. The row is `{"b":1}` by default.
#[derive(Clone)]
struct Row {
    keys: Option<&'static str>,
    residual: Option<&'static [u8]>,
    value: Option<&'static [u8]>,
    typed: Option<i64>,
}

const GOOD: Row = Row { keys: Some("abc"), residual: None, value: None, typed: Some(1) };

/// Each letter of a row's `keys` is a key.
fn shredded(rows: &[Row]) -> StructArray {
    let bytes = |part: fn(&Row) -> Option<&'static [u8]>| {
        Arc::new(rows.iter().map(part).collect::<BinaryArray>()) as ArrayRef
    };
    let metadata = rows.iter().map(|row| {
        let (keys, mut out) = (row.keys?, Vec::new());
        encode::metadata(&mut out, keys.as_bytes(), &(1..=keys.len() as u32).collect::<Vec<_>>());
        Some(out)
    });
    let field = batch(vec![
        ("value", bytes(|row| row.value)),
        ("typed_value", Arc::new(rows.iter().map(|row| row.typed).collect::<Int64Array>())),
    ]);
    let variant = batch(vec![
        ("metadata", Arc::new(metadata.collect::<BinaryArray>())),
        ("value", bytes(|row| row.residual)),
        ("typed_value", Arc::new(batch(vec![("b", Arc::new(field))]))),
    ]);
    batch(vec![(PAYLOAD, Arc::new(variant))])
}

/// Reads a term from memory and from a file.
fn read_both_ways(rows: &[Row], term: TermSpec) -> [Result<Vec<String>, String>; 2] {
    let (input, request) = (shredded(rows), select([term]));
    let file = write_stock(&RecordBatch::from(input.clone()), WriterProperties::default());
    [
        evaluate(&request, None, usize::MAX, &input).map(|(_, batch)| as_texts(&batch.columns[0])),
        try_read(&file, request).map(|(mut columns, _)| columns.remove(0)),
    ]
    .map(|result| result.map_err(|error| error.to_string()))
}

#[test]
fn the_first_malformed_row_is_named_with_its_fault() {
    // An object is its first byte, its count, its ids, its offsets and its values.
    let residual = |bytes| Row { residual: Some(bytes), ..GOOD };
    let faults = [
        (Row { keys: None, ..GOOD }, Malformed::NullPart),
        (Row { keys: Some("ac"), ..GOOD }, Malformed::ShreddedKey),
        (Row { value: Some(&[0]), ..GOOD }, Malformed::Conflict),
        (Row { value: Some(&[12]), typed: None, ..GOOD }, Malformed::Truncated),
        (residual(&[0]), Malformed::Conflict),
        (residual(&[]), Malformed::Truncated),
        (residual(&[2, 1, 0, 0, 2, 0]), Malformed::Truncated),
        (residual(&[2, 1, 0, 2, 1, 0]), Malformed::Truncated),
        (residual(&[2, 1, 3, 0, 1, 0]), Malformed::FieldId),
        (residual(&[2, 1, 1, 0, 1, 0]), Malformed::KeyInBoth),
        (Row { typed: None, ..residual(&[2, 1, 1, 0, 1, 0]) }, Malformed::KeyInBoth),
        (residual(&[2, 3, 0, 2, 0, 0, 1, 2, 3, 0, 0, 0]), Malformed::KeyOrder),
    ];
    for (bad, fault) in faults {
        let mut rows = vec![GOOD; 1400];
        (rows[1300], rows[1301]) = (bad, Row { keys: Some(""), ..GOOD });
        for term in [TermSpec::column(PAYLOAD), derive(Derived::Json, "$", &[])] {
            for result in read_both_ways(&rows, term) {
                let message = result.unwrap_err();
                assert!(
                    message.ends_with(&format!("row 1300: malformed Variant: {fault}")),
                    "{message}"
                );
            }
        }
    }
}

#[test]
fn a_residual_in_any_order_is_merged_by_name_and_may_not_share_bytes() {
    let unsorted = Row { residual: Some(&[2, 2, 2, 0, 0, 1, 2, 4, 8]), ..GOOD };
    // The same ids stand for other keys here.
    let rows = [unsorted.clone(), Row { keys: Some("dbc"), ..unsorted }];
    for term in [TermSpec::column(PAYLOAD), derive(Derived::Json, "$", &[])] {
        for result in read_both_ways(&rows, term) {
            assert_eq!(
                result.unwrap(),
                [r#"{"a":false,"b":1,"c":true}"#, r#"{"b":1,"c":true,"d":false}"#]
            );
        }
    }
    let shared = Row { residual: Some(&[2, 2, 0, 2, 0, 0, 1, 4]), ..GOOD };
    for result in read_both_ways(&[shared], derive(Derived::Json, "$", &[])) {
        assert!(result.unwrap_err().ends_with(&Malformed::Overlap.to_string()));
    }
}
