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
