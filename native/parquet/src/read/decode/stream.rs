//! Rebuilds one row of a shredded Variant straight from its leaves' entries.
//!
//! Arrow arrays have a slot in every leaf for every element, so a long array of wide objects can
//! take a thousand times the bytes of its value. This module needs memory only for the value
//! itself.

use varve_variant::Malformed;
use varve_variant::binary::{Metadata, NULL_VALUE};
use varve_variant::column::{TYPED_VALUE, VALUE};
use varve_variant::shred::{ValueWriter, WriterScratch};

use super::Cursor;
use crate::error::malformed_page;
use crate::read::file::{FileLeaf, FileNode, Structure};
use crate::{Error, Result};

/// A shredded node, with its leaves as indexes of cursors.
struct Group<'a> {
    value: Option<usize>,
    typed: Option<Typed<'a>>,
}

struct Typed<'a> {
    /// The lowest definition level at which the node is not null.
    defined: u8,
    leaves: Vec<usize>,
    content: Content<'a>,
}

enum Content<'a> {
    Scalar(&'a FileLeaf),
    /// The fields are sorted by name, and each has its id in the row's metadata.
    Object(Vec<(Option<u32>, Group<'a>)>),
    Array(&'a FileNode, Box<Group<'a>>),
}

/// Rebuilds the Variant value of `row`. `cursors` has a cursor for each leaf of `root`, paired with
/// the leaf's index.
pub fn rebuild_row(
    root: &FileNode,
    metadata: &[u8],
    row: u32,
    cursors: &mut [(usize, Cursor)],
) -> Result<Vec<u8>> {
    let metadata = Metadata::new(metadata)?;
    let ids = (0..metadata.len()).map(|id| Ok((metadata.name(id)?, id as u32)));
    let ids = ids.collect::<Result<foldhash::HashMap<_, _>>>()?;
    let cursor_of = |node: &FileNode| {
        cursors.iter().position(|(index, _)| node.leaf().is_some_and(|leaf| leaf.index == *index))
    };
    let leaves: Vec<usize> = root.leaves().into_iter().filter_map(cursor_of).collect();
    let group = Group::new(root, &cursor_of, &|name| ids.get(name.as_bytes()).copied())?;
    leaves.into_iter().try_for_each(|leaf| cursors[leaf].1.go_to(row))?;
    let (mut out, mut scratch) = (Vec::new(), WriterScratch::default());
    let mut writer = ValueWriter::new(metadata, &mut scratch, &mut out);
    if !group.write(cursors, &mut writer)? {
        out.extend_from_slice(NULL_VALUE);
    }
    Ok(out)
}

impl<'a> Group<'a> {
    fn new(
        node: &'a FileNode,
        cursor_of: &dyn Fn(&FileNode) -> Option<usize>,
        id_of: &dyn Fn(&str) -> Option<u32>,
    ) -> Result<Self> {
        let typed = |typed: &'a FileNode| {
            let content = match &typed.structure {
                Structure::Leaf(leaf) => Content::Scalar(leaf),
                Structure::Struct(fields) => {
                    let mut fields: Vec<_> = fields.iter().collect();
                    fields.sort_by_key(|field| &field.name);
                    let field = |field: &'a FileNode| {
                        Ok((id_of(&field.name), Self::new(field, cursor_of, id_of)?))
                    };
                    Content::Object(fields.into_iter().map(field).collect::<Result<_>>()?)
                }
                Structure::List(element) | Structure::Map(element) => {
                    Content::Array(element, Box::new(Self::new(element, cursor_of, id_of)?))
                }
            };
            let leaves: Vec<usize> = typed.leaves().into_iter().filter_map(cursor_of).collect();
            if leaves.is_empty() {
                return Err(Error::Argument(format!("group {} has no fields", node.name)));
            }
            Ok(Typed { defined: typed.defined, leaves, content })
        };
        Ok(Self {
            value: node.field_named(VALUE).and_then(cursor_of),
            typed: node.field_named(TYPED_VALUE).map(typed).transpose()?,
        })
    }

    /// Consumes one slot from each leaf and writes its value. Returns false if the slot had no
    /// value.
    fn write(&self, cursors: &mut [(usize, Cursor)], writer: &mut ValueWriter<'_>) -> Result<bool> {
        let value = self.value.map(|leaf| cursors[leaf].1.take_entry()).transpose()?.flatten();
        if let Some(typed) = &self.typed {
            let level = cursors[typed.leaves[0]].1.peek()?.map_or(0, |(_, level)| level);
            if level >= typed.defined {
                return typed.write(level, value.as_deref(), cursors, writer).map(|()| true);
            }
            typed.skip(cursors)?;
        }
        value.map_or(Ok(false), |value| Ok(writer.encoded(&value).map(|()| true)?))
    }
}

impl Typed<'_> {
    fn skip(&self, cursors: &mut [(usize, Cursor)]) -> Result<()> {
        self.leaves.iter().try_for_each(|leaf| cursors[*leaf].1.take_entry().map(drop))
    }

    fn write(
        &self,
        level: u8,
        residual: Option<&[u8]>,
        cursors: &mut [(usize, Cursor)],
        writer: &mut ValueWriter<'_>,
    ) -> Result<()> {
        let (container, first) = (writer.open(), self.leaves[0]);
        match (&self.content, residual) {
            (Content::Scalar(leaf), None) => {
                let bytes = cursors[first].1.take_entry()?.unwrap_or_default();
                let scalar =
                    leaf.leaf_type.as_ref().and_then(|own| own.unpack(leaf.physical, &bytes));
                writer
                    .scalar(scalar.ok_or_else(|| malformed_page("a value doesn't fit its type"))?);
            }
            (Content::Object(fields), _) => {
                for (id, field) in fields {
                    let offset = writer.offset_in(container);
                    if field.write(cursors, writer)? {
                        writer.add_member(id.ok_or(Malformed::ShreddedKey)?, offset);
                    } else if let (Some(id), Some(residual)) = (id, residual) {
                        ValueWriter::check_absent(residual, *id)?;
                    }
                }
                writer.close_object(container, residual)?;
            }
            (Content::Array(element, group), None) => {
                let mut has_more = level >= element.has_slot;
                if !has_more {
                    self.skip(cursors)?;
                }
                while has_more {
                    writer.add_member(0, writer.offset_in(container));
                    if !group.write(cursors, writer)? {
                        writer.encoded(NULL_VALUE)?;
                    }
                    let next = cursors[first].1.peek()?;
                    has_more = next.is_some_and(|(repetition, _)| repetition == element.repetition);
                }
                writer.close_array(container)?;
            }
            _ => return Err(Malformed::Conflict.into()),
        }
        Ok(())
    }
}
