//! Fills a chunk from another file: with its dictionary keys, with single pages, or all at once.

use parquet::file::page_index::column_index::ColumnIndexMetaData;
use parquet::file::statistics::Statistics;
use varve_variant::binary::NULL_VALUE;
use varve_variant::shred::Packed;

use super::{ChunkEncoder, Totals};
use crate::Result;
use crate::read::{Chunk, StoredChunk, StoredPage};
use crate::write::bounds::Bounds;
use crate::write::leaf_settings::LeafSettings;
use crate::write::levels::LeafBatch;
use crate::write::page::Page;
use crate::write::schema::Role;

/// Maps each index of another file's dictionary to the value's index in this chunk's dictionary
/// plus one, or to zero if the value has not been looked up yet.
#[derive(Default)]
pub struct KeyMap(Vec<u32>);

/// What another file's footer and index say about a chunk that is copied from it.
#[derive(Debug)]
pub struct CopiedStatistics {
    pub statistics: Statistics,
    pub column_index: Option<ColumnIndexMetaData>,
}

impl ChunkEncoder {
    /// Works like [`Self::append`], for strings that come as the keys of another dictionary. Each
    /// key is looked up only once, and a string that no copied row uses is not added to this chunk.
    pub fn append_keys<'a>(
        &mut self,
        settings: &LeafSettings,
        levels: &LeafBatch,
        rows: usize,
        (keys, KeyMap(map)): (&[i32], &mut KeyMap),
        value: impl Fn(i32) -> &'a [u8],
    ) {
        self.add_levels(settings, levels, rows);
        match self.dictionary.as_mut().filter(|_| settings.bloom_filter.is_none()) {
            Some(dictionary) => {
                let (first, is_fallback) =
                    (self.open.indexes.len(), settings.leaf.role == Role::Fallback);
                for key in keys {
                    let (bytes, key) = (value(*key), *key as usize);
                    if map.get(key).is_none_or(|index| *index == 0) {
                        map.resize(map.len().max(key + 1), 0);
                        map[key] = dictionary.index_of(bytes, bytes.len()) + 1;
                    }
                    self.open.indexes.push(map[key] - 1);
                    self.bytes_replaced += 4 + bytes.len();
                    self.totals.variant_nulls += u64::from(is_fallback && bytes == NULL_VALUE);
                }
                self.open.values += keys.len();
                self.extend_bounds_by_new_entries(settings, first);
                self.review_dictionary(settings);
            }
            None => {
                let mut values = Packed::default();
                keys.iter().for_each(|key| values.push_sized(value(*key)));
                self.add_packed(settings, &values);
            }
        }
        self.end_page_if_full(settings);
    }

    /// Says that the next rows are exactly those of a PLAIN page. They must still be appended, for
    /// the sake of the statistics, but they are not compressed again.
    pub fn keep_page(&mut self, settings: &LeafSettings, page: StoredPage, rows: usize) {
        self.end_page(settings, true);
        self.end_dictionary(settings);
        self.open.stored = Some(sealed(page, rows, settings));
    }

    /// Makes a finished chunk from another file's chunk. Returns `None`, without reading that
    /// chunk, if its footer lacks something that a commit needs to know about it.
    pub fn copied(
        settings: &LeafSettings,
        chunk: Chunk<'_>,
        read: impl FnOnce() -> Result<Option<StoredChunk>>,
    ) -> Result<Option<Self>> {
        let (Some(statistics), Some(totals)) =
            (chunk.metadata.statistics(), totals(settings, chunk))
        else {
            return Ok(None);
        };
        let Some(stored) = read()? else { return Ok(None) };
        let pages = stored.pages.into_iter().map(|(page, rows)| sealed(page, rows, settings));
        Ok(Some(Self {
            dictionary_page: stored.dictionary.map(|page| sealed(page, 0, settings)),
            pages: pages.collect(),
            bloom_filter: stored.bloom_filter,
            totals,
            copied: Some(CopiedStatistics {
                statistics: statistics.clone(),
                column_index: stored.column_index,
            }),
            ..Self::default()
        }))
    }
}

fn sealed(page: StoredPage, rows: usize, settings: &LeafSettings) -> Page {
    Page {
        sealed: true,
        header_len: page.header_len,
        uncompressed_len: page.uncompressed_len,
        rows,
        ..Page::new(page.bytes.into(), page.encoding, page.entries, settings.compression)
    }
}

fn totals(settings: &LeafSettings, chunk: Chunk<'_>) -> Option<Totals> {
    let statistics = chunk.metadata.statistics()?;
    let (entries, nulls) = (chunk.metadata.num_values() as u64, chunk.null_count()?);
    let values = entries.checked_sub(nulls)?;
    let mut totals = Totals { entries, nulls, ..Totals::default() };
    if values > 0 && settings.order.is_some() {
        // A chunk with a NaN has no bounds. Long strings have shortened ones, which still hold.
        let (min, max) = (statistics.min_bytes_opt()?, statistics.max_bytes_opt()?);
        totals.bounds = Bounds { range: Some((min.to_vec(), max.to_vec())), nans: 0 };
        if settings.leaf.role == Role::Fallback && min == NULL_VALUE {
            totals.variant_nulls = (max == NULL_VALUE).then_some(values)?;
        }
    }
    Some(totals)
}
