//! Decodes chosen rows of leaves into Arrow arrays.
//!
//! The `parquet` crate finds and decompresses pages and unpacks their runs. Its Arrow reader
//! isn't used, because it needs all its rows chosen before it starts, and it rebuilds the nulls
//! of every group above a leaf even when only the leaf is wanted.

mod assemble;
mod cursor;
mod page;
mod values;

pub use assemble::assemble;
pub use cursor::{Cursor, LeafData};
pub use page::at_least;
