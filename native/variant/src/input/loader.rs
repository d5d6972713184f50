//! Loads and checks the rows of a column, whatever form they come in.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef};
use arrow::buffer::NullBuffer;
use arrow::datatypes::Field;

use super::VariantColumn;
use super::typed::TypedColumn;
use crate::binary::{KeyOrder, Metadata, validate};
use crate::column::{ByteColumn, BytesBuilder, VariantBuilder};
use crate::document::{Document, DuplicateKeys, Encoder};
use crate::limits::MAX_VALUE_BYTES;
use crate::{Error, Result};

/// How an Arrow column becomes Variant values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InputKind {
    /// The column already holds Variants.
    Binary,
    /// Each string is parsed.
    Json,
    /// Each value keeps its type, so a string is stored as a string.
    Typed,
}

#[derive(Debug)]
enum Values {
    Binary(VariantColumn),
    Json(ByteColumn),
    Typed(TypedColumn),
}

/// An Arrow column whose rows are to become Variant values.
#[derive(Debug)]
pub struct Input {
    values: Values,
    nulls: Option<NullBuffer>,
    len: usize,
}

impl Input {
    pub fn new(kind: InputKind, field: &Field, array: &ArrayRef) -> Result<Self> {
        let values = match kind {
            InputKind::Binary => Values::Binary(VariantColumn::new(array)?),
            InputKind::Json => Values::Json(ByteColumn::new(array)?),
            InputKind::Typed => Values::Typed(TypedColumn::new(field, array)?),
        };
        Ok(Self { values, nulls: array.logical_nulls(), len: array.len() })
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }

    /// Estimates the bytes that a row takes.
    #[inline]
    pub fn size(&self, row: usize) -> usize {
        match &self.values {
            Values::Binary(column) => {
                column.row(row).map_or(0, |(metadata, value)| metadata.len() + value.len())
            }
            Values::Json(column) => column.get(row).map_or(0, <[u8]>::len),
            Values::Typed(column) => column.size(row),
        }
    }
}

/// An engine's own JSON parser.
pub trait HostParser: std::fmt::Debug + Send + Sync {
    fn parse(&self, text: &[u8]) -> Parsed;
}

/// A longer text goes straight to the host's parser, which may have a lower limit on a Variant's
/// size. Spark's is 16 MiB, which no text of this size can reach.
const MAX_BYTES_BEFORE_HOST: usize = 2 << 20;

/// The result of a [`HostParser`].
#[derive(Debug)]
pub enum Parsed {
    Variant {
        metadata: Vec<u8>,
        value: Vec<u8>,
    },
    /// The row has no Variant. Loading it gives [`Error::NullRow`].
    Null,
    Refused,
}

/// Checked copies of some rows of an [`Input`], which outlive its arrays.
#[derive(Default)]
pub struct Detached {
    /// JSON is kept as text. If it were encoded, it would later be loaded with its keys in another
    /// order, and so differ from an equal row that was parsed directly.
    texts: Option<BytesBuilder>,
    variants: VariantBuilder,
}

impl Detached {
    pub fn push(&mut self, input: &Input, row: usize, loader: &mut RowLoader) -> Result<()> {
        let Values::Json(column) = &input.values else {
            return self.variants.push_with(|names, value| loader.encode(input, row, names, value));
        };
        loader.load(input, row)?;
        self.texts.get_or_insert_default().push(column.value(row));
        Ok(())
    }

    pub fn finish(self) -> Result<Input> {
        let (kind, array): (_, ArrayRef) = match self.texts {
            Some(texts) => (InputKind::Json, Arc::new(texts.finish(None)?)),
            None => (InputKind::Binary, Arc::new(self.variants.finish()?)),
        };
        Input::new(kind, &Field::new("", array.data_type().clone(), true), &array)
    }
}

/// Loads and checks the rows of an [`Input`], one at a time.
#[derive(Debug)]
pub struct RowLoader {
    pub document: Document,
    /// Whether Variant bytes that need no change are copied without validation.
    pub trusts_bytes: bool,
    /// If this is set, it decides what becomes of a JSON text that our own parser rejects.
    pub host_parser: Option<Arc<dyn HostParser>>,
    encoder: Encoder,
    order: KeyOrder,
    refuse_time_and_nanos: bool,
}

impl RowLoader {
    pub fn new(duplicates: DuplicateKeys, order: KeyOrder, refuse_time_and_nanos: bool) -> Self {
        Self {
            document: Document::new(duplicates),
            trusts_bytes: false,
            host_parser: None,
            encoder: Encoder::new(order),
            order,
            refuse_time_and_nanos,
        }
    }

    /// Loads a row that is not null.
    #[inline]
    pub fn load(&mut self, input: &Input, row: usize) -> Result<&Document> {
        self.document.start_row();
        match &input.values {
            Values::Json(column) => self.push_json(column.value(row))?,
            Values::Typed(column) => column.push(row, &mut self.document)?,
            Values::Binary(column) => {
                let (metadata, value) = column.row(row)?;
                self.document.push_binary(metadata, value)?
            }
        }
        self.document.finish_row()?;
        self.check_types(self.document.has_time_or_nanos())?;
        Ok(&self.document)
    }

    /// Appends the metadata and the value of a row that is not null.
    #[inline]
    pub fn encode(
        &mut self,
        input: &Input,
        row: usize,
        metadata: &mut Vec<u8>,
        value: &mut Vec<u8>,
    ) -> Result<()> {
        if let Values::Binary(column) = &input.values {
            let bytes = column.row(row)?;
            if self.is_fit_to_copy(bytes.0, bytes.1)? {
                metadata.extend_from_slice(bytes.0);
                value.extend_from_slice(bytes.1);
                return Ok(());
            }
        }
        self.load(input, row)?;
        self.document.write_metadata(metadata);
        self.encoder.write(&self.document, Document::ROOT, value);
        Ok(())
    }

    #[inline]
    fn push_json(&mut self, text: &[u8]) -> Result<()> {
        let pushed = match self.host_parser.is_some() && text.len() > MAX_BYTES_BEFORE_HOST {
            true => Err(Error::TooLarge),
            false => self.document.push_json(text),
        };
        pushed.or_else(|rejected| {
            match self.host_parser.as_ref().map(|parser| parser.parse(text)) {
                Some(Parsed::Variant { metadata, value }) => {
                    self.document.start_row();
                    self.document.push_binary(&metadata, &value)
                }
                Some(Parsed::Null) => Err(Error::NullRow),
                _ => Err(rejected),
            }
        })
    }

    fn is_fit_to_copy(&self, metadata: &[u8], value: &[u8]) -> Result<bool> {
        let has_one_order =
            || Metadata::new(metadata).map(|metadata| !metadata.orders_may_differ());
        if self.trusts_bytes
            && metadata.len().max(value.len()) <= MAX_VALUE_BYTES
            && has_one_order()?
        {
            return Ok(true);
        }
        let facts = validate(metadata, value)?;
        self.check_types(facts.has_time_or_nanos)?;
        Ok(facts.canonical && (self.order == KeyOrder::Utf8 || has_one_order()?))
    }

    fn check_types(&self, has_time_or_nanos: bool) -> Result<()> {
        if has_time_or_nanos && self.refuse_time_and_nanos {
            return Err(Error::value(
                "the Variant holds a time or a nanosecond timestamp, which this table format can't read back",
            ));
        }
        Ok(())
    }
}
