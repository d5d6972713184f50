//! Variants that are copied from file to file, leaf by leaf.

use std::sync::Arc;

use arrow::array::{ArrayRef, Int64Array, StructArray};
use bytes::Bytes;
use parquet::variant::{VariantArray, unshred_variant};
use proptest::prelude::*;
use varve_parquet::read::{FileScan, Op, SourceFile, TermSpec};
use varve_parquet::schema::Column;
use varve_parquet::write::{CopiedColumn, CopyRequest, Options, Summary, VariantLayout, Writer};
use varve_tests::{MemorySink, MemorySource, PAYLOAD, batch, json_options, shredding, write};
use varve_variant::Scalar;
use varve_variant::shred::Shape;

use crate::model::{Model, canonical, describe, rows, seeded, shapes};
use crate::support::*;

fn with_ids(ids: impl Iterator<Item = i64>, values: ArrayRef) -> StructArray {
    batch(vec![("id", Arc::new(Int64Array::from_iter_values(ids)) as ArrayRef), (PAYLOAD, values)])
}

/// The copy, its summary and the bytes that were copied as they were. `None` if it is refused.
fn copy(
    sources: &[(&Bytes, &[u64])],
    options: Options,
) -> varve_parquet::Result<Option<(Bytes, Summary, u64)>> {
    let sink = MemorySink::default();
    let fields = with_ids(0..0, variants(&[])).fields().clone();
    let column = Column::from_fields(&fields, "", &|_| false)?.remove(1);
    let columns = [CopiedColumn { name: PAYLOAD.to_owned(), source: column }];
    let mut writer = Writer::new(options, &fields, Box::new(sink.clone()))?;
    let mut bytes = 0;
    for (file, positions) in sources {
        let source = Box::new(MemorySource((*file).clone()));
        let file = SourceFile::open(source, file.len() as u64, &FileScan::default())?;
        let ids = positions.iter().map(|position| *position as i64);
        let others = with_ids(ids, variants(&vec![None; positions.len()]));
        let rows: Vec<_> = (0..positions.len()).collect();
        let mut done = 0;
        while done < rows.len() {
            let (rows, positions) = (&rows[done..], &positions[done..]);
            let request =
                CopyRequest { file: &file, columns: &columns, rows, positions, room: u64::MAX };
            let copied = writer.copy(&others, &request)?;
            if copied.rows == 0 {
                return Ok(None);
            }
            (done, bytes) = (done + copied.rows, bytes + copied.bytes);
        }
    }
    let summary = writer.finish()?;
    let file = std::mem::take(&mut *sink.0.lock().unwrap());
    Ok(Some((file.into(), summary, bytes)))
}

fn small_pages(shape: &Shape, style: u8) -> Options {
    let paimon = style & 1 != 0;
    Options {
        page_rows: 3,
        row_group_rows: 14,
        page_index: style & 2 == 0,
        dictionary: style & 4 == 0,
        layout: VariantLayout {
            annotate: !paimon,
            child_ids: paimon,
            value_first: paimon,
            optional_elements: paimon,
            basic_types: false,
        },
        ..shredding(&if *shape == Shape::Untyped { String::new() } else { shape.to_string() })
    }
}

