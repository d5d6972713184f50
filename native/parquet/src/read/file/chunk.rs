//! What the footer and the indexes say about one leaf in one row group.

use std::ops::Range;
use std::sync::Arc;

use parquet::basic::Encoding;
use parquet::bloom_filter::Sbbf;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::page_index::column_index::ColumnIndexMetaData;
use parquet::file::page_index::index_reader::{decode_column_index, decode_offset_index};
use parquet::file::page_index::offset_index::PageLocation;
use varve_variant::binary::NULL_VALUE;

use super::thrift::Thrift;
use super::{ByteRange, Cached, Store, Writer};
use crate::panics::decoding;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    pub store: &'a Arc<Store>,
    pub cached: &'a Cached,
    /// The index of the chunk's row group.
    pub group: usize,
    pub metadata: &'a ColumnChunkMetaData,
    pub rows: u32,
    pub writer: Writer,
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
        let maximum = self.metadata.statistics().and_then(|statistics| statistics.max_bytes_opt());
        self.null_count() == Some(self.metadata.num_values() as u64)
            && maximum.is_none_or(<[u8]>::is_empty)
    }

    /// Whether a `value` leaf holds only Parquet nulls and Variant nulls.
    pub fn has_only_variant_nulls(&self) -> bool {
        self.is_all_null()
            || self.metadata.statistics().is_some_and(|statistics| {
                [statistics.min_bytes_opt(), statistics.max_bytes_opt()] == [Some(NULL_VALUE); 2]
            })
    }

    /// Whether every data page is known to be dictionary-encoded.
    pub fn has_only_keys(&self) -> bool {
        let keys = [Encoding::RLE_DICTIONARY, Encoding::PLAIN_DICTIONARY];
        if let Some(used) = self.metadata.page_encoding_stats_mask() {
            return keys.into_iter().any(|encoding| used.is_only(encoding));
        }
        #[allow(deprecated)]
        let levels = [Encoding::RLE, Encoding::BIT_PACKED];
        let mut others = self.metadata.encodings().filter(|used| !levels.contains(used)).peekable();
        others.peek().is_some() && others.all(|used| keys.contains(&used))
    }

    pub fn page_bytes(page: &PageLocation) -> Range<u64> {
        page.offset as u64..page.offset as u64 + page.compressed_page_size as u64
    }

    /// Returns each data page's location, if the file has an offset index that fits the chunk.
    pub fn pages(&self) -> Result<Option<Arc<Vec<PageLocation>>>> {
        unless_malformed(|| self.offset_index())
    }

    fn offset_index(&self) -> Result<Option<Arc<Vec<PageLocation>>>> {
        let Some(range) = self.metadata.offset_index_range() else {
            return Ok(None);
        };
        let pages = self.cached.get(range.start, || {
            let stored = self.store.get(range)?;
            let pages = decoding(|| decode_offset_index(&stored))?.page_locations;
            let bytes = size_of_val(&pages[..]);
            Ok((pages, bytes))
        })?;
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
            return Err(Error::MalformedOrUnsupported(
                "the offset index doesn't fit its column".to_owned(),
            ));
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

    pub fn column_index(&self) -> Result<Option<Arc<ColumnIndexMetaData>>> {
        /// A decoded column index takes about this many times its size in the file.
        const EXPANSION: usize = 4;
        let decode = |range: Range<u64>| {
            self.cached.get(range.start, || {
                let bytes = self.store.get(range)?;
                Ok((
                    decoding(|| decode_column_index(&bytes, self.metadata.column_type()))?,
                    EXPANSION * bytes.len(),
                ))
            })
        };
        unless_malformed(|| self.metadata.column_index_range().map(decode).transpose())
    }

    /// Returns the byte ranges of the offset index and, if `bounds` is set, of the column index. An
    /// index that is cached is left out.
    pub fn unread_indexes(&self, bounds: bool) -> Vec<ByteRange> {
        let ranges = [
            self.metadata.offset_index_range(),
            self.metadata.column_index_range().filter(|_| bounds),
        ];
        ranges
            .into_iter()
            .flatten()
            .filter(|range| !self.cached.has(range.start))
            .map(ByteRange::from)
            .collect()
    }

    /// Returns the dictionary page's byte range, which is empty if there is none.
    pub fn dictionary_bytes(&self) -> Range<u64> {
        self.bytes().start..self.metadata.data_page_offset().max(0) as u64
    }

    /// Returns the bloom filter's byte range, if the footer records it.
    pub fn bloom_filter_bytes(&self) -> Option<Range<u64>> {
        let start = u64::try_from(self.metadata.bloom_filter_offset()?).ok()?;
        Some(start..start + u64::try_from(self.metadata.bloom_filter_length()?).ok()?)
    }

    pub fn plan(&self, byte_ranges: Vec<ByteRange>) {
        self.store.plan(self.group..=self.group, byte_ranges);
    }

    pub fn bloom_filter(&self) -> Result<Option<Sbbf>> {
        // PARQUET-1979: an offset of zero stands for no filter.
        let Some(start @ 1..) = self.metadata.bloom_filter_offset().map(|start| start as u64)
        else {
            return Ok(None);
        };
        let read = |len: u64| self.store.get(start..start.saturating_add(len));
        unless_malformed(|| {
            let len = match self.metadata.bloom_filter_length() {
                Some(len) => Some(len as u64),
                None => bloom_filter_len(&read(self.store.length.saturating_sub(start).min(64))?),
            };
            let bytes = len.map(read).transpose()?;
            bytes.map(|bytes| decoding(|| Sbbf::from_bytes(&bytes))).transpose()
        })
    }
}

/// Reads a bloom filter's total length from its header, because older footers don't record it.
fn bloom_filter_len(start: &[u8]) -> Option<u64> {
    let bits = u64::try_from(Thrift(start).find_field(1)?.signed()?).ok()?;
    let mut rest = Thrift(start);
    rest.skip(Thrift::STRUCT, 0)?;
    Some((start.len() - rest.0.len()) as u64 + bits)
}

/// The rows can be read without an index or a filter, so one that can't be decoded is left out.
fn unless_malformed<T>(read: impl FnOnce() -> Result<Option<T>>) -> Result<Option<T>> {
    match read() {
        Err(Error::MalformedOrUnsupported(_) | Error::Parquet(_)) => Ok(None),
        other => other,
    }
}
