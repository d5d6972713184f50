//! What a chunk's statistics or a page's index entry prove. The architecture page has the rules.

use parquet::basic::{ColumnOrder, Type as Physical};
use parquet::data_type::AsBytes;
use parquet::file::page_index::column_index::ColumnIndexMetaData as Index;
use varve_variant::{Scalar, ScalarType};

use super::extent::Extent;
use crate::literal::Literal;
use crate::read::file::{Chunk, FileLeaf, Writer};
use crate::schema::LeafType;

/// The statistics of a chunk or a page. The bounds are PLAIN bytes.
pub struct Statistics<'a> {
    pub min: Option<&'a [u8]>,
    pub max: Option<&'a [u8]>,
    pub all_null: bool,
    no_nulls: bool,
    nans: Option<u64>,
}

fn is_bytes(physical: Physical) -> bool {
    matches!(physical, Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY)
}

impl<'a> Statistics<'a> {
    pub fn of_chunk(chunk: Chunk<'a>) -> Self {
        // The deprecated `min` and `max` fields compare bytes as signed, so they are ignored for
        // byte arrays.
        let statistics = chunk.metadata.statistics().filter(|statistics| {
            !(is_bytes(chunk.metadata.column_type()) && statistics.is_min_max_deprecated())
        });
        Self {
            min: statistics.and_then(|statistics| statistics.min_bytes_opt()),
            max: statistics.and_then(|statistics| statistics.max_bytes_opt()),
            all_null: chunk.is_all_null(),
            no_nulls: chunk.null_count() == Some(0),
            nans: statistics.and_then(|statistics| statistics.nan_count_opt()),
        }
    }

    pub fn of_page(index: &'a Index, page: usize, rows: usize) -> Self {
        macro_rules! bytes {
            ($pages:expr) => {
                (
                    $pages.min_value(page).map(AsBytes::as_bytes),
                    $pages.max_value(page).map(AsBytes::as_bytes),
                )
            };
        }
        let (min, max) = match index {
            Index::BOOLEAN(pages) => bytes!(pages),
            Index::INT32(pages) => bytes!(pages),
            Index::INT64(pages) => bytes!(pages),
            Index::FLOAT(pages) => bytes!(pages),
            Index::DOUBLE(pages) => bytes!(pages),
            Index::BYTE_ARRAY(pages) | Index::FIXED_LEN_BYTE_ARRAY(pages) => {
                (pages.min_value(page), pages.max_value(page))
            }
            Index::INT96(_) => (None, None),
        };
        let count = |counts: Option<&Vec<i64>>| counts.and_then(|counts| counts.get(page)).copied();
        let nulls = count(index.null_counts());
        Self {
            min,
            max,
            // With statistics off, parquet-java marks every page as null, and counts no null.
            all_null: index.is_null_page(page) && nulls.is_none_or(|nulls| nulls >= rows as i64),
            no_nulls: nulls == Some(0) && !index.is_null_page(page),
            nans: count(index.nan_counts()).and_then(|nans| nans.try_into().ok()),
        }
    }

    pub fn extent(&self, leaf: &FileLeaf, order: ColumnOrder, writer: Writer) -> Extent {
        let scalar_type = leaf.leaf_type.as_ref().map(LeafType::scalar_type);
        let is_decimal = matches!(scalar_type, Some(ScalarType::Decimal { .. }));
        let has_known_order = match leaf.physical {
            _ if leaf.unsigned || order == ColumnOrder::UNKNOWN => false,
            Physical::INT96 => false,
            physical if is_bytes(physical) => {
                order != ColumnOrder::UNDEFINED && !(is_decimal && writer.misorders_byte_decimals())
            }
            _ => true,
        };
        let bound = |bytes: Option<&'a [u8]>| {
            let whole = bytes.filter(|bytes| {
                has_known_order && leaf.width.is_none_or(|width| width == bytes.len())
            })?;
            leaf.leaf_type.as_ref()?.unpack(leaf.physical, whole)
        };
        let (low, high) = (bound(self.min), bound(self.max));
        let is_nan = |scalar: &Scalar<'_>| {
            matches!(scalar, Scalar::Float(value) if value.is_nan())
                || matches!(scalar, Scalar::Double(value) if value.is_nan())
        };
        let is_reversed = low
            .zip(high)
            .and_then(|(low, high)| low.compare(&high))
            .is_some_and(|order| order.is_gt());
        let is_sound = !is_reversed && !low.iter().chain(&high).any(is_nan);
        Extent {
            may_have_nulls: !self.no_nulls,
            may_have_values: !self.all_null,
            may_have_nan: matches!(scalar_type, Some(ScalarType::Float | ScalarType::Double))
                && self.nans.map_or(!writer.bounds_cover_nan(), |nans| nans > 0),
            low: low.filter(|_| is_sound).map(Literal::new),
            high: high.filter(|_| is_sound).map(Literal::new),
        }
    }
}
