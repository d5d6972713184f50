//! Takes rows of bound arrays apart into the leaves of a file.

use std::borrow::Cow;
use std::sync::Arc;

use varve_variant::input::Input;
use varve_variant::shred::Packed;

use super::levels::{LeafBatch, Levels};
use crate::bind::{Bound, Data};
use crate::literal::describe;
use crate::schema::Kind;
use crate::{Error, Result};

/// Some rows, split into their leaf and Variant columns in the file's order.
#[derive(Debug)]
pub struct Flat {
    /// Each row's number in its batch.
    pub rows: Vec<usize>,
    pub flat_columns: Vec<FlatColumn>,
}

#[derive(Debug)]
pub enum FlatColumn {
    Leaf(LeafBatch),
    /// A Variant column stays whole here, because its leaves depend on the shredding, which may not
    /// be chosen yet.
    Variant(VariantRows),
}

#[derive(Debug)]
pub struct VariantRows {
    pub levels: Levels,
    pub input: Arc<Input>,
    /// Each slot's index in `input`.
    pub indexes: Vec<usize>,
    pub nullable: bool,
}

impl Flat {
    pub fn new(columns: &[Bound<'_>], rows: Vec<usize>) -> Result<Self> {
        let levels = Levels::of_rows(rows.len());
        let mut flat_columns = Vec::new();
        for column in columns {
            flatten(column, &levels, &rows, &mut flat_columns)
                .map_err(|error| error.in_column(&column.name, |row| rows[row]))?;
        }
        Ok(Self { rows, flat_columns })
    }

    /// The rows' numbers, and each Variant column.
    pub fn variants(&mut self) -> (&[usize], impl Iterator<Item = &mut VariantRows>) {
        let variants = self.flat_columns.iter_mut().filter_map(|flat_column| match flat_column {
            FlatColumn::Variant(variant) => Some(variant),
            FlatColumn::Leaf(_) => None,
        });
        (&self.rows, variants)
    }
}

/// `indexes` has each slot's index in the column's array.
fn flatten(
    bound: &Bound<'_>,
    levels: &Levels,
    indexes: &[usize],
    out: &mut Vec<FlatColumn>,
) -> Result<()> {
    if !bound.column.is_stored() {
        return Ok(());
    }
    let (levels, indexes) = if bound.column.nullable {
        let slots: Vec<u32> = (0..indexes.len() as u32)
            .filter(|slot| bound.is_valid(indexes[*slot as usize]))
            .collect();
        (
            Cow::Owned(levels.optional(&slots)),
            Cow::Owned(slots.iter().map(|slot| indexes[*slot as usize]).collect()),
        )
    } else if let Some(slot) = indexes.iter().position(|index| !bound.is_valid(*index)) {
        return Err(Error::row(
            &bound.name,
            levels.row_of(slot),
            "the column is required, and the value is null",
        ));
    } else {
        (Cow::Borrowed(levels), Cow::Borrowed(indexes))
    };
    match (&bound.data, &bound.column.kind) {
        (Data::Leaf(column), Kind::Leaf(leaf)) => {
            let mut values = Packed {
                data: Vec::with_capacity(indexes.len() * leaf.width().unwrap_or(16)),
                count: 0,
            };
            if let Some(slot) =
                indexes.iter().position(|index| !leaf.try_pack(column.value(*index), &mut values))
            {
                let value = describe(column.value(indexes[slot]));
                return Err(Error::row(
                    &bound.name,
                    levels.row_of(slot),
                    format!("{value} doesn't fit the type {leaf}"),
                ));
            }
            out.push(FlatColumn::Leaf(levels.required_leaf(values)));
        }
        (Data::Struct(fields), _) => {
            fields.iter().try_for_each(|field| flatten(field, &levels, &indexes, out))?
        }
        (Data::Repeated(list, children), _) => {
            let elements: Vec<usize> =
                indexes.iter().flat_map(|index| list.range(*index)).collect();
            if i32::try_from(elements.len()).is_err() {
                return Err(varve_variant::Error::BatchTooLarge.into());
            }
            let levels = levels.repeated(
                &indexes.iter().map(|index| list.range(*index).len() as u32).collect::<Vec<_>>(),
            );
            children.iter().try_for_each(|child| flatten(child, &levels, &elements, out))?;
        }
        (Data::Variant(input), _) => {
            out.push(FlatColumn::Variant(VariantRows {
                levels: levels.into_owned(),
                input: input.clone(),
                indexes: indexes.into_owned(),
                nullable: bound.column.nullable,
            }));
        }
        _ => {}
    }
    Ok(())
}
