//! Chooses, for each row group, the fewest leaves that can answer an extraction.

use arrow::datatypes::{DataType, Field};
use varve_variant::column::{METADATA, TYPED_VALUE, VALUE};
use varve_variant::extract::{Extraction, Mode, Nested, Target};
use varve_variant::path::Step;

use super::file::{ByteRange, Chunk, File, FileNode, Structure};
use crate::schema::LeafType;
use crate::{Error, Result};

/// One row group of a file.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub file: &'a File,
    pub index: usize,
}

impl<'a> Group<'a> {
    pub fn rows(&self) -> u32 {
        self.file.footer.metadata.row_group(self.index).num_rows() as u32
    }

    pub fn plan(&self, byte_ranges: Vec<ByteRange>) {
        self.file.store.plan(self.index..=self.index, byte_ranges);
    }

    /// The chunk of a leaf node.
    pub fn chunk(&self, node: &FileNode) -> Chunk<'a> {
        self.file.chunk(self.index, node.leaf().map_or(0, |leaf| leaf.index))
    }
}

/// Where a path leads in a file's shredding.
pub struct Route<'a> {
    pub variant: &'a FileNode,
    /// The nodes from the Variant's group down to the group of the last shredded step.
    chain: Vec<&'a FileNode>,
    /// The number of the path's steps that are shredded.
    pub depth: usize,
    pub is_complete: bool,
    /// The last group's `typed_value`, if the path ends there.
    pub typed: Option<&'a FileNode>,
    pub value: Option<&'a FileNode>,
    pub metadata: &'a FileNode,
}

/// How much an extraction has to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cost {
    Leaf,
    Residual,
    Whole,
}

impl<'a> Route<'a> {
    pub fn new(variant: &'a FileNode, path: &[Step]) -> Result<Self> {
        let metadata = variant.field_named(METADATA).filter(|_| variant.is_variant());
        let metadata = metadata.ok_or_else(|| {
            Error::Argument(format!(
                "column {} is not laid out as a Variant in this file",
                variant.name
            ))
        })?;
        Self::from_group(variant, metadata, path)
    }

    /// Follows a path that starts at any group within a Variant.
    pub fn from_group(
        variant: &'a FileNode,
        metadata: &'a FileNode,
        path: &[Step],
    ) -> Result<Self> {
        let (mut chain, mut group, mut depth) = (vec![variant], variant, 0);
        while let (Some(step), Some(typed)) = (path.get(depth), group.field_named(TYPED_VALUE)) {
            let child = match (step, &typed.structure) {
                (Step::Key(key), _) => typed.field_named(key),
                (Step::Index(_), Structure::List(element)) => Some(&**element),
                _ => None,
            };
            let Some(child) = child else { break };
            chain.extend([typed, child]);
            (group, depth) = (child, depth + 1);
        }
        let is_complete = depth == path.len();
        let typed = group.field_named(TYPED_VALUE).filter(|_| is_complete);
        let value = group.field_named(VALUE).filter(|value| value.leaf().is_some());
        typed.map_or(Ok(()), check_leaves)?;
        Ok(Self { variant, chain, depth, is_complete, typed, value, metadata })
    }

