//! Changed bytes give an answer or an error, and never a panic.

use std::sync::Arc;

use arrow::array::{
    ArrayRef, BooleanArray, FixedSizeBinaryArray, Float64Array, Int64Array, ListArray, RecordBatch,
    StringArray,
};
use arrow::datatypes::Int32Type;
use parquet::basic::{Compression, Encoding};
use parquet::file::properties::{WriterProperties, WriterVersion};
use varve_parquet::read::{Op, Request, TermSpec};
use varve_tests::fuzz::TARGETS;
use varve_tests::{PAYLOAD, batch, scan, shredding, write};
use varve_variant::Scalar;

use crate::support::*;

/// Flipped bits, inserted commas and cuts, at up to about 300 places.
fn changes(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    (0..bytes.len()).step_by(bytes.len() / 300 + 1).flat_map(move |at| {
        let (before, after) = bytes.split_at(at);
        let flipped =
            [1, 4, 0x80, 0xff].map(|flip| [before, &[after[0] ^ flip], &after[1..]].concat());
        flipped.into_iter().chain([[before, b",", after].concat(), before.to_vec()])
    })
}

#[test]
fn every_fuzz_target_holds_around_its_seed() {
    for target in TARGETS {
        let seed = (target.seed)();
        assert!(!seed.is_empty(), "{}", target.name);
        changes(&seed).chain([seed.clone()]).for_each(|bytes| (target.run)(&bytes));
    }
}

/// Its pages have no checksums, and are in the encodings that the `parquet` crate decodes for us.
fn file_of_another_writer(compression: Compression) -> bytes::Bytes {
    let rows = || (0..12).map(|row| (row % 5 != 0).then_some(row));
    let fixed = rows().map(|row| row.map(|row| [row as u8; 3]));
    let lists = rows().map(|row| row.map(|row| (0..row % 3).map(Some)));
    let columns: Vec<(&str, ArrayRef)> = vec![
        ("n", Arc::new(rows().map(|row| row.map(i64::from)).collect::<Int64Array>())),
        ("f", Arc::new(rows().map(|row| row.map(f64::from)).collect::<Float64Array>())),
        (
            "s",
            Arc::new(rows().map(|row| row.map(|row| format!("s{row}"))).collect::<StringArray>()),
        ),
        ("b", Arc::new(rows().map(|row| row.map(|row| row < 7)).collect::<BooleanArray>())),
        ("x", Arc::new(FixedSizeBinaryArray::try_from_sparse_iter_with_size(fixed, 3).unwrap())),
        ("l", Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists))),
    ];
    let properties = WriterProperties::builder()
        .set_writer_version(WriterVersion::PARQUET_2_0)
        .set_compression(compression)
        .set_dictionary_enabled(false)
        .set_column_encoding("f".into(), Encoding::BYTE_STREAM_SPLIT)
        .set_column_bloom_filter_max_ndv("n".into(), 8)
        .set_write_batch_size(6)
        .set_data_page_row_count_limit(6);
    write_stock(&RecordBatch::from(batch(columns)), properties.build())
}

/// `scan` fails the test on an internal error.
#[test]
fn damage_to_another_writers_file_is_never_an_internal_error() {
    let filter = combine(
        Op::Or,
        vec![
            test(TermSpec::column("n"), Op::In, &[Scalar::int(3)]),
            test(TermSpec::column("s"), Op::Gt, &[Scalar::String(b"s8")]),
            test(TermSpec::column("x"), Op::Lt, &[Scalar::Binary(b"\x02")]),
        ],
    );
    let mut failures = 0;
    for compression in [Compression::UNCOMPRESSED, Compression::SNAPPY] {
        for bytes in changes(&file_of_another_writer(compression)).map(bytes::Bytes::from) {
            for filter in [None, Some(filter.clone())] {
                let request = Request { filter, limit: Some(10_000), ..Request::default() };
                failures += usize::from(scan(&bytes, request, drop).is_err());
            }
        }
    }
    assert!(failures > 1000);
}

