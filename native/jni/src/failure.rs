//! What can go wrong in an entry point.

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// A handle that is closed, has failed or is in use.
    #[error("{0}")]
    State(&'static str),
    #[error("invalid options: {0}")]
    Options(#[from] serde_json::Error),
    #[error(transparent)]
    Work(#[from] varve_parquet::Error),
    #[error(transparent)]
    Jni(#[from] jni::errors::Error),
    #[error("can't map a stack for native code: {0}")]
    Stack(std::io::Error),
}

impl From<varve_variant::Error> for Failure {
    fn from(error: varve_variant::Error) -> Self {
        Self::Work(error.into())
    }
}

impl From<arrow::error::ArrowError> for Failure {
    fn from(error: arrow::error::ArrowError) -> Self {
        Self::Work(error.into())
    }
}

pub fn bad_argument(message: impl Into<String>) -> Failure {
    Failure::Work(varve_parquet::Error::Argument(message.into()))
}
