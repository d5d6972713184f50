//! Loads Arrow's structs, lists, maps and primitives into a document, each with its own type.

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::buffer::NullBuffer;
use arrow::compute::cast;
use arrow::datatypes::{DataType, Field};

use super::VariantColumn;
use crate::binary::utf8;
use crate::column::{ByteColumn, ListColumn, ScalarColumn, is_uuid, is_variant};
use crate::document::{Document, Kind};
use crate::{Decimal, Error, Malformed, Result, Scalar, ScalarType};

#[derive(Debug)]
enum Nesting {
    Null,
    Scalar(ScalarColumn),
    Variant(VariantColumn),
    Struct(Vec<(String, TypedColumn)>),
    List(ListColumn, Box<TypedColumn>),
    Map(ListColumn, ByteColumn, Box<TypedColumn>),
}

/// Typed Arrow data as Variant values: structs and maps become objects, and lists arrays.
#[derive(Debug)]
pub struct TypedColumn {
    nesting: Nesting,
    nulls: Option<NullBuffer>,
}

impl TypedColumn {
    pub fn new(field: &Field, array: &ArrayRef) -> Result<Self> {
        let nesting = match (array.data_type(), ListColumn::new(array)) {
            (DataType::Null, _) => Nesting::Null,
            (data_type, _) if is_variant(data_type) => Nesting::Variant(VariantColumn::new(array)?),
            (DataType::Dictionary(_, values), _) if values.is_nested() => {
                return Self::new(field, &cast(array, values)?);
            }
            (DataType::Struct(fields), _) => {
                let columns = fields.iter().zip(array.as_struct().columns());
                let named = columns
                    .map(|(field, column)| Ok((field.name().clone(), Self::new(field, column)?)));
                Nesting::Struct(named.collect::<Result<_>>()?)
            }
            (DataType::Map(..), Some(entries)) => {
                let map = array.as_map();
                if ScalarType::from_arrow(map.key_type(), false) != Some(ScalarType::String) {
                    return Err(Error::argument(format!(
                        "map {:?} has keys of type {}, and a Variant object needs strings",
                        field.name(),
                        map.key_type()
                    )));
                }
                let values = Self::new(&map.entries().fields()[1], map.values())?;
                Nesting::Map(entries, ByteColumn::new(map.keys())?, Box::new(values))
            }
            (_, Some(list)) => {
                let elements = Self::new(&list.field, &list.elements)?;
                Nesting::List(list, Box::new(elements))
            }
            _ => Nesting::Scalar(ScalarColumn::new(array, is_uuid(field))?),
        };
        Ok(Self { nesting, nulls: array.logical_nulls() })
    }

    /// Adds a row to the document. A null inside it becomes a Variant null.
    pub fn push(&self, row: usize, document: &mut Document) -> Result<()> {
        if self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
            return document.push(Scalar::Null);
        }
        match &self.nesting {
            Nesting::Null => return document.push(Scalar::Null),
            Nesting::Scalar(column) => return document.push(checked(column.value(row))?),
            Nesting::Variant(column) => {
                let (metadata, value) = column.row(row)?;
                return document.push_binary(metadata, value);
            }
            Nesting::Struct(fields) => {
                document.open(Kind::Object)?;
                for (name, column) in fields {
                    document.key(name.as_bytes());
                    column.push(row, document)?;
                }
            }
            Nesting::List(list, elements) => {
                document.open(Kind::Array)?;
                list.range(row).try_for_each(|element| elements.push(element, document))?;
            }
            Nesting::Map(entries, keys, values) => {
                document.open(Kind::Object)?;
                for entry in entries.range(row) {
                    document.key(utf8(
                        keys.get(entry).ok_or_else(|| Error::value("a map has a null key"))?,
                    )?);
                    values.push(entry, document)?;
                }
            }
        }
        document.close()
    }

    /// Estimates the bytes that a row takes.
    pub fn size(&self, row: usize) -> usize {
        match &self.nesting {
            Nesting::Null => 1,
            Nesting::Scalar(column) => match column.get(row) {
                Some(Scalar::String(bytes) | Scalar::Binary(bytes)) => bytes.len() + 4,
                _ => 8,
            },
            Nesting::Variant(column) => {
                column.row(row).map_or(0, |(metadata, value)| metadata.len() + value.len())
            }
            Nesting::Struct(fields) => {
                fields.iter().map(|(name, column)| name.len() + column.size(row)).sum()
            }
            Nesting::List(list, elements) => {
                list.range(row).map(|element| elements.size(element)).sum()
            }
            Nesting::Map(entries, keys, values) => {
                entries.range(row).map(|entry| keys.value(entry).len() + values.size(entry)).sum()
            }
        }
    }
}

#[inline(always)]
fn checked(scalar: Scalar<'_>) -> Result<Scalar<'_>, Malformed> {
    match scalar {
        Scalar::String(text) => utf8(text).map(Scalar::String),
        Scalar::Decimal { value, .. } if !Decimal::fits(value.unscaled, Decimal::MAX_DIGITS) => {
            Err(Malformed::Decimal)
        }
        _ => Ok(scalar),
    }
}
