//! Encodes one leaf column into pages.

use parquet::basic::{Compression, Encoding, Type as Physical};
use parquet::bloom_filter::Sbbf;
use parquet::file::page_index::column_index::ColumnIndexMetaData;
use parquet::file::statistics::Statistics;
use varve_variant::binary::NULL_VALUE;
use varve_variant::memory::LARGE_BYTES;
use varve_variant::shred::Packed;

use super::bounds::Bounds;
use super::compress::quicker;
use super::dictionary::Dictionary;
use super::dictionary_trial::{Trial, index_width};
use super::leaf_settings::LeafSettings;
use super::levels::LeafBatch;
use super::page::{Page, PageSizes};
use super::page_hashes::PageHashes;
use super::rle::{bit_width, write_indexes, write_levels};
use super::schema::Role;
use crate::Result;

/// The compression level is tried again after this many pages, since later values may be of another
/// kind.
const PAGES_PER_TRIAL: usize = 32;

#[derive(Debug, Default)]
struct OpenPage {
    definitions: Vec<u8>,
    repetitions: Vec<u8>,
    plain: Vec<u8>,
    indexes: Vec<u32>,
    entries: usize,
    values: usize,
    rows: usize,
    bounds: Bounds,
}

/// The counts and exact bounds of a leaf, in a row group or in the file.
#[derive(Debug, Clone, Default)]
pub struct Totals {
    pub entries: u64,
    pub nulls: u64,
    pub variant_nulls: u64,
    pub bounds: Bounds,
    pub bytes: u64,
}

/// What another file's footer and index say about a chunk that is copied from it.
#[derive(Debug)]
pub struct CopiedStatistics {
    pub statistics: Statistics,
    pub column_index: Option<ColumnIndexMetaData>,
}

/// One leaf's chunk of the row group that is being written.
#[derive(Debug, Default)]
pub struct ChunkEncoder {
    open: OpenPage,
    dictionary: Option<Dictionary>,
    /// The bytes that the values in the dictionary's pages would have taken without it.
    bytes_replaced: usize,
    /// For each dictionary value, the last page whose bounds include it.
    last_pages: Vec<u32>,
    pub dictionary_page: Option<Page>,
    pub pages: Vec<Page>,
    plain_pages: usize,
    /// A faster compression for plain pages, if the last trial found one.
    quicker: Option<Compression>,
    /// The sizes of the leading pages that are sealed, which needn't be measured again.
    measured: PageSizes,
    pub bloom_filter: Option<Sbbf>,
    pub page_hashes: Option<PageHashes>,
    pub totals: Totals,
    /// This is set if the pages come from another file. The chunk then takes no more rows.
    pub copied: Option<CopiedStatistics>,
}

/// For each key of another file's dictionary, its index in a chunk's own plus one, or zero.
#[derive(Default)]
pub struct KeyMap(Vec<u32>);

/// The dictionary is dropped once it has this many values and none has repeated.
const DISTINCT_TRIAL: usize = 2048;

impl ChunkEncoder {
    pub fn new(settings: &LeafSettings) -> Self {
        let dictionary = (settings.dictionary_bytes > 0)
            .then(|| Dictionary::new(settings.leaf.leaf_type.width().is_none()));
        Self { dictionary, page_hashes: PageHashes::new(settings), ..Self::default() }
    }

    pub fn append(&mut self, settings: &LeafSettings, batch: &LeafBatch, rows: usize) {
        if self.dictionary.is_some()
            && batch.values.data.len() > settings.dictionary_bytes.max(LARGE_BYTES)
        {
            // A dictionary would only be one more copy of a large value.
            self.end_page(settings, true);
            self.end_dictionary(settings);
        }
        self.add_levels(settings, batch, rows);
        self.add_packed(settings, &batch.values);
        self.end_page_if_full(settings);
    }

    /// Works like [`Self::append`], for strings that come as the keys of another dictionary. Each is
    /// looked up only once, and a string that no row has any more is left behind.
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

