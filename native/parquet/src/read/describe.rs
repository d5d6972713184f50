//! What a file's footer says about its columns. The Java record `FileLayout` documents it.

use std::collections::BTreeMap;

use parquet::basic::Compression;
use serde::Serialize;
use varve_variant::column::{METADATA, TYPED_VALUE, VALUE};
use varve_variant::path::{Path, Step};

use super::file::{File, FileNode, Source, Structure};
use super::misread::misread_leaves;
use super::request::FileScan;
use crate::Result;
use crate::panics::without_panics;
use crate::schema::{Column, dotted};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FileLayout {
    pub name: String,
    pub rows: i64,
    pub row_groups: usize,
    pub created_by: Option<String>,
    /// False if a chunk has a codec that isn't built in, such as Brotli or LZO.
    pub has_known_codecs: bool,
    pub was_cached: bool,
    pub footer: BTreeMap<String, String>,
    pub columns: Vec<Column>,
    pub paths: Vec<PathLayout>,
    pub misread_leaves: Vec<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PathLayout {
    pub column: String,
    pub id: Option<i32>,
    pub path: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub bytes: u64,
    pub total: u64,
    pub typed: Option<u64>,
    pub fallback: Option<u64>,
    pub has_bloom_filter: bool,
}

/// Describes a file from its footer. Summing up each shredded path takes time, as does looking for
/// leaves that stock misreads, so both are done only if `with_paths` is set.
pub fn describe(
    source: Box<dyn Source>,
    length: u64,
    scan: &FileScan,
    with_paths: bool,
) -> Result<FileLayout> {
    let file =
        without_panics(|| scan.open(source, length)).map_err(|error| error.at(&scan.name))?;
    let footer = file.footer.metadata.file_metadata();
    let entries = footer.key_value_metadata().into_iter().flatten();
    let mut chunks = file.footer.metadata.row_groups().iter().flat_map(|group| group.columns());
    let mut paths = Vec::new();
    file.footer
        .columns
        .iter()
        .filter(|_| with_paths)
        .for_each(|column| find_variants(&file, column, &column.name, &mut paths));
    let misread = if with_paths { misread_leaves(&file) } else { Ok(Vec::new()) };
    Ok(FileLayout {
        name: scan.name.clone(),
        rows: footer.num_rows(),
        row_groups: file.footer.metadata.num_row_groups(),
        created_by: footer.created_by().map(str::to_owned),
        was_cached: file.footer_was_cached,
        has_known_codecs: chunks
            .all(|chunk| !matches!(chunk.compression(), Compression::BROTLI(_) | Compression::LZO)),
        footer: entries
            .map(|entry| (entry.key.clone(), entry.value.clone().unwrap_or_default()))
            .collect(),
        columns: file.own_columns(),
        paths,
        misread_leaves: misread.map_err(|error| error.at(&scan.name))?,
    })
}

fn find_variants(file: &File, node: &FileNode, name: &str, paths: &mut Vec<PathLayout>) {
    match &node.structure {
        _ if node.is_variant() => add_paths(file, (name, node.id), node, &Path::default(), paths),
        Structure::List(element) => find_variants(file, element, &dotted(name, "element"), paths),
        Structure::Map(pair) => find_variants(file, pair, name, paths),
        _ => node
            .children()
            .iter()
            .for_each(|child| find_variants(file, child, &dotted(name, &child.name), paths)),
    }
}

fn add_paths(
    file: &File,
    column: (&str, Option<i32>),
    group: &FileNode,
    path: &Path,
    paths: &mut Vec<PathLayout>,
) {
    let chunks = |node: &FileNode| {
        let leaf = node.leaf().map(|leaf| leaf.index);
        (0..file.footer.metadata.num_row_groups())
            .filter_map(move |index| Some(file.chunk(index, leaf?)))
    };
    let present = |node: &FileNode| {
        chunks(node)
            .map(|chunk| {
                Some((chunk.metadata.num_values() as u64).saturating_sub(chunk.null_count()?))
            })
            .sum::<Option<u64>>()
    };
    let [metadata, value, typed] =
        [METADATA, VALUE, TYPED_VALUE].map(|name| group.field_named(name));
    let own =
        || [metadata, value, typed].into_iter().flatten().filter(|node| node.leaf().is_some());
    paths.push(PathLayout {
        column: column.0.to_owned(),
        id: column.1,
        path: path.to_string(),
        type_name: match typed.map(|typed| &typed.structure) {
            None => "variant".to_owned(),
            Some(Structure::Leaf(leaf)) => leaf
                .leaf_type
                .as_ref()
                .map_or_else(|| leaf.physical.to_string(), ToString::to_string),
            Some(Structure::Struct(_)) => "object".to_owned(),
            Some(_) => "array".to_owned(),
        },
        bytes: own().flat_map(chunks).map(|chunk| chunk.metadata.compressed_size() as u64).sum(),
        total: own().take(1).flat_map(chunks).map(|chunk| chunk.metadata.num_values() as u64).sum(),
        typed: typed.map_or(Some(0), |typed| typed.leaf().and_then(|_| present(typed))),
        fallback: value.map_or(Some(0), present),
        has_bloom_filter: typed
            .into_iter()
            .flat_map(chunks)
            .any(|chunk| chunk.bloom_filter_bytes().is_some()),
    });
    for (typed, member) in typed
        .into_iter()
        .flat_map(|typed| typed.children().iter().map(move |member| (typed, member)))
    {
        let step = if matches!(typed.structure, Structure::Struct(_)) {
            Step::Key(member.name.clone())
        } else {
            Step::Elements
        };
        add_paths(file, column, member, &path.child(step), paths);
    }
}
