//! Follows paths through a shredded column that is already in Arrow.

use std::sync::Arc;
use std::time::Instant;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, StructArray, UInt64Array};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::compute::take;
use arrow::datatypes::Field;

use super::{Counters, Extraction, Mode, Node, Settings, Target, view_of};
use crate::Result;
use crate::column::{ByteColumn, ListColumn, METADATA, TYPED_VALUE, VALUE, child_of};
use crate::path::Step;
use crate::shred::rebuild_values;

/// Runs extractions on a Variant column, shredded or not.
pub fn extract(
    column: &ArrayRef,
    extractions: &[&Extraction],
    settings: &Settings,
    counters: &mut Counters,
) -> Result<Vec<ArrayRef>> {
    let root = as_group(column)?;
    let metadata = child_of(root, METADATA)?.as_ref().map(ByteColumn::new).transpose()?;
    extract_from(root, metadata.as_ref(), extractions, settings, counters)
}

/// Runs extractions on a Variant's top-level group, or on the group of a shredded array's elements.
pub(super) fn extract_from(
    root: &StructArray,
    metadata: Option<&ByteColumn>,
    extractions: &[&Extraction],
    settings: &Settings,
    counters: &mut Counters,
) -> Result<Vec<ArrayRef>> {
    let mut results = vec![None; extractions.len()];
    let mut groups: Vec<(&[Step], bool, StructArray, Vec<usize>)> = Vec::new();
    for (index, extraction) in extractions.iter().enumerate() {
        let (node, depth) = descend(root, &extraction.path.0)?;
        let (prefix, rest) = extraction.path.0.split_at(depth);
        if rest.is_empty() {
            results[index] = match &extraction.target {
                _ if extraction.is_own_presence() => Some(Arc::new(BooleanArray::new(
                    BooleanBuffer::new_set(root.len()),
                    root.nulls().cloned(),
                )) as ArrayRef),
                Target::Nested(nested) => {
                    nested.take_from(&node, metadata, extraction, settings, counters)?
                }
                Target::NewSchema(seen) => {
                    let new_rows = NullBuffer::from(seen.lock().add_shredded(&node, metadata)?);
                    let (fields, columns, nulls) = node.clone().into_parts();
                    let new_rows = StructArray::try_new(
                        fields,
                        columns,
                        NullBuffer::union(nulls.as_ref(), Some(&new_rows)),
                    )?;
                    let values = rebuild(&new_rows, metadata, prefix, counters)?;
                    let node = Node { rows: root.len(), typed: None, metadata };
                    node.extract(
                        view_of(Some(&values))?.as_ref(),
                        &[(&Extraction::WHOLE, &[])],
                        settings,
                        counters,
                    )?
                    .pop()
                }
                _ => None,
            };
            if results[index].is_some() {
                continue;
            }
        }
        let rebuilds = rest.is_empty() && needs_rebuild(&node, extraction);
        match groups.iter_mut().find(|group| (group.0, group.1) == (prefix, rebuilds)) {
            Some(group) => group.3.push(index),
            None => groups.push((prefix, rebuilds, node, vec![index])),
        }
    }
    for (prefix, rebuilds, node, members) in groups {
        let requests: Vec<_> = members
            .iter()
            .map(|index| (extractions[*index], &extractions[*index].path.0[prefix.len()..]))
            .collect();
        let mut uncounted = Counters::default();
        let (typed, values) = if rebuilds {
            (None, Some(rebuild(&node, metadata, prefix, counters)?))
        } else {
            let typed =
                child_of(&node, TYPED_VALUE)?.filter(|typed| !typed.data_type().is_nested());
            (typed, child_of(&node, VALUE)?)
        };
        let columns = Node { rows: root.len(), typed: typed.as_ref(), metadata }.extract(
            view_of(values.as_ref())?.as_ref(),
            &requests,
            settings,
            if rebuilds { &mut uncounted } else { counters },
        )?;
        members.into_iter().zip(columns).for_each(|(index, column)| results[index] = Some(column));
    }
    Ok(results.into_iter().flatten().collect())
}

