//! A view of lists or maps, in any of Arrow's layouts.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, UInt64Array};
use arrow::buffer::{OffsetBuffer, ScalarBuffer};
use arrow::compute::take;
use arrow::datatypes::{DataType, FieldRef};

use crate::{Error, Result};

#[derive(Debug, Clone)]
enum Bounds {
    Small(ScalarBuffer<i32>),
    Large(ScalarBuffer<i64>),
    SmallView(ScalarBuffer<i32>, ScalarBuffer<i32>),
    LargeView(ScalarBuffer<i64>, ScalarBuffer<i64>),
    Fixed(usize),
}

/// A list array of any layout, or a map as the list of its entries.
#[derive(Debug, Clone)]
pub struct ListColumn {
    bounds: Bounds,
    pub field: FieldRef,
    pub elements: ArrayRef,
}

impl ListColumn {
    pub fn new(array: &ArrayRef) -> Option<Self> {
        let (field, bounds, elements) = match array.data_type() {
            DataType::List(field) => {
                let list = array.as_list::<i32>();
                (field, Bounds::Small(list.offsets().inner().clone()), list.values().clone())
            }
            DataType::LargeList(field) => {
                let list = array.as_list::<i64>();
                (field, Bounds::Large(list.offsets().inner().clone()), list.values().clone())
            }
            DataType::ListView(field) => {
                let list = array.as_list_view::<i32>();
                (
                    field,
                    Bounds::SmallView(list.offsets().clone(), list.sizes().clone()),
                    list.values().clone(),
                )
            }
            DataType::LargeListView(field) => {
                let list = array.as_list_view::<i64>();
                (
                    field,
                    Bounds::LargeView(list.offsets().clone(), list.sizes().clone()),
                    list.values().clone(),
                )
            }
            DataType::FixedSizeList(field, size) => {
                (field, Bounds::Fixed(*size as usize), array.as_fixed_size_list().values().clone())
            }
            DataType::Map(field, _) => {
                let map = array.as_map();
                (
                    field,
                    Bounds::Small(map.offsets().inner().clone()),
                    Arc::new(map.entries().clone()) as ArrayRef,
                )
            }
            _ => return None,
        };
        Some(Self { bounds, field: field.clone(), elements })
    }

    /// Where a row's elements are in `elements`.
    #[inline]
    pub fn range(&self, row: usize) -> Range<usize> {
        match &self.bounds {
            Bounds::Small(offsets) => offsets[row] as usize..offsets[row + 1] as usize,
            Bounds::Large(offsets) => offsets[row] as usize..offsets[row + 1] as usize,
            Bounds::SmallView(starts, sizes) => {
                starts[row] as usize..starts[row] as usize + sizes[row] as usize
            }
            Bounds::LargeView(starts, sizes) => {
                starts[row] as usize..starts[row] as usize + sizes[row] as usize
            }
            Bounds::Fixed(size) => row * size..(row + 1) * size,
        }
    }

    /// Returns new offsets, and an array with only the elements of the rows of `lists` that are not
    /// null.
    pub fn flatten(&self, lists: &ArrayRef) -> Result<(OffsetBuffer<i32>, ArrayRef)> {
        let nulls = lists.nulls();
        let is_valid = |row: usize| nulls.is_none_or(|nulls| nulls.is_valid(row));
        let ranges = (0..lists.len()).map(|row| if is_valid(row) { self.range(row) } else { 0..0 });
        let offsets =
            OffsetBuffer::<i32>::try_from_lengths(ranges.clone().map(|range| range.len()))
                .map_err(|_| Error::BatchTooLarge)?;
        let start = ranges.clone().find(|range| !range.is_empty()).map_or(0, |range| range.start);
        let is_in_place = |(range, offset): (Range<usize>, &i32)| {
            range.is_empty() || range.start == start + *offset as usize
        };
        let elements = if ranges.clone().zip(offsets.iter()).all(is_in_place) {
            self.elements.slice(start, offsets[lists.len()] as usize)
        } else {
            take(
                &self.elements,
                &ranges.flatten().map(|at| at as u64).collect::<UInt64Array>(),
                None,
            )?
        };
        Ok((offsets, elements))
    }
}

/// Returns, for each element of a list array, the row that it belongs to.
pub fn rows_of_elements(offsets: &[i32]) -> Vec<u32> {
    let mut rows = Vec::with_capacity(offsets.last().map_or(0, |last| *last as usize));
    for (row, end) in offsets.iter().skip(1).enumerate() {
        rows.resize(*end as usize, row as u32);
    }
    rows
}
