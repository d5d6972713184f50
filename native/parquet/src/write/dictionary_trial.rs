//! Decides, at the end of a chunk's first page of values, whether it keeps its dictionary.

use super::compress::compress;
use super::dictionary::Dictionary;
use super::leaf_settings::LeafSettings;
use super::rle::{bit_width, write_indexes};

/// Sizes are compared only for a dictionary with this many entries. A smaller one makes reads
/// faster, whatever it does to the size.
const MIN_COMPARED_ENTRIES: usize = 1024;
/// Sizes are compared only within these limits on the values' bytes and repeats, because
/// compressing both ways takes time.
const MAX_COMPARED_BYTES: usize = 4 << 20;
const MAX_COMPARED_REPEATS: usize = 8;

/// A dictionary and the one page that uses it.
pub struct Trial<'a> {
    pub dictionary: &'a Dictionary,
    pub indexes: &'a [u32],
    /// The size of the values without a dictionary.
    pub plain_bytes: usize,
    pub settings: &'a LeafSettings,
}

impl Trial<'_> {
    /// Whether the dictionary should be dropped. `is_last` says that no later page will use it.
    pub fn fails(&self, is_last: bool) -> bool {
        let index_bytes = self.indexes.len() * index_width(self.dictionary.len()) / 8;
        if self.dictionary.plain.len() + index_bytes >= self.plain_bytes {
            return is_last || !self.will_fit();
        }
        is_last && self.compresses_worse()
    }

    /// Estimates whether all distinct values would fit the dictionary, so that it pays in later
    /// pages. A sample drawn from n distinct values has about values² / 2n repeats at first, which
    /// gives n. Text is excluded, because it compresses well enough without a dictionary.
    fn will_fit(&self) -> bool {
        let values = self.indexes.len();
        let repeats = values - self.dictionary.len();
        self.settings.leaf.leaf_type.width().is_some()
            && values.saturating_mul(self.dictionary.plain.len())
                <= repeats.saturating_mul(self.settings.dictionary_bytes)
    }

    /// Whether the page is larger with the dictionary after compression. Wide indexes hardly
    /// compress, while the values that they stand for may.
    fn compresses_worse(&self) -> bool {
        let Self { dictionary, indexes, plain_bytes, settings } = *self;
        if dictionary.len() < MIN_COMPARED_ENTRIES
            || plain_bytes > MAX_COMPARED_BYTES.min(MAX_COMPARED_REPEATS * dictionary.plain.len())
        {
            return false;
        }
        let (mut keys, mut plain) = (Vec::new(), Vec::with_capacity(plain_bytes));
        write_indexes(&mut keys, indexes, index_width(dictionary.len()));
        indexes.iter().for_each(|index| plain.extend_from_slice(dictionary.encoded(*index)));
        // A page that can't be compressed is reported when it is sealed.
        let size = |body| compress(body, [0; 2], settings.compression).map_or(0, |out| out.len());
        size(plain) < size(keys) + size(dictionary.plain.clone())
    }
}

/// Returns the bit width of dictionary indexes. It is at least one, because some readers can't take
/// a width of zero.
pub fn index_width(values: usize) -> usize {
    bit_width(values.saturating_sub(1)).max(1)
}
