//! The writer behind a handle.

use arrow::array::StructArray;
use arrow::datatypes::{DataType, Field, Fields};
use varve_parquet::write::{Options, Sink, Summary, Writer};

use crate::failure::{Failure, Result};

/// Java's schema has only the index type of a dictionary-encoded field, and marks it with this.
const DICTIONARY_MARK: &str = "varve:dictionary";

/// A writer that opens with its first batch if the schema doesn't tell every type.
pub struct LazyWriter {
    waiting: Option<(Options, Fields, Sink)>,
    writer: Option<Writer>,
}

impl LazyWriter {
    pub fn new(options: Options, fields: Fields, sink: Sink) -> Result<Self> {
        let must_wait = fields.iter().any(|field| has_dictionary(field));
        let mut this = Self { waiting: Some((options, fields, sink)), writer: None };
        if !must_wait {
            this.open(None)?;
        }
        Ok(this)
    }

    pub fn open(&mut self, batch: Option<&StructArray>) -> Result<&mut Writer> {
        if let Some((options, fields, sink)) = self.waiting.take() {
            self.writer =
                Some(Writer::new(options, batch.map_or(&fields, StructArray::fields), sink)?);
        }
        self.writer.as_mut().ok_or(Failure::State("it could not be opened"))
    }

    /// Returns the file's estimated length.
    pub fn write(&mut self, batch: &StructArray, rows: Option<&[usize]>) -> Result<u64> {
        let writer = self.open(Some(batch))?;
        writer.write(batch, rows)?;
        Ok(writer.estimated_length())
    }

    pub fn finish(&mut self) -> Result<Summary> {
        Ok(self.open(None)?.finish()?)
    }
}

fn has_dictionary(field: &Field) -> bool {
    field.metadata().contains_key(DICTIONARY_MARK)
        || match field.data_type() {
            DataType::Struct(fields) => fields.iter().any(|field| has_dictionary(field)),
            DataType::List(inner)
            | DataType::LargeList(inner)
            | DataType::ListView(inner)
            | DataType::LargeListView(inner)
            | DataType::FixedSizeList(inner, _)
            | DataType::Map(inner, _) => has_dictionary(inner),
            _ => false,
        }
}
