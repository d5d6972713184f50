//! Writes rows whose Variants are still in another file, without putting those Variants together.
//!
//! The other columns come from a batch as usual. Each leaf that the two files' [`Alignment`] pairs
//! is copied as levels and values, or as its compressed pages if all of a row group is wanted.

use arrow::array::{Array, StructArray};
use serde::{Deserialize, Serialize};
use varve_variant::memory::check_room;
use varve_variant::shred::Shape;

use super::alignment::{Alignment, shape_of};
use super::column_copy::{ColumnCopy, Keeps};
use super::fingerprint::Fingerprint;
use super::flatten::Flat;
use super::inference::Revision;
use super::variants::VariantWorker;
use super::{GROUP_ROWS, State, WAVE_COPIES, Writer, finished, watch};
use crate::bind::{Bound, Origin};
use crate::panics::without_panics;
use crate::read::{FileNode, SourceFile};
use crate::schema::{Column, Kind};
use crate::{Error, Result};

/// A number of rows and their size in a file. Rows that reach either count as a full sample for
/// inference.
const SAMPLE: (usize, u64) = (4096, 4 << 20);
/// Small row groups are kept as they are until a file has this many groups, and are then merged.
const MAX_SMALL_GROUPS: usize = 8;
/// About this many bytes of a file are encoded again between two checks of the memory budget.
const STEP_BYTES: u64 = 32 << 20;

/// A top-level Variant column whose values are in another file.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CopiedColumn {
    /// The column's name in the file that is being written.
    pub name: String,
    /// The column in the table that the other file belongs to.
    pub source: Column,
}

/// What to copy, and from where.
pub struct CopyRequest<'a> {
    pub file: &'a SourceFile,
    pub columns: &'a [CopiedColumn],
    /// The batch's rows, and for each its position in `file`. The positions must ascend.
    pub rows: &'a [usize],
    pub positions: &'a [u64],
    /// The bytes that the file may still grow by.
    pub room: u64,
}

#[derive(Debug, Default, Serialize)]
pub struct Copied {
    /// How many of the leading rows were written.
    pub rows: usize,
    /// The bytes of the pages that were copied without being decompressed.
    pub bytes: u64,
}

/// A column of the source, with its place in the target.
struct Match {
    /// `position` is the column's index among all the target's columns, and `variant` is its index
    /// among the Variant columns.
    position: usize,
    variant: usize,
    node: FileNode,
    shape: Shape,
    has_same_shredding: bool,
    has_same_encoding: bool,
}

impl Writer {
    /// Writes the rows of a request. It may write only the first few, so that the caller can end
    /// the file between two calls. If it writes none, the leaves can't be copied, and the caller
    /// must give whole values.
    pub fn copy(&mut self, batch: &StructArray, request: &CopyRequest<'_>) -> Result<Copied> {
        let CopyRequest { file, columns, rows, positions, room } = *request;
        if rows.len() != positions.len()
            || rows.is_empty()
            || !positions.is_sorted_by(|a, b| a < b)
            || rows.iter().any(|row| *row >= batch.len())
        {
            return Err(Error::Argument("each row to copy needs a later position".to_owned()));
        }
        let matches = columns.iter().map(|column| self.find(column, file));
        let Some(matches) = matches.collect::<Option<Vec<_>>>() else {
            return Ok(Copied::default());
        };
        let mut source = file.rows(positions).map_err(|error| error.at(&file.name))?;
        let chunks: Vec<_> =
            matches.iter().flat_map(|it| it.node.leaves()).map(|leaf| source.chunk(leaf)).collect();
        let group_rows = chunks.first().map_or(1, |chunk| chunk.rows as usize);
        let group_bytes: u64 = chunks.iter().map(|it| it.bytes().end - it.bytes().start).sum();
        let row_bytes = (group_bytes as f64 / group_rows as f64).max(0.01);
        if !self.settle_shapes(&matches, positions, row_bytes)? {
            return Ok(Copied::default());
        }
        let State::Writing(target) = &self.state else { return Err(finished()) };
        let align = |it: &Match| Alignment::new(&it.shape, &target.shapes[it.variant].shape);
        let alignments: Vec<_> = matches.iter().map(align).collect();

        let limit = self.sizes.row_group_bytes as u64;
        let rows_left = self.sizes.row_group_rows.saturating_sub(target.open_rows);
        let keeps_group = source.len() == group_rows
            && matches.iter().all(|it| it.has_same_encoding)
            && (group_rows >= SAMPLE.0 || group_bytes >= SAMPLE.1)
            && (group_bytes >= limit / 8 || target.row_groups() < MAX_SMALL_GROUPS)
            && group_rows <= self.sizes.row_group_rows
            && group_bytes - group_bytes / 4 <= limit.min(room)
            && self.make_room_for(group_bytes)?;
        if !keeps_group {
            let step = limit.saturating_sub(self.open_bytes as u64).max(limit / 8);
            let fitting = (step.min(room).min(STEP_BYTES) as f64 / row_bytes) as usize;
            source.truncate(fitting.max(GROUP_ROWS).min(rows_left).max(1));
        }

        self.write_others(batch, &rows[..source.len()], &matches)?;
        let Self { state: State::Writing(target), columns, options, sizes, threads, .. } = self
        else {
            return Err(finished());
        };
        let mut bytes = 0;
        for (found, alignment) in matches.iter().zip(&alignments) {
            let column = &columns[found.position];
            let copy = ColumnCopy {
                source: &source,
                node: &found.node,
                column,
                alignment,
                options,
                sizes,
            };
            let keeps = match (keeps_group, found.has_same_encoding) {
                (true, _) => Keeps::Chunks,
                (false, true) => Keeps::Pages,
                (false, false) => Keeps::Values,
            };
            bytes += without_panics(|| copy.run(target, keeps))
                .map_err(|error: Error| error.into_checksum_failure().at(&file.name))?;
        }
        target.open_rows += source.len();
        if keeps_group {
            target.end_row_group(threads)?;
        }
        self.release_memory()?;
        Ok(Copied { rows: source.len(), bytes })
    }

