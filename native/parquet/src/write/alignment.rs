//! Compares the shredding of two files, to find the leaves that can be copied from one file to the
//! other.
//!
//! Each file infers its own shape, so two files of one table usually differ in a few rare fields.
//! A leaf can be copied if it means the same in both. The others are read as a Variant that has
//! only the fields in question, which is then shredded by the matching part of the target's shape.

use std::collections::BTreeMap;

use varve_variant::column::{TYPED_VALUE, VALUE};
use varve_variant::shred::Shape;

use crate::read::{FileNode, Structure};
use crate::schema::LeafType;

/// How the leaves of one Variant column get from a source to a target. Leaves are numbered within
/// the column, in the order of the schema.
#[derive(Debug, Default)]
pub struct Alignment {
    /// Pairs of a source's leaf and the target's leaf that has the same contents.
    pub copied: Vec<(usize, usize)>,
    /// The source's leaves that are read back into a Variant, to be shredded again.
    pub rebuilt: Vec<usize>,
    /// The part of the target's shape that the rebuilt values are shredded by, if there are any.
    pub shape: Option<Shape>,
    /// For each leaf of `shape`, the target's leaf, or `None` if that one is copied.
    pub targets: Vec<Option<usize>>,
}

impl Alignment {
    pub fn new(source: &Shape, target: &Shape) -> Self {
        if (*source == Shape::Untyped) != (*target == Shape::Untyped) {
            // An unshredded column has other levels, and may have its two leaves in another order.
            return Self {
                copied: Vec::new(),
                rebuilt: (0..=leaves(source)).collect(),
                shape: Some(target.clone()),
                targets: (0..=leaves(target)).map(Some).collect(),
            };
        }
        // The metadata is the first leaf. It has every key of its row, so it stays the same.
        let mut this =
            Self { copied: vec![(0, 0)], rebuilt: vec![0], shape: None, targets: vec![None] };
        this.shape = this.align(source, target, (1, 1));
        this
    }

    pub fn copies_metadata(&self) -> bool {
        self.copied.contains(&(0, 0))
    }

    /// Aligns one node. `at` has the numbers of its first leaf in the source and in the target.
    /// Returns the node's part of [`Self::shape`].
    fn align(&mut self, source: &Shape, target: &Shape, at: (usize, usize)) -> Option<Shape> {
        match (source, target) {
            _ if source == target => {
                self.copied.extend((0..leaves(source)).map(|leaf| (at.0 + leaf, at.1 + leaf)));
                None
            }
            (Shape::Object(from), Shape::Object(to)) => Some(self.align_objects(from, to, at)),
            (Shape::Array(from), Shape::Array(to)) => {
                self.copy_value(at);
                self.align(from, to, (at.0 + 1, at.1 + 1)).map(|part| Shape::Array(Box::new(part)))
            }
            _ => Some(self.rebuild(Some(source), target, at)),
        }
    }

    fn align_objects(
        &mut self,
        source: &BTreeMap<String, Shape>,
        target: &BTreeMap<String, Shape>,
        at: (usize, usize),
    ) -> Shape {
        if source.keys().eq(target.keys()) {
            self.copy_value(at);
        } else {
            // A field that only one side shreds is in the other side's residual.
            self.rebuilt.push(at.0);
            self.targets.push(Some(at.1));
        }
        let mut starts = BTreeMap::new();
        let mut next = at.0 + 1;
        for (key, field) in source {
            starts.insert(key, next);
            if !target.contains_key(key) {
                self.rebuilt.extend(next..next + leaves(field));
            }
            next += leaves(field);
        }
        // Only the levels of a field show whether an object with no residual is present or missing.
        // So one field is rebuilt even if all of them could be copied.
        let all_are_copied = source.iter().all(|(key, field)| target.get(key) == Some(field));
        let witness = source.iter().min_by_key(|(_, field)| leaves(field)).map(|(key, _)| key);

        let mut part = BTreeMap::new();
        let mut next = at.1 + 1;
        for (key, field) in target {
            let at = (starts.get(key).copied().unwrap_or(0), next);
            let own = match source.get(key) {
                Some(from) if !(all_are_copied && witness == Some(key)) => {
                    self.align(from, field, at)
                }
                from => Some(self.rebuild(from, field, at)),
            };
            part.extend(own.map(|own| (key.clone(), own)));
            next += leaves(field);
        }
        Shape::Object(part)
    }

    /// Copies the `value` leaf of a node that has rebuilt leaves beneath it.
    fn copy_value(&mut self, at: (usize, usize)) {
        self.copied.push(at);
        self.targets.push(None);
    }

    fn rebuild(&mut self, source: Option<&Shape>, target: &Shape, at: (usize, usize)) -> Shape {
        self.rebuilt.extend(at.0..at.0 + source.map_or(0, leaves));
        self.targets.extend((at.1..at.1 + leaves(target)).map(Some));
        target.clone()
    }
}

/// Counts a node's `value` leaf and all the leaves of its `typed_value`.
fn leaves(shape: &Shape) -> usize {
    1 + match shape {
        Shape::Untyped => 0,
        Shape::Scalar(_) => 1,
        Shape::Object(fields) => fields.values().map(leaves).sum(),
        Shape::Array(element) => leaves(element),
    }
}

/// The shape of a group in a file, if its leaves are in the order in which Varve writes them.
pub fn shape_of(group: &FileNode) -> Option<Shape> {
    let parts = group.children();
    let value = parts.iter().position(|part| part.name == VALUE)?;
    let Some(typed) = group.field_named(TYPED_VALUE) else { return Some(Shape::Untyped) };
    parts.get(value + 1).filter(|next| next.name == TYPED_VALUE && parts.len() == value + 2)?;
    Some(match &typed.structure {
        Structure::Leaf(leaf) => match leaf.leaf_type {
            Some(LeafType::Scalar(scalar_type)) => Shape::Scalar(scalar_type),
            _ => return None,
        },
        Structure::Struct(fields) if fields.is_sorted_by(|a, b| a.name < b.name) => {
            let named = fields.iter().map(|field| Some((field.name.clone(), shape_of(field)?)));
            Shape::Object(named.collect::<Option<_>>()?)
        }
        Structure::List(element) => Shape::Array(Box::new(shape_of(element)?)),
        _ => return None,
    })
}

/// The node with only those of its leaves whose indexes in the file pass a test.
pub fn with_leaves(node: &FileNode, keeps: &impl Fn(usize) -> bool) -> Option<FileNode> {
    if let Some(leaf) = node.leaf() {
        return keeps(leaf.index).then(|| node.clone());
    }
    let kept: Vec<_> = node.children().iter().filter_map(|it| with_leaves(it, keeps)).collect();
    (!kept.is_empty()).then(|| node.with_children(kept))
}
