//! Decides whether a chunk gets a [page filter](crate::page_filter), and gathers its hashes.

use std::ops::RangeInclusive;

use varve_variant::ScalarType;

use super::leaf_settings::LeafSettings;
use super::schema::Role;
use crate::page_filter::{Hash, Place};
use crate::schema::LeafType;

/// Strings that are not dictionary-encoded, and all have the same length in this range, are assumed
/// to be ids.
const ID_BYTES: RangeInclusive<usize> = 12..=80;
/// A chunk with fewer values gets no filter, because reading all of it is just as quick.
const MIN_VALUES: usize = 50_000;
/// Unless a filter was asked for, the chunk must be this many times as large as its filter. Chunks
/// of random ids are.
const MIN_CHUNK_RATIO: usize = 6;

/// The hashes of each ended page of a chunk that may still get a filter.
#[derive(Debug, Default)]
pub struct PageHashes {
    pub pages: Vec<Vec<Hash>>,
    values: usize,
    id_len: Option<usize>,
}

impl PageHashes {
    pub fn new(settings: &LeafSettings) -> Option<Self> {
        let suits = matches!(settings.leaf.role, Role::Typed(_))
            && settings.leaf.leaf_type == LeafType::Scalar(ScalarType::String)
            && settings.page_index;
        suits.then(Self::default)
    }

    /// Adds a page's hashes. Returns `None` if the page shows that the chunk should have no filter.
    pub fn with_page<'a>(
        mut self,
        values: impl Iterator<Item = &'a [u8]>,
        has_dictionary: bool,
        settings: &LeafSettings,
    ) -> Option<Self> {
        let is_asked = settings.bloom_filter.is_some();
        let hash = |value: &[u8]| {
            let len = *self.id_len.get_or_insert(value.len());
            let is_id = !has_dictionary && value.len() == len && ID_BYTES.contains(&len);
            (is_asked || is_id).then(|| Hash::of(value))
        };
        let mut hashes: Vec<_> = values.map(hash).collect::<Option<_>>()?;
        hashes.shrink_to_fit();
        self.values += hashes.len();
        self.pages.push(hashes);
        Some(self)
    }

    pub fn pays(&self, place: Place, chunk_bytes: usize, settings: &LeafSettings) -> bool {
        let ratio = if settings.bloom_filter.is_some() { 2 } else { MIN_CHUNK_RATIO };
        self.values >= MIN_VALUES && ratio * place.filter_len() <= chunk_bytes
    }

    pub fn memory(&self) -> usize {
        self.values * size_of::<Hash>()
    }
}
