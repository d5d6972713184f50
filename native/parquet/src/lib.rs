//! Parquet files with Variant columns. This crate knows no engine and no table format: a host's
//! requirements are passed as options.
//!
//! [`schema`] has a table's columns, and [`bind`] matches Arrow arrays to them. [`mod@write`] and
//! [`read`] build on those two. The writer uses the reader only to shred buffered rows again.
//!
//! # Examples
//!
//! This writes JSON as a shredded Variant column, and reads one path back as a typed column.
//!
//! ```
//! use std::fs::{self, File};
//! use std::sync::Arc;
//!
//! use arrow::array::{ArrayRef, AsArray, StringArray, StructArray};
//! use arrow::datatypes::Int64Type;
//! use varve_parquet::read::{FileScan, Reader, Request, Source, TermSpec};
//! use varve_parquet::write::{Options, Writer};
//! use varve_variant::input::InputKind;
//!
//! struct InMemory(Vec<u8>);
//!
//! impl Source for InMemory {
//!     fn read(&self, position: u64, len: usize) -> std::io::Result<Vec<u8>> {
//!         Ok(self.0[position as usize..][..len].to_vec())
//!     }
//! }
//!
//! let json: ArrayRef = Arc::new(StringArray::from(vec![r#"{"id":1}"#, r#"{"id":2}"#]));
//! let batch = StructArray::try_from(vec![("v", json)])?;
//! let path = std::env::temp_dir().join(format!("varve-{}.parquet", std::process::id()));
//!
//! let inputs = [("v".to_owned(), InputKind::Json)].into();
//! let options = Options { inputs, ..Options::default() };
//! let mut writer = Writer::new(options, batch.fields(), Box::new(File::create(&path)?))?;
//! writer.write(&batch, None)?;
//! let length = writer.finish()?.length;
//!
//! let source = Box::new(InMemory(fs::read(&path)?));
//! let select = Some(vec![TermSpec::path("v", "$.id", "bigint")]);
//! let request = Request { select, ..Request::default() };
//! let mut reader = Reader::open(source, length, &request, FileScan::default(), Vec::new())?;
//! let mut ids = Vec::new();
//! while let Some(batch) = reader.next_batch(usize::MAX)? {
//!     ids.extend(batch.columns[0].as_primitive::<Int64Type>());
//! }
//! assert_eq!(ids, [Some(1), Some(2)]);
//! # fs::remove_file(path)?;
//! # Ok::<(), varve_parquet::Error>(())
//! ```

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
