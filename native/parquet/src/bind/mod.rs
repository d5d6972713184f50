//! Matches Arrow arrays to the schema's columns.
//!
//! A [`Bound`] pairs each column with its array, checks that their types are compatible, and fills
//! in missing columns. The writer reads rows straight from it. `conform` converts it to an array of
//! the column's own Arrow type.

mod conform;

use std::collections::HashMap;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, StructArray, new_null_array};
use arrow::buffer::NullBuffer;
use arrow::compute::{cast, nullif};
use arrow::datatypes::{DataType, Field};
pub use conform::conform_leaf;
use conform::constant;
use varve_variant::column::{ListColumn, ScalarColumn, is_variant};
use varve_variant::input::{Input, InputKind};
use varve_variant::{Scalar, ScalarType};

use crate::schema::{Column, Kind, dotted};
use crate::{Error, Result};

/// A column with the array that has its values.
#[derive(Debug)]
pub struct Bound<'c> {
    pub column: &'c Column,
    /// The dotted name.
    pub name: String,
    pub array: ArrayRef,
    pub nulls: Option<NullBuffer>,
    pub data: Data<'c>,
}

#[derive(Debug)]
pub enum Data<'c> {
    Unknown,
    Leaf(ScalarColumn),
    Struct(Vec<Bound<'c>>),
    /// A list with its element, or a map with its key and value.
    Repeated(ListColumn, Vec<Bound<'c>>),
    Variant(Arc<Input>),
}

/// Where the arrays come from.
#[derive(Debug, Clone, Copy)]
pub enum Origin<'a> {
    /// A batch to write, with the input kind of each Variant column. Every array must match a
    /// column, or data would be lost.
    Write(&'a HashMap<String, InputKind>),
    /// A batch to answer a request from.
    Batch,
    /// A file, in which columns are matched by their `file_names`.
    File,
}

impl<'c> Bound<'c> {
    pub fn all(
        columns: &'c [Column],
        arrays: &StructArray,
        parent: &str,
        origin: Origin<'_>,
    ) -> Result<Vec<Self>> {
        let by_name: HashMap<&str, usize> = arrays
            .fields()
            .iter()
            .enumerate()
            .map(|(index, field)| (field.name().as_str(), index))
            .collect();
        let mut used = vec![false; arrays.num_columns()];
        let mut bound = Vec::new();
        for column in columns {
            let name = match (origin, &column.file_names) {
                (Origin::File, Some(names)) => names.first(),
                _ => Some(&column.name),
            };
            let index = name.and_then(|name| by_name.get(name.as_str())).copied();
            index.inspect(|index| used[*index] = true);
            let found = index.map(|index| (&*arrays.fields()[index], arrays.column(index)));
            bound.push(Self::new(column, found, arrays.len(), arrays.nulls(), parent, origin)?);
        }
        match used.iter().position(|used| !used).filter(|_| matches!(origin, Origin::Write(_))) {
            None => Ok(bound),
            Some(extra) => Err(Error::Argument(format!(
                "the batch has a column {} that the schema doesn't, or has it twice; the schema has {}",
                dotted(parent, arrays.fields()[extra].name()),
                columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(", ")
            ))),
        }
    }

    /// `found` is `None` where the arrays lack the column.
    pub fn new(
        column: &'c Column,
        found: Option<(&Field, &ArrayRef)>,
        rows: usize,
        parent_nulls: Option<&NullBuffer>,
        parent: &str,
        origin: Origin<'_>,
    ) -> Result<Self> {
        let name = dotted(parent, &column.name);
        let own_field = column.to_field();
        let given = column.constant.as_ref().filter(|_| !matches!(origin, Origin::Write(_)));
        let (field, array) = match (given, found, &column.fallback) {
            (None, Some((field, array)), _) if *array.data_type() != DataType::Null => {
                (field, decode_nested(array)?)
            }
            (None, Some(_), _) => (&own_field, new_null_array(own_field.data_type(), rows)),
            (Some(literal), ..) | (None, None, Some(literal)) => {
                (&own_field, constant(column, literal.get(), rows)?)
            }
            (None, None, None) if column.nullable || !column.is_stored() => {
                (&own_field, constant(column, Scalar::Null, rows)?)
            }
            (None, None, None) => {
                return Err(Error::Argument(format!("the required column {name} is missing")));
            }
        };
        // Values under a null parent needn't be valid, so they are set to null.
        let array = match parent_nulls.filter(|nulls| nulls.null_count() > 0) {
            Some(nulls) if array.data_type() != &DataType::Null => {
                nullif(&array, &BooleanArray::new(!nulls.inner(), None))?
            }
            _ => array,
        };
        let is_own = std::ptr::eq(field, &own_field);
        let data =
            Self::data(column, field, &array, &name, if is_own { Origin::Batch } else { origin })
                .map_err(|error| match error {
                Error::Argument(_) => error,
                other => other.in_column(&name, |row| row),
            })?;
        Ok(Self { column, name, nulls: array.logical_nulls(), array, data })
    }

    fn data(
        column: &'c Column,
        field: &Field,
        array: &ArrayRef,
        name: &str,
        origin: Origin<'_>,
    ) -> Result<Data<'c>> {
        let mismatch = || {
            Error::Argument(format!(
                "column {name} is of type {}, and can't take Arrow's {}",
                String::from(column.kind.clone()),
                array.data_type()
            ))
        };
        let child = |index: usize, field: &Field, array: &ArrayRef| {
            Self::new(
                &column.children[index],
                Some((field, array)),
                array.len(),
                None,
                name,
                origin,
            )
        };
        Ok(match &column.kind {
            Kind::Unknown if array.logical_null_count() == array.len() => Data::Unknown,
            Kind::Unknown => return Err(mismatch()),
            Kind::Leaf(leaf) => {
                let uuid = leaf.scalar_type() == ScalarType::Uuid;
                // Files don't all say whether a timestamp is an instant.
                let either_zone = |from| {
                    matches!(
                        (origin, from, leaf.scalar_type()),
                        (Origin::File, ScalarType::Timestamp { .. }, ScalarType::Timestamp { .. })
                    )
                };
                ScalarType::from_arrow(array.data_type(), uuid)
                    .filter(|from| leaf.takes(*from) || either_zone(*from))
                    .ok_or_else(mismatch)?;
                Data::Leaf(ScalarColumn::new(array, uuid)?)
            }
            Kind::Struct => Data::Struct(Self::all(
                &column.children,
                array.as_struct_opt().ok_or_else(mismatch)?,
                name,
                origin,
            )?),
            Kind::List => {
                let list = ListColumn::new(array).ok_or_else(mismatch)?;
                let element = child(0, &list.field, &list.elements)?;
                Data::Repeated(list, vec![element])
            }
            Kind::Map => {
                let entries = ListColumn::new(array).ok_or_else(mismatch)?;
                let pair = entries
                    .elements
                    .as_struct_opt()
                    .filter(|pair| pair.num_columns() == 2)
                    .ok_or_else(mismatch)?;
                let children = (0..2)
                    .map(|index| child(index, &pair.fields()[index], pair.column(index)))
                    .collect::<Result<_>>()?;
                Data::Repeated(entries, children)
            }
            Kind::Variant => {
                let kind = input_kind(array.data_type(), name, origin)?;
                Data::Variant(Arc::new(Input::new(kind, field, array)?))
            }
        })
    }

    #[inline]
    pub fn is_valid(&self, row: usize) -> bool {
        self.nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row))
    }

    /// Estimates the bytes that a row takes.
    pub fn size(&self, row: usize) -> usize {
        match &self.data {
            _ if !self.is_valid(row) => 1,
            Data::Unknown => 0,
            Data::Leaf(values) => match values.value(row) {
                Scalar::String(bytes) | Scalar::Binary(bytes) => bytes.len() + 4,
                _ => 8,
            },
            Data::Struct(fields) => fields.iter().map(|field| field.size(row)).sum(),
            Data::Repeated(list, children) => list
                .range(row)
                .map(|at| children.iter().map(|child| child.size(at)).sum::<usize>())
                .sum(),
            Data::Variant(input) => input.size(row),
        }
    }
}

fn decode_nested(array: &ArrayRef) -> Result<ArrayRef> {
    Ok(match array.data_type() {
        DataType::Dictionary(_, values) if values.is_nested() => cast(array, values)?,
        DataType::RunEndEncoded(_, values) => cast(array, values.data_type())?,
        _ => array.clone(),
    })
}

fn input_kind(data_type: &DataType, name: &str, origin: Origin<'_>) -> Result<InputKind> {
    match origin {
        Origin::Write(inputs) if inputs.contains_key(name) => Ok(inputs[name]),
        _ if is_variant(data_type) => Ok(InputKind::Binary),
        Origin::Write(_)
            if ScalarType::from_arrow(data_type, false) == Some(ScalarType::String) =>
        {
            Err(Error::Argument(format!(
                "column {name} is a Variant and the batch has strings: say json({name:?}) to parse them, or typed({name:?}) to store them as strings"
            )))
        }
        Origin::Write(_) => Ok(InputKind::Typed),
        _ => Err(Error::Argument(format!(
            "column {name} is not laid out as a Variant: it is {data_type}"
        ))),
    }
}
