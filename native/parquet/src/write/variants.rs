//! Turns the Variant pieces of flat rows into leaves.

use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::datatypes::Field;
use varve_variant::binary::KeyOrder;
use varve_variant::column::{Input, InputKind, RowLoader, VariantBuilder};
use varve_variant::shred::{Packed, Shape, Shredded, Shredder, TypedValues};

use super::flatten::{Flat, Piece, VariantRows};
use super::levels::{LeafBatch, Levels};
use super::options::{Layout, Options};
use crate::{Error, Result};

pub fn row_loader(options: &Options) -> RowLoader {
    let mut loader =
        RowLoader::new(options.duplicate_keys, KeyOrder::Utf8, options.layout.basic_types);
    loader.host_parser = options.host_parser.clone();
    loader
}

impl VariantRows {
    /// Runs `step` on each index, and places its error. `rows` has the flat rows' numbers.
    #[inline]
    pub fn try_for_each(
        &self,
        name: &str,
        rows: &[usize],
        mut step: impl FnMut(usize) -> varve_variant::Result<()>,
    ) -> Result<()> {
        for (slot, index) in self.indexes.iter().enumerate() {
            step(*index)
                .map_err(|error| Error::row(name, rows[self.levels.row_of(slot)], error))?;
        }
        Ok(())
    }

    /// Encodes the values into memory of our own, so that the caller can reuse its batch.
    pub fn detach(&mut self, name: &str, rows: &[usize], loader: &mut RowLoader) -> Result<()> {
        let mut builder = VariantBuilder::default();
        self.try_for_each(name, rows, |index| {
            builder.push_with(|metadata, value| loader.encode(&self.input, index, metadata, value))
        })?;
        let array: ArrayRef = Arc::new(builder.finish()?);
        self.input = Arc::new(Input::new(
            InputKind::Binary,
            &Field::new(name, array.data_type().clone(), true),
            &array,
        )?);
        self.indexes = (0..array.len()).collect();
        Ok(())
    }
}

/// One thread's scratch space for the Variant columns of a file.
pub struct VariantWorker {
    layout: Layout,
    /// The shredder is `None` for a column that isn't shredded.
    columns: Vec<(String, RowLoader, Option<Shredder>)>,
}

impl VariantWorker {
    pub fn new(shapes: &[(String, Shape)], options: &Options) -> Self {
        let columns = shapes.iter().map(|(name, shape)| {
            let mut loader = row_loader(options);
            loader.trusts_bytes = options.trust_variants;
            let shredder =
                (*shape != Shape::Untyped).then(|| Shredder::new(shape, &mut loader.document));
            (name.clone(), loader, shredder)
        });
        Self { layout: options.layout, columns: columns.collect() }
    }

    pub fn leaves(&mut self, flat: Flat) -> Result<Vec<LeafBatch>> {
        let mut leaves = Vec::new();
        let mut next_column = 0;
        for piece in flat.pieces {
            match piece {
                Piece::Leaf(leaf) => leaves.push(leaf),
                Piece::Variant(variant) => {
                    self.add_variant(next_column, &variant, &flat.rows, &mut leaves)?;
                    next_column += 1;
                }
            }
        }
        Ok(leaves)
    }

    fn add_variant(
        &mut self,
        column: usize,
        variant: &VariantRows,
        rows: &[usize],
        leaves: &mut Vec<LeafBatch>,
    ) -> Result<()> {
        let (name, loader, shredder) = &mut self.columns[column];
        if let Some(shredder) = shredder {
            shredder.clear();
            variant.try_for_each(name, rows, |index| {
                loader.load(&variant.input, index).map(|document| shredder.push(document))
            })?;
            leaves.push(variant.levels.required_leaf(shredder.metadata.drain()));
            add_shredded(&mut shredder.root, &variant.levels, self.layout, leaves);
            return Ok(());
        }
        let room = variant.indexes.iter().map(|index| variant.input.size(*index) + 4).sum();
        let [mut metadata, mut values] =
            [(); 2].map(|()| Packed { data: Vec::with_capacity(room), count: 0 });
        variant.try_for_each(name, rows, |index| {
            metadata.push_written(|metadata| {
                values.push_written(|value| loader.encode(&variant.input, index, metadata, value))
            })
        })?;
        let parts = if self.layout.value_first { [values, metadata] } else { [metadata, values] };
        leaves.extend(parts.map(|part| variant.levels.required_leaf(part)));
        Ok(())
    }
}

/// The leaves come in the order in which `schema` declares them.
fn add_shredded(node: &mut Shredded, levels: &Levels, layout: Layout, leaves: &mut Vec<LeafBatch>) {
    leaves.push(levels.optional_leaf(&node.value_slots, node.values.drain()));
    match &mut node.typed {
        TypedValues::None => {}
        TypedValues::Scalar(_, values) => {
            leaves.push(levels.optional_leaf(&node.typed_slots, values.drain()))
        }
        TypedValues::Object { fields, .. } => {
            let objects = levels.optional(&node.typed_slots);
            fields.iter_mut().for_each(|field| add_shredded(field, &objects, layout, leaves));
        }
        TypedValues::Array { lengths, elements, .. } => {
            let slots = levels.optional(&node.typed_slots).repeated(lengths);
            add_shredded(
                elements,
                &if layout.optional_elements { slots.always_present() } else { slots },
                layout,
                leaves,
            );
        }
    }
}
