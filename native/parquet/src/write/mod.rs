//! Writes Arrow batches as one Parquet file.
//!
//! Rows go from their input straight to levels and packed values, with no shredded Arrow arrays
//! between, and from there into pages.
//!
//! `flatten` takes a batch apart. The first rows wait in a `sample`, from which `inference` chooses
//! the shredding and so the `schema`. From then on `variants` shreds rows, an `encoder` for each
//! leaf makes its pages, and `file` hands each full row group to the `output`. Until the first row
//! group is full, `watch` keeps sampling later rows, and `reshred` shreds a column again if they
//! call for another shape.
//!
//! `copy` writes rows whose Variants are in another file. That file's `fingerprint` and the
//! `alignment` of the two shapes decide which leaves a `column_copy` takes as they are. A
//! `copied_chunk` keeps even its pages.

mod alignment;
mod bounds;
mod budget;
mod column_copy;
mod compress;
mod copied_chunk;
mod copy;
mod dictionary;
mod dictionary_trial;
mod encoder;
mod file;
mod fingerprint;
mod flatten;
mod inference;
mod leaf_settings;
mod levels;
mod options;
mod output;
mod page;
mod page_hashes;
mod reshred;
mod rle;
mod sample;
mod schema;
mod summary;
mod threads;
mod variants;
mod warnings;
mod watch;

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, StructArray};
use arrow::datatypes::Fields;
pub use budget::WriteBudget;
pub use copy::{Copied, CopiedColumn, CopyRequest};
use file::File;
use fingerprint::Fingerprint;
use flatten::Flat;
use inference::{Inference, Revision};
pub use options::{ColumnOptions, Options, Shredding, VariantLayout};
pub use output::Sink;
use sample::Sample;
pub use summary::{Stats, Summary};
use varve_variant::limits::MAX_VALUE_BYTES;
use varve_variant::memory::check_room;

use watch::Watch;

use crate::bind::{Bound, Origin};
use crate::schema::{Column, Kind, dotted};
use crate::{Error, Result};

/// A thread shreds this many rows at a time, which keeps its buffers in its cache.
const GROUP_ROWS: usize = 1000;
const GROUP_BYTES: usize = 256 << 10;
/// Rows are processed in waves of up to this many input bytes, which bounds the memory between the
/// stages.
const WAVE_BYTES: usize = 8 << 20;
/// A wave's bytes exist this many times at once: in a leaf, in the open page and in that page's
/// body.
const WAVE_COPIES: usize = 3;
/// A row group may hold this much memory beyond its own size, in dictionaries and open pages.
const SPARE_MEMORY: usize = 24 << 20;

enum State {
    Sampling(Sample, Sink),
    Writing(Box<File>),
    Done,
}

/// Writes one Parquet file, and shreds its Variant columns as the [`Options`] say.
///
/// # Examples
///
/// ```
/// use std::sync::Arc;
///
/// use arrow::array::{ArrayRef, StringArray, StructArray};
/// use varve_parquet::write::{Options, Shredding, Writer};
/// use varve_variant::input::InputKind;
///
/// let json: ArrayRef = Arc::new(StringArray::from(vec![r#"{"id":1,"os":"linux"}"#]));
/// let batch = StructArray::try_from(vec![("v", json)])?;
/// let options = Options {
///     inputs: [("v".to_owned(), InputKind::Json)].into(),
///     default_shredding: Shredding::of("$.id bigint"),
///     ..Options::default()
/// };
///
/// let mut writer = Writer::new(options, batch.fields(), Box::new(std::io::sink()))?;
/// writer.write(&batch, None)?;
/// let summary = writer.finish()?;
/// assert_eq!(summary.rows, 1);
/// assert_eq!(summary.shredding["v"], "$.id bigint");
/// # Ok::<(), varve_parquet::Error>(())
/// ```
pub struct Writer {
    columns: Arc<[Column]>,
    options: options::Options,
    sizes: options::Sizes,
    threads: threads::Threads,
    share: budget::Share,
    state: State,
    watch: Option<Watch>,
    /// The indexes of those Variant columns whose shapes depend on their values.
    inferred: Vec<usize>,
    /// The estimated size in the file of the sample or the open row group.
    open_bytes: usize,
}