/// Rebuilds Variant bytes for the shredded node that `steps` lead to.
fn rebuild(
    node: &StructArray,
    metadata: Option<&ByteColumn>,
    steps: &[Step],
    counters: &mut Counters,
) -> Result<ArrayRef> {
    let started = Instant::now();
    let values = rebuild_values(node, metadata, !matches!(steps.last(), Some(Step::Key(_))))?;
    if node.column_by_name(TYPED_VALUE).is_some() {
        counters.rows_rebuilt += (values.len() - values.null_count()) as u64;
        counters.rebuild_nanos += started.elapsed().as_nanos() as u64;
    }
    Ok(Arc::new(values))
}

/// Returns the shredded node at a path, with the column's metadata, or `None` if the path isn't
/// shredded.
pub fn shredded_subtree(column: &ArrayRef, path: &[Step]) -> Result<Option<StructArray>> {
    let root = as_group(column)?;
    let (node, depth) = descend(root, path)?;
    if depth < path.len() {
        return Ok(None);
    }
    let parts = [
        (VALUE, child_of(&node, VALUE)?),
        (METADATA, child_of(root, METADATA)?),
        (TYPED_VALUE, child_of(&node, TYPED_VALUE)?),
    ];
    let (fields, columns): (Vec<_>, Vec<_>) = parts
        .into_iter()
        .filter_map(|(name, part)| {
            part.map(|part| (Field::new(name, part.data_type().clone(), true), part))
        })
        .unzip();
    let present = |row| {
        node.is_valid(row)
            && (!matches!(path.last(), Some(Step::Key(_)))
                || [VALUE, TYPED_VALUE]
                    .into_iter()
                    .any(|name| node.column_by_name(name).is_some_and(|part| part.is_valid(row))))
    };
    let nulls = (0..node.len()).map(present).collect();
    Ok(Some(StructArray::try_new(fields.into(), columns, Some(nulls))?))
}

fn needs_rebuild(node: &StructArray, extraction: &Extraction) -> bool {
    let holds_containers =
        node.column_by_name(TYPED_VALUE).is_some_and(|typed| typed.data_type().is_nested());
    extraction.takes_value()
        || extraction.mode == Mode::Present
        || (holds_containers && extraction.reads_containers())
}

/// Follows the path as far as it is shredded, and returns the node reached and the number of steps
/// taken.
///
/// An object or an array is never in `value` when `typed_value` has its shape, so the `value`
/// columns on the way don't matter.
fn descend(root: &StructArray, path: &[Step]) -> Result<(StructArray, usize)> {
    let mut node = root.clone();
    for (depth, step) in path.iter().enumerate() {
        let child = match (step, child_of(&node, TYPED_VALUE)?) {
            (Step::Key(key), Some(typed)) => {
                typed.as_struct_opt().map(|object| child_of(object, key)).transpose()?.flatten()
            }
            (Step::Index(index), Some(typed)) => {
                ListColumn::new(&typed).map(|list| element(&typed, &list, *index)).transpose()?
            }
            _ => None,
        };
        match child.as_ref().and_then(|child| child.as_struct_opt()) {
            Some(child) => node = child.clone(),
            None => return Ok((node, depth)),
        }
    }
    Ok((node, path.len()))
}

fn element(lists: &ArrayRef, list: &ListColumn, index: usize) -> Result<ArrayRef> {
    let position =
        |row| list.range(row).nth(index).filter(|_| lists.is_valid(row)).map(|at| at as u64);
    Ok(take(&list.elements, &(0..lists.len()).map(position).collect::<UInt64Array>(), None)?)
}

/// Checks that a column is a Variant's group. The reader leaves out the parts that it doesn't need,
/// so the group may lack its metadata.
fn as_group(column: &ArrayRef) -> Result<&StructArray> {
    let is_part =
        |field: &Arc<Field>| [METADATA, VALUE, TYPED_VALUE].contains(&field.name().as_str());
    let group = column.as_struct_opt().filter(|group| group.fields().iter().all(is_part));
    group.map_or_else(|| crate::column::as_variant_struct(column), Ok)
}