    fn add_levels(&mut self, settings: &LeafSettings, batch: &LeafBatch, rows: usize) {
        if self.open.rows + rows > settings.page_rows {
            self.end_page(settings, false);
        }
        if settings.descriptor.max_def_level() > 0 {
            self.open.definitions.extend_from_slice(&batch.definitions);
        }
        self.open.repetitions.extend_from_slice(batch.repetitions.as_deref().unwrap_or_default());
        self.open.entries += batch.definitions.len();
        self.open.rows += rows;
    }

    fn add_packed(&mut self, settings: &LeafSettings, values: &Packed) {
        self.open.values += values.count;
        if values.count > 0 {
            // The arms look alike, but a constant width lets the compiler specialize the inlined
            // loop.
            match settings.leaf.leaf_type.width() {
                None => self.add_values(settings, values, None),
                Some(8) => self.add_values(settings, values, Some(8)),
                width => self.add_values(settings, values, width),
            }
            self.review_dictionary(settings);
        }
    }

    fn end_page_if_full(&mut self, settings: &LeafSettings) {
        let index_bytes = self
            .dictionary
            .as_ref()
            .map_or(0, |dictionary| self.open.indexes.len() * bit_width(dictionary.len()) / 8);
        if self.open.plain.len() + index_bytes + self.open.entries / 4 >= settings.page_bytes
            || self.open.entries >= settings.page_entries
        {
            self.end_page(settings, false);
        }
    }

    #[inline(always)]
    fn add_values(&mut self, settings: &LeafSettings, values: &Packed, width: Option<usize>) {
        if settings.leaf.role == Role::Fallback {
            self.totals.variant_nulls +=
                values.iter(width).filter(|value| *value == NULL_VALUE).count() as u64;
        }
        if let Some((bytes, _)) = settings.bloom_filter {
            let filter =
                self.bloom_filter.get_or_insert_with(|| Sbbf::new_with_num_of_bytes(bytes));
            values.iter(width).for_each(|value| filter.insert(value));
        }
        let Some(dictionary) = &mut self.dictionary else {
            // A `Vec` grows by doubling, which would reserve nearly two pages for each leaf.
            let plain = &mut self.open.plain;
            if 2 * plain.capacity() > settings.page_bytes
                && plain.capacity() - plain.len() < values.data.len()
            {
                plain.reserve_exact(
                    settings.page_bytes.saturating_sub(plain.len()) + values.data.len(),
                );
            }
            plain.extend_from_slice(&values.data);
            return settings
                .order
                .into_iter()
                .for_each(|order| self.open.bounds.extend(order, values.iter(width)));
        };
        let first = self.open.indexes.len();
        self.open.indexes.reserve(values.count);
        if width == Some(8) {
            let numbers = values.data.as_chunks().0.iter();
            self.open.indexes.extend(numbers.map(|number| dictionary.index_of_number(*number)));
        } else {
            let values = values.iter_onward(width);
            self.open.indexes.extend(values.map(|(bytes, len)| dictionary.index_of(bytes, len)));
        }
        self.bytes_replaced += values.data.len();
        match settings.order {
            None => {}
            Some(order) if width.is_some() => self.open.bounds.extend(order, values.iter(width)),
            Some(_) => self.extend_bounds_by_new_entries(settings, first),
        }
    }

    /// Visits the open page's indexes from `first` on, and each dictionary value only once a page.
    fn extend_bounds_by_new_entries(&mut self, settings: &LeafSettings, first: usize) {
        let (Some(order), Some(dictionary)) = (settings.order, &self.dictionary) else { return };
        let page = self.pages.len() as u32;
        self.last_pages.resize(dictionary.len(), u32::MAX);
        let unseen = self.open.indexes[first..].iter().filter(|index| {
            std::mem::replace(&mut self.last_pages[**index as usize], page) != page
        });
        self.open.bounds.extend(order, unseen.map(|index| dictionary.value(*index)));
    }

