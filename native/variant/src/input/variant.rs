//! A Variant column, shredded or not, as whole values.

use std::sync::Arc;

use arrow::array::ArrayRef;

use crate::binary::NULL_VALUE;
use crate::column::{ByteColumn, METADATA, TYPED_VALUE, VALUE, as_variant_struct};
use crate::shred::rebuild;
use crate::{Malformed, Result};

/// The rows of a Variant column as bytes.
#[derive(Debug, Clone)]
pub struct VariantColumn {
    metadata: ByteColumn,
    value: ByteColumn,
}

impl VariantColumn {
    /// Wraps a Variant column. A shredded column is rebuilt first.
    pub fn new(array: &ArrayRef) -> Result<Self> {
        let parts = as_variant_struct(array)?;
        match (
            parts.column_by_name(METADATA),
            parts.column_by_name(VALUE),
            parts.column_by_name(TYPED_VALUE),
        ) {
            (Some(metadata), Some(value), None) => {
                Ok(Self { metadata: ByteColumn::new(metadata)?, value: ByteColumn::new(value)? })
            }
            _ => Self::new(&(Arc::new(rebuild(parts)?) as ArrayRef)),
        }
    }

    /// The metadata and the value of a row that is not null. A null value is a Variant null,
    /// as the specification has it for a shredded column.
    #[inline]
    pub fn row(&self, row: usize) -> Result<(&[u8], &[u8]), Malformed> {
        let metadata = self.metadata.get(row).ok_or(Malformed::NullPart)?;
        Ok((metadata, self.value.get(row).unwrap_or(NULL_VALUE)))
    }
}
