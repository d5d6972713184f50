use arrow::array::{Array, ArrayRef, AsArray};
use arrow::buffer::NullBuffer;
use arrow::compute::cast;
use arrow::datatypes::{DataType, Field};

use super::{ByteColumn, ListColumn, ScalarColumn, VariantColumn, is_uuid, is_variant};
use crate::document::{Document, Kind};
use crate::text::utf8;
use crate::{Decimal, Error, Malformed, Result, Scalar, ScalarType};

#[derive(Debug)]
enum Shape {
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
    shape: Shape,
    nulls: Option<NullBuffer>,
}

impl TypedColumn {
    pub fn new(field: &Field, array: &ArrayRef) -> Result<Self> {
        let shape = match (array.data_type(), ListColumn::new(array)) {
            (DataType::Null, _) => Shape::Null,
            (data_type, _) if is_variant(data_type) => Shape::Variant(VariantColumn::new(array)?),
            (DataType::Dictionary(_, values), _) if values.is_nested() => {
                return Self::new(field, &cast(array, values)?);
            }
            (DataType::Struct(fields), _) => {
                let columns = fields.iter().zip(array.as_struct().columns());
                let named = columns
                    .map(|(field, column)| Ok((field.name().clone(), Self::new(field, column)?)));
                Shape::Struct(named.collect::<Result<_>>()?)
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
                Shape::Map(entries, ByteColumn::new(map.keys())?, Box::new(values))
            }
            (_, Some(list)) => {
                let elements = Self::new(&list.field, &list.elements)?;
                Shape::List(list, Box::new(elements))
            }
            _ => Shape::Scalar(ScalarColumn::new(array, is_uuid(field))?),
        };
        Ok(Self { shape, nulls: array.logical_nulls() })
    }

    /// Adds a row to the document. A null inside it becomes a Variant null.
    pub fn push(&self, row: usize, document: &mut Document) -> Result<()> {
        if self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
            return document.push(Scalar::Null);
        }
        match &self.shape {
            Shape::Null => return document.push(Scalar::Null),
            Shape::Scalar(column) => return document.push(checked(column.value(row))?),
            Shape::Variant(column) => {
                let (metadata, value) = column.row(row)?;
                return document.push_binary(metadata, value);
            }
            Shape::Struct(fields) => {
                document.open(Kind::Object)?;
                for (name, column) in fields {
                    document.key(name.as_bytes());
                    column.push(row, document)?;
                }
            }
            Shape::List(list, elements) => {
                document.open(Kind::Array)?;
                list.range(row).try_for_each(|element| elements.push(element, document))?;
            }
            Shape::Map(entries, keys, values) => {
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

    /// About the bytes that a row takes.
    pub fn size(&self, row: usize) -> usize {
        match &self.shape {
            Shape::Null => 1,
            Shape::Scalar(column) => match column.get(row) {
                Some(Scalar::String(bytes) | Scalar::Binary(bytes)) => bytes.len() + 4,
                _ => 8,
            },
            Shape::Variant(column) => {
                column.row(row).map_or(0, |(metadata, value)| metadata.len() + value.len())
            }
            Shape::Struct(fields) => {
                fields.iter().map(|(name, column)| name.len() + column.size(row)).sum()
            }
            Shape::List(list, elements) => {
                list.range(row).map(|element| elements.size(element)).sum()
            }
            Shape::Map(entries, keys, values) => {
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
