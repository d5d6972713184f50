//! Resolves the options of columns and paths to those of each leaf.

use parquet::basic::{Compression, Type as Physical};
use parquet::schema::types::ColumnDescPtr;
use varve_variant::path::Path;

use super::bounds::Order;
use super::options::{ColumnOptions, Options, Sizes};
use super::schema::{Leaf, Role};
use crate::{Error, Result};

/// Bounds are short for a `value` leaf, since they only need to show whether it holds anything but
/// Variant nulls.
const FALLBACK_STATISTICS_BYTES: usize = 8;
const FALLBACK_DICTIONARY_GROWTH: usize = 4;
const MAX_METADATA_DICTIONARY_BYTES: usize = 64 << 20;
/// The memory for the levels in the open pages of all leaves. Each element takes two bytes.
const OPEN_LEVEL_BYTES: usize = 32 << 20;
const MIN_PAGE_ENTRIES: usize = 1024;

/// A leaf's settings, which are the same in every row group.
#[derive(Debug)]
pub struct LeafSettings {
    pub leaf: Leaf,
    pub descriptor: ColumnDescPtr,
    /// `None` where no bounds are kept.
    pub order: Option<Order>,
    pub footer_statistics: bool,
    pub statistics_bytes: usize,
    pub page_index: bool,
    pub page_bytes: usize,
    pub page_rows: usize,
    pub page_entries: usize,
    pub compression: Compression,
    /// The dictionary's size limit, or zero for no dictionary.
    pub dictionary_bytes: usize,
    /// Beyond this size, a dictionary must halve the bytes.
    pub free_dictionary_bytes: usize,
    /// The bloom filter's initial size, and the rate of false positives to shrink it to.
    pub bloom_filter: Option<(usize, f64)>,
}

impl LeafSettings {
    pub fn new(
        leaf: Leaf,
        descriptor: ColumnDescPtr,
        options: &Options,
        sizes: &Sizes,
        leaves: usize,
    ) -> Result<Self> {
        if descriptor.max_def_level() > u8::MAX.into() {
            return Err(Error::Argument(format!(
                "column {} is nested too deeply for its shredding",
                leaf.column
            )));
        }
        let ancestors = || {
            leaf.column
                .match_indices('.')
                .map(|(dot, _)| &leaf.column[..dot])
                .chain([leaf.column.as_str()])
                .rev()
        };
        let option = |get: fn(&ColumnOptions) -> Option<bool>| {
            ancestors().find_map(|name| get(options.column_options.get(name)?))
        };
        let own = options.column_options.get(&leaf.column).cloned().unwrap_or_default();
        let wants_bloom_filter = match &leaf.role {
            Role::Ordinary => option(|column| column.bloom_filter).unwrap_or(false),
            Role::Typed(path) => bloom_filter_paths(&own)?.contains(path),
            _ => false,
        };
        let is_boolean = descriptor.physical_type() == Physical::BOOLEAN;
        let dictionary_bytes = match leaf.role {
            _ if is_boolean
                || !option(|column| column.dictionary).unwrap_or(options.dictionary) =>
            {
                0
            }
            // Most rows share a few metadata values, and the rest have their own. Without a
            // dictionary, every reader would decompress a copy for each row.
            Role::Metadata => (sizes.row_group_bytes / 4)
                .min(MAX_METADATA_DICTIONARY_BYTES)
                .max(sizes.dictionary_bytes),
            // Residual values often repeat, such as the tool list of an LLM prompt, and at
            // distances too great for compression to find.
            Role::Fallback => sizes.dictionary_bytes.saturating_mul(FALLBACK_DICTIONARY_GROWTH),
            _ => sizes.dictionary_bytes,
        };
        Ok(Self {
            order: Order::of(&leaf.leaf_type)
                .filter(|_| !matches!(leaf.role, Role::Metadata | Role::Whole)),
            footer_statistics: option(|column| column.statistics).unwrap_or(true),
            statistics_bytes: if leaf.role == Role::Fallback {
                FALLBACK_STATISTICS_BYTES
            } else {
                sizes.statistics_bytes
            },
            page_index: options.page_index,
            page_bytes: sizes.page_bytes,
            page_rows: sizes.page_rows,
            page_entries: if descriptor.max_rep_level() > 0 {
                (OPEN_LEVEL_BYTES / 2 / leaves).max(MIN_PAGE_ENTRIES)
            } else {
                usize::MAX
            },
            compression: options.codec()?,
            dictionary_bytes,
            free_dictionary_bytes: match leaf.role {
                Role::Metadata => 2 * sizes.page_bytes,
                _ => sizes.dictionary_bytes,
            },
            bloom_filter: (wants_bloom_filter && !is_boolean)
                .then(|| bloom_filter(&own, sizes))
                .transpose()?,
            leaf,
            descriptor,
        })
    }
}

pub fn bloom_filter_paths(column: &ColumnOptions) -> Result<Vec<Path>> {
    let lists = column.bloom_filter_paths.iter().map(|list| Path::parse_list(list));
    Ok(lists.collect::<Result<Vec<_>, _>>()?.concat())
}

/// Returns a bloom filter's initial size and target rate of false positives. It starts large enough
/// for the most values that it can get, and is folded to fit at the end.
fn bloom_filter(column: &ColumnOptions, sizes: &Sizes) -> Result<(usize, f64)> {
    let fpp = column.bloom_filter_fpp.unwrap_or(0.01);
    if !(fpp > 0.0 && fpp < 1.0) {
        return Err(Error::Argument(format!(
            "a bloom filter's rate of false positives must be between 0 and 1, not {fpp}"
        )));
    }
    let for_values = |values: u64| (-(values as f64) / (1.0 - fpp.powf(0.125)).ln()) as usize;
    let wanted = column.bloom_filter_ndv.map_or(sizes.row_group_bytes / 2, for_values);
    Ok((wanted.min(sizes.bloom_filter_max_bytes), fpp))
}
