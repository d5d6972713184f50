//! Ordinary columns, written by one of Varve and the `parquet` crate and read by the other.

use std::sync::Arc;

use arrow::array::*;
use arrow::buffer::OffsetBuffer;
use arrow::datatypes::{Field, Int32Type};
use bytes::Bytes;
use parquet::arrow::ArrowWriter;
use parquet::basic::Encoding;
use parquet::file::properties::{WriterProperties, WriterVersion};
use varve_parquet::read::{Op, Request, TermSpec};
use varve_parquet::write::{Options, Shredding};
use varve_tests::{batch, select, write};
use varve_variant::Scalar;

use crate::support::*;

const ROWS: usize = 700;

fn sparse<T>(value: impl Fn(usize) -> T) -> impl Iterator<Item = Option<T>> {
    (0..ROWS).map(move |row| (row % 7 != 3).then(|| value(row)))
}

fn lists_of(elements: ArrayRef) -> ArrayRef {
    let lengths = (0..ROWS).map(|row| [2, 0, 0, 1, 2][row % 5]);
    let field = Arc::new(Field::new("element", elements.data_type().clone(), true));
    Arc::new(ListArray::new(
        field,
        OffsetBuffer::from_lengths(lengths),
        elements,
        Some((0..ROWS).map(|row| row % 5 != 1).collect()),
    ))
}

fn every_type() -> StructArray {
    let decimal = |precision, factor: i128| {
        Arc::new(
            Decimal128Array::from_iter(sparse(|row| (row as i128 - 300) * factor))
                .with_precision_and_scale(precision, 2)
                .unwrap(),
        )
    };
    let mut map = MapBuilder::new(None, StringBuilder::new(), Int32Builder::new());
    for row in 0..ROWS {
        (0..row % 3).for_each(|entry| map.keys().append_value(format!("k{entry}")));
        (0..row % 3)
            .for_each(|entry| map.values().append_option((entry == 0).then_some(row as i32)));
        map.append(row % 9 != 0).unwrap();
    }
    let ints = || Arc::new(Int32Array::from_iter(sparse(|row| row as i32 - 5))) as ArrayRef;
    let texts = || {
        Arc::new(StringArray::from_iter(sparse(|row| format!("text {}", row * row % 450))))
            as ArrayRef
    };
    let (fields, arrays, _) = batch(vec![("n", ints()), ("texts", lists_of(texts()))]).into_parts();
    let record: ArrayRef = Arc::new(StructArray::new(
        fields,
        arrays,
        Some((0..ROWS).map(|row| row % 11 != 0).collect()),
    ));
    batch(vec![
        ("id", Arc::new(Int64Array::from_iter_values(0..ROWS as i64))),
        ("boolean", Arc::new(BooleanArray::from_iter(sparse(|row| row % 3 == 0)))),
        ("tinyint", Arc::new(Int8Array::from_iter(sparse(|row| row as i8)))),
        ("int", ints()),
        ("unsigned", Arc::new(UInt32Array::from_iter(sparse(|row| u32::MAX - row as u32)))),
        ("float", Arc::new(Float32Array::from_iter(sparse(|row| row as f32 / 4.0)))),
        ("decimal9", decimal(9, 1)),
        ("decimal18", decimal(18, 1 << 40)),
        ("decimal25", decimal(25, 1 << 70)),
        ("date", Arc::new(Date32Array::from_iter(sparse(|row| row as i32)))),
        ("time", Arc::new(Time64MicrosecondArray::from_iter(sparse(|row| row as i64)))),
        ("timestamp", Arc::new(TimestampNanosecondArray::from_iter(sparse(|row| row as i64)))),
        ("string", texts()),
        (
            "dictionary",
            Arc::new(DictionaryArray::<Int32Type>::from_iter(sparse(|row| ["x", "y"][row % 2]))),
        ),
        ("binary", Arc::new(LargeBinaryArray::from_iter(sparse(|row| vec![row as u8; row % 20])))),
        (
            "fixed",
            Arc::new(
                FixedSizeBinaryArray::try_from_sparse_iter_with_size(
                    sparse(|row| [row as u8; 3]),
                    3,
                )
                .unwrap(),
            ),
        ),
        ("map", Arc::new(map.finish())),
        ("record", record.clone()),
        ("records", lists_of(record)),
        ("nested", lists_of(lists_of(ints()))),
    ])
}

