//! The first pass, from the leaves up: finds each value's size, and its offset in its container.
//!
//! Sizes saturate, so a value that is too large still makes its row too large.

use std::ops::Range;

use super::dense::{DenseGroup, Objects, Typed};
use super::field_ids::FieldIds;
use super::positions::Within;
use crate::binary::encode::{self, Header};
use crate::binary::encoded;
use crate::column::ScalarColumn;
use crate::shred::decode_residual;
use crate::{Malformed, Result};

/// The untyped or the typed values that a group has in a block.
pub struct Piece<'a> {
    pub slots: Within<'a>,
    /// A number for each value. It is first the value's size, then its offset in its container, and
    /// at last its place in the output.
    pub places: Vec<u32>,
    pub content: Content<'a>,
}

pub enum Content<'a> {
    /// Numbers of one type: their first byte, their width, and their bytes.
    Numbers(u8, usize, &'a [u8]),
    Strings(Vec<&'a [u8]>),
    Encoded(Vec<&'a [u8]>),
    /// Values that are encoded back to back, and the size of each.
    Packed(Vec<u8>, Vec<u32>),
    Objects(Box<MeasuredObjects<'a>>),
    Arrays(Box<MeasuredArrays<'a>>),
}

pub struct MeasuredObjects<'a> {
    pub node: &'a Objects,
    pub objects: Vec<MeasuredObject>,
    /// Each object's entry in [`FieldIds`].
    pub entries: Vec<u32>,
    /// Each object's residual, or no bytes. The list is empty if no object has one.
    pub residuals: Vec<&'a [u8]>,
    /// The shredded fields of each object in turn, in the order of their names.
    pub members: Vec<Member>,
    pub pieces: Vec<Piece<'a>>,
}

#[derive(Clone, Copy, Default)]
pub struct MeasuredObject {
    /// The number of fields, with those of the residual.
    pub count: u32,
    pub data_len: u32,
    pub members_end: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Member {
    /// The field's position among the shredded fields.
    pub position: u32,
    pub offset: u32,
}

pub struct MeasuredArrays<'a> {
    /// Each array's first element in the whole node, and the end of the last array.
    pub bounds: &'a [u32],
    pub data_lens: Vec<u32>,
    /// Each element's offset in its array.
    pub offsets: Vec<u32>,
    pub pieces: Vec<Piece<'a>>,
}

/// Measures rows or elements, and sets the size of each that has a value. `entries` has each slot's
/// entry in `ids`.
pub fn slots<'a>(
    group: &'a DenseGroup,
    slots: &Range<usize>,
    entries: &[u32],
    ids: &FieldIds<'_>,
    sizes: &mut [u32],
) -> Result<Vec<Piece<'a>>> {
    let mut pieces = Vec::new();
    add_pieces(group, slots, entries, ids, &mut pieces)?;
    for piece in &pieces {
        piece.slots.pair(&piece.places, sizes, |size, slot| *slot = *size);
    }
    Ok(pieces)
}

fn add_pieces<'a>(
    group: &'a DenseGroup,
    slots: &Range<usize>,
    entries: &[u32],
    ids: &FieldIds<'_>,
    pieces: &mut Vec<Piece<'a>>,
) -> Result<()> {
    if !group.conflicts.is_empty() && group.conflicts.within(slots).len() > 0 {
        return Err(Malformed::Conflict.into());
    }
    if let Some((own, column)) = &group.values
        && let own = own.within(slots)
        && own.len() > 0
    {
        let mut values = column.values(own.values.clone());
        for value in &mut values {
            *value = encoded(value)?;
        }
        let places = values.iter().map(|value| size(value.len())).collect();
        pieces.push(Piece { slots: own, places, content: Content::Encoded(values) });
    }
    if let Some((own, typed)) = &group.typed
        && let own = own.within(slots)
        && own.len() > 0
    {
        let own_entries = || (0..own.len()).map(|index| entries[own.get(index)]).collect();
        let (places, content) = match typed {
            Typed::Scalars(column) => scalars(column, own.values.clone()),
            Typed::Objects(node) => objects(node, &own.values, own_entries(), ids)?,
            Typed::Arrays(bounds, elements) => {
                arrays(&bounds[own.values.start..=own.values.end], elements, own_entries(), ids)?
            }
        };
        pieces.push(Piece { slots: own, places, content });
    }
    Ok(())
}

#[inline(always)]
fn size(len: usize) -> u32 {
    u32::try_from(len).unwrap_or(u32::MAX)
}

