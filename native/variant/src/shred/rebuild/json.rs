//! Prints a dense column's rows as JSON, without making their Variant bytes first.

use std::ops::Range;

use super::dense::{DenseColumn, DenseGroup, Objects, Typed};
use super::field_ids::{FieldIds, RowKeys};
use super::positions::Positions;
use crate::binary::{Value, encoded};
use crate::column::{ByteColumn, ScalarColumn};
use crate::shred::decode_residual;
use crate::shred::residual::{ResidualCache, ResidualField};
use crate::text::{JsonWriter, Locale};
use crate::{Decimal, Malformed, Result, Scalar};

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
                let mut row = Row { keys, residuals, others: &mut self.others, writer };
                row.print(part, 0).map(|()| Printed::Container)
            }
        }
    }
}

/// Steps through the values of some positions.
struct Next<'a> {
    positions: &'a Positions,
    index: usize,
}

impl<'a> Next<'a> {
    fn new(positions: &'a Positions, slots: &Range<usize>) -> Self {
        Self { positions, index: positions.within(slots).values.start }
    }

    /// Returns the index of a slot's value, if it has one. Slots must come in order.
    #[inline(always)]
    fn take(&mut self, slot: usize) -> Option<usize> {
        if self.positions.get(self.index) != Some(slot) {
            return None;
        }
        self.index += 1;
        Some(self.index - 1)
    }
}

/// Steps through the slots of a group.
struct Cursor<'a> {
    values: Option<(Next<'a>, &'a ByteColumn)>,
    typed: Option<(Next<'a>, TypedCursor<'a>)>,
    first_conflict: Option<usize>,
}

enum TypedCursor<'a> {
    Scalars(&'a ScalarColumn),
    Objects(Box<ObjectCursor<'a>>),
    Arrays(&'a [u32], Box<Cursor<'a>>),
}

struct ObjectCursor<'a> {
    node: &'a Objects,
    /// Each field, with its key as JSON.
    fields: Vec<(Vec<u8>, Cursor<'a>)>,
    residuals: Option<(Next<'a>, &'a ByteColumn)>,
    /// The positions of each object's fields in turn, and where each object's positions end.
    members: Vec<u32>,
    ends: Vec<u32>,
    first_object: usize,
}

/// What a slot holds.
enum Part<'c, 'a> {
    Missing,
    Encoded(&'a [u8]),
    Scalar(Scalar<'a>),
    Object(&'c mut ObjectCursor<'a>, usize),
    Array(&'c mut Cursor<'a>, Range<usize>),
}

impl<'a> Cursor<'a> {
    fn new(group: &'a DenseGroup, slots: &Range<usize>) -> Result<Self> {
        let typed = group.typed.as_ref().map(|(own, typed)| -> Result<_> {
            let values = own.within(slots).values;
            let cursor = match typed {
                Typed::Scalars(column) => TypedCursor::Scalars(column),
                Typed::Objects(node) => {
                    TypedCursor::Objects(ObjectCursor::new(node, &values)?.into())
                }
                Typed::Arrays(bounds, elements) => {
                    let range = bounds[values.start] as usize..bounds[values.end] as usize;
                    TypedCursor::Arrays(bounds, Self::new(elements, &range)?.into())
                }
            };
            Ok((Next::new(own, slots), cursor))
        });
        Ok(Self {
            values: group.values.as_ref().map(|(own, column)| (Next::new(own, slots), column)),
            typed: typed.transpose()?,
            first_conflict: group.conflicts.get(group.conflicts.within(slots).values.start),
        })
    }

    #[inline(always)]
    fn take(&mut self, slot: usize) -> Result<Part<'_, 'a>, Malformed> {
        if let Some((next, typed)) = &mut self.typed
            && let Some(index) = next.take(slot)
        {
            return match typed {
                _ if self.first_conflict == Some(slot) => Err(Malformed::Conflict),
                TypedCursor::Scalars(column) => match column.value(index) {
                    Scalar::Decimal { value, .. }
                        if !Decimal::fits(value.unscaled, Decimal::MAX_DIGITS) =>
                    {
                        Err(Malformed::Decimal)
                    }
                    scalar => Ok(Part::Scalar(scalar)),
                },
                TypedCursor::Objects(objects) => Ok(Part::Object(objects, index)),
                TypedCursor::Arrays(bounds, elements) => {
                    Ok(Part::Array(elements, bounds[index] as usize..bounds[index + 1] as usize))
                }
            };
        }
        Ok(take_bytes(&mut self.values, slot).map_or(Part::Missing, Part::Encoded))
    }
}

#[inline(always)]
fn take_bytes<'a>(
    values: &mut Option<(Next<'a>, &'a ByteColumn)>,
    slot: usize,
) -> Option<&'a [u8]> {
    let (next, column) = values.as_mut()?;
    Some(column.value(next.take(slot)?))
}

impl<'a> ObjectCursor<'a> {
    fn new(node: &'a Objects, objects: &Range<usize>) -> Result<Self> {
        let parts = || {
            let numbered = (0u32..).zip(&node.fields);
            numbered.flat_map(|(at, field)| field.slots_within(objects).map(move |own| (at, own)))
        };
        let mut ends = vec![0u32; objects.len()];
        parts().for_each(|(_, own)| own.pair(0..own.len(), &mut ends, |_, count| *count += 1));
        let mut total = 0;
        ends.iter_mut().for_each(|count| (*count, total) = (total, total + *count));
        let mut members = vec![0; total as usize];
        for (position, own) in parts() {
            own.pair(0..own.len(), &mut ends, |_, end| {
                members[*end as usize] = position;
                *end += 1;
            });
        }
        let locale = Locale::default();
        let field = |(position, field)| {
            let mut key = Vec::new();
            JsonWriter::new(&mut key, &locale).key(node.names.get(position))?;
            Ok((key, Cursor::new(field, objects)?))
        };
        Ok(Self {
            node,
            fields: node.fields.iter().enumerate().map(field).collect::<Result<_>>()?,
            residuals: node
                .residuals
                .as_ref()
                .map(|(own, column)| (Next::new(own, objects), column)),
            members,
            ends,
            first_object: objects.start,
        })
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
        let ObjectCursor { node, fields, residuals, members, ends, first_object } = objects;
        let own = index - *first_object;
        let start = own.checked_sub(1).map_or(0, |before| ends[before]);
        let mut shredded = &members[start as usize..ends[own] as usize];
        let mut print_field = |row: &mut Self, position: u32| {
            let (key, field) = &mut fields[position as usize];
            row.keys.id(node.keys[position as usize])?;
            row.writer.text(key)?;
            row.print(field.take(index)?, depth)?;
            row.writer.end_member()
        };
        self.writer.open(b'{')?;
        if let Some(bytes) = take_bytes(residuals, index) {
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
                self.writer.key(metadata.name(other.id as usize)?)?;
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