impl Writer {
    pub fn new(mut options: Options, fields: &Fields, sink: Sink) -> Result<Self> {
        let columns = options.columns_for(fields)?;
        // The file's schema is made only after sampling. Bad options are reported now, not then.
        let sizes = options.sizes()?;
        file::leaf_settings(&columns, &[], &options, &sizes)?;
        options.codec()?;
        for (name, column) in &options.column_options {
            leaf_settings::bloom_filter_paths(column)?;
            if !has_column(&columns, "", name) {
                return Err(Error::Argument(format!(
                    "the options name {name}, which is not a column of the schema"
                )));
            }
        }
        for column in columns.iter().filter(|column| column.kind == Kind::Variant) {
            let entry = Fingerprint::of(column, &options).to_entry();
            options.footer.insert(Fingerprint::footer_key(column.name_in_file()), entry);
        }
        let inference = Inference::new(&columns, &options)?;
        Ok(Self {
            inferred: inference.inferred(),
            state: State::Sampling(Sample::new(inference), sink),
            watch: None,
            columns: columns.into(),
            threads: threads::Threads::new(sizes.threads)?,
            share: budget::Share::new(options.budget.clone()),
            options,
            sizes,
            open_bytes: 0,
        })
    }

    /// Writes the given rows of a batch, or all. Nothing refers to the batch afterwards.
    /// After an error the writer can only be dropped.
    pub fn write(&mut self, batch: &StructArray, rows: Option<&[usize]>) -> Result<()> {
        if let Some(row) = rows.unwrap_or_default().iter().find(|row| **row >= batch.len()) {
            return Err(Error::Argument(format!(
                "a batch of {} rows has no row {row}",
                batch.len()
            )));
        }
        let columns = self.columns.clone();
        let bound = Bound::all(&columns, batch, "", Origin::Write(&self.options.inputs))?;
        let mut rows = (0..rows.map_or(batch.len(), <[usize]>::len))
            .map(|at| rows.map_or(at, |rows| rows[at]))
            .peekable();
        while rows.peek().is_some() {
            let (groups, bytes) = self.next_wave(&bound, &mut rows);
            check_room(WAVE_COPIES * bytes)
                .map_err(|error| too_large(&bound, &groups).unwrap_or(error.into()))?;
            let flatten = |rows| Flat::new(&bound, rows);
            match &mut self.state {
                State::Sampling(sample, _) => sample.add(
                    self.threads.map(groups, || (), |(), rows| flatten(rows))?,
                    bytes,
                    &self.options,
                )?,
                State::Writing(file) => {
                    if let Some(watch) = &mut self.watch {
                        watch.add(&bound, &groups, &self.options);
                    }
                    file.append(groups, bytes, flatten, &self.options, &self.threads)?
                }
                State::Done => return Err(finished()),
            }
            self.review()?;
            self.release_memory()?;
        }
        Ok(())
    }

