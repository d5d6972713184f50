//! Gives bound arrays the Arrow types of their columns.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, ListArray, MapArray, StructArray, UInt64Array, new_null_array,
};
use arrow::buffer::OffsetBuffer;
use arrow::compute::take;
use arrow::datatypes::{Field, Fields};
use varve_variant::cast::ScalarBuilder;
use varve_variant::column::{ListColumn, ScalarColumn};
use varve_variant::input::{RowLoader, encode};
use varve_variant::{Scalar, ScalarType};

use super::{Bound, Data};
use crate::literal::describe;
use crate::schema::{Column, Kind, LeafType};
use crate::{Error, Result};

impl Bound<'_> {
    /// Returns the values as an array of the type that [`Column::to_field`] gives.
    pub fn conform(&self, loader: &mut RowLoader) -> Result<ArrayRef> {
        let converted = match (&self.data, &self.column.kind) {
            (Data::Leaf(_), Kind::Leaf(leaf)) => conform_leaf(leaf, &self.array),
            (Data::Variant(input), _) => encode(input, loader, false)
                .map(|array| Arc::new(array) as ArrayRef)
                .map_err(Error::from),
            (Data::Struct(fields), _) => {
                let (fields, arrays) = conform_all(fields, loader)?;
                Ok(Arc::new(StructArray::try_new_with_length(
                    fields,
                    arrays,
                    self.nulls.clone(),
                    self.array.len(),
                )?) as ArrayRef)
            }
            (Data::Repeated(list, children), _) => self.conform_repeated(list, children, loader),
            _ => Ok(new_null_array(self.column.to_field().data_type(), self.array.len())),
        };
        converted.map_err(|error| error.in_column(&self.name, |row| row))
    }

    fn conform_repeated(
        &self,
        list: &ListColumn,
        children: &[Bound<'_>],
        loader: &mut RowLoader,
    ) -> Result<ArrayRef> {
        let (fields, mut arrays) = conform_all(children, loader)?;
        let ranges = || {
            (0..self.array.len()).map(|row| if self.is_valid(row) { list.range(row) } else { 0..0 })
        };
        let offsets = OffsetBuffer::try_from_lengths(ranges().map(|range| range.len()))
            .map_err(|_| varve_variant::Error::BatchTooLarge)?;
        if !ranges().flatten().eq(0..list.elements.len()) {
            let used = UInt64Array::from_iter_values(ranges().flatten().map(|at| at as u64));
            arrays =
                arrays.iter().map(|array| take(array, &used, None)).collect::<Result<_, _>>()?;
        }
        if self.column.kind == Kind::List {
            return Ok(Arc::new(ListArray::try_new(
                fields[0].clone(),
                offsets,
                arrays.remove(0),
                self.nulls.clone(),
            )?));
        }
        let fields = Fields::from(vec![
            Arc::new((*fields[0]).clone().with_nullable(false)),
            fields[1].clone(),
        ]);
        let entries = Arc::new(Field::new_struct("entries", fields.clone(), false));
        Ok(Arc::new(MapArray::try_new(
            entries,
            offsets,
            StructArray::try_new(fields, arrays, None)?,
            self.nulls.clone(),
            false,
        )?))
    }
}

fn conform_all(bound: &[Bound<'_>], loader: &mut RowLoader) -> Result<(Fields, Vec<ArrayRef>)> {
    let arrays = bound.iter().map(|child| child.conform(loader)).collect::<Result<Vec<_>>>()?;
    let fields = bound
        .iter()
        .zip(&arrays)
        .map(|(child, array)| Field::new(&child.column.name, array.data_type().clone(), true));
    Ok((fields.collect(), arrays))
}

/// Converts an array of scalars, or fails at the first value that would change.
pub fn conform_leaf(leaf: &LeafType, array: &ArrayRef) -> Result<ArrayRef> {
    if *array.data_type() == leaf.to_arrow() {
        return Ok(array.clone());
    }
    let values = ScalarColumn::new(array, leaf.scalar_type() == ScalarType::Uuid)?;
    build(leaf, (0..array.len()).map(|row| values.get(row).unwrap_or(Scalar::Null)))
}

/// A column with one value in every row.
pub fn constant(column: &Column, value: Scalar<'_>, rows: usize) -> Result<ArrayRef> {
    match &column.kind {
        _ if value == Scalar::Null => Ok(new_null_array(column.to_field().data_type(), rows)),
        Kind::Leaf(leaf) => build(leaf, std::iter::repeat_n(value, rows))
            .map_err(|error| error.in_column(&column.name, |row| row)),
        _ => Err(Error::Argument(format!(
            "column {} is not a scalar, so its only constant is null",
            column.name
        ))),
    }
}

fn build<'a>(
    leaf: &LeafType,
    values: impl ExactSizeIterator<Item = Scalar<'a>>,
) -> Result<ArrayRef> {
    let mut builder = ScalarBuilder::new(leaf.scalar_type(), values.len());
    for (row, value) in values.enumerate() {
        let misfit = || {
            varve_variant::Error::value(format!("{} doesn't fit the type {leaf}", describe(value)))
                .at_row(row)
        };
        builder.push(if value == Scalar::Null {
            value
        } else {
            leaf.convert(value).ok_or_else(misfit)?
        });
    }
    leaf.narrow(builder.finish()?)
}
