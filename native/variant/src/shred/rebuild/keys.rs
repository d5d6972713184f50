//! Lists the keys of shredded objects, without looking at their values.

use std::ops::Range;

use arrow::array::NullBufferBuilder;
use arrow::buffer::NullBuffer;

use super::cursor::Members;
use super::dense::{DenseColumn, Typed};
use super::field_ids::FieldIds;
use crate::binary::utf8;
use crate::column::{ByteColumn, BytesBuilder};
use crate::copy::append_first;
use crate::memory::Reservation;
use crate::shred::decode_residual;
use crate::shred::residual::ResidualCache;
use crate::{Error, Result};

/// The keys of each row's object in turn, in UTF-8 order.
pub struct ObjectKeys {
    pub names: BytesBuilder,
    /// Each row's first key, and the end of the last row's keys.
    pub offsets: Vec<i32>,
    /// The rows that have an object.
    pub nulls: Option<NullBuffer>,
}

impl DenseColumn {
    /// Returns `None` unless the containers of these rows are all shredded objects. `metadata`
    /// starts at the first of the rows.
    pub(crate) fn object_keys(
        &self,
        rows: Range<usize>,
        metadata: &ByteColumn,
        reservation: &Reservation,
    ) -> Result<Option<ObjectKeys>> {
        /// The memory for a key's offset, and for its position in its object.
        const KEY_BYTES: usize = 8;
        let Some((slots, Typed::Objects(node))) = &self.root.typed else { return Ok(None) };
        if let Some((own, values)) = &self.root.values {
            let is_container = |value: &&[u8]| value.first().is_none_or(|header| header & 2 != 0);
            if values.values(own.within(&rows).values).iter().any(is_container) {
                return Ok(None);
            }
        }
        let objects = slots.within(&rows).values;
        let mut members = Members::new(node, &objects);
        let (mut field_ids, mut residuals) =
            (FieldIds::new(&self.keys, Some(metadata)), ResidualCache::default());
        let (mut names, mut growth) = (BytesBuilder::default(), reservation.growth());
        let (mut offsets, mut nulls) = (vec![0], NullBufferBuilder::new(rows.len()));
        let (mut next, mut count) = (objects.start, 0);
        for (row, slot) in rows.enumerate() {
            let mut add = |object: usize| -> Result<usize> {
                field_ids.start_block();
                let entry = field_ids.entry(row)?;
                let (keys, (positions, residual)) = (field_ids.keys(entry), members.take(object));
                let others = match residual.map(decode_residual).transpose()? {
                    Some(own) => {
                        residuals.order(&node.names, &own, keys.metadata, keys.identity)?
                    }
                    None => &[],
                };
                let (mut shredded, mut rest) =
                    (positions.iter().peekable(), others.iter().peekable());
                loop {
                    let next_place = shredded.peek().map_or(usize::MAX, |at| **at as usize);
                    let id = if let Some(other) = rest.next_if(|other| other.precedes(next_place)) {
                        other.id
                    } else if let Some(position) = shredded.next() {
                        keys.id(node.keys[*position as usize])?
                    } else {
                        return Ok(positions.len() + others.len());
                    };
                    let (bytes, len) = keys.metadata.name_onward(id as usize)?;
                    if !keys.are_plain {
                        utf8(&bytes[..len])?;
                    }
                    append_first(&mut names.data, bytes, len);
                    names.end_value();
                }
            };
            let is_object = slots.get(next) == Some(slot);
            if is_object {
                count += add(next).map_err(|error| error.at_row(row))?;
                next += 1;
                growth.reach(names.data.len() + count * KEY_BYTES)?;
            }
            nulls.append(is_object);
            offsets.push(i32::try_from(count).map_err(|_| Error::BatchTooLarge)?);
        }
        Ok(Some(ObjectKeys { names, offsets, nulls: nulls.finish() }))
    }
}
