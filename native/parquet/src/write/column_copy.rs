//! Copies the leaves of one Variant column, for some rows of one row group of another file.

use std::ops::Range;
use std::slice;

use arrow::array::{Array, StructArray};

use super::alignment::{Alignment, with_leaves};
use super::encoder::{ChunkEncoder, KeyMap};
use super::file::File;
use super::flatten::Flat;
use super::inference::ColumnShape;
use super::levels::LeafBatch;
use super::options::{Options, Sizes};
use super::variants::VariantWorker;
use super::{GROUP_BYTES, GROUP_ROWS};
use crate::Result;
use crate::bind::{Bound, Origin};
use crate::read::{FileNode, LeafValues, SourceRows, WindowSize};
use crate::schema::Column;

/// The largest unit that a copy may take from the source without compressing it again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keeps {
    Values,
    /// The PLAIN pages that lose no row are kept. Dictionary-encoded pages are not, because the
    /// dictionary may hold the value of a row that is left out.
    Pages,
    /// Whole column chunks are kept. This requires that all the rows of the row group are copied,
    /// and that the target has no open row group.
    Chunks,
}

pub struct ColumnCopy<'a> {
    pub source: &'a SourceRows<'a>,
    /// `node` is the column in the source, and `column` is the column in the target.
    pub node: &'a FileNode,
    pub column: &'a Column,
    pub alignment: &'a Alignment,
    pub options: &'a Options,
    pub sizes: &'a Sizes,
}

impl ColumnCopy<'_> {
    /// Adds the rows to the column's chunks, and leaves it to the caller to count them. Returns the
    /// bytes of the pages that were copied as they were.
    pub fn run(&self, file: &mut File, keeps: Keeps) -> Result<u64> {
        let (from, to) = (self.node.leaves(), file.leaves_in(self.column));
        self.source.plan(&from, keeps == Keeps::Chunks)?;
        let mut bytes = 0;
        for (source, target) in &self.alignment.copied {
            let (leaf, target) = (from[*source], to.start + target);
            let chunk = self.source.chunk(leaf);
            file.check_leaf(target, chunk.metadata.column_descr(), self.extra_level())?;
            // A page filter's checksums depend on where its chunk is, so that chunk is made anew.
            let stored = match keeps == Keeps::Chunks && !self.source.has_page_filter(leaf) {
                true => ChunkEncoder::copied(file.settings(target), chunk, || {
                    self.source.read_chunk(leaf)
                })?,
                false => None,
            };
            match stored {
                Some(stored) => {
                    bytes += chunk.metadata.compressed_size() as u64;
                    file.chunks[target] = stored;
                }
                None => bytes += self.encode_again(file, leaf, target, keeps != Keeps::Values)?,
            }
        }
        self.shred_the_rest(file, &from, to).map(|()| bytes)
    }

    /// This is 1 if the column is required in the source and optional in the target.
    fn extra_level(&self) -> u8 {
        u8::from(self.column.nullable && !self.node.nullable)
    }

    fn window(&self) -> WindowSize {
        WindowSize {
            rows: GROUP_ROWS.min(self.sizes.page_rows),
            bytes: GROUP_BYTES.min(self.sizes.page_bytes),
        }
    }

    fn encode_again(
        &self,
        file: &mut File,
        leaf: &FileNode,
        target: usize,
        keeps_pages: bool,
    ) -> Result<u64> {
        let (mut map, extra_level) = (KeyMap::default(), self.extra_level());
        let mut bytes = 0;
        self.source.read_leaf(leaf, self.window(), keeps_pages, |read| {
            if let Some((page, rows)) = read.starts_page {
                bytes += page.bytes.len() as u64;
                file.with_chunk(target, |chunk, settings| chunk.keep_page(settings, page, rows))?;
            }
            let mut levels = LeafBatch {
                definitions: read.definitions,
                repetitions: Some(read.repetitions.into()),
                ..LeafBatch::default()
            };
            levels.definitions.resize(levels.definitions.len().max(read.rows), 0);
            levels.definitions.iter_mut().for_each(|level| *level += extra_level);
            match read.values {
                LeafValues::Packed(values) => {
                    file.append_leaf(target, LeafBatch { values, ..levels }, read.rows)
                }
                LeafValues::Keys(keys, dictionary) => file.with_chunk(target, |chunk, settings| {
                    let value = |key: i32| &dictionary.bytes[dictionary.range(key as usize)];
                    chunk.append_keys(settings, &levels, read.rows, (&keys, &mut map), value)
                }),
            }
        })?;
        Ok(bytes)
    }

    fn shred_the_rest(&self, file: &mut File, from: &[&FileNode], to: Range<usize>) -> Result<()> {
        let Alignment { rebuilt, shape: Some(shape), targets, .. } = self.alignment else {
            return Ok(());
        };
        let mut indexes: Vec<_> =
            rebuilt.iter().filter_map(|leaf| from[*leaf].leaf()).map(|leaf| leaf.index).collect();
        indexes.sort_unstable();
        let part = with_leaves(self.node, &|leaf| indexes.binary_search(&leaf).is_ok());
        let part = part.unwrap_or_else(|| self.node.clone());
        let name = self.column.name.clone();
        let shape = ColumnShape { name: name.clone(), shape: shape.clone(), pinned: None };
        let mut worker = VariantWorker::new(slice::from_ref(&shape), self.options);
        if self.alignment.copies_metadata() {
            worker.keep_field_ids();
        }
        self.source.read_values(&part, self.window(), |values| {
            let batch = StructArray::try_from(vec![(name.as_str(), values)])?;
            let bound = Bound::all(slice::from_ref(self.column), &batch, "", Origin::Batch)?;
            let flat = Flat::new(&bound, (0..batch.len()).collect())?;
            let targets = targets.iter().map(|leaf| leaf.map(|leaf| to.start + leaf));
            file.append_to(targets, &mut worker, flat)
        })
    }
}
