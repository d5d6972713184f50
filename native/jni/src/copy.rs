//! The two ways to write rows whose Variants are in a file: by copying leaves, or by filling the
//! rows in with whole values that Java has read.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, StructArray, UInt32Array};
use arrow::compute::take;
use serde::Deserialize;
use serde_json::{Value, json};
use varve_parquet::read::{FileScan, Source, SourceFile};
use varve_parquet::write::{CopiedColumn, CopyRequest};
use varve_variant::column::VariantBuilder;
use varve_variant::input::VariantColumn;

use crate::context::CONTEXT;
use crate::failure::{Result, bad_argument};
use crate::handles::{self, Exclusive};
use crate::writer::LazyWriter;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CopyCall {
    writer: i64,
    batch: i64,
    file: FileScan,
    length: u64,
    columns: Vec<CopiedColumn>,
    room: u64,
}

impl CopyCall {
    pub fn run(self, source: Box<dyn Source>, rows: &[usize], positions: &[u64]) -> Result<Value> {
        let Self { writer, batch, file, length, columns, room } = self;
        let batch = handles::get::<StructArray>(batch)?;
        Exclusive::<LazyWriter>::with(writer, |writer| {
            // A file that native code can't open is left to the caller, which has stock's reader.
            let copied = match SourceFile::open(source, length, &CONTEXT.with_caches(file)) {
                Ok(file) => {
                    let request =
                        CopyRequest { file: &file, columns: &columns, rows, positions, room };
                    writer.open(Some(&batch))?.copy(&batch, &request)?
                }
                Err(error) if error.is_io() => return Err(error.into()),
                Err(_) => Default::default(),
            };
            let length = writer.open(Some(&batch))?.estimated_length();
            Ok(json!({ "rows": copied.rows, "bytes": copied.bytes, "length": length }))
        })
    }
}

/// Makes a batch of some rows of another, with Variants from a third in place of some of its own.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fill {
    batch: i64,
    rows: Vec<u32>,
    values: i64,
    /// Each names a column of both batches. For each row, it has the row of `values` to take, or
    /// a negative number to keep the batch's own value.
    columns: Vec<(String, Vec<i64>)>,
}

impl Fill {
    pub fn run(self) -> Result<StructArray> {
        let batch = handles::get::<StructArray>(self.batch)?;
        let values = handles::get::<StructArray>(self.values)?;
        let rows = UInt32Array::from(self.rows);
        let mut filled = Vec::new();
        for (field, array) in batch.fields().iter().zip(batch.columns()) {
            let own = take(array, &rows, None)?;
            let array = match self.columns.iter().find(|(name, _)| name == field.name()) {
                Some((name, picks)) => {
                    let other = values.column_by_name(name);
                    merge(&own, other.ok_or_else(|| bad_argument("a column was not read"))?, picks)?
                }
                None => own,
            };
            let field = field.as_ref().clone().with_data_type(array.data_type().clone());
            filled.push((Arc::new(field.with_nullable(true)), array));
        }
        Ok(filled.into())
    }
}

fn merge(own: &ArrayRef, other: &ArrayRef, picks: &[i64]) -> Result<ArrayRef> {
    let sides = [(own, VariantColumn::new(own)?), (other, VariantColumn::new(other)?)];
    let mut merged = VariantBuilder::default();
    for (row, pick) in picks.iter().enumerate() {
        let ((array, column), row) =
            usize::try_from(*pick).map_or((&sides[0], row), |at| (&sides[1], at));
        if array.is_null(row) {
            merged.push_null();
            continue;
        }
        merged.push_with(|metadata, value| {
            let parts = column.row(row)?;
            metadata.extend_from_slice(parts.0);
            value.extend_from_slice(parts.1);
            Ok(())
        })?;
    }
    Ok(Arc::new(merged.finish()?))
}
