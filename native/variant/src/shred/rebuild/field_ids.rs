//! Finds the ids that each row's metadata gives to the shredded keys.

use hashbrown::HashMap;

use crate::Malformed;
use crate::binary::{EMPTY_METADATA, Metadata, MetadataCache};
use crate::column::ByteColumn;
use crate::text::has_plain_keys;

const ABSENT: u32 = u32::MAX;

/// Numbers the distinct keys of all the shredded objects.
#[derive(Debug, Default)]
pub struct ShreddedKeys(HashMap<Box<[u8]>, u32, foldhash::fast::RandomState>);

impl ShreddedKeys {
    pub fn add(&mut self, name: &[u8]) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(name.into()).or_insert(next)
    }
}

/// A table with an entry for each distinct metadata, which has an id for each shredded key.
pub struct FieldIds<'a> {
    keys: &'a ShreddedKeys,
    column: Option<&'a ByteColumn>,
    /// Gives each metadata's entry.
    cache: MetadataCache<'a>,
    /// Each entry's metadata, its identity, and whether its keys are plain.
    entries: Vec<(Metadata<'a>, u32, bool)>,
    ids: Vec<u32>,
}

/// A row's metadata, with the ids of the shredded keys.
pub struct RowKeys<'a> {
    pub metadata: &'a Metadata<'a>,
    /// Rows that have the same number here have the same metadata.
    pub identity: u32,
    /// Whether all the keys are ASCII and need no escapes in JSON.
    pub are_plain: bool,
    ids: &'a [u32],
}

impl<'a> FieldIds<'a> {
    /// The table is emptied when it has this many ids, and a block may add as many again.
    const MAX_IDS: usize = 1 << 17;

    pub fn new(keys: &'a ShreddedKeys, column: Option<&'a ByteColumn>) -> Self {
        Self { keys, column, cache: MetadataCache::new(1), entries: Vec::new(), ids: Vec::new() }
    }

    /// The most rows that a block should have.
    pub fn max_rows(keys: &ShreddedKeys) -> usize {
        Self::MAX_IDS / keys.0.len().max(1)
    }

    /// Says that the entries returned so far are no longer needed.
    #[inline]
    pub fn start_block(&mut self) {
        if self.ids.len() > Self::MAX_IDS {
            self.cache = MetadataCache::new(1);
            self.entries.clear();
            self.ids.clear();
        }
    }

    #[inline(always)]
    pub fn entry(&mut self, row: usize) -> Result<u32, Malformed> {
        let bytes = self.column.map_or(Some(EMPTY_METADATA), |names| names.get(row));
        let bytes = bytes.ok_or(Malformed::NullPart)?;
        let (entry, sightings) = self.cache.entry(bytes);
        if sightings > 0 {
            return Ok(entry[0]);
        }
        entry[0] = self.entries.len() as u32;
        self.add(bytes, row)
    }

    fn add(&mut self, bytes: &'a [u8], row: usize) -> Result<u32, Malformed> {
        let (metadata, keys, start) = (Metadata::new(bytes)?, &self.keys.0, self.ids.len());
        self.ids.resize(start + keys.len(), ABSENT);
        for id in 0..if keys.is_empty() { 0 } else { metadata.len() } {
            if let Some(key) = keys.get(metadata.name(id)?) {
                self.ids[start + *key as usize] = id as u32;
            }
        }
        self.entries.push((metadata, row as u32, has_plain_keys(&metadata)));
        Ok(self.entries.len() as u32 - 1)
    }

    /// The highest id in an entry's metadata.
    #[inline(always)]
    pub fn max_id(&self, entry: u32) -> usize {
        self.entries[entry as usize].0.len().saturating_sub(1)
    }

    #[inline(always)]
    pub fn keys(&self, entry: u32) -> RowKeys<'_> {
        let (metadata, identity, are_plain) = &self.entries[entry as usize];
        let ids = &self.ids[entry as usize * self.keys.0.len()..];
        RowKeys { metadata, identity: *identity, are_plain: *are_plain, ids }
    }
}

impl RowKeys<'_> {
    /// The id of a key that [`ShreddedKeys`] has numbered.
    #[inline(always)]
    pub fn id(&self, key: u32) -> Result<u32, Malformed> {
        match self.ids[key as usize] {
            ABSENT => Err(Malformed::ShreddedKey),
            id => Ok(id),
        }
    }
}
