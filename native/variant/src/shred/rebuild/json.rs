//! Prints a dense column's rows as JSON, without making their Variant bytes first.

use std::ops::Range;

use super::cursor::{Cursor, Field, ObjectCursor, Part};
use super::dense::DenseColumn;
use super::field_ids::{FieldIds, RowKeys};
use crate::binary::{Value, encoded};
use crate::column::ByteColumn;
use crate::shred::decode_residual;
use crate::shred::residual::{ResidualCache, ResidualField};
use crate::text::JsonWriter;
use crate::{Malformed, Result, Scalar};

/// Prints some rows in order. An object's keys come in UTF-8 order.
pub struct RowPrinter<'a> {
    column: &'a DenseColumn,
    first_row: usize,
    root: Cursor<'a>,
    field_ids: FieldIds<'a>,
    residuals: ResidualCache,
    /// A stack of the residual fields of every open object.
    others: Vec<ResidualField>,
}

/// What [`RowPrinter::print`] found in a row.
pub enum Printed<'a> {
    Missing,
    /// The value is not printed, since JSON and a cast to a string show it differently.
    Scalar(Scalar<'a>),
    Container,
}

impl<'a> RowPrinter<'a> {
    /// `metadata` starts at the first of the rows.
    pub fn new(
        column: &'a DenseColumn,
        rows: Range<usize>,
        metadata: &'a ByteColumn,
    ) -> Result<Self> {
        Ok(Self {
            column,
            first_row: rows.start,
            root: Cursor::new(&column.root, &rows)?,
            field_ids: FieldIds::new(&column.keys, Some(metadata)),
            residuals: ResidualCache::default(),
            others: Vec::new(),
        })
    }

    /// Prints the next row if it is an object or an array. `row` counts from the first of the rows.
    pub fn print(&mut self, row: usize, writer: &mut JsonWriter<'_>) -> Result<Printed<'a>> {
        let part = self.root.take(self.first_row + row)?;
        if matches!(part, Part::Missing) {
            let is_null = self.column.is_required(self.first_row + row);
            return Ok(if is_null { Printed::Scalar(Scalar::Null) } else { Printed::Missing });
        }
        self.field_ids.start_block();
        let entry = self.field_ids.entry(row)?;
        match part {
            Part::Scalar(scalar) => Ok(Printed::Scalar(scalar)),
            Part::Encoded(bytes) if let Value::Scalar(scalar) = Value::decode(bytes)? => {
                Ok(Printed::Scalar(scalar))
            }
            _ => {
                let (keys, residuals) = (self.field_ids.keys(entry), &mut self.residuals);
                writer.plain_keys = keys.are_plain;
                let mut row = Row { keys, residuals, others: &mut self.others, writer };
                row.print(part, 0).map(|()| Printed::Container)
            }
        }
    }
}

/// The state for printing one row.
struct Row<'r, 'w> {
    keys: RowKeys<'r>,
    residuals: &'r mut ResidualCache,
    others: &'r mut Vec<ResidualField>,
    writer: &'r mut JsonWriter<'w>,
}

impl Row<'_, '_> {
    /// `depth` is the number of containers around the value.
    #[inline(always)]
    fn print(&mut self, part: Part<'_, '_>, depth: usize) -> Result<()> {
        match part {
            Part::Missing => self.writer.scalar(Scalar::Null),
            Part::Encoded(bytes) => self.writer.value(self.keys.metadata, bytes, depth),
            Part::Scalar(scalar) => self.writer.scalar(scalar),
            Part::Object(objects, index) => self.object(objects, index, depth + 1),
            Part::Array(elements, slots) => self.array(elements, slots, depth + 1),
        }
    }

    fn object(&mut self, objects: &mut ObjectCursor<'_>, index: usize, depth: usize) -> Result<()> {
        let ObjectCursor { node, fields, members } = objects;
        let (mut shredded, residual) = members.take(index);
        let mut print_field = |row: &mut Self, position: u32| {
            let Field { key: (key, len), values } = &mut fields[position as usize];
            row.keys.id(node.keys[position as usize])?;
            row.writer.text(key, *len)?;
            row.print(values.take(index)?, depth)?;
            row.writer.end_member()
        };
        self.writer.open(b'{')?;
        if let Some(bytes) = residual {
            let (residual, metadata) = (decode_residual(bytes)?, self.keys.metadata);
            let first = self.others.len();
            let order =
                self.residuals.order(&node.names, &residual, metadata, self.keys.identity)?;
            self.others.extend_from_slice(order);
            let mut unread = residual.values.data().len();
            for at in first..self.others.len() {
                let other = self.others[at];
                while let [position, rest @ ..] = shredded
                    && !other.precedes(*position as usize)
                {
                    print_field(self, *position)?;
                    shredded = rest;
                }
                let value = encoded(residual.values.element(other.index as usize)?)?;
                // Fields that share their bytes could print at any length.
                unread = unread.checked_sub(value.len()).ok_or(Malformed::Overlap)?;
                self.writer.key_of(metadata, other.id as usize)?;
                self.writer.value(metadata, value, depth)?;
                self.writer.end_member()?;
            }
            self.others.truncate(first);
        }
        shredded.iter().try_for_each(|position| print_field(self, *position))?;
        self.writer.close(b'}');
        Ok(())
    }

    fn array(
        &mut self,
        elements: &mut Cursor<'_>,
        slots: Range<usize>,
        depth: usize,
    ) -> Result<()> {
        self.writer.open(b'[')?;
        for slot in slots {
            self.print(elements.take(slot)?, depth)?;
            self.writer.end_member()?;
        }
        self.writer.close(b']');
        Ok(())
    }
}
