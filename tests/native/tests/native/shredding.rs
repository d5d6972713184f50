use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BinaryArray, Int64Array, RecordBatch, StructArray};
use parquet::arrow::ArrowWriter;
use varve_parquet::read::TermSpec;
use varve_parquet::write::{Options, VariantLayout};
use varve_tests::{PAYLOAD, batch, json_options, shredding, write};
use varve_variant::binary::Metadata;
use varve_variant::shred::Pins;
use varve_variant::{Scalar, Timestamp};

use crate::support::*;

#[test]
fn siblings_of_a_shredded_field_and_their_names_are_kept() {
    let (file, _) = write_json(&[r#"{"a":1,"b":2,"c":3}"#], "a int");
    assert_eq!(read(&file, TermSpec::column(PAYLOAD)), [r#"{"a":1,"b":2,"c":3}"#]);
    assert_eq!(
        Metadata::new(stock_leaf(&file, "metadata").as_binary::<i32>().value(0)).unwrap().len(),
        3
    );
}

#[test]
fn shredding_is_no_cast() {
    let lines = ["7", "true", r#""7""#, "7.5", "7e0", "7.00", "3000000000"];
    let (file, _) = write_json(&lines, "$ int");
    assert_eq!(
        as_texts(&stock_leaf(&file, "typed_value")),
        ["7", "NULL", "NULL", "NULL", "NULL", "NULL", "NULL"]
    );
    assert_eq!(
        read(&file, TermSpec::column(PAYLOAD)),
        ["7", "true", r#""7""#, "7.5", "7.0", "7", "3000000000"]
    );
}

#[test]
fn the_four_kinds_of_nothing_stay_apart_in_every_layout() {
    for paths in ["", "a int", "a variant", "a.b int", "b int", "$ int", "$[] int", "*"] {
        let (file, _) = write_json(&["{}", r#"{"a":null}"#, "null", "NULL"], paths);
        assert_eq!(
            read(&file, TermSpec::column(PAYLOAD)),
            ["{}", r#"{"a":null}"#, "null", "NULL"],
            "{paths}"
        );
        assert_eq!(
            read(&file, path("$.a", "variant")),
            ["NULL", "null", "NULL", "NULL"],
            "{paths}"
        );
        assert_eq!(read(&file, path("$.a", "int")), ["NULL"; 4], "{paths}");
    }
}

#[test]
fn an_empty_key_is_kept_shredded_or_not() {
    for paths in ["", "*", "b int, [''] int"] {
        let (file, _) = write_json(&[r#"{"b":1,"":2}"#], paths);
        assert_eq!(read(&file, TermSpec::column(PAYLOAD)), [r#"{"":2,"b":1}"#]);
        assert_eq!(read(&file, path("$['']", "int")), ["2"]);
    }
}

#[test]
fn a_uuid_is_big_endian() {
    let bytes = std::array::from_fn(|index| index as u8);
    let (file, _) = write_scalars(&[Scalar::Uuid(&bytes)], "$ uuid");
    assert_eq!(stock_leaf(&file, "typed_value").as_fixed_size_binary().value(0), bytes);
    assert_eq!(read(&file, path("$", "string")), ["00010203-0405-0607-0809-0a0b0c0d0e0f"]);
}

#[test]
fn a_nanosecond_timestamp_on_a_whole_microsecond_keeps_its_unit() {
    let value = Scalar::Timestamp(Timestamp { ticks: 5000, nanos: true, utc: true });
    for paths in ["$ timestamp", "$ timestamp_ns", "*"] {
        let (file, _) = write_scalars(&[value], paths);
        assert_eq!(
            encoded_rows(&read_array(&file, TermSpec::column(PAYLOAD))),
            [Some(scalar(value))]
        );
    }
}

#[test]
fn reshredding_a_shredded_column_loses_nothing() {
    let lines = [r#"{"a":1,"b":{"c":[1,"x"],"d":2.5}}"#, r#"{"a":"one","e":null}"#, "NULL", "[3]"];
    let (first, _) = write_json(&lines, "a int, b.c[] int");
    let (second, _) =
        write(&[read_stock(&first).into()], shredding("b.d decimal(5,1), e string")).unwrap();
    assert_eq!(read(&second, TermSpec::column(PAYLOAD)), lines);
}

#[test]
fn both_parts_null_at_the_root_is_a_variant_null() {
    let parts: ArrayRef = Arc::new(batch(vec![
        ("metadata", Arc::new(BinaryArray::from_iter_values([[1, 0, 0]]))),
        ("value", Arc::new(BinaryArray::new_null(1))),
        ("typed_value", Arc::new(Int64Array::new_null(1))),
    ]));
    let rows = RecordBatch::from(batch(vec![(PAYLOAD, parts)]));
    let mut writer = ArrowWriter::try_new(Vec::new(), rows.schema(), None).unwrap();
    writer.write(&rows).unwrap();
    assert_eq!(read(&writer.into_inner().unwrap().into(), TermSpec::column(PAYLOAD)), ["null"]);
}

#[test]
fn basic_types_refuses_what_its_host_cannot_read() {
    let layout = VariantLayout {
        annotate: false,
        child_ids: true,
        value_first: true,
        optional_elements: true,
        basic_types: true,
    };
    let one = |value, paths| {
        write(
            &[batch(vec![(PAYLOAD, variants(&[Some(scalar(value))]))])],
            Options { layout, ..shredding(paths) },
        )
    };
    assert_eq!(one(Scalar::Uuid(&[7; 16]), "$ uuid").unwrap().1.shredding[PAYLOAD], "none");
    for paths in ["", "*", "$ int"] {
        assert!(
            one(Scalar::Time(1), paths)
                .unwrap_err()
                .to_string()
                .contains("a time or a nanosecond timestamp")
        );
    }
}

#[test]
fn the_file_is_the_same_for_any_number_of_threads() {
    let lines: Vec<_> = (0..12_000)
        .map(|row| format!(r#"{{"n":{row},"s":"v{}","k{}":[{row}]}}"#, row % 7, row % 300))
        .collect();
    let with = |threads| {
        write_json_with(&lines, Options { threads, page_rows: 2000, ..json_options("*") }).0
    };
    assert!(with(1) == with(3));
}

#[test]
fn a_bad_row_is_named_whichever_thread_meets_it() {
    let mut lines = vec!["{}"; 9000];
    (lines[6500], lines[8000]) = ("{oops}", "[");
    for (threads, paths) in [(1, ""), (3, ""), (3, "*")] {
        let batches: Vec<StructArray> =
            varve_tests::json_batches(lines.iter().copied().map(Some), 9000);
        let error = write(&batches, Options { threads, ..json_options(paths) }).unwrap_err();
        assert_eq!(
            error.to_string(),
            "column payload, row 6500: invalid JSON at byte 1: key must be a string"
        );
        assert_eq!(batches[0].len(), 9000);
    }
}

#[test]
fn lists_of_paths_print_back_and_mistakes_are_named() {
    let text = "$['a.b'] decimal(10,2), $['it''s'] variant, $.items[*].qty bigint, $.region string";
    let pins: Pins = format!("{text}, *").parse().unwrap();
    assert!(pins.infer_rest);
    assert_eq!(pins.shape.unwrap().to_string(), text);
    let short: Pins = "items[].qty bigint".parse().unwrap();
    assert_eq!(short.shape.unwrap().to_string(), "$.items[*].qty bigint");
    let too_deep = format!("a{} int", ".a".repeat(50));
    for (bad, message) in [
        ("a", "needs a type"),
        ("a text", "unknown type"),
        ("a int, a.b int", "conflicts"),
        ("*, a int", "must be last"),
        ("a[0] int", "without an index"),
        (&too_deep, "limit of 50"),
    ] {
        assert!(bad.parse::<Pins>().unwrap_err().to_string().contains(message), "{bad}");
    }
}

#[test]
fn a_dictionary_tells_apart_values_that_differ_only_in_length_or_range() {
    let texts: Vec<_> =
        (0..40).flat_map(|len| ["\0".repeat(len), format!("{}x", "\0".repeat(len))]).collect();
    let numbers = [0, 1, -1, 511, 512, 5000, 1 << 32, (1 << 32) + 1, i64::MIN, i64::MAX];
    // The steps make the dictionary grow, so that 5000 is first a large number and then a small one.
    let number =
        |row: usize| if row.is_multiple_of(3) { row as i64 / 9 } else { numbers[row % 10] };
    let line = |row: usize| serde_json::json!({"s": texts[row % 80], "n": number(row)}).to_string();
    let lines: Vec<_> = (0..12_000).map(line).collect();
    let (file, _) = write_json_with(&lines, json_options("n bigint, s string"));
    let stored = |name| as_texts(&stock_leaf(&file, &format!("typed_value.{name}.typed_value")));
    assert!(stored("s").iter().eq(texts.iter().cycle().take(12_000)));
    assert!(stored("n").into_iter().eq((0..12_000).map(|row| number(row).to_string())));
    let group = footer(&file).row_group(0).clone();
    let typed = group.columns().iter().filter(|chunk| chunk.column_descr().name() == "typed_value");
    assert_eq!(typed.filter(|chunk| chunk.dictionary_page_offset().is_some()).count(), 2);
}

#[test]
fn rows_with_irregular_levels_are_read_back_from_batches_of_any_size() {
    let line = |row: usize| {
        let hash = row.wrapping_mul(row).wrapping_mul(0x1e37_79b9_7f4a_7c15) >> 40;
        let items: Vec<_> = (0..hash % 4).map(|item| serde_json::json!({"q": item})).collect();
        serde_json::json!({"items": items, format!("k{}", hash % 3): format!("{hash:040}")})
    };
    let lines: Vec<_> = (0..12_000).map(|row| line(row).to_string()).collect();
    for rows in [100, 3000] {
        let batches = varve_tests::json_batches(lines.iter().map(|line| Some(&**line)), rows);
        let (file, _) = write(&batches, json_options("items[].q bigint, k0 string")).unwrap();
        assert!(as_texts(&read_stock(&file)[PAYLOAD]) == lines);
    }
}
