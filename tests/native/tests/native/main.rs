//! The native crates against arrow-rs's own Variant kernels and Parquet code.

mod aggregation;
mod binary;
mod casts;
mod checksums;
mod columns;
mod copying;
mod damage;
mod evidence;
mod inference;
mod internal_errors;
mod json;
mod large_rows;
mod model;
mod other_writers;
mod page_filters;
mod pages;
mod path_cache;
mod properties;
mod pruning;
mod rebuild;
mod result_size;
mod shredding;
mod statistics;
mod support;