/// Events whose rare field has this name.
fn events(rare: &str, options: Options) -> Bytes {
    let lines: Vec<_> = (0..100_000)
        .map(|n| match n % 50 {
            0 => format!(r#"{{"n":{n},"{rare}":"x{n}","tags":[{{"k":{n}}},7]}}"#),
            1 => "NULL".to_owned(),
            2 => r#"{"n":null,"id":3}"#.to_owned(),
            _ => format!(r#"{{"n":{n},"id":"{:036x}","os":"os{}"}}"#, (n as u128).pow(7), n % 3),
        })
        .collect();
    write_json_with(&lines, options).0
}

fn all_rows() -> Vec<u64> {
    (0..100_000).collect()
}

#[test]
fn whole_row_groups_keep_their_pages_and_their_statistics() {
    let [first, second] = ["early", "late"].map(|rare| events(rare, json_options("*")));
    let all = all_rows();
    let sources = [(&first, &all[..]), (&second, &all[..])];
    let (file, summary, bytes) = copy(&sources, shredding("*")).unwrap().unwrap();

    let whole = |file| read(file, TermSpec::column(PAYLOAD));
    assert_eq!(whole(&file), [whole(&first), whole(&second)].concat());
    assert_eq!(as_texts(&read_stock(&file)[PAYLOAD]), whole(&file));
    assert_eq!(summary.split_offsets.len(), 2);
    assert!(bytes > 200_000, "{bytes}");
    let numbers = summary.stats.iter().find(|it| it.shredded_path.as_deref() == Some("$.n"));
    assert_eq!(numbers.map(|it| (it.null_count, it.fallback_count)), Some((8000, 0)));
    let (ids, profile) = matching(&file, test(path("$.n", "bigint"), Op::In, &[Scalar::int(77)]));
    assert_eq!(ids, ["77", "77"]);
    assert!(profile.pages_skipped > 0);
}

#[test]
fn pages_are_encoded_again_if_a_row_is_left_out_or_the_codec_differs() {
    let source = events("rare", json_options("*"));
    let all = all_rows();
    let uncompressed = || Options { compression: "none".to_owned(), ..shredding("*") };
    assert_eq!(copy(&[(&source, &all)], uncompressed()).unwrap().unwrap().2, 0);

    // A deleted value must not stay behind in a dictionary.
    let kept: Vec<_> = all.iter().copied().filter(|row| *row != 4950).collect();
    let (file, ..) = copy(&[(&source, &kept)], uncompressed()).unwrap().unwrap();
    let has = |text: &[u8]| file.windows(text.len() + 4).any(|it| it[0] == 5 && &it[4..] == text);
    assert!(has(b"x4900") && !has(b"x4950"));
}

#[test]
fn a_shape_is_not_taken_over_from_other_settings_or_for_a_few_of_its_rows() {
    let source = events("rare", json_options("n bigint"));
    assert!(copy(&[(&source, &all_rows())], shredding("*")).unwrap().is_none());
    let source = events("rare", json_options("*"));
    let few: Vec<_> = (0..100_000).step_by(10).collect();
    assert!(copy(&[(&source, &few)], shredding("*")).unwrap().is_none());
}

#[test]
fn a_required_column_is_copied_into_an_optional_one() {
    let values = variants(&[Some(parse(r#"{"a":[1,2],"b":"x"}"#)), Some(parse("7"))]);
    let input = with_ids(0..2, values);
    let mut columns = Column::from_fields(input.fields(), "", &|_| false).unwrap();
    columns[1].nullable = false;
    let options = Options { columns: Some(columns), ..shredding("a[*] bigint") };
    let source = write(&[input], options).unwrap().0;
    let (file, ..) =
        copy(&[(&source, &[0, 1])], shredding("a[*] bigint, b string")).unwrap().unwrap();
    assert_eq!(as_texts(&read_stock(&file)[PAYLOAD]), [r#"{"a":[1,2],"b":"x"}"#, "7"]);
}

#[test]
fn a_damaged_page_is_not_copied() {
    let mut source = events("rare", json_options("*")).to_vec();
    let metadata = footer(&source.clone().into()).row_group(0).column(1).data_page_offset();
    source[metadata as usize + 40] ^= 1;
    let error = copy(&[(&source.into(), &all_rows())], shredding("*")).unwrap_err();
    assert!(error.is_checksum_failure(), "{error}");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_rows_of_any_shape_are_copied_into_any_other(
        rows in rows(), from in shapes(), other in shapes(), style in 0u8..8, overlap in 0..3,
        kept in prop::collection::vec(prop::bool::weighted(0.8), 64),
    ) {
        let mut to = if overlap == 0 { other.clone() } else { from.clone() };
        to.merge(other);
        let (from, to) = if overlap == 1 { (to, from) } else { (from, to) };
        let encoded: Vec<_> = rows.iter().map(|row| row.as_ref().map(Model::encode)).collect();
        let input = with_ids(0..rows.len() as i64, variants(&encoded));
        let source = write(&[input], small_pages(&from, style)).unwrap().0;
        let positions: Vec<_> = (0..rows.len() as u64).filter(|row| kept[*row as usize % 64]).collect();
        prop_assume!(!positions.is_empty());

        let (file, summary, _) = copy(&[(&source, &positions)], small_pages(&to, style)).unwrap().unwrap();
        let wanted: Vec<_> = positions.iter().map(|row| encoded[*row as usize].clone()).collect();
        let stored = read_stock(&file)[PAYLOAD].clone();
        let by_stock = unshred_variant(&VariantArray::try_new(&stored).unwrap()).unwrap();
        prop_assert_eq!(
            by_stock.iter().map(|row| row.as_ref().map(describe)).collect::<Vec<_>>(),
            wanted.iter().map(|row| row.as_ref().map(canonical)).collect::<Vec<_>>()
        );
        // Each value must also be in the leaf where a direct write puts it, since pruning relies on that.
        let direct = with_ids(positions.iter().map(|row| *row as i64), variants(&wanted));
        let direct = write(&[direct], small_pages(&to, style)).unwrap().1;
        let counts = |summary: &Summary| {
            let leaves = summary.stats.iter();
            leaves.map(|it| (it.value_count, it.null_count, it.fallback_count)).collect::<Vec<_>>()
        };
        prop_assert_eq!(counts(&summary), counts(&direct));
    }
}