fn scalars(column: &ScalarColumn, values: Range<usize>) -> (Vec<u32>, Content<'_>) {
    if let Some((bytes, width)) = column.number_bytes() {
        let mut first = Vec::with_capacity(16);
        encode::scalar(&mut first, column.value(values.start));
        let own = &bytes[values.start * width..values.end * width];
        return (vec![1 + width as u32; values.len()], Content::Numbers(first[0], width, own));
    }
    if let Some(bytes) = column.string_bytes() {
        let strings = bytes.values(values);
        let sizes = strings.iter().map(|text| size(encode::string_len(text.len()))).collect();
        return (sizes, Content::Strings(strings));
    }
    let (mut bytes, mut sizes) =
        (Vec::with_capacity(10 * values.len() + 16), vec![0; values.len()]);
    for (index, own) in values.zip(&mut sizes) {
        let start = bytes.len();
        encode::scalar(&mut bytes, column.value(index));
        *own = size(bytes.len() - start);
    }
    (sizes.clone(), Content::Packed(bytes, sizes))
}

fn objects<'a>(
    node: &'a Objects,
    range: &Range<usize>,
    entries: Vec<u32>,
    ids: &FieldIds<'_>,
) -> Result<(Vec<u32>, Content<'a>)> {
    let (mut pieces, mut positions) = (Vec::new(), Vec::new());
    for (position, field) in node.fields.iter().enumerate() {
        add_pieces(field, range, &entries, ids, &mut pieces)?;
        positions.resize(pieces.len(), position as u32);
    }
    let in_all = pieces.iter().filter(|piece| piece.slots.len() == range.len()).count() as u32;
    let mut objects = vec![MeasuredObject { count: in_all, ..Default::default() }; range.len()];
    for piece in pieces.iter().filter(|piece| piece.slots.len() < range.len()) {
        piece.slots.pair(&piece.places, &mut objects, |_, object| object.count += 1);
    }
    let mut member_count = 0;
    for object in &mut objects {
        object.members_end = member_count;
        member_count += object.count;
    }
    // A residual's values come first in their object, so that they keep their offsets.
    let mut residuals = Vec::new();
    if let Some((own, column)) = &node.residuals
        && let own = own.within(range)
        && own.len() > 0
    {
        residuals.resize(range.len(), &[][..]);
        for (index, bytes) in column.values(own.values.clone()).into_iter().enumerate() {
            let (residual, slot) = (decode_residual(bytes)?, own.get(index));
            objects[slot].count += residual.len() as u32;
            objects[slot].data_len = residual.values.data().len() as u32;
            residuals[slot] = bytes;
        }
    }
    let mut members = vec![Member::default(); member_count as usize];
    for (piece, position) in pieces.iter_mut().zip(positions) {
        piece.slots.pair(&mut piece.places, &mut objects, |place, object| {
            let offset = object.data_len;
            members[object.members_end as usize] = Member { position, offset };
            object.members_end += 1;
            object.data_len = offset.saturating_add(*place);
            *place = offset;
        });
    }
    let sizes = objects.iter().zip(&entries);
    let sizes =
        sizes.map(|(object, entry)| size(object.header(*entry, ids).encoded_len())).collect();
    let measured = MeasuredObjects { node, objects, entries, residuals, members, pieces };
    Ok((sizes, Content::Objects(Box::new(measured))))
}

impl MeasuredObject {
    /// The ids get the width that the row's metadata needs, so they needn't be known yet.
    #[inline(always)]
    pub fn header(&self, entry: u32, ids: &FieldIds<'_>) -> Header {
        Header::object(self.count as usize, self.data_len as usize, ids.max_id(entry))
    }
}

fn arrays<'a>(
    bounds: &'a [u32],
    elements: &'a DenseGroup,
    entries: Vec<u32>,
    ids: &FieldIds<'_>,
) -> Result<(Vec<u32>, Content<'a>)> {
    let range = bounds[0] as usize..bounds[bounds.len() - 1] as usize;
    let mut element_entries = Vec::new();
    if matches!(elements.typed, Some((_, Typed::Objects(_) | Typed::Arrays(..)))) {
        element_entries.reserve(range.len());
        for (end, entry) in bounds[1..].iter().zip(entries) {
            element_entries.resize(*end as usize - range.start, entry);
        }
    }
    // An element that has no value is a Variant null, which is one zero byte.
    let mut offsets = vec![1; range.len()];
    let pieces = slots(elements, &range, &element_entries, ids, &mut offsets)?;
    let (mut sizes, mut data_lens) = (vec![0; bounds.len() - 1], vec![0u32; bounds.len() - 1]);
    for (([start, end], own), data_len) in
        bounds.array_windows().zip(&mut sizes).zip(&mut data_lens)
    {
        let mut len = 0u32;
        for element in &mut offsets[*start as usize - range.start..*end as usize - range.start] {
            (*element, len) = (len, len.saturating_add(*element));
        }
        *data_len = len;
        *own = size(Header::array((end - start) as usize, len as usize).encoded_len());
    }
    Ok((sizes, Content::Arrays(Box::new(MeasuredArrays { bounds, data_lens, offsets, pieces }))))
}
