//! The native crates against arrow-rs's own Variant kernels and Parquet code.

mod binary;
mod casts;
mod columns;
mod damage;
mod inference;
mod json;
mod model;
mod properties;
mod pruning;
mod shredding;
mod statistics;
mod support;
