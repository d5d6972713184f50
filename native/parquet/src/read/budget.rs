//! Divides a batch's memory among the leaves that a row group's reader has open.

use super::decode::{BYTES_PER_ENTRY, MemoryLimits};
use super::file::Chunk;

/// The range of a slice's length. Shorter slices cost time, and the upper limit lets a page of the
/// usual 20,000 rows be one slice.
const SLICE_ENTRIES: std::ops::RangeInclusive<usize> = 256..=32_768;
/// The memory for one slice from each of the open leaves together.
const SLICE_BYTES: usize = 16 << 20;

#[derive(Debug, Clone, Copy, Default)]
pub struct Budget {
    batch_bytes: usize,
    leaves: usize,
    expected_bytes: f64,
}

/// Estimates the memory that a whole chunk would take once decoded.
pub fn expected_bytes(chunk: Chunk<'_>) -> f64 {
    let elements = chunk.metadata.num_values().saturating_sub(chunk.rows.into()).max(0);
    chunk.metadata.uncompressed_size() as f64 + elements as f64 * BYTES_PER_ENTRY as f64
}

impl MemoryLimits {
    /// The limits for each of some leaves that are read together, `bytes` of values at a time.
    pub fn for_one_of(leaves: usize, bytes: usize) -> Self {
        Self { slice_entries: slice_entries(leaves), bytes, expanded_bytes: 4 * bytes }
    }
}

fn slice_entries(leaves: usize) -> usize {
    (SLICE_BYTES / BYTES_PER_ENTRY / leaves.max(1))
        .clamp(*SLICE_ENTRIES.start(), *SLICE_ENTRIES.end())
}

impl Budget {
    pub fn new<'a>(batch_bytes: usize, chunks: impl Iterator<Item = Chunk<'a>>) -> Self {
        let (leaves, expected_bytes) = chunks
            .fold((0, 0.0), |(leaves, bytes), chunk| (leaves + 1, bytes + expected_bytes(chunk)));
        Self { batch_bytes, leaves, expected_bytes }
    }

    /// Returns the limits for one chunk. It gets a share in proportion to its size, so that average
    /// rows fill a batch, plus an equal share.
    pub fn limits(&self, chunk: Chunk<'_>) -> MemoryLimits {
        let leaves = self.leaves.max(1);
        let share = (expected_bytes(chunk) / self.expected_bytes.max(1.0)).min(1.0);
        MemoryLimits {
            slice_entries: slice_entries(leaves),
            bytes: (self.batch_bytes as f64 * share) as usize + self.batch_bytes / leaves,
            expanded_bytes: self.batch_bytes,
        }
    }
}
