//! A shredded node whose leaves have only the values that are not null.

use std::ops::Range;

use arrow::buffer::BooleanBuffer;

use super::field_ids::ShreddedKeys;
use super::positions::{Positions, Within};
use crate::column::{ByteColumn, ScalarColumn};
use crate::shred::FieldNames;

/// Some rows of a shredded Variant, or of a node within it. It may have only some of the fields.
#[derive(Debug)]
pub struct DenseColumn {
    pub(super) root: DenseGroup,
    pub(super) rows: usize,
    required: Option<BooleanBuffer>,
    pub(super) keys: ShreddedKeys,
    /// The most elements that the arrays of any one node have together.
    pub(super) most_elements: usize,
}

/// A `value` column and a `typed_value` column.
#[derive(Debug)]
pub struct DenseGroup {
    /// The values of the slots that have no typed value.
    pub(super) values: Option<(Positions, ByteColumn)>,
    pub(super) typed: Option<(Positions, Typed)>,
    /// The slots that have both without being objects. They are an error only if they are rebuilt.
    pub(super) conflicts: Positions,
}

/// The typed values of a group.
#[derive(Debug)]
pub struct DenseTyped(Typed);

#[derive(Debug)]
pub(super) enum Typed {
    Scalars(Box<ScalarColumn>),
    Objects(Box<Objects>),
    /// Each array's first element and the end of the last array, and the elements.
    Arrays(Vec<u32>, Box<DenseGroup>),
}

#[derive(Debug)]
pub(super) struct Objects {
    /// The fields are sorted by name.
    pub fields: Vec<DenseGroup>,
    pub names: FieldNames,
    /// Each name's number in [`ShreddedKeys`].
    pub keys: Vec<u32>,
    pub residuals: Option<(Positions, ByteColumn)>,
}

impl DenseColumn {
    /// `required` has the rows that are a Variant null if they have no value. Any other such row is
    /// missing.
    pub fn new(mut root: DenseGroup, rows: usize, required: Option<BooleanBuffer>) -> Self {
        let (mut keys, mut most_elements) = (ShreddedKeys::default(), 0);
        let mut pending = vec![&mut root];
        while let Some(group) = pending.pop() {
            match group.typed.as_mut().map(|(_, typed)| typed) {
                Some(Typed::Objects(objects)) => {
                    let numbers =
                        (0..objects.fields.len()).map(|at| keys.add(objects.names.get(at)));
                    objects.keys = numbers.collect();
                    pending.extend(&mut objects.fields);
                }
                Some(Typed::Arrays(offsets, elements)) => {
                    most_elements = most_elements.max(offsets[offsets.len() - 1] as usize);
                    pending.push(elements);
                }
                _ => {}
            }
        }
        Self { root, rows, required, keys, most_elements }
    }

    #[inline]
    pub(super) fn is_required(&self, row: usize) -> bool {
        self.required.as_ref().is_some_and(|rows| rows.value(row))
    }
}

impl DenseTyped {
    pub fn scalars(column: ScalarColumn) -> Self {
        Self(Typed::Scalars(Box::new(column)))
    }

    /// The fields may come in any order.
    pub fn objects(mut fields: Vec<(&str, DenseGroup)>) -> Self {
        fields.sort_by_cached_key(|(name, _)| *name);
        let names = FieldNames::new(fields.iter().map(|(name, _)| *name));
        let fields = fields.into_iter().map(|(_, group)| group).collect();
        Self(Typed::Objects(Box::new(Objects { fields, names, keys: Vec::new(), residuals: None })))
    }

    /// `offsets` has each array's first element, and then the end of the last array.
    pub fn arrays(offsets: Vec<u32>, elements: DenseGroup) -> Self {
        Self(Typed::Arrays(offsets, Box::new(elements)))
    }
}

impl DenseGroup {
    pub fn new(
        value: Option<(Positions, ByteColumn)>,
        typed: Option<(Positions, DenseTyped)>,
    ) -> Self {
        let value = value.filter(|(slots, _)| !slots.is_empty());
        let typed = typed.filter(|(slots, _)| !slots.is_empty());
        let mut typed = typed.map(|(slots, typed)| (slots, typed.0));
        let mut conflicts = Positions::First(0);
        let (Some((slots, column)), Some((typed_slots, content))) = (&value, &mut typed) else {
            return Self { values: value, typed, conflicts };
        };
        let [alone, beside] = split(slots, typed_slots);
        match content {
            Typed::Objects(objects) => objects.residuals = beside.of(column),
            _ => {
                let slot = |index: &u32| slots.get(*index as usize).map(|slot| slot as u32);
                conflicts = Positions::List(beside.indexes.iter().filter_map(slot).collect());
            }
        }
        Self { values: alone.of(column), typed, conflicts }
    }

    /// Returns which of some slots have an untyped value, and which have a typed one.
    pub(super) fn slots_within(&self, slots: &Range<usize>) -> impl Iterator<Item = Within<'_>> {
        let values = self.values.as_ref().map(|(own, _)| own.within(slots));
        values.into_iter().chain(self.typed.as_ref().map(|(own, _)| own.within(slots)))
    }
}

/// Some of the values in a `value` column.
#[derive(Default)]
struct Subset {
    indexes: Vec<u32>,
    slots: Vec<u32>,
}

impl Subset {
    fn of(self, column: &ByteColumn) -> Option<(Positions, ByteColumn)> {
        let is_all = *self.indexes.last()? as usize + 1 == self.indexes.len();
        let column = if is_all { column.clone() } else { column.select(&self.indexes) };
        Some((Positions::List(self.slots), column))
    }
}

/// Splits untyped values into those that are alone in their slots, and those that are beside a
/// typed value. The slots of the second kind are counted among the typed values.
fn split(untyped: &Positions, typed: &Positions) -> [Subset; 2] {
    let (mut alone, mut beside) = (Subset::default(), Subset::default());
    if let Positions::First(len) = typed
        && untyped.get(untyped.len() - 1).is_some_and(|last| last < *len)
    {
        beside.indexes = (0..untyped.len() as u32).collect();
        beside.slots = match untyped {
            Positions::First(_) => beside.indexes.clone(),
            Positions::List(list) => list.clone(),
        };
        return [alone, beside];
    }
    let (mut index, mut next) = (0, 0);
    while let Some(slot) = untyped.get(index) {
        while typed.get(next).is_some_and(|own| own < slot) {
            next += 1;
        }
        let (subset, slot) =
            if typed.get(next) == Some(slot) { (&mut beside, next) } else { (&mut alone, slot) };
        subset.indexes.push(index as u32);
        subset.slots.push(slot as u32);
        index += 1;
    }
    [alone, beside]
}
