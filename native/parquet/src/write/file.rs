//! Writes a file whose schema is settled. It holds the open row group, and the totals of the
//! earlier ones.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use parquet::basic::Compression;
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor};

use super::encoder::{ChunkEncoder, Totals};
use super::flatten::Flat;
use super::inference::ColumnShape;
use super::leaf_settings::LeafSettings;
use super::levels::LeafBatch;
use super::options::{Options, Sizes};
use super::output::{Output, Sink};
use super::page::Page;
use super::schema::file_schema;
use super::summary::{Summary, stats};
use super::threads::Threads;
use super::variants::VariantWorker;
use super::warnings::warnings;
use crate::schema::Column;
use crate::{Error, Result};

/// After a batch of this size, the worker's buffers and learned keys are kept for the next. Smaller
/// batches come from a host with many open files, and larger ones hide the cost of starting again.
const KEEP_WORKER: Range<usize> = 128 << 10..4 << 20;

/// The leaves that one call has shredded may hold this many level entries, a byte each, while they
/// wait to be encoded.
const MAX_WAITING_ENTRIES: usize = 24 << 20;

pub struct File {
    pub shapes: Vec<ColumnShape>,
    leaves: Vec<LeafSettings>,
    pub chunks: Vec<ChunkEncoder>,
    totals: Vec<Totals>,
    output: Output,
    /// The last call's worker, and the size of its input, which is about the memory that it holds.
    worker: Option<(VariantWorker, usize)>,
    rows: u64,
    pub open_rows: usize,
}

enum Task<'a, T> {
    Seal(&'a mut Page),
    Shred(T),
}

/// A group of rows that has left the shredding stage and waits to be encoded.
enum Waiting {
    /// The row count and the leaves.
    Shredded(usize, Vec<LeafBatch>),
    /// The rows are not shredded yet, because their leaves would have taken too much memory
    /// together.
    Unshredded(Flat),
}

/// Guesses the ratio of compressed to raw size, for a leaf that has no sealed page to measure.
pub fn expected_ratio(compression: Compression) -> f64 {
    if compression == Compression::UNCOMPRESSED { 1.0 } else { 0.35 }
}

/// The file's schema, and how each of its leaves is written.
pub fn leaf_settings(
    columns: &[Column],
    shapes: &[ColumnShape],
    options: &Options,
    sizes: &Sizes,
) -> Result<(SchemaDescriptor, Vec<LeafSettings>)> {
    let (schema, leaves) = file_schema(columns, shapes, options)?;
    let settings = leaves.into_iter().zip(schema.columns()).map(|(leaf, descriptor)| {
        LeafSettings::new(leaf, descriptor.clone(), options, sizes, schema.num_columns())
    });
    let leaves = settings.collect::<Result<Vec<_>>>()?;
    Ok((schema, leaves))
}

impl File {
    pub fn new(
        sink: Sink,
        columns: &[Column],
        shapes: Vec<ColumnShape>,
        options: &Options,
        sizes: &Sizes,
    ) -> Result<Self> {
        let (schema, leaves) = leaf_settings(columns, &shapes, options, sizes)?;
        Ok(Self {
            shapes,
            chunks: leaves.iter().map(ChunkEncoder::new).collect(),
            totals: vec![Totals::default(); leaves.len()],
            output: Output::new(sink, schema.root_schema_ptr(), options)?,
            leaves,
            worker: None,
            rows: 0,
            open_rows: 0,
        })
    }

    /// Returns the indexes of the leaves of a top-level column.
    pub fn leaves_in(&self, column: &Column) -> Range<usize> {
        let is_own =
            |leaf: &&LeafSettings| leaf.descriptor.path().parts()[0] == column.name_in_file();
        let start = self.leaves.iter().take_while(|leaf| !is_own(leaf)).count();
        start..start + self.leaves[start..].iter().take_while(is_own).count()
    }

    pub fn settings(&self, leaf: usize) -> &LeafSettings {
        &self.leaves[leaf]
    }

    /// Fails unless a leaf of another file has the same type and levels as one of this file,
    /// once `extra_level` is added to its definition levels.
    pub fn check_leaf(&self, leaf: usize, other: &ColumnDescriptor, extra_level: u8) -> Result<()> {
        let describe = |leaf: &ColumnDescriptor, extra_level: i16| {
            let levels = (leaf.max_def_level() + extra_level, leaf.max_rep_level());
            let own_type =
                (leaf.physical_type(), leaf.type_length(), leaf.logical_type_ref().cloned());
            (leaf.path().parts()[1..].to_vec(), levels, own_type)
        };
        if describe(&self.leaves[leaf].descriptor, 0) != describe(other, extra_level.into()) {
            let place = other.path().string();
            return Err(Error::Argument(format!("leaf {place} is not what the footer declares")));
        }
        Ok(())
    }