fn texts(batch: &StructArray) -> Vec<Vec<String>> {
    let plain = |array: &ArrayRef| {
        array.as_any_dictionary_opt().map_or(array.clone(), |dictionary| {
            arrow::compute::cast(array, dictionary.values().data_type()).unwrap()
        })
    };
    batch.columns().iter().map(|array| as_texts(&plain(array))).collect()
}

/// Reads the file whole, and then scattered rows of it.
fn assert_varve_reads(file: &Bytes, expected: &StructArray) {
    let all = || select(expected.fields().iter().map(|field| TermSpec::column(field.name())));
    assert_eq!(try_read(file, Request { batch_rows: 97, ..all() }).unwrap().0, texts(expected));
    let ids: Vec<usize> =
        (0..expected.len()).filter(|row| row % 13 < 2 && !(200..500).contains(row)).collect();
    let literals: Vec<_> = ids
        .iter()
        .map(|row| {
            Scalar::int(expected["id"].as_primitive::<arrow::datatypes::Int64Type>().value(*row))
        })
        .collect();
    let picked: Vec<Vec<String>> = texts(expected)
        .iter()
        .map(|column| ids.iter().map(|row| column[*row].clone()).collect())
        .collect();
    assert_eq!(
        try_read(
            file,
            Request { filter: Some(test(TermSpec::column("id"), Op::In, &literals)), ..all() }
        )
        .unwrap()
        .0,
        picked
    );
}

