//! Turns what was found for each row into the column that was asked for.

use std::sync::Arc;

use arrow::array::{ArrayRef, BooleanArray, new_null_array};
use arrow::buffer::BooleanBuffer;

use super::{Extraction, Mode, Settings, Target};
use crate::binary::{EMPTY_METADATA, Metadata, Value, encode, encoded, peek};
use crate::cast::{ScalarBuilder, cast, never_fails};
use crate::column::{ByteColumn, ScalarColumn, VariantBuilder};
use crate::document::{Document, DuplicateKeys, Encoder};
use crate::shred::leaf_type;
use crate::text::{abbreviate, write_json};
use crate::{Error, Malformed, Result, Scalar, ScalarType};

pub struct Sources<'a> {
    pub rows: usize,
    pub typed: Option<&'a ArrayRef>,
    /// For each row, what a seek found. Empty if there were no Variant bytes to seek in.
    pub found: &'a [&'a [u8]],
    pub metadata: Option<&'a ByteColumn>,
}

#[derive(Clone, Copy)]
enum Cell<'a> {
    Missing,
    Scalar(Scalar<'a>),
    Container(&'a [u8]),
}

impl Sources<'_> {
    pub fn finish(&self, extraction: &Extraction, settings: &Settings) -> Result<ArrayRef> {
        let typed_type = self.typed.map(|typed| leaf_type(typed.data_type())).transpose()?;
        let no_failures = match (typed_type, extraction.target) {
            (_, Target::Variant | Target::Scalar(ScalarType::String)) => true,
            (Some(from), Target::Scalar(to)) => self.found.is_empty() && never_fails(from, to),
            (None, _) => self.found.is_empty(),
        };
        if (self.typed.is_none() && self.found.is_empty())
            || (extraction.mode == Mode::Failures && no_failures)
        {
            return Ok(new_null_array(extraction.field("").data_type(), self.rows));
        }
        if extraction.mode == Mode::Present {
            let typed = self.typed.map(|typed| typed.logical_nulls());
            let is_typed = |row| {
                typed
                    .as_ref()
                    .is_some_and(|nulls| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)))
            };
            let present = (0..self.rows).map(|row| {
                is_typed(row) || self.found.get(row).is_some_and(|found| !found.is_empty())
            });
            return Ok(Arc::new(BooleanArray::new(
                BooleanBuffer::new_set(self.rows),
                Some(present.collect()),
            )));
        }
        if let Some(typed) = self.typed
            && self.found.is_empty()
            && typed_type == extraction.scalar_result()
            && (typed_type == Some(ScalarType::String)
                || typed.data_type() == extraction.field("").data_type())
        {
            return Ok(typed.clone());
        }
        let typed = self.typed.map(|typed| ScalarColumn::new(typed, true)).transpose()?;
        match (extraction.scalar_result(), extraction.target) {
            (Some(target), _) => self.scalars(typed.as_ref(), extraction, target, settings),
            (None, Target::Variant) if typed.is_none() && extraction.path.0.is_empty() => {
                self.whole_values(settings)
            }
            (None, Target::Variant) => self.variants(typed.as_ref(), settings, |_| true),
            (None, Target::Scalar(target)) => {
                let mut scratch = Vec::new();
                self.variants(typed.as_ref(), settings, |cell| match cell {
                    Cell::Scalar(scalar) => {
                        scalar != Scalar::Null
                            && cast(scalar, target, &settings.zone, &mut scratch).is_none()
                    }
                    _ => true,
                })
            }
        }
    }

    #[inline(always)]
    fn cell<'a>(
        &'a self,
        typed: Option<&'a ScalarColumn>,
        row: usize,
    ) -> Result<Cell<'a>, Malformed> {
        let bytes = self.found.get(row).copied().unwrap_or_default();
        Ok(match typed.and_then(|typed| typed.get(row)) {
            Some(scalar) => Cell::Scalar(scalar),
            None if bytes.is_empty() => Cell::Missing,
            None => match Value::decode(bytes)? {
                Value::Scalar(scalar) => Cell::Scalar(scalar),
                _ => Cell::Container(bytes),
            },
        })
    }

    fn names(&self, row: usize) -> Result<&[u8], Malformed> {
        self.metadata.and_then(|metadata| metadata.get(row)).ok_or(Malformed::NullPart)
    }

    fn scalars(
        &self,
        typed: Option<&ScalarColumn>,
        extraction: &Extraction,
        target: ScalarType,
        settings: &Settings,
    ) -> Result<ArrayRef> {
        let mut builder = ScalarBuilder::new(target, self.rows);
        let mut scratch = Vec::new();
        for row in 0..self.rows {
            if typed.is_none() && push_unchanged(&mut builder, self.found[row], target) {
                continue;
            }
            let cell = self.cell(typed, row).map_err(|error| Error::from(error).at_row(row))?;
            let result = match cell {
                Cell::Missing | Cell::Scalar(Scalar::Null) => Some(Scalar::Null),
                Cell::Scalar(scalar) => cast(scalar, target, &settings.zone, &mut scratch),
                Cell::Container(_) if target == ScalarType::String => {
                    self.print(cell, row, settings, &mut scratch)
                        .map_err(|error| error.at_row(row))?;
                    Some(Scalar::String(&scratch))
                }
                Cell::Container(_) => None,
            };
            match result {
                Some(scalar) => builder.push(scalar),
                None if extraction.mode == Mode::Try => builder.push_null(),
                None => return Err(self.cast_error(cell, row, extraction, settings).at_row(row)),
            }
        }
        builder.finish()
    }

    fn print(
        &self,
        cell: Cell<'_>,
        row: usize,
        settings: &Settings,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        out.clear();
        match cell {
            Cell::Missing => Ok(()),
            Cell::Container(bytes) => write_json(out, self.names(row)?, bytes, &settings.zone),
            Cell::Scalar(scalar) => {
                let mut bytes = Vec::new();
                encode::scalar(&mut bytes, scalar);
                write_json(out, EMPTY_METADATA, &bytes, &settings.zone)
            }
        }
    }

    #[cold]
    fn cast_error(
        &self,
        cell: Cell<'_>,
        row: usize,
        extraction: &Extraction,
        settings: &Settings,
    ) -> Error {
        let mut text = Vec::new();
        match self.print(cell, row, settings, &mut text) {
            Err(error) => error,
            Ok(()) => Error::value(format!(
                "can't cast {} at {} to {}",
                abbreviate(&String::from_utf8_lossy(&text)),
                extraction.path,
                extraction.target
            )),
        }
    }

    /// A whole value keeps its row's metadata, even if it is a scalar.
    fn whole_values(&self, settings: &Settings) -> Result<ArrayRef> {
        let names = |row| self.names(row).unwrap_or(EMPTY_METADATA);
        let metadata_bytes = (0..self.rows).map(|row| names(row).len()).sum();
        let mut builder = VariantBuilder::with_capacity(
            self.rows,
            metadata_bytes,
            self.found.iter().map(|value| value.len()).sum(),
        );
        let mut sorter = (Document::new(DuplicateKeys::Error), Encoder::new(settings.key_order));
        for (row, bytes) in self.found.iter().enumerate() {
            if bytes.is_empty() {
                builder.push_null();
            } else {
                builder
                    .push_with(|metadata, value| {
                        copy_value(names(row), bytes, &mut sorter, metadata, value)
                    })
                    .map_err(|error| error.at_row(row))?;
            }
        }
        Ok(Arc::new(builder.finish()?))
    }

    fn variants(
        &self,
        typed: Option<&ScalarColumn>,
        settings: &Settings,
        mut wanted: impl FnMut(Cell<'_>) -> bool,
    ) -> Result<ArrayRef> {
        let mut builder = VariantBuilder::with_capacity(self.rows, 0, 0);
        let mut sorter = (Document::new(DuplicateKeys::Error), Encoder::new(settings.key_order));
        for row in 0..self.rows {
            let cell = self.cell(typed, row).map_err(|error| Error::from(error).at_row(row))?;
            if matches!(cell, Cell::Missing) || !wanted(cell) {
                builder.push_null();
                continue;
            }
            let written = builder.push_with(|metadata, value| match cell {
                Cell::Container(bytes) => {
                    copy_value(self.names(row)?, bytes, &mut sorter, metadata, value)
                }
                Cell::Scalar(scalar) => {
                    metadata.extend_from_slice(EMPTY_METADATA);
                    encode::scalar(value, scalar);
                    Ok(())
                }
                Cell::Missing => Ok(()),
            });
            written.map_err(|error| error.at_row(row))?;
        }
        Ok(Arc::new(builder.finish()?))
    }
}

