//! Finds the chunks of Varve 0.1.0 and 0.2.0 that are valid Parquet, and that the vectorized readers
//! of Spark and Paimon can fail on or misread.

use std::collections::BTreeSet;

use parquet::basic::Encoding;

use super::file::{Chunk, File, FileNode, Pages, Structure};
use crate::panics::without_panics;
use crate::{Error, Result};

const FAULTY_WRITERS: [&str; 2] = ["varve version 0.1.0 ", "varve version 0.2.0 "];

/// The dotted names of the leaves that have such a chunk. The footer rules out most chunks, and
/// only the others' indexes and pages are read.
pub fn misread_leaves(file: &File) -> Result<Vec<String>> {
    let footer = file.footer.metadata.file_metadata();
    let created_by = footer.created_by().unwrap_or_default();
    if !FAULTY_WRITERS.iter().any(|writer| created_by.starts_with(writer)) {
        return Ok(Vec::new());
    }
    let mut names = Vec::new();
    for (leaf, column) in footer.schema_descr().columns().iter().enumerate() {
        for group in 0..file.footer.metadata.num_row_groups() {
            let chunk = file.chunk(group, leaf);
            match without_panics(|| {
                Ok(has_late_dictionary(chunk)? || has_split_deltas(file, chunk)?)
            }) {
                Ok(true) => {
                    names.push(column.path().string());
                    break;
                }
                // A malformed chunk is reported later, when that column's rows are read.
                Ok(false)
                | Err(
                    Error::MalformedOrUnsupported(_)
                    | Error::ChecksumFailure(_)
                    | Error::Parquet(_),
                ) => {}
                Err(error) => return Err(error),
            }
        }
    }
    Ok(names)
}

/// Whether a list's dictionary pages follow a PLAIN page. The readers then keep too little room for
/// the indexes of a batch that has both. Outside a list, they need no more than one for each row.
fn has_late_dictionary(chunk: Chunk<'_>) -> Result<bool> {
    if chunk.metadata.column_descr().max_rep_level() == 0
        || chunk.dictionary_bytes().is_empty()
        || chunk.has_only_keys()
    {
        return Ok(false);
    }
    let first = Pages::new(chunk, None).next()?;
    Ok(first.is_some_and(|page| page.encoding == Encoding::PLAIN))
}

/// Whether a reader may skip into a DELTA_BINARY_PACKED page and ask for zero values on the way,
/// after which it gives each row the value of another.
///
/// Spark does so, as does Paimon before 2.1, when a filter on an ordinary column skips to the start
/// of one of that column's pages. Iceberg's readers skip no pages.
fn has_split_deltas(file: &File, chunk: Chunk<'_>) -> Result<bool> {
    let footer = file.footer.metadata.file_metadata();
    let mut entries = footer.key_value_metadata().into_iter().flatten();
    if !chunk.metadata.encodings().any(|encoding| encoding == Encoding::DELTA_BINARY_PACKED)
        || entries.any(|entry| entry.key == "iceberg.schema")
    {
        return Ok(false);
    }
    let Some(locations) = chunk.pages()? else {
        return Ok(false);
    };
    let mut starts = BTreeSet::new();
    for column in &file.footer.columns {
        add_page_starts(file, chunk.group, column, &mut starts)?;
    }
    let mut pages = Pages::new(chunk, Some(&locations));
    for rows in chunk.page_rows(&locations) {
        if starts.range(rows.start + 1..rows.end).next().is_none() {
            pages.skip();
        } else if pages.next()?.is_some_and(|page| page.encoding == Encoding::DELTA_BINARY_PACKED) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Adds the first row of each page of the leaves that stock can filter by.
fn add_page_starts(
    file: &File,
    group: usize,
    node: &FileNode,
    starts: &mut BTreeSet<u32>,
) -> Result<()> {
    match &node.structure {
        Structure::Leaf(leaf) => {
            let pages = file.chunk(group, leaf.index).pages()?.unwrap_or_default();
            starts.extend(pages.iter().map(|page| page.first_row_index as u32));
            Ok(())
        }
        Structure::Struct(fields) if !node.is_variant() => {
            fields.iter().try_for_each(|field| add_page_starts(file, group, field, starts))
        }
        _ => Ok(()),
    }
}
