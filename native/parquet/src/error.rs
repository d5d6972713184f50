//! Errors that say where they happened, and whether another reader may try the file.

use std::panic::Location;

use arrow::error::ArrowError;
use parquet::errors::ParquetError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A bad schema, option or request.
    #[error("{0}")]
    Argument(String),
    /// The file breaks the format, or uses a feature that Varve lacks. Another reader may try it.
    #[error("{0}")]
    MalformedOrUnsupported(String),
    /// A page doesn't match its checksum, or a file that Varve wrote can't be decoded. The bytes
    /// differ from what was written, so no other reader should try them.
    #[error("{0}")]
    ChecksumFailure(String),
    /// A bug in Varve, with its place in the source. It says nothing about the file.
    #[error("internal error in Varve: {0}")]
    Internal(String),
    /// A filter's literal doesn't suit its term's type. The value is kept apart from the message,
    /// because a host may have taken it from a table.
    #[error("can't compare {term}, with {value}")]
    Literal { term: String, value: String },
    /// One row is at fault.
    #[error("column {column}, row {row}: {reason}")]
    Row { column: String, row: usize, reason: String, without_values: String },
    #[error("{place}: {source}")]
    At { place: String, source: Box<Error> },
    #[error(transparent)]
    Variant(#[from] varve_variant::Error),
    #[error(transparent)]
    Parquet(#[from] ParquetError),
    #[error(transparent)]
    Arrow(#[from] ArrowError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    pub fn at(self, place: impl Into<String>) -> Self {
        Self::At { place: place.into(), source: Box::new(self) }
    }

    pub fn row(column: &str, row: usize, reason: impl ToString) -> Self {
        let (column, without_values) = (column.to_owned(), UNFIT_VALUE.to_owned());
        Self::Row { column, row, reason: reason.to_string(), without_values }
    }

    #[track_caller]
    pub fn internal(what: impl std::fmt::Display) -> Self {
        Self::Internal(format!("{what} at {}", short_location(Location::caller())))
    }

    /// Adds the column's name to a kernel's error, and maps its row to the caller's numbering.
    pub fn in_column(self, column: &str, renumber: impl FnOnce(usize) -> usize) -> Self {
        match self {
            Self::Variant(varve_variant::Error::Row { row, source }) => Self::Row {
                column: column.to_owned(),
                row: renumber(row),
                reason: source.to_string(),
                without_values: of_kernel_without_values(&source),
            },
            Self::Row { column, row, reason, without_values } => {
                Self::Row { column, row: renumber(row), reason, without_values }
            }
            placed @ Self::At { .. } => placed,
            other => other.at(format!("column {column}")),
        }
    }

    /// Whether the host's storage failed, and not the file.
    pub fn is_io(&self) -> bool {
        match self {
            Self::At { source, .. } => source.is_io(),
            other => matches!(other, Self::Io(_)),
        }
    }

    pub fn is_checksum_failure(&self) -> bool {
        match self {
            Self::At { source, .. } => source.is_checksum_failure(),
            other => matches!(other, Self::ChecksumFailure(_)),
        }
    }

    pub fn is_internal(&self) -> bool {
        match self {
            Self::At { source, .. } => source.is_internal(),
            other => matches!(other, Self::Internal(_)),
        }
    }

    /// Whether the work was too large, so that fewer rows may fit.
    pub(crate) fn is_exhaustion(&self) -> bool {
        match self {
            Self::At { source, .. } => source.is_exhaustion(),
            other => matches!(other, Self::Variant(error) if error.is_exhaustion()),
        }
    }

    /// Returns the message without any of the table's values, for logs, which more people may read
    /// than may see the table.
    pub fn without_values(&self) -> String {
        match self {
            Self::At { place, source } => format!("{place}: {}", source.without_values()),
            Self::Row { column, row, without_values, .. } => {
                format!("column {column}, row {row}: {without_values}")
            }
            Self::Literal { term, .. } => format!("can't compare {term}, with its literal"),
            Self::Variant(error) => of_kernel_without_values(error),
            Self::Arrow(error) => of_arrow_without_values(error),
            Self::Argument(_)
            | Self::MalformedOrUnsupported(_)
            | Self::ChecksumFailure(_)
            | Self::Internal(_)
            | Self::Parquet(_)
            | Self::Io(_) => self.to_string(),
        }
    }

    /// Treats a decoding error as a checksum failure. This is for files whose writer is known to be
    /// correct, where only changed bytes can make a page unreadable.
    pub(crate) fn into_checksum_failure(self) -> Self {
        match self {
            Self::At { place, source } => source.into_checksum_failure().at(place),
            Self::MalformedOrUnsupported(_) | Self::Parquet(_) => {
                Self::ChecksumFailure(self.to_string())
            }
            other => other,
        }
    }

    /// The row at fault and what is wrong with it, if the error is about one row.
    pub fn bad_row(&self) -> Option<(usize, String)> {
        match self {
            Self::Row { row, reason, .. } => Some((*row, reason.clone())),
            Self::Variant(varve_variant::Error::Row { row, source }) => {
                Some((*row, source.to_string()))
            }
            Self::At { source, .. } => source.bad_row(),
            _ => None,
        }
    }
}

const UNFIT_VALUE: &str = "a value doesn't fit its type";

fn of_kernel_without_values(error: &varve_variant::Error) -> String {
    use varve_variant::Error as Kernel;
    match error {
        Kernel::Row { row, source } => format!("row {row}: {}", of_kernel_without_values(source)),
        Kernel::Value(_) => UNFIT_VALUE.to_owned(),
        Kernel::DuplicateKey(_) => "an object has a key twice".to_owned(),
        Kernel::Arrow(error) => of_arrow_without_values(error),
        other => other.to_string(),
    }
}

/// Keeps only the kind of error, which starts Arrow's messages. The rest of a cast's message quotes
/// the value.
fn of_arrow_without_values(error: &ArrowError) -> String {
    format!("Arrow failed: {}", error.to_string().split(':').next().unwrap_or_default())
}

impl From<varve_variant::Malformed> for Error {
    fn from(malformed: varve_variant::Malformed) -> Self {
        Self::Variant(malformed.into())
    }
}

pub(crate) fn malformed_page(what: &str) -> Error {
    Error::MalformedOrUnsupported(format!("a page is damaged: {what}"))
}

/// Formats a source location. A dependency's path starts at its crate's directory, which hides the
/// build machine's home directory.
pub(crate) fn short_location(location: &Location<'_>) -> String {
    let file = location.file();
    let folder = file.rsplit_once("/src/").filter(|_| file.starts_with('/'));
    let start = folder.and_then(|(folder, _)| folder.rfind('/')).map_or(0, |slash| slash + 1);
    format!("{}:{}", &file[start..], location.line())
}