/// A file may have either key order, so a row in which they can differ is sorted again.
#[inline]
fn copy_value(
    names: &[u8],
    bytes: &[u8],
    (document, encoder): &mut (Document, Encoder),
    metadata: &mut Vec<u8>,
    value: &mut Vec<u8>,
) -> Result<()> {
    if Metadata::new(names)?.orders_may_differ() {
        document.start_row();
        document.push_binary(names, bytes)?;
        document.write_metadata(metadata);
        encoder.write(document, Document::ROOT, value);
    } else {
        metadata.extend_from_slice(names);
        value.extend_from_slice(encoded(bytes)?);
    }
    Ok(())
}

/// Adds a missing value, or one of the commonest that need no cast. Returns false for any other.
#[inline(always)]
fn push_unchanged(builder: &mut ScalarBuilder, bytes: &[u8], target: ScalarType) -> bool {
    match target {
        _ if bytes.is_empty() => builder.push_null(),
        ScalarType::Int64 if let Some(value) = peek::integer(bytes) => {
            builder.push(Scalar::Int { value, bytes: 8 })
        }
        ScalarType::String if let Some(text) = peek::short_ascii(bytes) => {
            builder.push(Scalar::String(text))
        }
        ScalarType::Boolean if let Some(value) = peek::boolean(bytes) => {
            builder.push(Scalar::Boolean(value))
        }
        _ => return false,
    }
    true
}