    fn review_dictionary(&mut self, settings: &LeafSettings) {
        let Some(dictionary) = &self.dictionary else {
            return;
        };
        let pays =
            dictionary.plain.len() <= settings.free_dictionary_bytes.max(self.bytes_replaced / 2);
        if self.is_on_trial()
            && dictionary.len() >= DISTINCT_TRIAL
            && dictionary.len() == self.open.indexes.len()
        {
            self.abandon_dictionary();
        } else if dictionary.plain.len() > settings.dictionary_bytes || !pays {
            self.end_page(settings, true);
            self.end_dictionary(settings);
        }
    }

    /// Whether no finished page needs the dictionary yet.
    fn is_on_trial(&self) -> bool {
        self.totals.entries == self.totals.nulls
    }

    fn abandon_dictionary(&mut self) {
        if let Some(dictionary) = self.dictionary.take() {
            std::mem::take(&mut self.open.indexes)
                .into_iter()
                .for_each(|index| self.open.plain.extend_from_slice(dictionary.encoded(index)));
            self.last_pages = Vec::new();
        }
    }

    fn end_dictionary(&mut self, settings: &LeafSettings) {
        if let Some(dictionary) = self.dictionary.take().filter(|dictionary| dictionary.len() > 0) {
            let entries = dictionary.len();
            self.dictionary_page =
                Some(Page::new(dictionary.plain, None, entries, settings.compression));
        }
        self.last_pages = Vec::new();
        self.open.indexes = Vec::new();
    }

    /// `is_last` says that no later page will use the dictionary.
    fn end_page(&mut self, settings: &LeafSettings, is_last: bool) {
        if self.open.rows == 0 {
            return;
        }
        let width = self.dictionary.as_ref().map_or(0, |dictionary| index_width(dictionary.len()));
        let is_wasted = |dictionary| {
            let (indexes, plain_bytes) = (&self.open.indexes, self.bytes_replaced);
            Trial { dictionary, indexes, plain_bytes, settings }.fails(is_last)
        };
        if self.is_on_trial()
            && self.open.values > 0
            && self.dictionary.as_ref().is_some_and(is_wasted)
        {
            self.abandon_dictionary();
        }
        self.hash_page(settings);
        let open = &mut self.open;
        let mut body =
            Vec::with_capacity(open.plain.len() + open.values * width / 8 + open.entries / 2 + 64);
        let level_ends = [
            (&open.repetitions, settings.descriptor.max_rep_level()),
            (&open.definitions, settings.descriptor.max_def_level()),
        ]
        .map(|(levels, max)| {
            if max > 0 {
                write_levels(&mut body, levels, max as usize);
            }
            body.len()
        });
        let encoding = if self.dictionary.as_ref().is_some_and(|dictionary| dictionary.len() > 0) {
            write_indexes(&mut body, &open.indexes, width);
            Encoding::RLE_DICTIONARY
        } else {
            match settings.descriptor.physical_type() {
                Physical::BOOLEAN => body.extend(
                    open.plain
                        .chunks(8)
                        .map(|eight| eight.iter().rfold(0, |bits, bit| bits << 1 | bit)),
                ),
                _ => body.extend_from_slice(&open.plain),
            }
            Encoding::PLAIN
        };
        let is_plain = encoding == Encoding::PLAIN;
        self.plain_pages += usize::from(is_plain);
        // A trial compresses a page twice more, which only later pages can repay.
        if is_plain && !is_last && self.plain_pages % PAGES_PER_TRIAL == 2 {
            self.quicker = quicker(&body, level_ends, settings.compression);
        }
        let compression = self.quicker.filter(|_| is_plain).unwrap_or(settings.compression);
        let bounds = std::mem::take(&mut open.bounds);
        self.pages.push(Page {
            level_ends,
            rows: open.rows,
            nulls: open.entries - open.values,
            bounds: bounds.for_footer(&settings.leaf.leaf_type, settings.statistics_bytes),
            ..Page::new(body, Some(encoding), open.entries, compression)
        });
        self.totals.entries += open.entries as u64;
        self.totals.nulls += (open.entries - open.values) as u64;
        settings.order.inspect(|order| self.totals.bounds.merge(*order, &bounds));
        [&mut open.definitions, &mut open.repetitions, &mut open.plain]
            .into_iter()
            .for_each(Vec::clear);
        open.indexes.clear();
        if open.entries / 2 > settings.page_entries
            || open.plain.capacity() > LARGE_BYTES.max(2 * settings.page_bytes)
        {
            // Buffers that a large row has grown are freed instead of being reused.
            *open = OpenPage::default();
        }
        (open.entries, open.values, open.rows) = (0, 0, 0);
    }

