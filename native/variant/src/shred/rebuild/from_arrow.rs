//! Makes a dense column of shredded Arrow arrays, which have a slot even where they are null.

use arrow::array::{Array, ArrayRef, AsArray, StructArray};
use arrow::buffer::{BooleanBuffer, NullBuffer};

use super::{DenseColumn, DenseGroup, DenseTyped, Positions, leaf_type};
use crate::column::{ByteColumn, ListColumn, ScalarColumn, TYPED_VALUE, VALUE};
use crate::{Error, Result};

impl DenseColumn {
    /// `required` is as for [`super::rebuild_values`].
    pub fn from_arrow(group: &StructArray, required: bool) -> Result<Self> {
        let rows: Vec<u32> = (0..index(group.len())?).collect();
        let all = || BooleanBuffer::new_set(rows.len());
        let valid = || group.nulls().map_or_else(all, |nulls| nulls.inner().clone());
        Ok(Self::new(dense_group(group, &rows)?, rows.len(), required.then(valid)))
    }
}

fn index(number: usize) -> Result<u32> {
    Ok(i32::try_from(number).map_err(|_| Error::BatchTooLarge)? as u32)
}

/// `slots` has the indexes in `group` of its parent's slots.
fn dense_group(group: &StructArray, slots: &[u32]) -> Result<DenseGroup> {
    let valid = |part: &ArrayRef| -> (Positions, Vec<u32>) {
        match NullBuffer::union(group.nulls(), part.logical_nulls().as_ref()) {
            None => (Positions::First(slots.len()), slots.to_vec()),
            Some(nulls) if nulls.null_count() == nulls.len() => (Positions::First(0), Vec::new()),
            Some(nulls) => {
                let numbered = (0..).zip(slots.iter().copied());
                let (own, indexes) =
                    numbered.filter(|(_, slot)| nulls.is_valid(*slot as usize)).unzip();
                (Positions::List(own), indexes)
            }
        }
    };
    let value = group.column_by_name(VALUE).map(|value| {
        let (own, indexes) = valid(value);
        ByteColumn::new(value).map(|column| (own, column.select(&indexes)))
    });
    let typed = group.column_by_name(TYPED_VALUE).map(|typed| {
        let (own, indexes) = valid(typed);
        dense_typed(typed, &indexes).map(|typed| (own, typed))
    });
    Ok(DenseGroup::new(value.transpose()?, typed.transpose()?))
}

fn dense_typed(array: &ArrayRef, indexes: &[u32]) -> Result<DenseTyped> {
    let child = |group: &ArrayRef, slots: &[u32]| {
        let not_a_group = || Error::argument("a shredded field or element is not a group");
        dense_group(group.as_struct_opt().ok_or_else(not_a_group)?, slots)
    };
    if let Some(object) = array.as_struct_opt() {
        let fields = object.fields().iter().zip(object.columns());
        let fields =
            fields.map(|(field, group)| Ok((field.name().as_str(), child(group, indexes)?)));
        return Ok(DenseTyped::objects(fields.collect::<Result<_>>()?));
    }
    if let Some(list) = ListColumn::new(array) {
        let (mut offsets, mut elements) = (vec![0], Vec::new());
        for range in indexes.iter().map(|array| list.range(*array as usize)) {
            offsets.push(index(elements.len() + range.len())?);
            elements.extend(index(range.start)?..index(range.end)?);
        }
        return Ok(DenseTyped::arrays(offsets, child(&list.elements, &elements)?));
    }
    leaf_type(array.data_type())?;
    Ok(DenseTyped::scalars(ScalarColumn::new(array, true)?.select(indexes)))
}
