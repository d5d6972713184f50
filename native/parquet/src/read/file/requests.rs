//! Coalesces and splits the byte ranges that a reader needs into storage requests.
//!
//! A request to an object store takes about 30 ms, in which its connection could have moved some
//! megabytes. So a gap is worth reading to save one, as long as the gaps stay a small part of the
//! file. A long range is split, so that several connections share it.

use std::ops::Range;

use serde::Deserialize;

/// A file up to this size is one request.
pub const SMALL_FILE_BYTES: u64 = 1 << 20;

const MAX_GAP_BYTES: u64 = 1 << 20;
const MAX_TAIL_BYTES: u64 = 512 << 10;

/// The kind of storage that holds a file. The host that opens the file says which it is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Storage {
    /// A read costs so little that a large chunk is better read a page at a time.
    Local,
    /// Each request costs a round trip, and waits for the one before.
    #[default]
    Serial,
    /// Requests that are announced run at once.
    Concurrent,
}

/// A range of a file's bytes. `leaf` is set if they are all pages of one leaf.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ByteRange {
    pub range: Range<u64>,
    pub leaf: Option<usize>,
}

impl ByteRange {
    pub fn len(&self) -> u64 {
        self.range.end.saturating_sub(self.range.start)
    }
}

impl From<Range<u64>> for ByteRange {
    fn from(range: Range<u64>) -> Self {
        Self { range, leaf: None }
    }
}

impl Storage {
    /// How much of a file's end to read first. It usually has the footer and the page indexes.
    pub fn tail_bytes(self, length: u64) -> u64 {
        match self {
            Self::Local => (length / 64).clamp(4 << 10, 128 << 10).min(length),
            _ if length <= SMALL_FILE_BYTES => length,
            _ => (length / 20).min(MAX_TAIL_BYTES),
        }
    }

    /// The requests for some ranges of a file, in the order in which they will be needed.
    pub fn requests(self, mut byte_ranges: Vec<ByteRange>, length: u64) -> Vec<ByteRange> {
        byte_ranges.sort_by_key(|each| each.range.start);
        let total: u64 = byte_ranges.iter().map(ByteRange::len).sum();
        let most = match self {
            Self::Concurrent => (total / 8).clamp(1 << 20, 4 << 20),
            _ => 8 << 20,
        };
        let max_gap = if self == Self::Local { 0 } else { widest_gap(&byte_ranges, total, length) };
        // Leaves are read side by side, so requests are ordered by how far into its leaf each one
        // starts.
        let mut requests: Vec<(f64, ByteRange)> = Vec::new();
        for run in byte_ranges.chunk_by(|a, b| a.leaf.is_some() && a.leaf == b.leaf) {
            let (first, span) =
                (run[0].range.start, run[run.len() - 1].range.end - run[0].range.start);
            for ByteRange { range: whole, leaf } in run {
                for start in whole.clone().step_by(most as usize) {
                    let range = start..whole.end.min(start + most);
                    let due = (start - first) as f64 / span as f64;
                    match requests.last_mut() {
                        Some((earliest, last))
                            if start <= last.range.end + max_gap
                                && range.end <= last.range.start + most =>
                        {
                            last.range.end = last.range.end.max(range.end);
                            last.leaf = last.leaf.filter(|_| last.leaf == *leaf);
                            *earliest = earliest.min(due);
                        }
                        _ => requests.push((due, ByteRange { range, leaf: *leaf })),
                    }
                }
            }
        }
        requests.sort_by(|a, b| a.0.total_cmp(&b.0));
        requests.into_iter().map(|(_, request)| request).collect()
    }
}

/// Returns the widest gap between ranges that is worth reading to save a request. The narrowest
/// gaps are accepted first, until their total reaches a budget. The budget is small for one path,
/// and grows with each further leaf, since a whole row has hundreds of ranges.
fn widest_gap(sorted: &[ByteRange], total: u64, length: u64) -> u64 {
    if length <= SMALL_FILE_BYTES {
        return length;
    }
    let mut leaves: Vec<_> = sorted.iter().filter_map(|each| each.leaf).collect();
    leaves.sort_unstable();
    leaves.dedup();
    let for_leaves = (leaves.len().max(1) as u64 - 1) * (length / 128).min(128 << 10);
    let mut left = (length / 50).min(MAX_GAP_BYTES) + total / 4 + for_leaves;
    let mut gaps: Vec<u64> =
        sorted.array_windows().map(|[a, b]| b.range.start.saturating_sub(a.range.end)).collect();
    gaps.sort_unstable();
    let mut widest = 0;
    for equal in gaps.chunk_by(|a, b| a == b).take_while(|equal| equal[0] <= MAX_GAP_BYTES) {
        let Some(rest) = left.checked_sub(equal.iter().sum()) else { break };
        (left, widest) = (rest, equal[0]);
    }
    widest
}