    /// Takes over another file's open chunks as this file's open row group. They must be for the
    /// same leaves.
    pub fn adopt(&mut self, chunks: Vec<ChunkEncoder>, rows: usize) {
        (self.chunks, self.open_rows) = (chunks, rows);
    }

    /// Abandons the file and returns its sink. The file must not have ended a row group, so that
    /// the sink has received nothing.
    pub fn take_sink(&mut self) -> Sink {
        self.output.take_sink()
    }

    /// Encodes groups of rows. Threads share the rows to parse and shred, and then the leaves.
    /// The pages that this ends are compressed beside the next call's rows, which keeps every
    /// thread busy even if one leaf has most of the bytes.
    pub fn append<T: Send>(
        &mut self,
        groups: Vec<T>,
        bytes: usize,
        flatten: impl Fn(T) -> Result<Flat> + Sync,
        options: &Options,
        threads: &Threads,
    ) -> Result<()> {
        // A call with a very large row goes leaf by leaf, which holds the fewest copies.
        if threads.is_single() || bytes > 2 * super::WAVE_BYTES {
            return self.append_alone(groups.into_iter().map(flatten), bytes, options);
        }
        let tasks = unsealed_pages(&mut self.chunks)
            .into_iter()
            .map(Task::Seal)
            .chain(groups.into_iter().map(Task::Shred));
        let entries = AtomicUsize::new(0);
        let shred = |worker: &mut VariantWorker, mut flat: Flat| {
            if entries.load(Ordering::Relaxed) > MAX_WAITING_ENTRIES {
                return Ok(Waiting::Unshredded(flat));
            }
            let own = worker.shred(&mut flat)?;
            if entries.fetch_add(own, Ordering::Relaxed) + own > MAX_WAITING_ENTRIES {
                return Ok(Waiting::Unshredded(flat));
            }
            let (rows, mut leaves) = (flat.rows.len(), Vec::new());
            worker.emit(flat, &mut |leaf| {
                leaves.push(leaf);
                Ok(())
            })?;
            Ok(Waiting::Shredded(rows, leaves))
        };
        let waiting = threads.map(
            tasks.collect(),
            || VariantWorker::new(&self.shapes, options),
            |worker, task| match task {
                Task::Seal(page) => page.seal().map(|()| None),
                Task::Shred(group) => shred(worker, flatten(group)?).map(Some),
            },
        )?;
        let mut shredded = Vec::new();
        for group in waiting.into_iter().flatten() {
            match group {
                Waiting::Shredded(rows, leaves) => shredded.push((rows, leaves)),
                Waiting::Unshredded(flat) => {
                    self.encode(std::mem::take(&mut shredded), threads)?;
                    self.append_alone(std::iter::once(Ok(flat)), bytes, options)?;
                }
            }
        }
        self.encode(shredded, threads)
    }

    fn encode(&mut self, shredded: Vec<(usize, Vec<LeafBatch>)>, threads: &Threads) -> Result<()> {
        let mut by_leaf: Vec<_> = self.chunks.iter_mut().enumerate().collect();
        by_leaf.sort_by_cached_key(|(leaf, _)| {
            std::cmp::Reverse(
                shredded.first().map_or(0, |(_, leaves)| leaves[*leaf].values.data.len()),
            )
        });
        threads.map(
            by_leaf,
            || (),
            |(), (leaf, chunk)| {
                shredded.iter().for_each(|(rows, leaves)| {
                    chunk.append(&self.leaves[leaf], &leaves[leaf], *rows)
                });
                Ok(())
            },
        )?;
        self.open_rows += shredded.iter().map(|(rows, _)| rows).sum::<usize>();
        Ok(())
    }

    /// Encodes groups of rows on the calling thread, each one completely while it is still in the
    /// CPU's cache.
    pub fn append_alone(
        &mut self,
        groups: impl Iterator<Item = Result<Flat>>,
        bytes: usize,
        options: &Options,
    ) -> Result<()> {
        let mut worker = self
            .worker
            .take()
            .map_or_else(|| VariantWorker::new(&self.shapes, options), |(worker, _)| worker);
        for flat in groups {
            let flat = flat?;
            let rows = flat.rows.len();
            self.append_to((0..).map(Some), &mut worker, flat)?;
            self.open_rows += rows;
        }
        self.worker = KEEP_WORKER.contains(&bytes).then_some((worker, bytes));
        Ok(())
    }

