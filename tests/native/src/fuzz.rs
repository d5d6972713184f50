//! What must hold for any bytes. `scripts/fuzz` runs these under libFuzzer, and a test runs them
//! on seeded changes to their seeds.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, BinaryArray, StructArray};
use bytes::Bytes;
use varve_parquet::read::{FilterSpec, Op, Request, TermSpec, evaluate};
use varve_parquet::write::Options;
use varve_variant::binary::validate;
use varve_variant::column::{as_text, variant_fields};
use varve_variant::input::VariantColumn;
use varve_variant::path::Path;
use varve_variant::shred::Pins;

use crate::{PAYLOAD, batch, json_batches, json_options, scan, select, shredding, write};

pub struct Target {
    pub name: &'static str,
    pub run: fn(&[u8]),
    pub seed: fn() -> Vec<u8>,
}

const JSON: &str =
    r#"{"a":[1,2.50,{"b":"é\n"}],"c":{"d":null,"e":-1e3},"s":"2026-01-02 03:04:05+01"}"#;
const SHREDDING: &str = "a[] int, c.e double, s string, ['x''y'] decimal(9,2), *";
const REQUEST: &str = r#"{"select":[{"expr":{"kind":"Cast","column":{"name":"payload"},"path":"$.a[2]['b']","type":"string"},"mode":"try","form":"plain"}],"zone":"+01:00","filter":{"op":"NOT","children":[{"op":"IN","term":{"expr":{"kind":"Cast","column":{"name":"payload"},"path":"$.s","type":"timestamp"},"mode":"try","form":"plain"},"values":["ETIwMjY="]}]}}"#;

pub const TARGETS: [Target; 6] = [
    Target { name: "json", run: json, seed: || JSON.into() },
    Target { name: "variant", run: variant, seed: variant_seed },
    Target { name: "syntax", run: syntax, seed: || SHREDDING.into() },
    Target { name: "request", run: request, seed: || REQUEST.into() },
    Target { name: "file", run: file, seed: || sample_file().into() },
    Target { name: "text", run: text, seed: || "größe,订单,x".into() },
];

fn uncompressed(options: Options) -> Options {
    Options { compression: "none".to_owned(), page_rows: 2, ..options }
}

fn sample_file() -> Bytes {
    write(
        &json_batches([Some(JSON), None, Some(JSON), Some("[1]")], 4),
        uncompressed(json_options("a[] int, s string")),
    )
    .unwrap()
    .0
}

fn every_kind_of_term() -> Request {
    let types = ["variant", "string", "int", "double", "decimal(9,2)", "date", "timestamp", "uuid"];
    select(
        ["$", "$.a[2].b", "$.s"]
            .into_iter()
            .flat_map(|path| types.map(|name| TermSpec::path(PAYLOAD, path, name))),
    )
}

/// What is written reads back, as the same text in both layouts.
fn check_round_trip(input: &StructArray, options: impl Fn(&str) -> Options) -> bool {
    let texts = ["", "*"].map(|paths| {
        let (file, _) = write(std::slice::from_ref(input), uncompressed(options(paths))).ok()?;
        let mut texts = Vec::new();
        scan(&file, select([TermSpec::path(PAYLOAD, "$", "string")]), |batch| {
            texts.extend(batch.columns)
        })
        .unwrap();
        Some(
            texts
                .iter()
                .map(|text| arrow::compute::cast(text, &arrow::datatypes::DataType::Utf8).unwrap())
                .collect::<Vec<_>>(),
        )
    });
    assert!(texts[0].is_none() || texts[0] == texts[1]);
    texts[0].is_some()
}

