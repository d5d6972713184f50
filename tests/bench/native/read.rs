use std::hint::black_box;

use arrow::array::{Array, RecordBatch};
use bytes::Bytes;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::arrow::{ArrowWriter, ProjectionMask};
use parquet::variant::{VariantArray, unshred_variant};
use varve_parquet::read::TermSpec;
use varve_parquet::write::Stats;
use varve_tests::{PAYLOAD, json_batches, json_options, scan, select, write};

use crate::write::{BATCH_ROWS, stock_properties};
use crate::{Target, best_of, report};

/// The rows of the comparisons with arrow-rs's rebuild, which is slow.
const REBUILT_ROWS: usize = 200_000;

fn read_varve(file: &Bytes, terms: &[TermSpec]) -> usize {
    let mut values = 0;
    scan(file, select(terms.to_vec()), |batch| {
        values += batch.rows - black_box(batch.columns)[0].logical_null_count()
    })
    .unwrap();
    values
}

fn read_stock(file: &Bytes, column: usize, mut each: impl FnMut(RecordBatch) -> usize) -> usize {
    let builder = ParquetRecordBatchReaderBuilder::try_new(file.clone()).unwrap();
    let mask = ProjectionMask::roots(builder.parquet_schema(), [column]);
    builder
        .with_projection(mask)
        .with_batch_size(8192)
        .build()
        .unwrap()
        .map(|batch| each(batch.unwrap()))
        .sum()
}

fn values_in(batch: RecordBatch) -> usize {
    batch.num_rows() - black_box(batch).column(0).null_count()
}

fn term(stats: &Stats) -> TermSpec {
    TermSpec::path(PAYLOAD, stats.shredded_path.as_ref().unwrap(), &stats.type_name)
}

pub fn compare(text: &str) {
    let batches = json_batches(text.lines().map(Some), BATCH_ROWS);
    let (shredded, summary) = write(&batches, json_options("*")).unwrap();
    let is_plain_leaf = |stats: &&Stats| {
        stats.shredded_path.as_ref().is_some_and(|path| !path.contains("[*]"))
            && stats.fallback_count == 0
    };
    let mut leaves: Vec<&Stats> = summary.stats.iter().filter(is_plain_leaf).collect();
    leaves.sort_by_key(|stats| (stats.null_count, stats.bytes));
    one_shredded_path(&shredded, &leaves);

    let (unshredded, _) = write(&batches, json_options("")).unwrap();
    let terms = [leaves[0], leaves[leaves.len() / 3], leaves[2 * leaves.len() / 3]].map(term);
    let (varve, _) = best_of(5, || read_varve(&unshredded, &terms));
    let (stock, _) = best_of(5, || read_stock(&unshredded, 1, values_in));
    let paths = terms.each_ref().map(|term| term.expr.path().unwrap()).join(", ");
    report(
        &format!("Three unshredded paths ({paths}) against decoding value and metadata"),
        varve,
        stock,
        Target::Within(1.5),
    );

    let lines = || text.lines().take(REBUILT_ROWS);
    whole_values("Whole values from a shredded file", lines().map(str::to_owned).collect(), 5.0);
    let own_keys = lines()
        .enumerate()
        .map(|(row, line)| line.replacen("{\"", &format!("{{\"only in {row}\":0,\""), 1));
    whole_values("Whole values where every row's metadata differs", own_keys.collect(), 1.0);
}

/// Every shredded scalar path outside arrays, each on its own.
fn one_shredded_path(file: &Bytes, leaves: &[&Stats]) {
    let mut times = Vec::new();
    for leaf in leaves {
        let mut writer = None;
        scan(file, select([term(leaf)]), |batch| {
            let batch = RecordBatch::try_from_iter_with_nullable([(
                "plain",
                batch.columns[0].clone(),
                true,
            )])
            .unwrap();
            writer
                .get_or_insert_with(|| {
                    ArrowWriter::try_new(Vec::new(), batch.schema(), Some(stock_properties()))
                        .unwrap()
                })
                .write(&batch)
                .unwrap();
        })
        .unwrap();
        let plain = Bytes::from(writer.unwrap().into_inner().unwrap());
        let (varve, values) = best_of(7, || read_varve(file, &[term(leaf)]));
        let (stock, stock_values) = best_of(7, || read_stock(&plain, 0, values_in));
        assert_eq!(values, stock_values);
        times.push((varve, stock, leaf));
    }
    times.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
    let (varve, stock) =
        times.iter().fold((0.0, 0.0), |sum, time| (sum.0 + time.0, sum.1 + time.1));
    report(
        &format!("One shredded path against an ordinary column, summed over {} paths", times.len()),
        varve,
        stock,
        Target::Within(1.3),
    );
    let shown =
        if std::env::var_os("VARVE_BENCH_EVERY_PATH").is_some() { 0 } else { times.len() - 1 };
    for (varve, stock, leaf) in &times[shown..] {
        report(
            &format!("  the worst, {} {}", leaf.shredded_path.as_ref().unwrap(), leaf.type_name),
            *varve,
            *stock,
            Target::Within(1.3),
        );
    }
}

fn whole_values(case: &str, lines: Vec<String>, least: f64) {
    let (file, _) = write(
        &json_batches(lines.iter().map(|line| Some(line.as_str())), BATCH_ROWS),
        json_options("*"),
    )
    .unwrap();
    let (varve, values) = best_of(3, || read_varve(&file, &[TermSpec::column(PAYLOAD)]));
    let rebuild = |batch: RecordBatch| {
        unshred_variant(&VariantArray::try_new(batch.column(0)).unwrap()).unwrap().len()
    };
    let (stock, stock_values) = best_of(2, || read_stock(&file, 1, rebuild));
    assert_eq!(values, stock_values);
    report(case, varve, stock, Target::Faster(least));
}
