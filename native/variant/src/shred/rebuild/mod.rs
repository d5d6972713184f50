//! Puts shredded columns together again.
//!
//! The input is a [`DenseColumn`], whose leaves have only the values that are not null, each with
//! its [`Positions`]. The work therefore follows the rows and not the width of the schema. A file's
//! reader makes one from the levels, and `from_arrow` from Arrow arrays.
//!
//! Variant bytes are made a block of rows at a time, in two passes over the leaves. `measure` finds
//! the size of every value, and `scatter` writes each where it will stay. `json` prints the rows
//! without making their bytes, and `keys` lists only their keys. Those two follow a `cursor`. All
//! use `field_ids` to find the shredded keys in a row's metadata.

mod cursor;
mod dense;
mod field_ids;
mod from_arrow;
mod json;
mod keys;
mod measure;
mod positions;
mod scatter;

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, BinaryArray, NullBufferBuilder, StructArray};
use arrow::buffer::OffsetBuffer;
use arrow::datatypes::{DataType, TimeUnit};
pub use dense::{DenseColumn, DenseGroup, DenseTyped};
pub(crate) use json::{Printed, RowPrinter};
pub(crate) use keys::ObjectKeys;
pub use positions::Positions;

use self::field_ids::FieldIds;
use super::residual::ResidualCache;
use crate::column::{ByteColumn, BytesBuilder, METADATA, reserve_for_rows, variant_fields};
use crate::limits::MAX_VALUE_BYTES;
use crate::memory::{Growth, Reservation};
use crate::{Error, Result, ScalarType};

/// The type of a `typed_value` leaf, if the specification allows it.
pub fn leaf_type(data_type: &DataType) -> Result<ScalarType> {
    let allowed = match data_type {
        DataType::Dictionary(_, values) => return leaf_type(values),
        DataType::FixedSizeBinary(width) => *width == 16,
        DataType::Timestamp(unit, _) => {
            matches!(unit, TimeUnit::Microsecond | TimeUnit::Nanosecond)
        }
        DataType::Float16 | DataType::Time32(_) => false,
        other => !other.is_unsigned_integer(),
    };
    let found = ScalarType::from_arrow(data_type, true).filter(|_| allowed);
    found.ok_or_else(|| {
        Error::argument(format!("{data_type} is not a type that a Variant can be shredded as"))
    })
}

/// Turns a shredded Variant column into an unshredded one.
pub fn rebuild(column: &StructArray) -> Result<StructArray> {
    let metadata = column
        .column_by_name(METADATA)
        .ok_or_else(|| Error::argument("a Variant has no metadata"))?;
    let metadata = ByteColumn::new(metadata)?;
    let (offsets, data, _) = rebuild_values(column, Some(&metadata), true)?.into_parts();
    let values = BinaryArray::try_new(offsets, data, None)?;
    let mut names = BytesBuilder::with_capacity(column.len(), 0);
    for row in 0..column.len() {
        names.data.extend_from_slice(metadata.get(row).unwrap_or_default());
        names.end_value();
    }
    let parts: Vec<ArrayRef> = vec![Arc::new(values), Arc::new(names.finish(None)?)];
    Ok(StructArray::try_new(variant_fields(), parts, column.nulls().cloned())?)
}

/// Rebuilds the values of any node of a shredded column. If both `value` and `typed_value` are
/// null, a `required` node is a Variant null, and any other node is missing and gives null. Scalars
/// need no metadata.
pub fn rebuild_values(
    group: &StructArray,
    metadata: Option<&ByteColumn>,
    required: bool,
) -> Result<BinaryArray> {
    let column = DenseColumn::from_arrow(group, required)?;
    column.rebuild(0..group.len(), metadata, &Reservation::default())
}

