//! Stores numbers that follow each other closely, such as times and counters, as their differences.

use bytes::Bytes;
use parquet::data_type::Int64Type;
use parquet::encodings::encoding::{DeltaBitPackEncoder, Encoder};

/// Fewer values save too little to be worth a second encoding in a file.
const MIN_VALUES: usize = 1000;
/// Wider differences are noise, which compression leaves as large either way.
const MAX_BYTES_PER_VALUE: usize = 2;

/// PLAIN 64-bit integers as DELTA_BINARY_PACKED, if that suits them.
pub fn encode(plain: &[u8]) -> Option<Bytes> {
    let values = Some(plain.as_chunks().0).filter(|values| values.len() >= MIN_VALUES)?;
    let mut encoder = DeltaBitPackEncoder::<Int64Type>::new();
    encoder.put(&values.iter().map(|value| i64::from_le_bytes(*value)).collect::<Vec<_>>()).ok()?;
    encoder.flush_buffer().ok().filter(|deltas| deltas.len() <= MAX_BYTES_PER_VALUE * values.len())
}
