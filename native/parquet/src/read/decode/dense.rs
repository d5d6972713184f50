//! Reads a shredded node for rebuilding, straight from its leaves' levels.
//!
//! Unlike [`super::assemble()`], it makes no slot for a null. A leaf that every parent has, or
//! that none has, needs no pass over its levels but a count.

use std::ops::Range;

use arrow::array::ArrayRef;
use varve_variant::column::{ByteColumn, ScalarColumn, TYPED_VALUE, VALUE};
use varve_variant::shred::{DenseGroup, DenseTyped, Positions, leaf_type};
use varve_variant::{Error as VariantError, ScalarType};

use super::cursor::LeafData;
use crate::error::malformed_page;
use crate::read::file::{FileNode, Structure};
use crate::schema::LeafType;
use crate::{Error, Result};

/// Gives a leaf's levels, and an array of its values that are not null. Strings may come as binary.
type Read<'a> = dyn FnMut(&FileNode) -> Result<LeafData> + 'a;

/// Reads a Variant's group, or that of a field which is in no array. The tree may have only some of
/// the fields, and `read` is called once for each of its leaves except the metadata.
pub fn read_dense(node: &FileNode, rows: usize, read: &mut Read<'_>) -> Result<DenseGroup> {
    let (group, slots, _) = read_group(node, Slots { repetition: 0, defined: 0 }, read)?;
    agree(slots, rows).map(|()| group)
}

/// Says which of a leaf's entries are the slots of some node above it.
#[derive(Clone, Copy)]
struct Slots {
    repetition: u8,
    defined: u8,
}

/// The levels of a leaf, which tell the structure of everything above it.
struct Levels {
    definitions: Vec<u8>,
    repetitions: Vec<u8>,
    /// The number of entries, since either list may be empty.
    len: usize,
}

fn agree(own: usize, other: usize) -> Result<()> {
    if own != other {
        return Err(malformed_page("the leaves of a column disagree about its structure"));
    }
    Ok(())
}

fn read_leaf(node: &FileNode, read: &mut Read<'_>) -> Result<(ArrayRef, Levels)> {
    let LeafData { definitions, repetitions, array } = read(node)?;
    let len = definitions.len().max(array.len());
    Ok((array, Levels { definitions, repetitions, len }))
}

/// Returns a group, the number of its slots, and the shortest levels under it.
fn read_group(
    node: &FileNode,
    slots: Slots,
    read: &mut Read<'_>,
) -> Result<(DenseGroup, usize, Levels)> {
    if !matches!(node.structure, Structure::Struct(_)) {
        return Err(VariantError::argument("a shredded field or element is not a group").into());
    }
    let (mut value, mut typed, mut found) = (None, None, None);
    if let Some(leaf) = node.field_named(VALUE) {
        let (array, levels) = read_leaf(leaf, read)?;
        let count = levels.count(slots);
        let positions = levels.positions(slots, count, leaf.defined, array.len())?;
        (value, found) = (Some((positions, ByteColumn::new(&array)?)), Some((count, levels)));
    }
    if let Some(node) = node.field_named(TYPED_VALUE) {
        let (content, len, levels) = read_typed(node, read)?;
        let count = levels.count(slots);
        typed = Some((levels.positions(slots, count, node.defined, len)?, content));
        found = Some(shorter(found, (count, levels))?);
    }
    let (count, levels) = found.ok_or_else(|| no_fields(node))?;
    Ok((DenseGroup::new(value, typed), count, levels))
}

/// Returns typed values, their number, and the shortest levels under them.
fn read_typed(node: &FileNode, read: &mut Read<'_>) -> Result<(DenseTyped, usize, Levels)> {
    let own = Slots { repetition: node.repetition, defined: node.defined };
    match &node.structure {
        Structure::Leaf(leaf) => {
            let (array, levels) = read_leaf(node, read)?;
            let column = match leaf.leaf_type {
                Some(LeafType::Scalar(ScalarType::String)) => ScalarColumn::strings(&array)?,
                _ => leaf_type(array.data_type()).and_then(|_| ScalarColumn::new(&array, true))?,
            };
            Ok((DenseTyped::scalars(column), array.len(), levels))
        }
        Structure::Struct(children) => {
            let (mut fields, mut found) = (Vec::with_capacity(children.len()), None);
            for child in children {
                let (group, count, levels) = read_group(child, own, read)?;
                fields.push((child.name.as_str(), group));
                found = Some(shorter(found, (count, levels))?);
            }
            let (count, levels) = found.ok_or_else(|| no_fields(node))?;
            Ok((DenseTyped::objects(fields), count, levels))
        }
        Structure::List(element) | Structure::Map(element) => {
            let elements = Slots { repetition: element.repetition, defined: element.has_slot };
            let (group, _, levels) = read_group(element, elements, read)?;
            let offsets = levels.offsets(own, elements)?;
            let count = offsets.len() - 1;
            Ok((DenseTyped::arrays(offsets, group), count, levels))
        }
    }
}

