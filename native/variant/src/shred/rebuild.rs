//! Puts shredded Arrow columns together into Variant bytes.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BinaryArray, NullBufferBuilder, StructArray};
use arrow::buffer::NullBuffer;
use arrow::datatypes::{DataType, TimeUnit};
use hashbrown::HashMap;

use super::{ValueWriter, WriterScratch};
use crate::binary::{EMPTY_METADATA, Metadata, MetadataCache, NULL_VALUE};
use crate::column::{
    ByteColumn, BytesBuilder, ListColumn, METADATA, ScalarColumn, TYPED_VALUE, VALUE,
    variant_fields,
};

use crate::{Error, Malformed, Result, ScalarType};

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
    let mut keys = ShreddedKeys::default();
    let root = Member::new(group, &mut keys)?;
    let mut cache = MetadataCache::new(keys.len());
    let mut builder = BytesBuilder::with_capacity(group.len(), group.len() * 16);
    let mut nulls = NullBufferBuilder::new(group.len());
    let mut scratch = WriterScratch::default();
    for row in 0..group.len() {
        let present = root.is_present(row);
        if present {
            let mut write = || {
                let bytes = metadata
                    .map_or(Some(EMPTY_METADATA), |names| names.get(row))
                    .ok_or(Malformed::NullPart)?;
                let metadata = Metadata::new(bytes)?;
                let (ids, sightings) = cache.entry(bytes);
                if sightings == 0 {
                    resolve(&keys, &metadata, ids)?;
                }
                root.write(
                    row,
                    ids,
                    &mut ValueWriter::new(metadata, &mut scratch, &mut builder.data),
                )
            };
            write().map_err(|error: Error| error.at_row(row))?;
        } else if required && group.is_valid(row) {
            builder.data.extend_from_slice(NULL_VALUE);
        }
        nulls.append(present || (required && group.is_valid(row)));
        builder.end_value();
    }
    builder.finish(nulls.finish())
}

/// Maps each shredded key to its index in the list of field ids.
type ShreddedKeys = HashMap<Box<[u8]>, usize, foldhash::fast::RandomState>;

const ABSENT: u32 = u32::MAX;

fn resolve(keys: &ShreddedKeys, metadata: &Metadata<'_>, ids: &mut [u32]) -> Result<(), Malformed> {
    ids.fill(ABSENT);
    for id in 0..if keys.is_empty() { 0 } else { metadata.len() } {
        if let Some(key) = keys.get(metadata.name(id)?) {
            ids[*key] = id as u32;
        }
    }
    Ok(())
}

struct Member {
    /// The rows that have a value or a typed value. `None` means every row.
    present: Option<NullBuffer>,
    value: Option<ByteColumn>,
    typed_rows: Option<NullBuffer>,
    typed: Typed,
}

enum Typed {
    None,
    Scalar(ScalarColumn),
    /// The fields are sorted by name, and each has its index from [`ShreddedKeys`].
    Object(Vec<(usize, Member)>),
    Array(ListColumn, Box<Member>),
}

impl Member {
    fn new(group: &StructArray, keys: &mut ShreddedKeys) -> Result<Self> {
        let rows_of = |name| {
            group
                .column_by_name(name)
                .map_or(Some(NullBuffer::new_null(group.len())), |part| part.logical_nulls())
        };
        let typed_rows = rows_of(TYPED_VALUE);
        let either = rows_of(VALUE)
            .zip(typed_rows.as_ref())
            .map(|(value, typed)| NullBuffer::new(value.inner() | typed.inner()));
        Ok(Self {
            present: NullBuffer::union(either.as_ref(), group.nulls()),
            value: group.column_by_name(VALUE).map(ByteColumn::new).transpose()?,
            typed_rows,
            typed: group
                .column_by_name(TYPED_VALUE)
                .map_or(Ok(Typed::None), |typed| Self::typed(typed, keys))?,
        })
    }

    fn typed(array: &ArrayRef, keys: &mut ShreddedKeys) -> Result<Typed> {
        let node = |group: &ArrayRef, keys: &mut ShreddedKeys| {
            Self::new(
                group
                    .as_struct_opt()
                    .ok_or_else(|| Error::argument("a shredded field or element is not a group"))?,
                keys,
            )
        };
        if let Some(object) = array.as_struct_opt() {
            let mut named: Vec<_> =
                object.fields().iter().map(|field| field.name()).zip(object.columns()).collect();
            named.sort_by_key(|(name, _)| *name);
            let fields = named.into_iter().map(|(name, group)| {
                let next = keys.len();
                Ok((*keys.entry(name.as_bytes().into()).or_insert(next), node(group, keys)?))
            });
            return Ok(Typed::Object(fields.collect::<Result<_>>()?));
        }
        if let Some(list) = ListColumn::new(array) {
            let elements = node(&list.elements, keys)?;
            return Ok(Typed::Array(list, Box::new(elements)));
        }
        leaf_type(array.data_type())?;
        Ok(Typed::Scalar(ScalarColumn::new(array, true)?))
    }

    #[inline(always)]
    fn is_present(&self, row: usize) -> bool {
        self.present.as_ref().is_none_or(|rows| rows.is_valid(row))
    }
}

impl Member {
    /// Writes the value of a row that has one. `ids` has each key's id in the row's metadata.
    #[inline(always)]
    fn write(&self, row: usize, ids: &[u32], writer: &mut ValueWriter<'_>) -> Result<()> {
        let value = self.value.as_ref().and_then(|values| values.get(row));
        let is_typed = self.typed_rows.as_ref().is_none_or(|rows| rows.is_valid(row));
        match (&self.typed, value) {
            _ if !is_typed => writer.encoded(value.unwrap_or(NULL_VALUE))?,
            (Typed::Scalar(column), None) => writer.scalar(column.value(row)),
            (Typed::Object(fields), residual) => write_object(fields, residual, row, ids, writer)?,
            (Typed::Array(list, elements), None) => {
                write_array(elements, list.range(row), ids, writer)?
            }
            _ => return Err(Malformed::Conflict.into()),
        }
        Ok(())
    }
}

fn write_object(
    fields: &[(usize, Member)],
    residual: Option<&[u8]>,
    row: usize,
    ids: &[u32],
    writer: &mut ValueWriter<'_>,
) -> Result<()> {
    let object = writer.open();
    for (key, field) in fields {
        if field.is_present(row) {
            let id = Some(ids[*key]).filter(|id| *id != ABSENT).ok_or(Malformed::ShreddedKey)?;
            writer.add_member(id, writer.offset_in(object));
            field.write(row, ids, writer)?;
        } else if let Some(residual) = residual.filter(|_| ids[*key] != ABSENT) {
            ValueWriter::check_absent(residual, ids[*key])?;
        }
    }
    writer.close_object(object, residual)
}

fn write_array(
    elements: &Member,
    rows: std::ops::Range<usize>,
    ids: &[u32],
    writer: &mut ValueWriter<'_>,
) -> Result<()> {
    let array = writer.open();
    for row in rows {
        writer.add_member(0, writer.offset_in(array));
        if elements.is_present(row) {
            elements.write(row, ids, writer)?
        } else {
            writer.encoded(NULL_VALUE)?
        }
    }
    writer.close_array(array)
}
