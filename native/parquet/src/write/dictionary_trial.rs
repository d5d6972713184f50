//! Decides, at the end of a chunk's first page of values, whether it keeps its dictionary.

use super::compress::compress;
use super::dictionary::Dictionary;
use super::leaf_settings::LeafSettings;
use super::rle::{bit_width, write_indexes};

/// A smaller dictionary makes reads faster, whatever it does to the size.
const MIN_COMPARED_ENTRIES: usize = 1024;
/// Compressing both ways takes time, so the values must be few and must not repeat very often.
const MAX_COMPARED_BYTES: usize = 4 << 20;
const MAX_COMPARED_REPEATS: usize = 8;

/// A dictionary and the one page that uses it.
pub struct Trial<'a> {
    pub dictionary: &'a Dictionary,
    pub indexes: &'a [u32],
    /// What the values would take without it.
    pub plain_bytes: usize,
    pub settings: &'a LeafSettings,
}

impl Trial<'_> {
    /// `is_last` says that no later page will use the dictionary.
    pub fn fails(&self, is_last: bool) -> bool {
        let index_bytes = self.indexes.len() * index_width(self.dictionary.len()) / 8;
        if self.dictionary.plain.len() + index_bytes >= self.plain_bytes {
            return is_last || !self.will_fit();
        }
        is_last && self.compresses_worse()
    }

    /// Values drawn from n repeat about values² / 2n times at first, which tells whether all n would
    /// fit, and pay in the pages to come. Text compresses well enough without.
    fn will_fit(&self) -> bool {
        let values = self.indexes.len();
        let repeats = values - self.dictionary.len();
        self.settings.leaf.leaf_type.width().is_some()
            && values.saturating_mul(self.dictionary.plain.len())
                <= repeats.saturating_mul(self.settings.dictionary_bytes)
    }

    /// Wide indexes hardly compress, where the values that they stand for may.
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

/// Some readers can't take a width of zero.
pub fn index_width(values: usize) -> usize {
    bit_width(values.saturating_sub(1)).max(1)
}
