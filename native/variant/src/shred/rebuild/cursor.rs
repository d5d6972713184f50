//! Steps through a dense column a row at a time, for output that has to come in order.

use std::ops::Range;

use super::dense::{DenseGroup, Objects, Typed};
use super::positions::Positions;
use crate::column::{ByteColumn, ScalarColumn};
use crate::text::{JsonWriter, Locale};
use crate::{Decimal, Malformed, Result, Scalar};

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
pub struct Cursor<'a> {
    values: Option<(Next<'a>, &'a ByteColumn)>,
    typed: Option<(Next<'a>, TypedCursor<'a>)>,
    first_conflict: Option<usize>,
}

enum TypedCursor<'a> {
    Scalars(&'a ScalarColumn),
    Objects(Box<ObjectCursor<'a>>),
    Arrays(&'a [u32], Box<Cursor<'a>>),
}

pub struct ObjectCursor<'a> {
    pub node: &'a Objects,
    pub fields: Vec<Field<'a>>,
    pub members: Members<'a>,
}

pub struct Field<'a> {
    /// The key as JSON with its colon, then spare bytes for a fixed-size copy, and its length.
    pub key: (Vec<u8>, usize),
    pub values: Cursor<'a>,
}

/// Lists the fields that each of some objects has.
pub struct Members<'a> {
    residuals: Option<(Next<'a>, &'a ByteColumn)>,
    /// The positions of each object's fields in turn, and where each object's positions end.
    positions: Vec<u32>,
    ends: Vec<u32>,
    first_object: usize,
}

/// What a slot holds.
pub enum Part<'c, 'a> {
    Missing,
    Encoded(&'a [u8]),
    Scalar(Scalar<'a>),
    Object(&'c mut ObjectCursor<'a>, usize),
    Array(&'c mut Cursor<'a>, Range<usize>),
}

impl<'a> Cursor<'a> {
    pub fn new(group: &'a DenseGroup, slots: &Range<usize>) -> Result<Self> {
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
    pub fn take(&mut self, slot: usize) -> Result<Part<'_, 'a>, Malformed> {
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
        Ok(match take_bytes(&mut self.values, slot) {
            Some(bytes) => Part::Encoded(bytes),
            None => Part::Missing,
        })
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
        let locale = Locale::default();
        let field = |(position, field)| {
            let mut key = Vec::new();
            JsonWriter::new(&mut key, &locale).key(node.names.get(position))?;
            let len = key.len();
            key.resize(len.max(64), 0);
            Ok(Field { key: (key, len), values: Cursor::new(field, objects)? })
        };
        let fields = node.fields.iter().enumerate().map(field).collect::<Result<_>>()?;
        Ok(Self { node, fields, members: Members::new(node, objects) })
    }
}

impl<'a> Members<'a> {
    pub fn new(node: &'a Objects, objects: &Range<usize>) -> Self {
        let parts = || {
            let numbered = (0u32..).zip(&node.fields);
            numbered.flat_map(|(at, field)| field.slots_within(objects).map(move |own| (at, own)))
        };
        let mut ends = vec![0u32; objects.len()];
        parts().for_each(|(_, own)| own.pair(0..own.len(), &mut ends, |_, count| *count += 1));
        let mut total = 0;
        ends.iter_mut().for_each(|count| (*count, total) = (total, total + *count));
        let mut positions = vec![0; total as usize];
        for (position, own) in parts() {
            own.pair(0..own.len(), &mut ends, |_, end| {
                positions[*end as usize] = position;
                *end += 1;
            });
        }
        let residuals = node.residuals.as_ref();
        let residuals = residuals.map(|(own, column)| (Next::new(own, objects), column));
        Self { residuals, positions, ends, first_object: objects.start }
    }

    /// Returns the positions of an object's shredded fields, and its residual. Objects must come in
    /// order.
    #[inline(always)]
    pub fn take(&mut self, object: usize) -> (&[u32], Option<&'a [u8]>) {
        let own = object - self.first_object;
        let start = if own == 0 { 0 } else { self.ends[own - 1] };
        let positions = &self.positions[start as usize..self.ends[own] as usize];
        (positions, take_bytes(&mut self.residuals, object))
    }
}
