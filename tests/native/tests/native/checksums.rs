//! A changed bit in a page gives an error or the right rows, and never other rows.

use bytes::Bytes;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use varve_parquet::read::{Request, TermSpec};
use varve_parquet::write::Options;
use varve_tests::{PAYLOAD, json_options, scan, select};

use crate::support::*;

fn sample(compression: &str, rows: usize, page_rows: i64) -> Bytes {
    let line = |row: usize| match row % 11 {
        0 => "NULL".to_owned(),
        1 => format!(r#"{{"n":"other {row}","extra":[{row}]}}"#),
        _ => format!(
            r#"{{"n":{row},"ok":{},"kind":"k{}","text":"t{}","tags":[{}]}}"#,
            row.is_multiple_of(3),
            row % 5,
            row * 7919,
            vec![(row % 4).to_string(); row % 4].join(",")
        ),
    };
    let options = Options { compression: compression.to_owned(), page_rows, ..json_options("*") };
    write_json_with(&(0..rows).map(line).collect::<Vec<_>>(), options).0
}

/// The rows that came before any error, and that error.
fn rows_until_error(
    file: &Bytes,
) -> (Vec<(String, Option<Encoded>)>, Option<varve_parquet::Error>) {
    let request = Request { batch_rows: 64, ..select(["id", PAYLOAD].map(TermSpec::column)) };
    let mut rows = Vec::new();
    let outcome = scan(file, request, |batch| {
        rows.extend(as_texts(&batch.columns[0]).into_iter().zip(encoded_rows(&batch.columns[1])))
    });
    (rows, outcome.err())
}

/// Returns how many of the flips were noticed.
fn check_flips(file: &Bytes, bits: impl Iterator<Item = usize>) -> usize {
    let (right, error) = rows_until_error(file);
    assert!(error.is_none());
    let noticed = bits.filter(|bit| {
        let mut changed = file.to_vec();
        changed[bit / 8] ^= 1 << (bit % 8);
        let (rows, error) = rows_until_error(&changed.into());
        assert!(right.starts_with(&rows), "bit {bit} gave a wrong value");
        // Only this kind of error keeps a host from handing the file to a reader that checks less.
        assert!(
            error.as_ref().map_or(rows == right, |error| error.is_checksum_failure()),
            "{bit}: {error:?}"
        );
        error.is_some()
    });
    noticed.count()
}

#[test]
fn none_of_a_thousand_flipped_bits_gives_a_wrong_value() {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[13; 32]);
    for compression in ["none", "zstd", "snappy", "gzip", "lz4"] {
        let file = sample(compression, 300, 100);
        let (start, len) = footer(&file).row_group(0).columns().last().unwrap().byte_range();
        let bits = (0..200).map(|_| random.random_range(32..8 * (start + len) as usize));
        // The others are in leaves that hold only nulls, which aren't read.
        assert!(check_flips(&file, bits) > 100, "{compression}");
    }
}

/// The checksum covers only the body.
#[test]
fn no_flipped_bit_of_any_page_header_gives_a_wrong_value() {
    let file = sample("none", 30, 20_000);
    let chunks = footer(&file).row_group(0).columns().to_vec();
    let starts = chunks
        .iter()
        .flat_map(|chunk| [chunk.dictionary_page_offset(), Some(chunk.data_page_offset())]);
    let bits = starts.flatten().flat_map(|start| 8 * start as usize..8 * (start as usize + 24));
    assert!(check_flips(&file, bits) > 1000);
}
