//! Builds structs, lists and maps around their leaves.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, ListArray, StructArray};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::datatypes::{Field, Fields};

use super::cursor::LeafData;
use super::levels::{at_least, select};
use crate::Result;
use crate::error::malformed_page;
use crate::read::file::{FileNode, Structure};

/// The levels of a leaf, which tell the structure of everything above it.
struct Levels {
    definitions: Vec<u8>,
    repetitions: Vec<u8>,
    /// Caches the definition levels of the last node's slots, keyed by its repetition level and
    /// `has_slot`. All the structs between two lists have the same slots.
    slots: RefCell<((u8, u8), Vec<u8>)>,
}

impl Levels {
    /// For each entry, whether it starts a slot of `node`.
    #[inline(always)]
    fn slot_starts(&self, node: &FileNode) -> impl Iterator<Item = bool> {
        let (deepest, least) = (node.repetition, node.has_slot);
        let levels = self.repetitions.iter().zip(&self.definitions);
        levels
            .map(move |(repetition, definition)| (*repetition <= deepest) & (*definition >= least))
    }

    fn nulls(&self, node: &FileNode) -> Option<NullBuffer> {
        if !node.nullable {
            return None;
        }
        if self.repetitions.is_empty() {
            return at_least(&self.definitions, node.defined);
        }
        let (depth, slots) = &mut *self.slots.borrow_mut();
        if slots.is_empty() || *depth != (node.repetition, node.has_slot) {
            *depth = (node.repetition, node.has_slot);
            *slots = select(&self.definitions, self.slot_starts(node));
        }
        at_least(slots, node.defined)
    }
}

/// Reads a node with `read`, which is called for each leaf in order. A map comes as the list of
/// its entries.
pub fn assemble(
    node: &FileNode,
    read: &mut dyn FnMut(&FileNode) -> Result<LeafData>,
) -> Result<ArrayRef> {
    build(node, read).map(|(array, _)| array)
}

fn build(
    node: &FileNode,
    read: &mut dyn FnMut(&FileNode) -> Result<LeafData>,
) -> Result<(ArrayRef, Rc<Levels>)> {
    let field = |node: &FileNode, array: &ArrayRef| {
        Arc::new(Field::new(&node.name, array.data_type().clone(), true))
    };
    let disagree = |_| malformed_page("the leaves of a column disagree about its structure");
    match &node.structure {
        Structure::Leaf(_) => {
            let LeafData { definitions, repetitions, array } = read(node)?;
            Ok((array, Rc::new(Levels { definitions, repetitions, slots: RefCell::default() })))
        }
        Structure::Struct(children) => {
            let built =
                children.iter().map(|child| build(child, read)).collect::<Result<Vec<_>>>()?;
            let shortest = built
                .iter()
                .map(|(_, levels)| levels)
                .min_by_key(|levels| levels.repetitions.len())
                .cloned();
            let levels = shortest.ok_or_else(|| {
                crate::Error::Argument(format!("group {} has no fields", node.name))
            })?;
            let fields: Fields = children
                .iter()
                .zip(&built)
                .map(|(child, (array, _))| field(child, array))
                .collect();
            let arrays = built.into_iter().map(|(array, _)| array).collect();
            Ok((
                Arc::new(
                    StructArray::try_new(fields, arrays, levels.nulls(node)).map_err(disagree)?,
                ),
                levels,
            ))
        }
        Structure::List(element) | Structure::Map(element) => {
            let (elements, levels) = build(element, read)?;
            let mut offsets = vec![0; levels.definitions.len() + 1];
            let (mut slots, mut count) = (0, 0);
            for (list, element) in levels.slot_starts(node).zip(levels.slot_starts(element)) {
                offsets[slots] = count;
                slots += usize::from(list);
                count += i32::from(element);
            }
            offsets[slots] = count;
            offsets.truncate(slots + 1);
            let list = ListArray::try_new(
                field(element, &elements),
                OffsetBuffer::new(offsets.into()),
                elements,
                levels.nulls(node),
            );
            Ok((Arc::new(list.map_err(disagree)?), levels))
        }
    }
}