    fn hash_page(&mut self, settings: &LeafSettings) {
        self.page_hashes = self.page_hashes.take().and_then(|hashes| match &self.dictionary {
            Some(dictionary) => {
                let values = self.open.indexes.iter().map(|index| dictionary.value(*index));
                hashes.with_page(values, true, settings)
            }
            None => {
                let plain =
                    Packed { data: std::mem::take(&mut self.open.plain), count: self.open.values };
                let hashes = hashes.with_page(plain.iter(None), false, settings);
                self.open.plain = plain.data;
                hashes
            }
        });
    }

    /// Ends the last page and the dictionary. The pages still have to be sealed.
    pub fn end_chunk(&mut self, settings: &LeafSettings) -> Result<()> {
        if self.copied.is_some() {
            return Ok(());
        }
        self.end_page(settings, true);
        self.end_dictionary(settings);
        if self.dictionary_page.is_some() {
            // The pages before the first value were ended before it was known that the chunk would
            // have a dictionary. Spark and Paimon fail on a list whose dictionary pages follow
            // PLAIN ones, which parquet-java never writes.
            let mut leading = self.pages.iter_mut().take_while(|page| page.nulls == page.entries);
            leading.try_for_each(Page::refer_to_dictionary)?;
        }
        self.open = OpenPage::default();
        if let (Some(filter), Some((_, fpp))) = (&mut self.bloom_filter, settings.bloom_filter) {
            filter.fold_to_target_fpp(fpp);
        }
        Ok(())
    }

    pub fn unsealed_pages(&mut self) -> impl Iterator<Item = &mut Page> {
        self.dictionary_page
            .iter_mut()
            .filter(|page| !page.sealed)
            .chain(self.pages.iter_mut().rev().take_while(|page| !page.sealed))
    }

    /// Estimates the bytes that the chunk would take in the file, and the memory that it holds.
    pub fn size(&mut self, default_ratio: f64) -> (usize, usize) {
        let newly_sealed = self.pages[self.measured.pages..].iter().take_while(|page| page.sealed);
        self.measured = newly_sealed.fold(self.measured, PageSizes::with);
        let rest = self.pages[self.measured.pages..].iter().chain(&self.dictionary_page);
        let PageSizes { sealed, sealed_from, raw, .. } = rest.fold(self.measured, PageSizes::with);
        let open = &self.open;
        let (dictionary, dictionary_memory) =
            self.dictionary.as_ref().map_or((0, 0), |dictionary| {
                (
                    dictionary.plain.len() + open.indexes.len() * bit_width(dictionary.len()) / 8,
                    dictionary.memory(),
                )
            });
        let ratio = if sealed_from > 0 {
            (sealed as f64 / sealed_from as f64).min(1.0)
        } else {
            default_ratio
        };
        let ratio = if self.dictionary.is_some() { default_ratio / 2.0 } else { ratio };
        let in_file = sealed
            + ((raw + dictionary + open.plain.len() + open.entries / 16) as f64 * ratio) as usize;
        let buffers = open.definitions.capacity()
            + open.repetitions.capacity()
            + open.plain.capacity()
            + 4 * (open.indexes.capacity() + self.last_pages.capacity());
        let bloom_filter = self.bloom_filter.as_ref().map_or(0, |filter| 32 * filter.num_blocks());
        let hashes = self.page_hashes.as_ref().map_or(0, PageHashes::memory);
        (in_file, sealed + raw + buffers + dictionary_memory + bloom_filter + hashes)
    }
}
