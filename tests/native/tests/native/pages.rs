//! A chunk's pages come only in the orders and encodings that parquet-java's do.

use bytes::Bytes;
use parquet::basic::Encoding::{self, PLAIN, RLE_DICTIONARY};
use parquet::file::reader::{FileReader, SerializedFileReader};
use varve_parquet::write::Options;
use varve_tests::json_options;

use crate::support::*;

/// The encodings of the data pages of the file's last leaf, and whether it has a dictionary.
fn last_leaf(file: &Bytes) -> (Vec<Encoding>, bool) {
    let reader = SerializedFileReader::new(file.clone()).unwrap();
    let group = reader.get_row_group(0).unwrap();
    let pages = group.get_column_page_reader(group.num_columns() - 1).unwrap();
    let (data, dictionary): (Vec<_>, Vec<_>) =
        pages.map(Result::unwrap).partition(|page| page.is_data_page());
    (data.iter().map(|page| page.encoding()).collect(), !dictionary.is_empty())
}

/// Five pages of `q`, of which the first two have no value.
fn late_values(options: Options, value: impl Fn(usize) -> usize) -> (Vec<Encoding>, bool) {
    let line = |row| match row {
        ..250 => ["[]", "[{}]", "NULL"][row % 3].to_owned(),
        _ => format!(r#"[{{"q":"value {}"}}]"#, value(row)),
    };
    let lines: Vec<_> = (0..500).map(line).collect();
    let (file, _) = write_json_with(&lines, Options { page_rows: 100, ..options });
    assert_eq!(read(&file, path("$", "variant")), lines);
    assert_eq!(read_stock(&file).num_rows(), lines.len());
    last_leaf(&file)
}

#[test]
fn nulls_before_the_first_value_take_its_encoding() {
    for (codec, threads) in [("zstd", 1), ("snappy", 2), ("gzip", 1), ("lz4", 2), ("none", 1)] {
        let options =
            || Options { compression: codec.to_owned(), threads, ..json_options("$[].q string") };
        assert_eq!(late_values(options(), |row| row % 3), (vec![RLE_DICTIONARY; 5], true));
        assert_eq!(late_values(options(), |row| row), (vec![PLAIN; 5], false));

        let outgrown = |row| if row < 300 { 0 } else { row };
        assert_eq!(
            late_values(Options { dictionary_bytes: 100, ..options() }, outgrown),
            ([&[RLE_DICTIONARY; 4][..], &[PLAIN]].concat(), true)
        );
    }
}

#[test]
fn a_chunk_of_nulls_has_no_dictionary() {
    let options = Options { page_rows: 2, ..json_options("q string") };
    assert_eq!(last_leaf(&write_json_with(&["{}"; 4], options).0), (vec![PLAIN; 2], false));
}

#[test]
fn integers_that_follow_each_other_are_not_stored_as_differences() {
    let lines: Vec<_> = (0..5000).map(|row| format!(r#"{{"n":{row}}}"#)).collect();
    let (file, _) = write_json_with(&lines, json_options("n bigint"));
    assert_eq!(last_leaf(&file), (vec![PLAIN], false));
}

#[test]
fn an_ordinary_column_has_no_index_that_could_select_a_lone_row_after_a_gap() {
    let indexed = |rows| {
        let options = Options { page_rows: 10, ..json_options("$ bigint") };
        let footer = footer(&write_json_with(&vec!["1"; rows], options).0);
        [0, 3].map(|leaf| footer.row_group(0).column(leaf).column_index_range().is_some())
    };
    assert_eq!([11, 21, 22].map(indexed), [[true, true], [false, true], [true, true]]);
}