#[test]
fn a_large_lz4_dictionary_is_not_offered_to_filters() {
    let is_offered = |codec: &str, values: usize| {
        let line = |row: usize| format!(r#"{{"k":"{:0100}"}}"#, row % values);
        let lines: Vec<_> = (0..1000).map(line).collect();
        let options = Options {
            compression: codec.to_owned(),
            page_rows: 500,
            ..varve_tests::json_options("k string")
        };
        let file = write_json_with(&lines, options).0;
        assert_eq!(read(&file, path("$", "variant")), lines);
        let footer = footer(&file);
        let chunk = footer.row_group(0).columns().last().unwrap();
        assert!(chunk.dictionary_page_offset().is_some());
        chunk.page_encoding_stats_mask().is_some()
    };
    assert!(!is_offered("lz4", 100));
    assert!(is_offered("lz4", 50));
    assert!(is_offered("zstd", 100));
}

#[test]
fn what_varve_writes_both_read_with_every_codec() {
    let input = every_type().slice(3, ROWS - 10);
    for (index, codec) in ["zstd", "snappy", "gzip", "lz4", "none"].into_iter().enumerate() {
        let options = Options {
            compression: codec.to_owned(),
            page_rows: 50,
            row_group_rows: 400,
            dictionary_bytes: 300 << index,
            page_index: index % 2 == 0,
            ..Options::default()
        };
        let (file, _) = write(std::slice::from_ref(&input), options).unwrap();
        assert_eq!(texts(&read_stock(&file).into()), texts(&input), "{codec}");
        assert_varve_reads(&file, &input);
    }
}

#[test]
fn varve_reads_every_encoding_and_page_version() {
    let input = RecordBatch::from(every_type());
    let base =
        || WriterProperties::builder().set_data_page_row_count_limit(60).set_write_batch_size(20);
    let variants = [
        base().set_dictionary_page_size_limit(500),
        base().set_writer_version(WriterVersion::PARQUET_2_0).set_dictionary_enabled(false),
        base()
            .set_statistics_enabled(parquet::file::properties::EnabledStatistics::None)
            .set_offset_index_disabled(true),
        base()
            .set_dictionary_enabled(false)
            .set_column_encoding("float".into(), Encoding::BYTE_STREAM_SPLIT)
            .set_column_encoding("string".into(), Encoding::DELTA_LENGTH_BYTE_ARRAY),
    ];
    for properties in variants {
        let mut writer =
            ArrowWriter::try_new(Vec::new(), input.schema(), Some(properties.build())).unwrap();
        writer.write(&input).unwrap();
        assert_varve_reads(&writer.into_inner().unwrap().into(), &input.clone().into());
    }
}

#[test]
fn variants_inside_structs_and_lists_are_shredded_and_rebuilt() {
    let values =
        variants(&sparse(|row| parse(&format!(r#"{{"a":[{row}],"b":"x"}}"#))).collect::<Vec<_>>());
    let input = batch(vec![
        ("record", Arc::new(batch(vec![("v", values.clone())]))),
        ("list", lists_of(values.clone())),
    ]);
    let options = Options {
        shredding: [("list.element".to_owned(), Shredding::of("$.a[*] int"))].into(),
        ..Options::default()
    };
    let (file, summary) = write(std::slice::from_ref(&input), options).unwrap();
    assert_eq!(
        summary.shredding.values().collect::<Vec<_>>(),
        ["$.a[*] int", "$.a[*] bigint, $.b string"]
    );
    assert_eq!(read(&file, TermSpec::column("record.v")), as_texts(&values));
    assert_eq!(
        read(&file, TermSpec::path("record.v", "$.a[0]", "int"))[..4],
        ["0", "1", "2", "NULL"]
    );
    let lists = read_array(&file, TermSpec::column("list"));
    assert_eq!(lists.as_list::<i32>().offsets(), input["list"].as_list::<i32>().offsets());
    assert_eq!(as_texts(lists.as_list::<i32>().values()), as_texts(&values));
}

#[test]
fn a_chunk_of_one_page_keeps_a_large_dictionary_only_if_that_compresses_better() {
    let has_dictionary = |text: fn(u64) -> String| {
        let lines: Vec<_> = (0..16_000).map(|row| format!(r#"{{"k":"{}"}}"#, text(row))).collect();
        let file = write_json_with(&lines, varve_tests::json_options("k string")).0;
        assert_eq!(read(&file, path("$", "variant")), lines);
        let footer = footer(&file);
        footer.row_group(0).columns().last().unwrap().dictionary_page_offset().is_some()
    };
    fn scrambled(row: u64) -> u64 {
        let mixed = row.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 8
    }

    assert!(!has_dictionary(|row| format!("{:x}", scrambled(row % 2000 / 2 + row / 8000 * 1000))));
    assert!(has_dictionary(|row| format!("{:x}", scrambled(scrambled(row) % 2500))));
    assert!(has_dictionary(|row| format!("{:x}", scrambled(row % 500))));
}

#[test]
fn a_residual_s_dictionary_outgrows_its_limit_only_while_it_halves_the_bytes() {
    let has_plain_pages = |repeats: usize| {
        let line = |row: usize| format!(r#"{{"k":1,"rest":"{:0200}"}}"#, row / repeats);
        let lines: Vec<_> = (0..300 * repeats).map(line).collect();
        let options = Options {
            dictionary_bytes: 30_000,
            page_rows: 50,
            ..varve_tests::json_options("k bigint")
        };
        let file = write_json_with(&lines, options).0;
        assert_eq!(read(&file, path("$", "variant")), lines);
        let footer = footer(&file);
        let mut chunks = footer.row_group(0).columns().iter();
        let residual =
            chunks.find(|chunk| chunk.column_path().string() == "payload.value").unwrap();
        residual.page_encoding_stats_mask().unwrap().is_set(Encoding::PLAIN)
    };
    assert!(!has_plain_pages(5));
    assert!(has_plain_pages(1));
}
