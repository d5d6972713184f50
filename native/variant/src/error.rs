//! What can be wrong with a value, a path or an option.

use arrow::error::ArrowError;

use crate::limits::{MAX_DEPTH, MAX_VALUE_BYTES};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why Variant bytes can't be decoded. It is small so that hot loops can return it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Malformed {
    #[error("the metadata is cut short or its offsets are out of order")]
    Metadata,
    #[error("the metadata has version {0}, and only version 1 is known")]
    Version(u8),
    #[error("the value is cut short")]
    Truncated,
    #[error("a field id is not in the metadata")]
    FieldId,
    #[error("primitive type {0} is unknown")]
    PrimitiveType(u8),
    #[error("a decimal has over 38 digits")]
    Decimal,
    #[error("a string or key is not UTF-8")]
    Utf8,
    #[error("fields or elements share their bytes")]
    Overlap,
    #[error("an object's keys are repeated or not sorted")]
    KeyOrder,
    #[error("the value or the metadata is null in a row that is not")]
    NullPart,
    #[error("value and typed_value are both set, and they are not objects")]
    Conflict,
    #[error("a shredded key is not in the metadata")]
    ShreddedKey,
    #[error("a shredded key is also in the value beside it")]
    KeyInBoth,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("invalid JSON at byte {offset}: {cause}")]
    Json { offset: usize, cause: Box<str> },
    #[error("duplicate key {0:?}")]
    DuplicateKey(Box<str>),
    #[error("malformed Variant: {0}")]
    Malformed(#[from] Malformed),
    #[error("the value is nested deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
    #[error("the column is required, and the value is null")]
    NullRow,
    #[error("the value is larger than the limit of {} MiB", MAX_VALUE_BYTES >> 20)]
    TooLarge,
    #[error("the batch holds over 2 GiB in one column; pass fewer rows at a time")]
    BatchTooLarge,
    #[error("the process has no room for {} MiB more of native memory", .0.div_ceil(1 << 20))]
    OutOfMemory(usize),
    #[error("the result takes more memory than the limit of {} MiB", .0 >> 20)]
    ResultTooLarge(usize),
    /// A value that is well formed but can't be stored or cast as asked.
    #[error("{0}")]
    Value(Box<str>),
    /// A bad path, type, schema or option.
    #[error("{0}")]
    Argument(Box<str>),
    #[error("row {row}: {source}")]
    Row { row: usize, source: Box<Error> },
    #[error(transparent)]
    Arrow(Box<ArrowError>),
}

impl Error {
    pub fn argument(message: impl Into<Box<str>>) -> Self {
        Self::Argument(message.into())
    }

    pub fn value(message: impl Into<Box<str>>) -> Self {
        Self::Value(message.into())
    }

    pub fn at_row(self, row: usize) -> Self {
        let source = Box::new(self);
        Self::Row { row, source }
    }

    /// Whether the work was too large, and no value is at fault. Fewer rows may fit.
    pub fn is_exhaustion(&self) -> bool {
        match self {
            Self::Row { source, .. } => source.is_exhaustion(),
            _ => {
                matches!(self, Self::BatchTooLarge | Self::OutOfMemory(_) | Self::ResultTooLarge(_))
            }
        }
    }
}

impl From<ArrowError> for Error {
    fn from(error: ArrowError) -> Self {
        Self::Arrow(Box::new(error))
    }
}
