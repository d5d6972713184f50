//! A bloom filter for each page of a chunk, so that the lookup of one id reads about one page.
//! Parquet's own filter covers a whole chunk, and random ids give pages no useful bounds.
//!
//! A value sets four bits of one 64-bit word. A stripe has the same word of every page and then a
//! CRC, all little-endian, so a lookup is one short read. The stripes follow their row group, where
//! other readers never look, and an entry of the footer says where.

use std::fmt;
use std::num::NonZeroU32;
use std::ops::Range;

use parquet::file::metadata::ColumnChunkMetaData;
use twox_hash::XxHash64;

/// The value of this footer entry is a comma-separated list of [`Place`]s.
pub const FOOTER_KEY: &str = "varve.page-filters";

/// A byte for each value lets about one page in thirty pass by chance.
const VALUES_PER_WORD: usize = 8;
const WORD_BYTES: usize = 8;
const CRC_BYTES: usize = 4;

#[derive(Debug, Clone, Copy)]
pub struct Hash(u32);

impl Hash {
    pub fn of(value: &[u8]) -> Self {
        Self(XxHash64::oneshot(0, value) as u32)
    }

    fn stripe(self, stripes: NonZeroU32) -> usize {
        ((u64::from(self.0) * u64::from(stripes.get())) >> 32) as usize
    }

    fn bits(self) -> u64 {
        let mixed = self.0.wrapping_mul(0x9E37_79B1);
        [8, 14, 20, 26].into_iter().fold(0, |bits, shift| bits | 1 << (mixed >> shift & 63))
    }
}

/// Where the filter of one leaf in one row group is.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    pub group: usize,
    pub leaf: usize,
    start: u64,
    pages: u32,
    stripes: NonZeroU32,
}

impl Place {
    /// `pages` has the hashes of each page's values. Returns `None` if there are no values.
    pub fn new(group: usize, leaf: usize, start: u64, pages: &[Vec<Hash>]) -> Option<Self> {
        let values: usize = pages.iter().map(Vec::len).sum();
        let per_page = values.checked_div(pages.iter().filter(|page| !page.is_empty()).count())?;
        let stripes = NonZeroU32::new(per_page.div_ceil(VALUES_PER_WORD).try_into().ok()?)?;
        Some(Self { group, leaf, start, pages: pages.len().try_into().ok()?, stripes })
    }

    pub fn parse(text: &str) -> Option<Self> {
        let [group, leaf, start, pages, stripes] = *text.split(':').collect::<Vec<_>>() else {
            return None;
        };
        Some(Self {
            group: group.parse().ok()?,
            leaf: leaf.parse().ok()?,
            start: start.parse().ok()?,
            pages: pages.parse().ok()?,
            stripes: stripes.parse().ok()?,
        })
    }

    fn stripe_len(self) -> usize {
        self.pages as usize * WORD_BYTES + CRC_BYTES
    }

    pub fn filter_len(self) -> usize {
        self.stripes.get() as usize * self.stripe_len()
    }

    /// Builds the filter's bytes. `pages` must be the same as for [`Self::new`].
    pub fn build(self, pages: &[Vec<Hash>], chunk: &ColumnChunkMetaData) -> Vec<u8> {
        let mut words = vec![0_u64; self.stripes.get() as usize * pages.len()];
        for (page, hashes) in pages.iter().enumerate() {
            for hash in hashes {
                words[hash.stripe(self.stripes) * pages.len() + page] |= hash.bits();
            }
        }
        let mut filter = Vec::with_capacity(self.filter_len());
        for (stripe, words) in words.chunks(pages.len()).enumerate() {
            let start = filter.len();
            filter.extend(words.iter().flat_map(|word| word.to_le_bytes()));
            filter.extend(checksum(&filter[start..], stripe, chunk));
        }
        filter
    }

    /// Where a value's stripe is in the file.
    pub fn stripe_bytes(self, hash: Hash) -> Range<u64> {
        let len = self.stripe_len() as u64;
        let start = self.start.saturating_add(len.saturating_mul(hash.stripe(self.stripes) as u64));
        start..start.saturating_add(len)
    }

    /// Whether each page may have a value. `None` if these bytes are not that value's stripe.
    pub fn probe(
        self,
        hash: Hash,
        stripe: &[u8],
        chunk: &ColumnChunkMetaData,
    ) -> Option<Vec<bool>> {
        let (words, crc) = stripe.split_last_chunk()?;
        let has = |word: &[u8; WORD_BYTES]| u64::from_le_bytes(*word) & hash.bits() == hash.bits();
        (*crc == checksum(words, hash.stripe(self.stripes), chunk))
            .then(|| words.as_chunks().0.iter().map(has).collect())
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { group, leaf, start, pages, stripes } = self;
        write!(out, "{group}:{leaf}:{start}:{pages}:{stripes}")
    }
}

/// The checksum covers the chunk's offset and size too, since a tool that copies chunks may keep
/// the footer's entry.
fn checksum(words: &[u8], stripe: usize, chunk: &ColumnChunkMetaData) -> [u8; CRC_BYTES] {
    let mut crc = crc32fast::Hasher::new();
    for number in [chunk.data_page_offset(), chunk.compressed_size(), stripe as i64] {
        crc.update(&number.to_le_bytes());
    }
    crc.update(words);
    crc.finalize().to_le_bytes()
}