/// The parser takes exactly what `serde_json` takes, short of either one's limits.
fn json(bytes: &[u8]) {
    let input =
        batch(vec![(PAYLOAD, Arc::new(BinaryArray::from_iter_values([bytes])) as ArrayRef)]);
    let last_wins = |paths: &str| Options {
        duplicate_keys: varve_variant::document::DuplicateKeys::Last,
        ..json_options(paths)
    };
    let parsed = check_round_trip(&input, last_wins);
    match serde_json::from_slice::<serde_json::Value>(bytes) {
        Ok(_) => assert!(parsed || bytes.len() > 1000),
        Err(error) => assert!(
            !parsed
                || ["out of range", "recursion limit"]
                    .iter()
                    .any(|limit| error.to_string().contains(limit))
        ),
    }
    if parsed {
        let (_, columns) = varve_parquet::write::conform(&last_wins(""), &input).unwrap();
        evaluate(
            &every_kind_of_term(),
            None,
            usize::MAX,
            &batch(vec![(PAYLOAD, columns[0].clone())]),
        )
        .unwrap();
    }
}

/// The metadata's length, the metadata and the value.
fn variant_seed() -> Vec<u8> {
    let (_, columns) =
        varve_parquet::write::conform(&json_options(""), &json_batches([Some(JSON)], 1)[0])
            .unwrap();
    let column = VariantColumn::new(&columns[1]).unwrap();
    let (metadata, value) = column.row(0).unwrap();
    [&[metadata.len() as u8], metadata, value].concat()
}

fn variant(bytes: &[u8]) {
    let Some((metadata, value)) =
        bytes.split_first().and_then(|(len, rest)| rest.split_at_checked((*len).into()))
    else {
        return;
    };
    let parts =
        [value, metadata].map(|part| Arc::new(BinaryArray::from_iter_values([part])) as ArrayRef);
    let input =
        batch(vec![(PAYLOAD, Arc::new(StructArray::new(variant_fields(), parts.into(), None)))]);
    let is_valid = validate(metadata, value).is_ok();
    assert_eq!(check_round_trip(&input, shredding), is_valid);
    assert!(evaluate(&every_kind_of_term(), None, usize::MAX, &input).is_ok() || !is_valid);
}

/// Paths and lists of paths print as text that parses to the same.
fn syntax(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    if let Ok(path) = format!("$.{text}").parse::<Path>() {
        assert_eq!(path.to_string().parse::<Path>().unwrap(), path);
    }
    if let Ok(Pins { shape: Some(shape), .. }) = text.parse::<Pins>()
        && !shape.leaves().is_empty()
    {
        assert_eq!(shape.to_string().parse::<Pins>().unwrap().shape, Some(shape));
    }
}

/// Pruning changes no request's row count.
fn request(bytes: &[u8]) {
    let Ok(request) = serde_json::from_slice::<Request>(bytes) else {
        return;
    };
    let [with, without] = [true, false]
        .map(|pruning| scan(&sample_file(), Request { pruning, ..request.clone() }, drop));
    for error in [&with, &without].into_iter().filter_map(|result| result.as_ref().err()) {
        assert!(!error.to_string().contains("damaged"), "{error}");
    }
    if let (Ok(with), Ok(without)) = (with, without) {
        assert_eq!(with.rows_returned, without.rows_returned);
    }
}

/// An error names the file, and `scan` allows no internal one.
fn file(bytes: &[u8]) {
    let is_null = FilterSpec {
        op: Op::IsNull,
        term: Some(TermSpec::path(PAYLOAD, "$.s", "date")),
        values: Vec::new().into(),
        children: Vec::new(),
    };
    for request in [Request::default(), Request { filter: Some(is_null), ..every_kind_of_term() }] {
        if let Err(error) =
            scan(&Bytes::copy_from_slice(bytes), Request { limit: Some(10_000), ..request }, drop)
        {
            assert!(error.to_string().starts_with("the file: "));
        }
    }
}

/// `as_text` skips Arrow's check only where that would pass.
fn text(bytes: &[u8]) {
    let values = BinaryArray::from_iter_values(bytes.split(|byte| *byte == b','));
    let is_text = values.iter().flatten().all(|value| str::from_utf8(value).is_ok());
    let array = as_text(values);
    assert_eq!(*array.data_type() == arrow::datatypes::DataType::Utf8, is_text);
    array.to_data().validate_full().unwrap();
}
