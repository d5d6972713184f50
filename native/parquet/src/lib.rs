//! Parquet files with Variant columns. It knows no engine and no table format: a host's wishes
//! come as options.
//!
//! [`schema`] has a table's columns, and [`bind`] matches Arrow arrays to them. [`write`] and
//! [`read`] build on those two, and know nothing of each other.

pub mod bind;
mod error;
pub mod literal;
mod page_filter;
mod panics;
pub mod read;
pub mod schema;
pub mod write;

pub use error::{Error, Result};
pub use panics::without_panics;
