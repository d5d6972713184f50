//! The largest inputs that the kernels take.

/// The size is limited because Spark and Paimon refuse a larger value or metadata.
pub const MAX_VALUE_BYTES: usize = 128 << 20;

/// Spark's parser accepts this many levels of nesting.
pub const MAX_DEPTH: usize = 1000;

/// The longest key that Spark parses from JSON.
pub const MAX_KEY_BYTES: usize = 50_000;

/// The longest number that Spark parses from JSON.
pub const MAX_NUMBER_BYTES: usize = 1000;

/// The depth is limited because shredding schemas are walked by recursion, here and in every stock
/// reader.
pub const MAX_SHREDDING_DEPTH: usize = 50;

/// The paths are limited because each costs two Parquet columns in every row group.
pub const MAX_SHREDDED_PATHS: usize = 10_000;