    /// The group of the last shredded step.
    pub fn group(&self) -> &'a FileNode {
        self.chain[self.chain.len() - 1]
    }

    /// The `value` leaf, unless statistics prove that it adds nothing.
    pub fn needed_value(&self, extraction: &Extraction, group: Group<'_>) -> Option<&'a FileNode> {
        let sees_variant_nulls =
            self.is_complete && (extraction.takes_value() || extraction.mode == Mode::Present);
        self.value.filter(|value| {
            if sees_variant_nulls {
                !group.chunk(value).is_all_null()
            } else {
                !group.chunk(value).has_only_variant_nulls()
            }
        })
    }

    /// Whether objects or arrays have to be rebuilt from their leaves.
    pub fn rebuilds(&self, extraction: &Extraction) -> bool {
        let Some(typed) = self.typed.filter(|typed| typed.leaf().is_none()) else {
            return false;
        };
        let is_object = matches!(typed.structure, Structure::Struct(_));
        match extraction.nested() {
            Some(nested) => {
                !nested.descends_into(is_object)
                    && (extraction.mode == Mode::Failures
                        || (is_object && nested.nesting.takes_objects()))
            }
            None => extraction.reads_containers(),
        }
    }

    /// Whether the node is rebuilt in every row, so that it needs no Arrow arrays.
    pub fn is_dense(&self, extraction: &Extraction) -> bool {
        self.rebuilds(extraction)
            && self.group().repetition == 0
            && !matches!(extraction.target, Target::NewSchema(_))
    }

    /// The extraction's members and the group that their paths start at, if they are shredded.
    pub fn members<'e>(&self, extraction: &'e Extraction) -> Option<(&'e Nested, &'a FileNode)> {
        let nested = extraction.nested()?;
        match &self.typed?.structure {
            Structure::Struct(_) if nested.descends_into(true) => Some((nested, self.group())),
            Structure::List(element) if nested.descends_into(false) => Some((nested, element)),
            _ => None,
        }
    }

    /// Whether the extraction can be answered from leaves alone, each with one entry for each row.
    pub fn is_flat(&self, extraction: &Extraction) -> bool {
        // A root with neither `value` nor `typed_value` is a Variant null. Only its group's levels
        // tell that from a null row.
        let needs_group = self.depth == 0
            && self.is_complete
            && extraction.takes_value()
            && self.value.is_none_or(|value| value.nullable);
        self.group().repetition == 0
            && !self.rebuilds(extraction)
            && self.members(extraction).is_none()
            && !needs_group
    }

    pub fn cost(&self, extraction: &Extraction, group: Group<'_>) -> Cost {
        match self.needed_value(extraction, group) {
            _ if self.rebuilds(extraction) || self.variant.field_named(TYPED_VALUE).is_none() => {
                Cost::Whole
            }
            Some(_) => Cost::Residual,
            None => Cost::Leaf,
        }
    }

    /// The Variant's group with only what an extraction needs, and without its metadata.
    pub fn project(&self, extraction: &Extraction, group: Group<'_>) -> FileNode {
        let typed = match self.typed {
            Some(typed) if self.rebuilds(extraction) && extraction.mode == Mode::Present => {
                Some(cheapest_branch(typed, group))
            }
            Some(typed) if self.rebuilds(extraction) => Some(without_unused_values(typed, group)),
            typed => typed.filter(|typed| typed.leaf().is_some()).cloned(),
        };
        // With nothing else to read, `value` still tells which rows have the group.
        let value = self.needed_value(extraction, group).or(self.value.filter(|_| typed.is_none()));
        let parts: Vec<_> = value.cloned().into_iter().chain(typed).collect();
        let end = if parts.is_empty() {
            self.group().first_branch()
        } else {
            self.group().with_children(parts)
        };
        self.wrap(end)
    }

    /// The Variant's group with the whole subtree at the path, and without its metadata.
    pub fn project_all(&self) -> FileNode {
        self.wrap(
            self.group().with_children(self.value.into_iter().chain(self.typed).cloned().collect()),
        )
    }

    /// The Arrow type of the subtree as it is shredded, or `None` if the path is not.
    pub fn shredded_type(&self) -> Option<DataType> {
        fn field(node: &FileNode) -> Field {
            let data_type = match &node.structure {
                Structure::Leaf(leaf) => {
                    leaf.leaf_type.as_ref().map_or(DataType::Null, LeafType::to_arrow)
                }
                Structure::Struct(fields) => DataType::Struct(fields.iter().map(field).collect()),
                Structure::List(element) | Structure::Map(element) => {
                    DataType::List(field(element).into())
                }
            };
            Field::new(&node.name, data_type, true)
        }
        let parts = [self.value, Some(self.metadata), self.typed];
        self.is_complete.then(|| DataType::Struct(parts.into_iter().flatten().map(field).collect()))
    }

    pub fn wrap(&self, end: FileNode) -> FileNode {
        self.chain[..self.chain.len() - 1]
            .iter()
            .rfold(end, |inner, outer| outer.with_children(vec![inner]))
    }
}

/// Returns a node with only the branch to its cheapest leaf, which is enough to tell where the node
/// is null.
fn cheapest_branch(node: &FileNode, group: Group<'_>) -> FileNode {
    let cost = |leaf: &FileNode| {
        let chunk = group.chunk(leaf).metadata;
        chunk.uncompressed_size().saturating_add(chunk.num_values())
    };
    let costs = node
        .children()
        .iter()
        .filter_map(|child| Some((child.leaves().into_iter().map(cost).min()?, child)));
    let cheapest =
        costs.min_by_key(|(cost, _)| *cost).map(|(_, child)| cheapest_branch(child, group));
    node.with_children(cheapest.into_iter().collect())
}

/// Removes the `value` leaves that are all null, as most are in a well-shredded file, so that they
/// aren't read.
fn without_unused_values(typed: &FileNode, group: Group<'_>) -> FileNode {
    let member = |member: &FileNode| {
        let inner =
            member.field_named(TYPED_VALUE).map(|inner| without_unused_values(inner, group));
        let value = member.field_named(VALUE).filter(|value| {
            inner.is_none() || value.leaf().is_none() || !group.chunk(value).is_all_null()
        });
        member.with_children(value.cloned().into_iter().chain(inner).collect())
    };
    typed.with_children(typed.children().iter().map(member).collect())
}

/// Rejects leaves of types that shredding doesn't allow. It looks at the Parquet types, because
/// Arrow's would hide that a leaf is unsigned, or is fixed bytes that are not a UUID.
fn check_leaves(typed: &FileNode) -> Result<()> {
    let is_allowed = |node: &&FileNode| {
        node.leaf().is_some_and(|leaf| {
            let is_half_float = leaf.width == Some(2);
            !leaf.unsigned && !is_half_float && matches!(leaf.leaf_type, Some(LeafType::Scalar(_)))
        })
    };
    match typed.leaves().into_iter().find(|leaf| !is_allowed(leaf)).and_then(FileNode::leaf) {
        Some(leaf) => Err(Error::Argument(format!(
            "leaf {} has the type {}, which a Variant can't be shredded as",
            leaf.index, leaf.declared
        ))),
        None => Ok(()),
    }
}