#[test]
fn an_error_has_a_form_that_shows_no_value() {
    let (file, _) = write_json(&[r#"{"a":"secret"}"#], "");
    let strict = TermSpec { mode: varve_variant::extract::Mode::Strict, ..path("$.a", "int") };
    let filter = Some(test(path("$.a", "int"), Op::In, &[Scalar::String(b"secret")]));
    for (request, reason) in [
        (varve_tests::select([strict]), "column payload, row 0: a value doesn't fit its type"),
        (
            Request { filter, ..Request::default() },
            "can't compare $.a, which is int, with its literal",
        ),
    ] {
        let error = scan(&file, request, drop).unwrap_err();
        assert!(error.to_string().contains("secret"));
        assert_eq!(error.without_values(), format!("the file: {reason}"));
    }
}

#[test]
fn a_changed_variant_that_is_stored_is_one_that_arrow_rs_reads() {
    let (metadata, value) = parse(r#"{"a":[1,2.50,{"b":"é"}],"c":{"d":null,"e":1e3},"s":"text"}"#);
    let rows = changes(&metadata)
        .map(|metadata| (metadata, value.clone()))
        .chain(changes(&value).map(|value| (metadata.clone(), value)));
    let stored: Vec<_> = rows
        .filter_map(|row| {
            write(&[batch(vec![(PAYLOAD, variants(&[Some(row)]))])], shredding("")).ok()
        })
        .collect();
    assert!(stored.len() > 50);
    for (file, _) in stored {
        let (metadata, value) = encoded_rows(&read_stock(&file)[PAYLOAD]).remove(0).unwrap();
        // arrow-rs also refuses the dates that its calendar doesn't reach.
        let read = parquet::variant::Variant::try_new(&metadata, &value);
        assert!(matches!(read, Ok(_) | Err(arrow::error::ArrowError::CastError(_))), "{read:?}");
    }
}

#[test]
fn a_schema_too_deep_for_the_stack_is_refused() {
    // Version 1, then 100,000 required groups named "g", each with one child.
    let group = [0x35, 0, 0x18, 1, b'g', 0x15, 2, 0];
    let footer = [&[0x15, 2, 0x19, 0xfc, 0xa0, 0x8d, 0x06][..], &group.repeat(100_000)].concat();
    let file = [b"PAR1", &footer[..], &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat();
    let error = try_read(&file.into(), Default::default()).unwrap_err();
    assert!(error.to_string().ends_with("deeper than the limit of 250 groups"), "{error}");
}

#[test]
fn a_page_that_claims_more_than_its_column_has_is_refused() {
    let (file, _) = write_json(&[&format!("\"{}\"", "x".repeat(3 << 20))], "");
    let value = footer(&file)
        .row_group(0)
        .columns()
        .iter()
        .max_by_key(|chunk| chunk.uncompressed_size())
        .unwrap()
        .byte_range()
        .0;
    // A header starts with the page's type, and then its size, which takes four bytes here.
    let mut damaged = file.to_vec();
    damaged[value as usize + 3..][..4].copy_from_slice(&[0xfe, 0xff, 0xff, 0x7f]);

    let error = try_read(&damaged.into(), Default::default()).unwrap_err().to_string();
    assert!(
        error.starts_with("the file: row group 0") && error.contains("claims 134217727 bytes"),
        "{error}"
    );
}

/// The fuzzer found that such a row passed as valid, while a read of the inner array failed.
#[test]
fn a_gap_in_one_container_does_not_excuse_shared_bytes_in_another() {
    let both_elements_at_one_int = [3, 2, 0, 0, 2, 0x0c, 7];
    let then_a_gap = [&[3, 1, 0, 9][..], &both_elements_at_one_int, &[0, 0]].concat();

    let error = varve_variant::binary::validate(&[1, 0, 0], &then_a_gap).unwrap_err();
    assert_eq!(
        error.to_string(),
        varve_variant::Error::from(varve_variant::Malformed::Overlap).to_string()
    );
}