impl DenseColumn {
    /// Rebuilds some rows. `metadata` and the row numbers in errors start at the first of them.
    pub fn rebuild(
        &self,
        rows: Range<usize>,
        metadata: Option<&ByteColumn>,
        reservation: &Reservation,
    ) -> Result<BinaryArray> {
        let new_rebuilder = |reservation: &Reservation| Rebuilder {
            column: self,
            field_ids: FieldIds::new(&self.keys, metadata),
            residuals: ResidualCache::default(),
            data: Vec::new(),
            offsets: vec![0],
            nulls: NullBufferBuilder::new(rows.len()),
            growth: reservation.growth(),
            rows: rows.clone(),
        };
        let (mut rebuilder, step) = (new_rebuilder(reservation), self.block_rows());
        for start in rows.clone().step_by(step) {
            let mut block = start..rows.end.min(start + step);
            match rebuilder.add(block.clone()) {
                Ok(()) => {}
                Err(error) if error.is_exhaustion() => return Err(error),
                // The passes go by leaves, so the first bad row is found by trying each alone.
                Err(error) => {
                    let alone = |row| {
                        let result = new_rebuilder(&Reservation::default()).add(row..row + 1);
                        result.err().map(|error| error.at_row(row - rows.start))
                    };
                    return Err(block.find_map(alone).unwrap_or(error));
                }
            }
        }
        let Rebuilder { mut data, offsets, mut nulls, .. } = rebuilder;
        if data.capacity() > 2 * data.len() {
            data.shrink_to_fit();
        }
        Ok(BinaryArray::try_new(OffsetBuffer::new(offsets.into()), data.into(), nulls.finish())?)
    }

    /// Each pass over a leaf writes to every row of the block, so those places should stay in the
    /// CPU's cache. A block also bounds the table of field ids.
    fn block_rows(&self) -> usize {
        const MAX_ROWS: usize = 1024;
        const ELEMENTS: usize = 8192;
        let by_elements = ELEMENTS * self.rows / self.most_elements.max(1);
        by_elements.min(FieldIds::max_rows(&self.keys)).clamp(1, MAX_ROWS)
    }
}

struct Rebuilder<'a> {
    column: &'a DenseColumn,
    rows: Range<usize>,
    field_ids: FieldIds<'a>,
    residuals: ResidualCache,
    data: Vec<u8>,
    offsets: Vec<i32>,
    nulls: NullBufferBuilder,
    growth: Growth,
}

impl Rebuilder<'_> {
    fn add(&mut self, block: Range<usize>) -> Result<()> {
        let column = self.column;
        self.field_ids.start_block();
        let mut entries = vec![0; block.len()];
        for slots in column.root.slots_within(&block) {
            for index in 0..slots.len() {
                let slot = slots.get(index);
                entries[slot] = self.field_ids.entry(block.start + slot - self.rows.start)?;
            }
        }
        // A row that has no value but is not null is a Variant null, which is one zero byte.
        let mut sizes: Vec<u32> = block.clone().map(|row| column.is_required(row).into()).collect();
        let pieces = measure::slots(&column.root, &block, &entries, &self.field_ids, &mut sizes)?;
        // The limit here is generous, because a value grows when its numbers are rebuilt at their
        // column's width.
        if sizes.iter().any(|size| *size as usize > 8 * MAX_VALUE_BYTES) {
            return Err(Error::TooLarge);
        }
        let start = self.data.len();
        let end = start + sizes.iter().map(|size| *size as usize).sum::<usize>();
        i32::try_from(end).map_err(|_| Error::BatchTooLarge)?;
        self.growth.reach(end)?;
        if end > self.data.capacity() {
            let done = self.nulls.len() + block.len();
            reserve_for_rows(&mut self.data, end, done, self.rows.len())?;
        }
        self.data.resize(end, 0);
        let mut at = start as u32;
        for size in &mut sizes {
            self.nulls.append(*size > 0);
            (*size, at) = (at, at + *size);
            self.offsets.push(at as i32);
        }
        let (field_ids, residuals) = (&self.field_ids, &mut self.residuals);
        scatter::Scatter { out: &mut self.data, field_ids, residuals }.slots(pieces, &mut sizes)
    }
}
