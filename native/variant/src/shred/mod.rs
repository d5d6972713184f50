//! Shredding: choosing a [`Shape`], splitting rows by it, and putting them together again.
//!
//! A [`Survey`] counts the paths in sample rows. `infer` chooses a shape from it, using the
//! estimates in `cost`, and the user's [`Pins`] are added to that. A [`Shredder`] splits rows into
//! [`Packed`] leaves, and [`rebuild()`] reverses that, with `residual` to merge in the fields that
//! were not shredded. A [`ValueWriter`] rebuilds one value from parts that come one at a time.

mod cost;
mod infer;
mod packed;
mod rebuild;
mod residual;
mod shape;
mod shredder;
mod survey;
mod value_writer;

pub use infer::Limits;
pub use packed::{Packed, packed_width};
pub use rebuild::{
    DenseColumn, DenseGroup, DenseTyped, Positions, leaf_type, rebuild, rebuild_values,
};
pub(crate) use rebuild::{ObjectKeys, Printed, RowPrinter};
use residual::{FieldNames, decode_residual};
pub use shape::{Pins, Shape};
pub use shredder::{Shredded, Shredder, TypedValues};
pub use survey::{PathCount, Survey};
pub use value_writer::{ValueWriter, WriterScratch};
