//! Makes a finished chunk from the compressed pages of another file.

use varve_variant::binary::NULL_VALUE;

use super::bounds::Bounds;
use super::encoder::{ChunkEncoder, CopiedStatistics, Totals};
use super::leaf_settings::LeafSettings;
use super::page::Page;
use super::schema::Role;
use crate::Result;
use crate::read::{Chunk, StoredChunk, StoredPage};

impl ChunkEncoder {
    /// Returns `None`, without reading it, if the footer doesn't tell all that a commit needs to
    /// know about the chunk.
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
        let sealed = |page: StoredPage, rows| Page {
            sealed: true,
            header_len: page.header_len,
            uncompressed_len: page.uncompressed_len,
            rows,
            ..Page::new(page.bytes.into(), page.encoding, page.entries, settings.compression)
        };
        let mut this = Self::default();
        this.dictionary_page = stored.dictionary.map(|page| sealed(page, 0));
        this.pages = stored.pages.into_iter().map(|(page, rows)| sealed(page, rows)).collect();
        this.bloom_filter = stored.bloom_filter;
        this.totals = totals;
        this.copied = Some(CopiedStatistics {
            statistics: statistics.clone(),
            column_index: stored.column_index,
        });
        Ok(Some(this))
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
