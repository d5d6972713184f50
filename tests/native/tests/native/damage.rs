//! Changed bytes give an answer or an error, and never a panic.

use varve_tests::fuzz::TARGETS;
use varve_tests::{PAYLOAD, batch, shredding, write};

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
