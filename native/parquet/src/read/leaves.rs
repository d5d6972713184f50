//! Reads the leaves of a Variant column as they are stored, so that a writer can copy them.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, StructArray};
use arrow::buffer::BooleanBuffer;
use arrow::datatypes::Field;
use parquet::bloom_filter::Sbbf;
use parquet::file::page_index::column_index::ColumnIndexMetaData;
use varve_variant::column::{ByteColumn, METADATA, VALUE};
use varve_variant::memory::Reservation;
use varve_variant::shred::DenseColumn;

use super::budget::expected_bytes;
pub use super::decode::LeafValues;
use super::decode::{Cursor, MemoryLimits, at_least, read_dense};
use super::file::{ByteRange, Chunk, File, FileNode, Pages, Source, StoredPage, Writer};
use super::mapping::Mapped;
use super::request::FileScan;
use super::rows::{Ranges, RowSelection};
use crate::error::malformed_page;
use crate::panics::without_panics;
use crate::schema::Column;
use crate::{Error, Result};

/// A file that Variants are copied from.
pub struct SourceFile {
    pub(crate) name: String,
    file: File,
}

/// Some rows of one row group, in ascending order.
pub struct SourceRows<'a> {
    file: &'a File,
    group: usize,
    rows: Vec<u32>,
}

/// Some whole rows of one leaf. The levels are empty if the leaf has none of that kind.
pub struct LeafRows<'a> {
    pub rows: usize,
    pub definitions: Vec<u8>,
    pub repetitions: Vec<u8>,
    pub values: LeafValues<'a>,
}

/// A column chunk whose pages are still compressed.
pub struct StoredChunk {
    pub dictionary: Option<StoredPage>,
    /// Each data page, with its number of rows.
    pub pages: Vec<(StoredPage, usize)>,
    pub column_index: Option<ColumnIndexMetaData>,
    pub bloom_filter: Option<Sbbf>,
}

/// The most rows and bytes to read at a time.
#[derive(Clone, Copy)]
pub struct WindowSize {
    pub rows: usize,
    pub bytes: usize,
}

impl SourceFile {
    pub fn open(source: Box<dyn Source>, length: u64, scan: &FileScan) -> Result<Self> {
        let file = without_panics(|| scan.open(source, length));
        Ok(Self { name: scan.name.clone(), file: file.map_err(|error| error.at(&scan.name))? })
    }

    /// Finds a table's Variant column, if Varve wrote this file.
    pub(crate) fn variant(&self, column: &Column) -> Option<FileNode> {
        let node = Mapped::new(column, &self.file.footer.columns, true).node;
        node.filter(|node| node.is_variant() && self.file.footer.writer == Writer::Varve)
    }

    pub(crate) fn footer_entry(&self, key: &str) -> Option<&str> {
        let entries = self.file.footer.metadata.file_metadata().key_value_metadata()?;
        entries.iter().find(|entry| entry.key == key)?.value.as_deref()
    }

    /// Takes the leading positions that are in the same row group. They must be ascending.
    pub(crate) fn rows(&self, positions: &[u64]) -> Result<SourceRows<'_>> {
        let mut first = 0;
        for (group, metadata) in self.file.footer.metadata.row_groups().iter().enumerate() {
            let end = first + metadata.num_rows() as u64;
            if let own @ [_, ..] = &positions[..positions.partition_point(|row| *row < end)] {
                let rows = own.iter().map(|position| (position - first) as u32).collect();
                return Ok(SourceRows { file: &self.file, group, rows });
            }
            first = end;
        }
        Err(Error::Argument("it has fewer rows than when it was scanned".to_owned()))
    }
}

impl<'a> SourceRows<'a> {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn truncate(&mut self, len: usize) {
        self.rows.truncate(len);
    }

