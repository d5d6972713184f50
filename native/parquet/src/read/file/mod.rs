//! A Parquet file's bytes, footer and indexes.

mod depth;
mod pages;
mod store;
mod thrift;
mod tree;

use std::ops::Range;
use std::sync::Arc;

pub use pages::PageBytes;
use parquet::file::metadata::{
    ColumnChunkMetaData, FooterTail, ParquetMetaData, ParquetMetaDataReader,
};
use parquet::file::page_index::column_index::ColumnIndexMetaData;
use parquet::file::page_index::index_reader::{decode_column_index, decode_offset_index};
use parquet::file::page_index::offset_index::PageLocation;
pub use store::{Source, Store};
pub use tree::{FileLeaf, Node, Shape};
use varve_variant::binary::NULL_VALUE;

use crate::schema::Column;
use crate::{Error, Result};

const TAIL_BYTES: u64 = 8;

pub struct File {
    pub store: Arc<Store>,
    pub metadata: ParquetMetaData,
    pub columns: Vec<Node>,
}

impl File {
    pub fn open(source: Box<dyn Source>, length: u64, local: bool) -> Result<Self> {
        if length < TAIL_BYTES + 4 {
            return Err(Error::Damaged(format!(
                "it has {length} bytes, too few for a Parquet file"
            )));
        }
        let store = Arc::new(Store::new(source, length, local));
        // One request usually gets the footer and the page indexes before it.
        store.keep(length - (length / 64).clamp(4 << 10, 128 << 10).min(length)..length)?;
        let tail =
            FooterTail::try_from(&store.get(length - TAIL_BYTES..length)?[..]).map_err(|_| {
                Error::Damaged(
                    "it doesn't end as a Parquet file does; it may be cut off".to_owned(),
                )
            })?;
        if tail.is_encrypted_footer() {
            return Err(Error::Argument("it is encrypted, which is not supported".to_owned()));
        }
        let footer_end = length - TAIL_BYTES;
        let footer_start = footer_end
            .checked_sub(tail.metadata_length() as u64)
            .ok_or_else(|| Error::Damaged("its footer is longer than the file".to_owned()))?;
        let footer = store.get(footer_start..footer_end)?;
        depth::check_schema_depth(&footer).map_err(|error| error.at("the footer"))?;
        let metadata = ParquetMetaDataReader::decode_metadata(&footer)
            .map_err(|error| Error::from(error).at("the footer"))?;
        let columns = Node::columns(metadata.file_metadata().schema_descr());
        let file = Self { store, metadata, columns };
        file.check_row_groups(length).map_err(|error| error.at("the footer"))?;
        Ok(file)
    }

    fn check_row_groups(&self, length: u64) -> Result<()> {
        for (index, group) in self.metadata.row_groups().iter().enumerate() {
            let in_file = |chunk: &ColumnChunkMetaData| {
                let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
                start >= 0
                    && chunk.compressed_size() >= 0
                    && start as u64 + chunk.compressed_size() as u64 <= length
            };
            let is_whole =
                group.num_columns() == self.metadata.file_metadata().schema_descr().num_columns();
            if !(0..i64::from(u32::MAX)).contains(&group.num_rows())
                || !is_whole
                || !group.columns().iter().all(in_file)
            {
                return Err(Error::Damaged(format!(
                    "row group {index} has sizes that don't fit the file"
                )));
            }
        }
        Ok(())
    }

    pub fn own_columns(&self) -> Vec<Column> {
        self.columns.iter().map(|node| node.to_column(&node.name)).collect()
    }

    pub fn chunk(&self, group: usize, leaf: usize) -> Chunk<'_> {
        let group = self.metadata.row_group(group);
        Chunk { store: &self.store, metadata: group.column(leaf), rows: group.num_rows() as u32 }
    }
}

/// One leaf in one row group.
#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    pub store: &'a Arc<Store>,
    pub metadata: &'a ColumnChunkMetaData,
    pub rows: u32,
}

impl Chunk<'_> {
    pub fn bytes(&self) -> Range<u64> {
        // Some writers give an offset of zero for a dictionary that isn't there.
        let start = self
            .metadata
            .dictionary_page_offset()
            .filter(|offset| *offset > 0)
            .unwrap_or(self.metadata.data_page_offset())
            .max(0) as u64;
        start..start + self.metadata.compressed_size() as u64
    }

    pub fn null_count(&self) -> Option<u64> {
        self.metadata.statistics()?.null_count_opt()
    }

    pub fn is_all_null(&self) -> bool {
        self.null_count() == Some(self.metadata.num_values() as u64)
    }

    /// Whether a `value` leaf holds nothing but nulls of either kind.
    pub fn has_only_variant_nulls(&self) -> bool {
        self.is_all_null()
            || self.metadata.statistics().is_some_and(|statistics| {
                [statistics.min_bytes_opt(), statistics.max_bytes_opt()] == [Some(NULL_VALUE); 2]
            })
    }

    /// Each data page's place, if the file has an offset index.
    pub fn pages(&self) -> Result<Option<Vec<PageLocation>>> {
        let Some(range) = self.metadata.offset_index_range() else {
            return Ok(None);
        };
        let pages = decode_offset_index(&self.store.get(range)?)?.page_locations;
        let bytes = self.bytes();
        let inside = |page: &PageLocation| {
            let in_chunk = page.offset >= bytes.start as i64
                && page.compressed_page_size > 0
                && page.offset as u64 + page.compressed_page_size as u64 <= bytes.end;
            in_chunk && page.first_row_index < self.rows.into()
        };
        if pages.first().is_none_or(|page| page.first_row_index != 0)
            || !pages.iter().all(inside)
            || !pages.is_sorted_by(|a, b| a.first_row_index < b.first_row_index)
        {
            return Err(Error::Damaged("the offset index doesn't fit its column".to_owned()));
        }
        Ok(Some(pages))
    }

    /// The rows of each of `pages`.
    pub fn page_rows<'p>(
        &self,
        pages: &'p [PageLocation],
    ) -> impl Iterator<Item = Range<u32>> + use<'p> {
        let ends = pages.iter().skip(1).map(|page| page.first_row_index as u32).chain([self.rows]);
        pages.iter().zip(ends).map(|(page, end)| page.first_row_index as u32..end)
    }

    pub fn column_index(&self) -> Result<Option<ColumnIndexMetaData>> {
        let decode =
            |range| Ok(decode_column_index(&self.store.get(range)?, self.metadata.column_type())?);
        self.metadata.column_index_range().map(decode).transpose()
    }
}