    fn find(&self, copied: &CopiedColumn, file: &SourceFile) -> Option<Match> {
        let position = self.columns.iter().position(|column| column.name == copied.name)?;
        let column = Some(&self.columns[position]).filter(|it| it.kind == Kind::Variant)?;
        let node = file.variant(&copied.source).filter(|node| column.nullable || !node.nullable)?;
        let theirs = Fingerprint::parse(file.footer_entry(&Fingerprint::footer_key(&node.name))?)?;
        let ours = Fingerprint::of(column, &self.options);
        Some(Match {
            position,
            variant: self.columns[..position].iter().map(count_variants).sum(),
            shape: shape_of(&node).filter(|_| theirs.layout == ours.layout)?,
            has_same_shredding: theirs.shredding == ours.shredding,
            has_same_encoding: theirs.encoding == ours.encoding && node.nullable == column.nullable,
            node,
        })
    }

    /// Makes the file's shapes final and returns true, if that needs no look at the values. A shape
    /// that was inferred for the source is taken over if the copied rows are typical of the source.
    /// They must be a full sample, at least as many as the rows written so far, and more than half
    /// of the range of positions that they span.
    fn settle_shapes(
        &mut self,
        matches: &[Match],
        positions: &[u64],
        row_bytes: f64,
    ) -> Result<bool> {
        let earlier_rows = match &self.state {
            State::Sampling(sample, _) => sample.rows(),
            State::Writing(file) if self.watch.is_some() => file.open_rows,
            _ => return Ok(true),
        };
        let rows = positions.len();
        let is_typical = 2 * rows as u64 > positions[rows - 1] - positions[0]
            && rows >= earlier_rows
            && (rows >= SAMPLE.0 || rows as f64 * row_bytes >= SAMPLE.1 as f64);
        let mut adopted = Vec::new();
        for variant in self.inferred.clone() {
            match matches.iter().find(|it| it.variant == variant && it.has_same_shredding) {
                Some(Match { position, shape, .. }) if is_typical => {
                    adopted.push(Revision { position: *position, variant, shape: shape.clone() })
                }
                _ => return Ok(false),
            }
        }
        self.end_sample(watch::LARGE_SCALE, &adopted)?;
        self.watch = None;
        if let State::Writing(file) = &self.state {
            adopted.retain(|revision| revision.shape != file.shapes[revision.variant].shape);
        }
        self.revise(adopted).map(|()| true)
    }

    /// Returns whether the memory budget lets this writer hold a row group of `bytes`. If it does,
    /// this ends the open row group.
    fn make_room_for(&mut self, bytes: u64) -> Result<bool> {
        self.share.set(bytes as usize);
        let fits = !self.share.must_give_way() && check_room(2 * bytes as usize).is_ok();
        if let (true, State::Writing(file)) = (fits, &mut self.state) {
            file.end_row_group(&self.threads)?;
        }
        Ok(fits)
    }

    /// Encodes the columns that are not copied.
    fn write_others(
        &mut self,
        batch: &StructArray,
        rows: &[usize],
        copied: &[Match],
    ) -> Result<()> {
        let (mut columns, mut batch) = (Vec::new(), batch.clone());
        for (position, column) in self.columns.iter().enumerate() {
            if copied.iter().all(|it| it.position != position) {
                columns.push(column.clone());
            } else if let Some((index, _)) = batch.fields().find(&column.name) {
                let (len, (fields, mut arrays, nulls)) = (batch.len(), batch.into_parts());
                let mut fields = fields.to_vec();
                drop((fields.remove(index), arrays.remove(index)));
                batch = StructArray::try_new_with_length(fields.into(), arrays, nulls, len)?;
            }
        }
        let bound = Bound::all(&columns, &batch, "", Origin::Write(&self.options.inputs))?;
        let State::Writing(file) = &self.state else { return Err(finished()) };
        let shapes = file.shapes.iter().enumerate();
        let shapes = shapes.filter(|(variant, _)| copied.iter().all(|it| it.variant != *variant));
        let shapes: Vec<_> = shapes.map(|(_, shape)| shape.clone()).collect();
        let skipped: Vec<_> =
            copied.iter().map(|it| file.leaves_in(&self.columns[it.position])).collect();
        let is_own = |leaf: &usize| !skipped.iter().any(|leaves| leaves.contains(leaf));
        let targets: Vec<_> = (0..file.chunks.len()).filter(is_own).map(Some).collect();
        let mut worker = VariantWorker::new(&shapes, &self.options);
        let mut rows = rows.iter().copied().peekable();
        while rows.peek().is_some() {
            let (groups, bytes) = self.next_wave(&bound, &mut rows);
            check_room(WAVE_COPIES * bytes)?;
            let State::Writing(file) = &mut self.state else { return Err(finished()) };
            for group in groups {
                file.append_to(targets.iter().copied(), &mut worker, Flat::new(&bound, group)?)?;
            }
        }
        Ok(())
    }
}

fn count_variants(column: &Column) -> usize {
    usize::from(column.kind == Kind::Variant)
        + column.children.iter().map(count_variants).sum::<usize>()
}
