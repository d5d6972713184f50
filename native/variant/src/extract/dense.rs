//! Runs an extraction whose path ends at shredded objects or arrays, and that needs them whole.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use arrow::array::{Array, ArrayRef, BinaryArray, NullBufferBuilder, StructArray};

use super::{Counters, Extraction, Mode, Node, Settings, Target, view_of};
use crate::binary::{EMPTY_METADATA, Metadata};
use crate::cast::cast;
use crate::column::{ByteColumn, BytesBuilder, as_text, reserve_for_rows, variant_fields};
use crate::shred::{DenseColumn, Printed, RowPrinter};
use crate::text::JsonWriter;
use crate::{Error, Result, Scalar, ScalarType};

/// Runs an extraction on some rows of the node that its path leads to. `metadata` starts at the
/// first of the rows.
pub fn extract_dense(
    column: &DenseColumn,
    rows: Range<usize>,
    metadata: Option<&ByteColumn>,
    extraction: &Extraction,
    settings: &Settings,
    counters: &mut Counters,
) -> Result<ArrayRef> {
    let (started, len) = (Instant::now(), rows.len());
    let mut count = |values: &dyn Array| {
        counters.rows_rebuilt += (values.len() - values.null_count()) as u64;
        counters.rebuild_nanos += started.elapsed().as_nanos() as u64;
    };
    // Keys are merged in UTF-8 order, so rows whose keys may sort otherwise are copied again.
    let may_need_sorting =
        |names: &[u8]| Metadata::new(names).map_or(true, |names| names.orders_may_differ());
    let usable_metadata = || {
        let is_plain = matches!(extraction.mode, Mode::Try | Mode::Strict);
        metadata.filter(|metadata| is_plain && !metadata.any(len, may_need_sorting))
    };
    if matches!(extraction.target, Target::Json | Target::Scalar(ScalarType::String))
        && let Some(metadata) = usable_metadata()
    {
        let printer = RowPrinter::new(column, rows, metadata)?;
        let is_json = extraction.target == Target::Json;
        return texts(printer, len, is_json, settings).inspect(|texts| count(texts));
    }
    if let Some(nested) = extraction.nested().filter(|nested| nested.needs_only_keys())
        && let Some(metadata) = usable_metadata()
        && let Some(keys) = column.object_keys(rows.clone(), metadata, &settings.reservation)?
    {
        return nested.of_keys(keys, settings);
    }
    let values = column.rebuild(rows, metadata, &settings.reservation)?;
    count(&values);
    if extraction.target == Target::Variant
        && extraction.path.0.is_empty()
        && !settings.trims_metadata
        && let Some(metadata) = usable_metadata()
    {
        return variants(values, metadata, settings);
    }
    let values = view_of(Some(&(Arc::new(values) as ArrayRef)))?;
    let node = Node { rows: len, typed: None, metadata };
    let requests = [(extraction, &[][..])];
    Ok(node.extract(values.as_ref(), &requests, settings, &mut Counters::default())?.remove(0))
}

/// Pairs whole values with their rows' metadata.
fn variants(values: BinaryArray, metadata: &ByteColumn, settings: &Settings) -> Result<ArrayRef> {
    let names = |row| match values.is_valid(row) {
        true => metadata.get(row).unwrap_or(EMPTY_METADATA),
        false => &[],
    };
    let bytes = (0..values.len()).map(|row| names(row).len()).sum();
    settings.reservation.charge(bytes)?;
    let mut copies = BytesBuilder::with_capacity(values.len(), bytes);
    (0..values.len()).for_each(|row| copies.push(names(row)));
    let (offsets, data, nulls) = values.into_parts();
    let values = BinaryArray::try_new(offsets, data, None)?;
    let parts: Vec<ArrayRef> = vec![Arc::new(values), Arc::new(copies.finish(None)?)];
    Ok(Arc::new(StructArray::try_new(variant_fields(), parts, nulls)?))
}

/// Prints objects and arrays as JSON. Other values are printed so too if `is_json`, and are
/// otherwise cast to strings.
fn texts(
    mut printer: RowPrinter<'_>,
    rows: usize,
    is_json: bool,
    settings: &Settings,
) -> Result<ArrayRef> {
    /// Fewer rows say too little about the size of the rest.
    const SAMPLE_ROWS: usize = 32;
    let (mut texts, mut nulls) =
        (BytesBuilder::with_capacity(rows, 0), NullBufferBuilder::new(rows));
    let (locale, mut growth, mut scratch) =
        (&settings.locale, settings.reservation.growth(), Vec::new());
    for row in 0..rows {
        let out = &mut texts.data;
        let mut print = || {
            let mut writer = JsonWriter::new(out, locale);
            match printer.print(row, &mut writer)? {
                Printed::Container => {}
                Printed::Scalar(scalar) if is_json => writer.scalar(scalar)?,
                Printed::Missing | Printed::Scalar(Scalar::Null) => return Ok(false),
                Printed::Scalar(scalar) => {
                    match cast(scalar, ScalarType::String, locale, &mut scratch) {
                        Some(Scalar::String(text)) => writer.text(text, text.len())?,
                        _ => return Ok(false),
                    }
                }
            }
            Ok(true)
        };
        nulls.append(print().map_err(|error: Error| error.at_row(row))?);
        texts.end_value();
        let len = texts.data.len();
        growth.reach(len)?;
        if row >= SAMPLE_ROWS && texts.data.capacity() - len < 2 * len / row {
            reserve_for_rows(&mut texts.data, len, row + 1, rows)?;
        }
    }
    Ok(as_text(texts.finish(nulls.finish())?))
}
