//! The reader that hosts use. It names the file in errors, turns panics into errors, and tracks the
//! position from which another reader can take over.

use arrow::datatypes::Fields;

use super::Batch;
use super::aggregating_reader::AggregatingReader;
use super::ahead::RowGroupQueue;
use super::file::Source;
use super::file_reader::FileReader;
use super::planned_file::PlannedFile;
use super::profile::Profile;
use super::request::{FileScan, Request};
use crate::panics::without_panics;
use crate::{Error, Result};

/// Answers a request from one file. The [crate's example](crate#examples) shows its use.
pub struct Reader {
    name: String,
    fields: Fields,
    rows: FileReader,
    aggregating: Option<AggregatingReader>,
    returned_until: Option<u64>,
}

impl Reader {
    /// `deleted` has the positions of rows to leave out, in any order.
    pub fn open(
        source: Box<dyn Source>,
        length: u64,
        request: &Request,
        scan: FileScan,
        deleted: Vec<u64>,
    ) -> Result<Self> {
        let name = scan.name.clone();
        let start = scan.start.unwrap_or(0);
        let split = start..start.saturating_add(scan.length.unwrap_or(u64::MAX));
        let open = || {
            let planned = PlannedFile::open(source, length, request, scan)?;
            let queue = RowGroupQueue::new(&planned.file, split);
            Ok(Self {
                name: name.clone(),
                fields: planned.plan.fields(),
                aggregating: planned.plan.aggregation.clone().map(AggregatingReader::new),
                rows: FileReader::new(planned, queue, deleted),
                returned_until: Some(0),
            })
        };
        without_panics(open).map_err(|error: Error| error.at(&name))
    }

    pub fn fields(&self) -> &Fields {
        &self.fields
    }

    pub fn profile(&self) -> Profile {
        self.rows.profile()
    }

    /// Returns the position in the file from which another reader can take over after an error. It
    /// is `None` while only some of the batches from a flush of aggregates have been returned.
    pub fn returned_until(&self) -> Option<u64> {
        self.returned_until
    }

    /// Prunes the first row groups, and has the host start on their pages.
    pub fn fetch_ahead(&mut self) -> Result<()> {
        let FileReader { planned, queue, .. } = &mut self.rows;
        let fetch = || {
            queue
                .prune_ahead(planned, planned.plan.limit)
                .and_then(|()| planned.file.store.announce())
        };
        without_panics(fetch).map_err(|error| error.at(&self.name))
    }

    /// The next batch, which is never empty and has at most `most` rows.
    pub fn next_batch(&mut self, most: usize) -> Result<Option<Batch>> {
        self.export_next(most, |fields, batch| batch.check(fields).map(|()| batch))
    }

    /// Gives the next batch to `export`, which must check it. Its rows count as returned only if
    /// that works.
    pub fn export_next<T>(
        &mut self,
        most: usize,
        export: impl FnOnce(&Fields, Batch) -> Result<T>,
    ) -> Result<Option<T>> {
        let next = || {
            let returned = self.rows.counts.rows_returned as usize;
            let limit = most.min(self.rows.planned.plan.limit.saturating_sub(returned));
            let batch = match &mut self.aggregating {
                Some(aggregating) => aggregating.next_batch(&mut self.rows, limit)?,
                None => self.rows.next_batch(limit)?,
            };
            let Some(batch) = batch else { return Ok(None) };
            let rows = batch.rows as u64;
            let exported = export(&self.fields, batch)?;
            self.rows.counts.rows_returned += rows;
            let is_pending = self.aggregating.as_ref().is_some_and(AggregatingReader::has_pending);
            self.returned_until = (!is_pending).then_some(self.rows.position);
            Ok(Some(exported))
        };
        without_panics(next).map_err(|error: Error| error.at(&self.name))
    }
}