    /// Takes the next wave of rows, and returns its groups and its bytes. Each group fits a page,
    /// and the whole wave fits the row group.
    fn next_wave(
        &self,
        bound: &[Bound<'_>],
        rows: &mut impl Iterator<Item = usize>,
    ) -> (Vec<Vec<usize>>, usize) {
        let (open_bytes, open_rows) = match &self.state {
            State::Sampling(sample, _) => (0, sample.rows()),
            State::Writing(file) => (self.open_bytes, file.open_rows),
            State::Done => (0, 0),
        };
        let limit = self.sizes.row_group_bytes;
        let wave_bytes = limit.saturating_sub(open_bytes).max(limit / 8).clamp(1, WAVE_BYTES);
        // A wave stops wherever the sample or a stage of the watch may end, so that those don't
        // depend on how rows are batched.
        let (most, wave_bytes) = match (&self.state, &self.watch) {
            (State::Sampling(Sample { inference, .. }, _), _) => {
                (inference.rows_wanted(), wave_bytes.min(inference.bytes_wanted()))
            }
            (_, watch) => (watch.as_ref().map_or(usize::MAX, Watch::rows_left), wave_bytes),
        };
        let mut rows =
            rows.take(self.sizes.row_group_rows.saturating_sub(open_rows).min(most).max(1));
        let group_rows = GROUP_ROWS.min(self.sizes.page_rows);
        let (mut groups, mut bytes) = (Vec::new(), 0);
        while bytes < wave_bytes {
            let end = wave_bytes.min(bytes + GROUP_BYTES.min(self.sizes.page_bytes));
            let mut group = Vec::new();
            while bytes < end
                && group.len() < group_rows
                && let Some(row) = rows.next()
            {
                bytes += 1 + bound.iter().map(|column| column.size(row)).sum::<usize>();
                group.push(row);
            }
            if group.is_empty() {
                break;
            }
            groups.push(group);
        }
        (groups, bytes)
    }

    fn review(&mut self) -> Result<()> {
        let (State::Writing(file), Some(watch)) = (&self.state, &mut self.watch) else {
            return Ok(());
        };
        let revisions =
            if watch.rows_left() == 0 { watch.review(&file.shapes) } else { Vec::new() };
        self.watch.take_if(|watch| watch.is_over());
        self.revise(revisions)
    }

    fn revise(&mut self, revisions: Vec<Revision>) -> Result<()> {
        let Self { state: State::Writing(file), columns, options, sizes, threads, .. } = self
        else {
            return Ok(());
        };
        revisions.into_iter().try_for_each(|revision| {
            reshred::reshred(file, revision, columns, options, sizes, threads)
        })
    }

    /// Ends the sample and the row group if they are full, or if the budget asks for it.
    fn release_memory(&mut self) -> Result<()> {
        if let State::Sampling(sample, _) = &self.state {
            self.share.set(sample.held_bytes);
            let expected =
                (sample.held_bytes as f64 * file::expected_ratio(self.options.codec()?)) as usize;

            let fills_row_group = expected >= self.sizes.row_group_bytes
                || sample.rows() >= self.sizes.row_group_rows;
            if !sample.is_complete() && !fills_row_group && !self.share.must_give_way() {
                self.open_bytes = expected;
                return Ok(());
            }
            // A writer that the budget forces to flush is one of many, so its file is assumed to be
            // small.
            let is_large = sample.is_complete() || fills_row_group;
            self.end_sample(if is_large { watch::LARGE_SCALE } else { 2.0 }, &[])?;
        }
        if let State::Writing(file) = &mut self.state {
            let (mut bytes, memory) = file.open_size();
            self.share.set(memory);
            let limit = self.sizes.row_group_bytes;
            let holds_too_much =
                memory >= limit.saturating_add(limit / 2).saturating_add(SPARE_MEMORY);
            if bytes >= limit
                || file.open_rows >= self.sizes.row_group_rows
                || holds_too_much
                || self.share.must_give_way()
            {
                self.watch = None;
                file.end_row_group(&self.threads)?;
                self.share.set(0);
                bytes = 0;
            }
            self.open_bytes = bytes;
        }
        Ok(())
    }

    /// Chooses shapes for a file with `scale` times the sample's rows, unless they are `given`.
    fn end_sample(&mut self, scale: f64, given: &[Revision]) -> Result<()> {
        self.state = match std::mem::replace(&mut self.state, State::Done) {
            State::Sampling(Sample { inference, held, held_bytes }, sink) => {
                let mut shapes = inference.shapes(scale);
                given.iter().for_each(|it| shapes[it.variant].shape = it.shape.clone());
                let mut file = File::new(sink, &self.columns, shapes, &self.options, &self.sizes)?;
                file.append(held, held_bytes, Ok, &self.options, &self.threads)?;
                self.watch = Watch::after(inference, file.open_rows);
                State::Writing(Box::new(file))
            }
            settled => settled,
        };
        Ok(())
    }

    /// Estimates the file's length, including what is buffered.
    pub fn estimated_length(&self) -> u64 {
        let written = match &self.state {
            State::Writing(file) => file.bytes_written(),
            _ => 0,
        };
        (written + self.open_bytes) as u64
    }

    pub fn finish(&mut self) -> Result<Summary> {
        if let (State::Writing(file), Some(watch)) = (&self.state, self.watch.take()) {
            self.revise(watch.last_review(&file.shapes))?;
        }
        self.end_sample(1.0, &[])?;
        self.share.set(0);
        match std::mem::replace(&mut self.state, State::Done) {
            State::Writing(mut file) => file.finish(&self.options, &self.threads),
            _ => Err(finished()),
        }
    }
}

/// Returns an error if the wave's last row is over the size limit for a Variant, since more memory
/// would not help then. A wave ends at its first large row.
fn too_large(bound: &[Bound<'_>], groups: &[Vec<usize>]) -> Option<Error> {
    let row = *groups.last()?.last()?;
    let column = bound
        .iter()
        .find(|column| column.column.kind == Kind::Variant && column.size(row) > MAX_VALUE_BYTES)?;
    Some(Error::row(&column.name, row, varve_variant::Error::TooLarge))
}

fn finished() -> Error {
    Error::Argument("the file is finished".to_owned())
}

fn has_column(columns: &[Column], parent: &str, wanted: &str) -> bool {
    columns.iter().any(|column| {
        let name = dotted(parent, &column.name);
        name == wanted || (wanted.starts_with(&name) && has_column(&column.children, &name, wanted))
    })
}

/// Returns what a writer with these options would store, as Arrow arrays with unshredded Variants.
pub fn conform(options: &Options, batch: &StructArray) -> Result<(Fields, Vec<ArrayRef>)> {
    let columns = options.columns_for(batch.fields())?;
    let bound = Bound::all(&columns, batch, "", Origin::Write(&options.inputs))?;
    // This finds the nulls in required columns.
    Flat::new(&bound, (0..batch.len()).collect())?;
    let mut loader = options::row_loader(options);
    let arrays = bound.iter().map(|column| column.conform(&mut loader)).collect::<Result<_>>()?;
    Ok((columns.iter().map(Column::to_field).collect(), arrays))
}
