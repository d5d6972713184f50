//! Takes a request through a file's row groups, one after another.

use std::collections::VecDeque;

use arrow::datatypes::Fields;

use super::Batch;
use super::aggregate::Aggregator;
use super::ahead::{Ahead, Pruned, Upcoming};
use super::file::{File, Source, Storage, Writer};
use super::group::{GroupReader, Shared};
use super::mapping::Mapped;
use super::path_cache_reader::PathCacheReader;
use super::plan::{Plan, Slot};
use super::profile::Profile;
use super::prune::{totals, within_bound};
use super::request::{FileScan, Request};
use super::route::{Group, Route};
use super::rows::Ranges;
use crate::panics::without_panics;
use crate::{Error, Result};

/// Answers a request from one file. The [crate's example](crate#examples) shows its use.
pub struct Reader {
    name: String,
    file: File,
    plan: Plan,
    fields: Fields,
    /// Each slot's column in this file.
    mapped: Vec<Option<Mapped>>,
    /// The row groups that are still to be read. Those in `pruned` have been pruned already, and
    /// come before those in `groups`.
    pruned: VecDeque<Pruned>,
    groups: VecDeque<Upcoming>,
    deleted: Vec<u64>,
    current: Option<GroupReader>,
    profile: Profile,
    path_cache: Option<PathCacheReader>,
    aggregator: Option<Aggregator>,
    /// Aggregated batches that are still to be returned. No error can come between them.
    aggregated: VecDeque<Batch>,
    /// The position after the last row that was read. The aggregator may still hold that row.
    read_until: u64,
    /// The position after the last row that is in `aggregated`, or was in an earlier batch.
    finished_until: u64,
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
        without_panics(|| Self::new(source, length, request, scan, deleted))
            .map_err(|error: Error| error.at(name))
    }

    fn new(
        source: Box<dyn Source>,
        length: u64,
        request: &Request,
        mut scan: FileScan,
        mut deleted: Vec<u64>,
    ) -> Result<Self> {
        let file = scan.open(source, length)?;
        let has_own_columns = scan.columns.is_none();
        let columns = scan.columns.take().unwrap_or_else(|| file.own_columns());
        let mut plan = Plan::new(request, &scan, &columns)?;
        let map = |slot: &Slot| match slot {
            Slot::Position => None,
            Slot::Column(place) | Slot::Extract(place, _) | Slot::Shredded(place, _) => {
                Some(Mapped::new(&place.root, &file.footer.columns, !has_own_columns))
            }
        };
        let mapped: Vec<_> = plan.slots.iter().map(map).collect();
        for output in &mut plan.outputs {
            if let (Slot::Shredded(place, path), Some(mapped)) =
                (&plan.slots[output.slot], &mapped[output.slot])
                && let (_, Some(variant)) = mapped.at(place)
                && let Some(data_type) = Route::new(variant, &path.0)?.shredded_type()
            {
                output.field.set_data_type(data_type);
            }
        }
        let split = scan.start.unwrap_or(0)
            ..scan.start.unwrap_or(0).saturating_add(scan.length.unwrap_or(u64::MAX));
        let mut groups = VecDeque::new();
        let mut first_row = 0;
        for (index, group) in file.footer.metadata.row_groups().iter().enumerate() {
            let start =
                if group.num_columns() > 0 { file.chunk(index, 0).bytes().start } else { 0 };
            if group.num_rows() > 0 && split.contains(&(start + group.compressed_size() as u64 / 2))
            {
                groups.push_back(Upcoming { index, first_row });
            }
            first_row += group.num_rows() as u64;
        }
        deleted.sort_unstable();
        deleted.dedup();
        let profile = Profile {
            files_read: 1,
            cache_hits: file.footer_was_cached.into(),
            ..Profile::default()
        };
        Ok(Self {
            path_cache: PathCacheReader::new(request, &scan),
            aggregator: plan.aggregation.as_ref().map(Aggregator::new),
            aggregated: VecDeque::new(),
            read_until: 0,
            name: scan.name,
            fields: plan.fields(),
            file,
            plan,
            mapped,
            pruned: VecDeque::new(),
            groups,
            deleted,
            current: None,
            profile,
            finished_until: 0,
            returned_until: Some(0),
        })
    }

    pub fn fields(&self) -> &Fields {
        &self.fields
    }

    pub fn profile(&self) -> Profile {
        let (read, skipped) = self.current.as_ref().map_or((0, 0), GroupReader::pages);

        Profile {
            pages_read: self.profile.pages_read + read,
            pages_skipped: self.profile.pages_skipped + skipped,
            ..self.profile
        }
    }

    /// Returns the position in the file from which another reader can take over after an error. It
    /// is `None` while only some of the batches from a flush of aggregates have been returned.
    pub fn returned_until(&self) -> Option<u64> {
        self.returned_until
    }

    /// Prunes the first row groups, and has the host start on their pages.
    pub fn fetch_ahead(&mut self) -> Result<()> {
        let fetch = || self.prune_ahead(self.plan.limit).and_then(|()| self.file.store.announce());
        without_panics(fetch).map_err(|error| error.at(&self.name))
    }

    /// Prunes the next row groups. If the storage fetches concurrently, the row group after the
    /// next is planned too.
    fn prune_ahead(&mut self, limit: usize) -> Result<()> {
        let ahead = Ahead {
            file: &self.file,
            plan: &self.plan,
            mapped: &self.mapped,
            path_cache: self.path_cache.as_ref(),
        };
        let has_rows = |(_, rows): &&Pruned| !rows.as_ref().is_ok_and(Ranges::is_empty);
        let is_eager =
            self.file.store.storage == Storage::Concurrent && self.plan.limit == usize::MAX;
        while !self.groups.is_empty()
            && (self.pruned.is_empty()
                || (is_eager && self.pruned.iter().filter(has_rows).count() < 2))
        {
            self.pruned.extend(ahead.prune(&mut self.groups, limit)?);
        }
        Ok(())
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
            let Some(batch) = self.finish_batch(most)? else { return Ok(None) };
            let rows = batch.rows as u64;
            let exported = export(&self.fields, batch)?;
            self.profile.rows_returned += rows;
            self.returned_until = self.aggregated.is_empty().then_some(self.finished_until);
            Ok(Some(exported))
        };
        without_panics(next).map_err(|error: Error| error.at(&self.name))
    }

    fn finish_batch(&mut self, most: usize) -> Result<Option<Batch>> {
        let batch = loop {
            if let Some(aggregated) = self.aggregated.pop_front() {
                break Some(aggregated);
            }
            let batch = self.read_batch(most)?;
            let (Some(aggregator), Some(aggregation)) =
                (&mut self.aggregator, &self.plan.aggregation)
            else {
                break batch;
            };
            let Some(batch) = batch else {
                self.aggregated.extend(aggregator.flush(aggregation)?);
                self.finished_until = self.finished_until.max(self.read_until);
                break self.aggregated.pop_front();
            };
            self.profile.rows_folded += batch.rows as u64;
            if let Some(done) = aggregator.add(aggregation, batch)? {
                self.aggregated.extend(done);
                self.finished_until = self.read_until;
            }
        };
        if self.aggregator.is_none() {
            self.finished_until = self.read_until;
        }
        Ok(batch)
    }

    /// Reads the next rows of the plan's outputs. Returns `None` at the end, or when aggregated
    /// batches must be returned first.
    fn read_batch(&mut self, most: usize) -> Result<Option<Batch>> {
        while self.aggregated.is_empty() {
            let limit = most.min(self.plan.limit - self.profile.rows_returned as usize);
            if self.current.is_none() && limit > 0 {
                self.prune_ahead(limit)?;
            }
            let next = self
                .current
                .as_ref()
                .map(|reader| reader.index)
                .or(self.pruned.front().map(|(next, _)| next.index));
            let Some(index) = next.filter(|_| limit > 0) else {
                self.end_group();
                return Ok(None);
            };
            let is_own = self.file.footer.writer == Writer::Varve;
            let place = |error: Error| {
                let error = if is_own { error.into_checksum_failure() } else { error };
                if error.bad_row().is_some() {
                    error
                } else {
                    error.at(format!("row group {index}"))
                }
            };
            if let Some(batch) = without_panics(|| self.step(index, limit)).map_err(place)? {
                return Ok(Some(batch));
            }
        }
        Ok(None)
    }

    /// Gives a batch, or moves on to the next row group.
    fn step(&mut self, index: usize, limit: usize) -> Result<Option<Batch>> {
        let group = Group { file: &self.file, index };
        let mut shared =
            Shared { plan: &self.plan, mapped: &self.mapped, group, profile: &mut self.profile };
        if let Some(reader) = &mut self.current {
            let batch = reader.next_batch(&mut shared, limit)?;
            self.read_until = reader.returned_until;
            if batch.is_none() {
                self.end_group();
            }
            return Ok(batch);
        }
        let Some((Upcoming { first_row, .. }, rows)) = self.pruned.pop_front() else {
            return Ok(None);
        };
        let mut rows = rows?;
        if let Some(within) = within_bound(&self.plan, &self.mapped, group)? {
            rows = rows.intersect(&within);
        }
        if rows.is_empty() {
            self.profile.row_groups_skipped += 1;
            self.file.store.forget(index);
            return Ok(None);
        }

        let own = self.deleted[self.deleted.partition_point(|row| *row < first_row)..]
            .iter()
            .map(|row| row - first_row);
        let deleted: VecDeque<u32> =
            own.take_while(|row| *row < group.rows().into()).map(|row| row as u32).collect();
        if let (Some(aggregator), Some(aggregation)) =
            (&mut self.aggregator, &self.plan.aggregation)
            && deleted.is_empty()
            && let Some(known) = totals(&self.plan, &self.mapped, group)?
        {
            self.aggregated.extend(aggregator.flush(aggregation)?.into_iter().chain([known]));
            self.finished_until = first_row + u64::from(group.rows());
            self.profile.row_groups_skipped += 1;
            self.file.store.forget(index);
            return Ok(None);
        }
        shared.profile.row_groups_read += 1;
        shared.profile.rows_deleted += deleted.len() as u64;
        let cached = self
            .path_cache
            .as_ref()
            .map(|path_cache| path_cache.find_or_read(&mut shared))
            .transpose()?;
        self.current = Some(GroupReader::new(
            &mut shared,
            first_row,
            rows,
            deleted,
            &cached.unwrap_or_default(),
        )?);
        Ok(None)
    }

    fn end_group(&mut self) {
        self.profile = self.profile();
        if let Some(ended) = self.current.take() {
            self.file.store.forget(ended.index);
        }
    }
}