    pub fn chunk(&self, leaf: &FileNode) -> Chunk<'a> {
        self.file.chunk(self.group, leaf.leaf().map_or(0, |leaf| leaf.index))
    }

    pub fn has_page_filter(&self, leaf: &FileNode) -> bool {
        let filters = &self.file.footer.page_filters;
        leaf.leaf().is_some_and(|leaf| filters.contains_key(&(self.group, leaf.index)))
    }

    /// Tells the storage which pages of these leaves are going to be read.
    pub fn plan(&self, leaves: &[&FileNode], with_bounds: bool) -> Result<()> {
        let plan = |ranges| self.file.store.plan(self.group..=self.group, ranges);
        plan(leaves.iter().flat_map(|leaf| self.chunk(leaf).unread_indexes(with_bounds)).collect());
        let wanted: Ranges = selection(&self.rows).cover().into_iter().collect();
        let mut ranges = Vec::new();
        for leaf in leaves {
            let chunk = self.chunk(leaf);
            let own: Vec<Range<u64>> = match chunk.pages()? {
                None => vec![chunk.bytes()],
                Some(pages) => {
                    let with_rows = pages.iter().zip(chunk.page_rows(&pages));
                    let needed = with_rows.filter(|(_, rows)| wanted.overlaps(rows));
                    let data = needed.map(|(page, _)| Chunk::page_bytes(page));
                    std::iter::once(chunk.dictionary_bytes()).chain(data).collect()
                }
            };
            let runs = own.chunk_by(|before, after| before.end == after.start);
            let leaf = leaf.leaf().map(|leaf| leaf.index);
            ranges.extend(
                runs.map(|run| ByteRange { range: run[0].start..run[run.len() - 1].end, leaf }),
            );
        }
        plan(ranges);
        Ok(())
    }

    /// Passes on the levels and the values of one leaf, a window of rows at a time.
    pub fn read_leaf(
        &self,
        leaf: &FileNode,
        size: WindowSize,
        mut take: impl FnMut(LeafRows<'_>) -> Result<()>,
    ) -> Result<()> {
        let as_keys =
            leaf.leaf().is_some_and(|it| it.width.is_none()) && self.chunk(leaf).has_only_keys();
        self.in_windows(&[leaf], size, |cursors, rows| {
            let (definitions, repetitions, values) = cursors[0].read_stored(rows, as_keys)?;
            take(LeafRows { rows: rows.len(), definitions, repetitions, values })
        })
    }

    /// Passes on the Variants that a group's leaves make, a window of rows at a time. The group may
    /// have only some of the column's fields.
    pub fn read_values(
        &self,
        group: &FileNode,
        size: WindowSize,
        mut take: impl FnMut(ArrayRef) -> Result<()>,
    ) -> Result<()> {
        let leaves = group.leaves();
        let metadata = group.field_named(METADATA).ok_or_else(not_opened)?;
        let index = |leaf: &FileNode| leaf.leaf().map(|leaf| leaf.index);
        let find = |leaf: &FileNode| {
            leaves.binary_search_by_key(&index(leaf), |it| index(it)).map_err(|_| not_opened())
        };
        self.in_windows(&leaves, size, |cursors, rows| {
            let names = cursors[find(metadata)?].read(rows)?;
            let parts =
                read_dense(group, rows.len(), &mut |leaf| cursors[find(leaf)?].read_dense(rows))?;
            let nulls = at_least(&names.definitions, group.defined);
            let present = nulls
                .clone()
                .map_or_else(|| BooleanBuffer::new_set(rows.len()), |it| it.into_inner());
            let values = DenseColumn::new(parts, rows.len(), Some(present)).rebuild(
                0..rows.len(),
                Some(&ByteColumn::new(&names.array)?),
                &Reservation::default(),
            )?;
            let arrays = vec![Arc::new(values), names.array];
            let fields = [VALUE, METADATA].into_iter().zip(&arrays);
            let fields =
                fields.map(|(name, array)| Field::new(name, array.data_type().clone(), true));
            take(Arc::new(StructArray::try_new(fields.collect(), arrays, nulls)?))
        })
    }

    fn in_windows(
        &self,
        leaves: &[&FileNode],
        size: WindowSize,
        mut read: impl FnMut(&mut [Cursor], &RowSelection) -> Result<()>,
    ) -> Result<()> {
        let limits = MemoryLimits::for_one_of(leaves.len(), size.bytes);
        let mut cursors = Vec::new();
        let mut row_bytes = 0.0;
        for (node, leaf) in leaves.iter().filter_map(|node| Some((node, node.leaf()?))) {
            let chunk = self.chunk(node);
            let pages = chunk.pages()?;
            cursors.push(Cursor::new(
                node,
                leaf,
                chunk,
                pages.as_deref().map(|it| &it[..]),
                limits,
            ));
            row_bytes += expected_bytes(chunk) / f64::from(chunk.rows);
        }
        let most = ((size.bytes as f64 / row_bytes) as usize).clamp(1, size.rows);
        let mut rest = &self.rows[..];
        while !rest.is_empty() {
            let mut rows = selection(&rest[..most.min(rest.len())]);
            for cursor in &mut cursors {
                let fitting = cursor.fit(&rows)?.max(1);
                if fitting < rows.len() {
                    rows = rows.slice(0, fitting);
                }
            }
            read(&mut cursors, &rows)?;
            rest = &rest[rows.len()..];
        }
        Ok(())
    }

    /// Reads a whole chunk, and checks its pages without decompressing them. Returns `None` if the
    /// file has no index of its pages.
    pub fn read_chunk(&self, leaf: &FileNode) -> Result<Option<StoredChunk>> {
        let chunk = self.chunk(leaf);
        let Some(locations) = chunk.pages()? else { return Ok(None) };
        let reader = Pages::new(chunk, Some(&locations));
        let dictionary = Some(chunk.dictionary_bytes()).filter(|bytes| !bytes.is_empty());
        let dictionary = dictionary.map(|bytes| reader.stored(bytes)).transpose()?;
        let pages = locations.iter().zip(chunk.page_rows(&locations));
        let pages =
            pages.map(|(page, rows)| Ok((reader.stored(Chunk::page_bytes(page))?, rows.len())));
        let pages = pages.collect::<Result<Vec<_>>>()?;

        // No checksum covers a page's header, so the headers are checked against the footer.
        let data = || pages.iter().map(|(page, _)| page);
        let raw_bytes = data().chain(&dictionary).map(|page| page.uncompressed_len as i64);
        let is_listed = |page: &StoredPage| {
            page.encoding.is_some_and(|own| chunk.metadata.encodings().any(|used| used == own))
        };
        if data().map(|page| page.entries as i64).sum::<i64>() != chunk.metadata.num_values()
            || raw_bytes.sum::<i64>() != chunk.metadata.uncompressed_size()
            || !data().all(is_listed)
        {
            return Err(malformed_page("its header doesn't match the footer"));
        }
        Ok(Some(StoredChunk {
            dictionary,
            pages,
            column_index: chunk.column_index()?.map(Arc::unwrap_or_clone),
            bloom_filter: chunk.bloom_filter()?,
        }))
    }
}

fn selection(rows: &[u32]) -> RowSelection {
    match rows {
        [first, .., last] if (last - first) as usize + 1 == rows.len() => {
            RowSelection::Range(*first..last + 1)
        }
        _ => RowSelection::List(rows.to_vec()),
    }
}

fn not_opened() -> Error {
    Error::internal("a leaf was not opened")
}
