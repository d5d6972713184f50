//! Pruning of a row group by a leaf's bloom filter.

use parquet::basic::Type as Physical;
use parquet::bloom_filter::Sbbf;
use varve_variant::shred::Packed;
use varve_variant::{Scalar, ScalarType};

use crate::Result;
use crate::read::file::{Chunk, FileLeaf};
use crate::read::filter::Test;
use crate::read::request::Op;

/// Whether the bloom filter proves that the chunk has none of a test's values. `to` is the type
/// that the chunk's values are cast to before the test.
pub fn rules_out(
    chunk: Chunk<'_>,
    leaf: &FileLeaf,
    to: Option<ScalarType>,
    test: &Test,
) -> Result<bool> {
    let (Some(stored), Some(to), Op::In) = (&leaf.leaf_type, to, test.op) else {
        return Ok(false);
    };
    let from = stored.scalar_type();
    // Most casts map several values to one result, so a literal doesn't identify the stored value
    // to look up.
    let is_exact = to == from || (to.integer_bits().is_some() && from.integer_bits().is_some());
    if !is_exact
        || leaf.unsigned
        // parquet-java writes a filter for booleans, and puts nothing in it.
        || leaf.physical == Physical::BOOLEAN
        || (stored.physical(), stored.width()) != (leaf.physical, leaf.width)
        || chunk.writer.has_incomplete_bloom_filters() && chunk.has_only_keys()
        || test.values.iter().any(|literal| has_several_encodings(literal.get()))
    {
        return Ok(false);
    }
    let Some(filter) = chunk.bloom_filter()?.filter(|filter| is_filled(filter, chunk, leaf)) else {
        return Ok(false);
    };
    Ok(!test.values.iter().any(|literal| {
        let mut packed = Packed::default();
        stored.try_pack(literal.get(), &mut packed)
            && packed.iter(leaf.width).any(|bytes| filter.check(bytes))
    }))
}

/// Whether equal values can have different bytes: zero has two signs, and NaN can have any payload.
fn has_several_encodings(scalar: Scalar<'_>) -> bool {
    match scalar {
        Scalar::Float(value) => value == 0.0 || value.is_nan(),
        Scalar::Double(value) => value == 0.0 || value.is_nan(),
        _ => false,
    }
}

/// Whether a bloom filter can be trusted. One that is empty, or lacks a value that the chunk is
/// known to have, proves nothing.
fn is_filled(filter: &Sbbf, chunk: Chunk<'_>, leaf: &FileLeaf) -> bool {
    let is_integer = matches!(leaf.physical, Physical::INT32 | Physical::INT64);
    let known = chunk.metadata.statistics().into_iter().flat_map(|statistics| {
        let is_value = |is_exact: bool| is_integer || (is_exact && leaf.width.is_none());
        [
            statistics.min_bytes_opt().filter(|_| is_value(statistics.min_is_exact())),
            statistics.max_bytes_opt().filter(|_| is_value(statistics.max_is_exact())),
        ]
    });
    filter.num_blocks() > 0
        && filter.estimated_fpp() > 0.0
        && known.flatten().all(|bytes| filter.check(bytes))
}
