//! The plain reader: takes a plan through a file's row groups, one after another.

use std::collections::VecDeque;

use super::Batch;
use super::ahead::{RowGroupQueue, Upcoming};
use super::file::Writer;
use super::group::{GroupReader, Shared};
use super::planned_file::PlannedFile;
use super::profile::Profile;
use super::prune::within_bound;
use super::rows::Ranges;
use crate::panics::without_panics;
use crate::{Error, Result};

/// A row group that pruning has not ruled out. Its rows are counted from its first.
pub struct Candidate {
    pub index: usize,
    first_row: u64,
    rows: Ranges,
    pub deleted: VecDeque<u32>,
}

pub struct FileReader {
    pub planned: PlannedFile,
    pub queue: RowGroupQueue,
    /// The sorted positions of the rows to leave out.
    deleted: Vec<u64>,
    current: Option<GroupReader>,
    /// The counters, without the pages of the current row group.
    pub counts: Profile,
    /// The position in the file after the last row that was read.
    pub position: u64,
}

impl FileReader {
    pub fn new(planned: PlannedFile, queue: RowGroupQueue, mut deleted: Vec<u64>) -> Self {
        deleted.sort_unstable();
        deleted.dedup();
        let cache_hits = planned.file.footer_was_cached.into();
        let counts = Profile { files_read: 1, cache_hits, ..Profile::default() };
        Self { planned, queue, deleted, current: None, counts, position: 0 }
    }

    pub fn profile(&self) -> Profile {
        let (read, skipped) = self.current.as_ref().map_or((0, 0), GroupReader::pages);
        Profile {
            pages_read: self.counts.pages_read + read,
            pages_skipped: self.counts.pages_skipped + skipped,
            ..self.counts
        }
    }

    /// Returns up to `limit` rows of the plan's outputs, or `None` at the end of the file.
    pub fn next_batch(&mut self, limit: usize) -> Result<Option<Batch>> {
        loop {
            if let Some(batch) = self.next_in_group(limit)? {
                return Ok(Some(batch));
            }
            let Some(next) = self.next_group(limit)? else { return Ok(None) };
            self.start(next)?;
        }
    }

    /// Returns up to `limit` rows of the current row group. If there are none, it ends that group.
    pub fn next_in_group(&mut self, limit: usize) -> Result<Option<Batch>> {
        let Some(reader) = &mut self.current else { return Ok(None) };
        let (index, mut batch) = (reader.index, None);
        if limit > 0 {
            let mut shared = shared(&self.planned, index, &mut self.counts);
            batch = in_row_group(&self.planned, index, || reader.next_batch(&mut shared, limit))?;
            self.position = reader.returned_until;
        }
        if batch.is_none() {
            self.counts = self.profile();
            self.current = None;
            self.planned.file.store.forget(index);
        }
        Ok(batch)
    }

    /// Returns the next row group that may have a matching row. The caller must pass it to
    /// [`Self::start`] or [`Self::skip`].
    pub fn next_group(&mut self, limit: usize) -> Result<Option<Candidate>> {
        while limit > 0
            && let Some((Upcoming { index, first_row }, rows)) =
                self.queue.pop(&self.planned, limit)?
        {
            let group = self.planned.group(index);
            let rows = in_row_group(&self.planned, index, || {
                let rows = rows?;
                let within = within_bound(&self.planned.plan, &self.planned.mapped, group)?;
                Ok(within.map(|within| rows.intersect(&within)).unwrap_or(rows))
            })?;
            if rows.is_empty() {
                self.count_skipped(index);
                continue;
            }
            let later = &self.deleted[self.deleted.partition_point(|row| *row < first_row)..];
            let own = later.iter().map(|row| row - first_row);
            let deleted = own.take_while(|row| *row < group.rows().into()).map(|row| row as u32);
            return Ok(Some(Candidate { index, first_row, rows, deleted: deleted.collect() }));
        }
        Ok(None)
    }

    pub fn start(&mut self, next: Candidate) -> Result<()> {
        self.counts.row_groups_read += 1;
        self.counts.rows_deleted += next.deleted.len() as u64;
        let mut shared = shared(&self.planned, next.index, &mut self.counts);
        self.current = Some(in_row_group(&self.planned, next.index, || {
            let cached = match &self.planned.path_cache {
                Some(path_cache) => path_cache.find_or_read(&mut shared)?,
                None => Vec::new(),
            };
            GroupReader::new(&mut shared, next.first_row, next.rows, next.deleted, &cached)
        })?);
        Ok(())
    }

    /// Moves past a row group that the caller has answered without reading it.
    pub fn skip(&mut self, next: &Candidate) {
        self.position = next.first_row + u64::from(self.planned.group(next.index).rows());
        self.count_skipped(next.index);
    }

    fn count_skipped(&mut self, index: usize) {
        self.counts.row_groups_skipped += 1;
        self.planned.file.store.forget(index);
    }
}

fn shared<'a>(planned: &'a PlannedFile, index: usize, profile: &'a mut Profile) -> Shared<'a> {
    Shared { plan: &planned.plan, mapped: &planned.mapped, group: planned.group(index), profile }
}

/// Runs work on a row group, and names that row group in any error that doesn't name a row.
pub fn in_row_group<T>(
    planned: &PlannedFile,
    index: usize,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    without_panics(work).map_err(|error: Error| {
        let is_own = planned.file.footer.writer == Writer::Varve;
        let error = if is_own { error.into_checksum_failure() } else { error };
        if error.bad_row().is_some() { error } else { error.at(format!("row group {index}")) }
    })
}