fn no_fields(node: &FileNode) -> Error {
    Error::Argument(format!("group {} has no fields", node.name))
}

/// Chooses between the levels of two siblings, which must have counted the same slots.
fn shorter(known: Option<(usize, Levels)>, new: (usize, Levels)) -> Result<(usize, Levels)> {
    let Some(known) = known else { return Ok(new) };
    agree(known.0, new.0)?;
    Ok(if known.1.len <= new.1.len { known } else { new })
}

impl Levels {
    /// Few enough entries that their count fits a byte, which lets the compiler use vectors.
    const CHUNK: usize = 32;

    /// The number of entries in a range that are such slots.
    #[inline(always)]
    fn count_in(&self, entries: Range<usize>, slots: Slots) -> usize {
        let definitions = self.definitions[entries.clone()].iter();
        let is_defined = |level: &u8| u8::from(*level >= slots.defined);
        usize::from(match self.repetitions.get(entries) {
            None => definitions.fold(0u8, |sum, level| sum.wrapping_add(is_defined(level))),
            Some(repetitions) => {
                definitions.zip(repetitions).fold(0u8, |sum, (level, repetition)| {
                    sum.wrapping_add(is_defined(level) & u8::from(*repetition <= slots.repetition))
                })
            }
        })
    }

    fn count(&self, slots: Slots) -> usize {
        const LONG_CHUNK: usize = 224;
        if self.definitions.is_empty() {
            return self.len;
        }
        let starts = (0..self.len).step_by(LONG_CHUNK);
        starts.map(|start| self.count_in(start..self.len.min(start + LONG_CHUNK), slots)).sum()
    }

    /// Finds which of `count` slots have the `len` values whose level is at least `defined`.
    fn positions(&self, slots: Slots, count: usize, defined: u8, len: usize) -> Result<Positions> {
        if len == 0 || len == count {
            return Ok(Positions::First(len));
        }
        let own = Slots { defined, ..slots };
        let (mut list, mut found, mut slot) = (vec![0; len + Self::CHUNK], 0, 0);
        for start in (0..self.len).step_by(Self::CHUNK) {
            let entries = start..self.len.min(start + Self::CHUNK);
            if found >= len {
                break;
            }
            if self.count_in(entries.clone(), own) == 0 {
                slot += self.count_in(entries, slots) as u32;
                continue;
            }
            let mut add = |level: u8, starts: bool| {
                list[found] = slot;
                found += usize::from(starts & (level >= defined));
                slot += u32::from(starts & (level >= slots.defined));
            };
            let definitions = self.definitions[entries.clone()].iter();
            match self.repetitions.get(entries) {
                None => definitions.for_each(|level| add(*level, true)),
                Some(repetitions) => definitions
                    .zip(repetitions)
                    .for_each(|(level, repetition)| add(*level, *repetition <= slots.repetition)),
            }
        }
        agree(found, len)?;
        list.truncate(len);
        Ok(Positions::List(list))
    }

    /// Finds each list's first element, and then the end of the last list.
    fn offsets(&self, lists: Slots, elements: Slots) -> Result<Vec<u32>> {
        u32::try_from(self.len).map_err(|_| VariantError::BatchTooLarge)?;
        let (mut offsets, mut list, mut element) = (vec![0; self.count(lists) + 1], 0, 0);
        for (level, repetition) in self.definitions.iter().zip(&self.repetitions) {
            let is = |slots: Slots| (*repetition <= slots.repetition) & (*level >= slots.defined);
            offsets[list] = element;
            list += usize::from(is(lists));
            element += u32::from(is(elements));
        }
        offsets[list] = element;
        agree(offsets[0] as usize, 0).map(|()| offsets)
    }
}