    /// Shreds and encodes a group of rows, but doesn't count them. `targets` has the index in this
    /// file of each leaf that the rows give, or `None` for a leaf to drop.
    pub fn append_to(
        &mut self,
        mut targets: impl Iterator<Item = Option<usize>>,
        worker: &mut VariantWorker,
        mut flat: Flat,
    ) -> Result<()> {
        let rows = flat.rows.len();
        worker.shred(&mut flat)?;
        worker.emit(flat, &mut |batch| {
            targets.next().flatten().map_or(Ok(()), |leaf| self.append_leaf(leaf, batch, rows))
        })
    }

    pub fn append_leaf(&mut self, leaf: usize, batch: LeafBatch, rows: usize) -> Result<()> {
        // The batch is dropped before the pages are compressed, since one row may be very large.
        self.with_chunk(leaf, move |chunk, settings| chunk.append(settings, &batch, rows))
    }

    /// Lets `add` append to a chunk, and then seals the pages that it has ended.
    pub fn with_chunk(
        &mut self,
        leaf: usize,
        add: impl FnOnce(&mut ChunkEncoder, &LeafSettings),
    ) -> Result<()> {
        add(&mut self.chunks[leaf], &self.leaves[leaf]);
        self.chunks[leaf].unsealed_pages().try_for_each(Page::seal)
    }

    pub fn row_groups(&self) -> usize {
        self.output.split_offsets.len()
    }

    fn seal_pages(&mut self, threads: &Threads) -> Result<()> {
        threads.map(unsealed_pages(&mut self.chunks), || (), |(), page| page.seal()).map(drop)
    }

    /// Estimates the bytes that the open row group would take in the file, and the memory that it
    /// holds.
    pub fn open_size(&mut self) -> (usize, usize) {
        let sizes = self
            .chunks
            .iter_mut()
            .zip(&self.leaves)
            .map(|(chunk, settings)| chunk.size(expected_ratio(settings.compression)));
        let scratch = self.worker.as_ref().map_or(0, |(_, bytes)| *bytes);
        sizes.fold((0, scratch), |sum, size| (sum.0 + size.0, sum.1 + size.1))
    }

    pub fn bytes_written(&self) -> usize {
        self.output.len()
    }

    pub fn end_row_group(&mut self, threads: &Threads) -> Result<()> {
        self.worker = None;
        if self.open_rows == 0 {
            return Ok(());
        }
        self.chunks
            .iter_mut()
            .zip(&self.leaves)
            .try_for_each(|(chunk, settings)| chunk.end_chunk(settings))?;
        self.seal_pages(threads)?;
        self.output.write_row_group(&mut self.chunks, &self.leaves, self.open_rows)?;
        for ((chunk, settings), totals) in
            self.chunks.iter_mut().zip(&self.leaves).zip(&mut self.totals)
        {
            let added = std::mem::replace(chunk, ChunkEncoder::new(settings)).totals;
            totals.entries += added.entries;
            totals.nulls += added.nulls;
            totals.variant_nulls += added.variant_nulls;
            totals.bytes += added.bytes;
            settings.order.inspect(|order| totals.bounds.merge(*order, &added.bounds));
        }
        self.rows += std::mem::take(&mut self.open_rows) as u64;
        Ok(())
    }

    pub fn finish(&mut self, options: &Options, threads: &Threads) -> Result<Summary> {
        self.end_row_group(threads)?;
        let stats = stats(&self.leaves, &self.totals);
        Ok(Summary {
            length: self.output.finish()?,
            rows: self.rows,
            split_offsets: self.output.split_offsets.clone(),
            shredding: self
                .shapes
                .iter()
                .map(|column| (column.name.clone(), column.shape.to_string()))
                .collect(),
            warnings: warnings(&self.shapes, &stats, options),
            stats,
        })
    }
}

/// Returns the pages that still need compressing, the largest first, so that no thread is left with
/// a long one at the end.
fn unsealed_pages(chunks: &mut [ChunkEncoder]) -> Vec<&mut Page> {
    let mut pages: Vec<_> = chunks.iter_mut().flat_map(ChunkEncoder::unsealed_pages).collect();
    pages.sort_by_key(|page| std::cmp::Reverse(page.bytes.len()));
    pages
}
