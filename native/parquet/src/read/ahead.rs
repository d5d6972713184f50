//! Prunes several row groups at once, and plans which bytes to fetch, so that a file in remote
//! storage takes few sequential round trips.
//!
//! The first round trip is for the footer. The second is for the indexes, bloom filters and
//! dictionaries that pruning needs, unless they came with the footer. The third is for the pages.

use std::collections::VecDeque;
use std::ops::Range;

use super::file::{ByteRange, File, SMALL_FILE_BYTES, Storage};
use super::leaf_set::LeafSet;
use super::planned_file::PlannedFile;
use super::profile::Profile;
use super::prune::{candidates, evidence};
use super::route::Group;
use super::rows::Ranges;
use crate::Result;

const MAX_GROUPS: usize = 64;

/// No more row groups are added to a round of pruning once their leaves have this many bytes.
const ENOUGH_BYTES: u64 = 256 << 20;

/// Leaves up to this total size are fetched whole with the indexes, which saves the round trip for
/// their pages.
const WITH_INDEXES_BYTES: u64 = 2 << 20;

/// Pages up to this total size are fetched early, before the filter shows whether they are needed.
const BEFORE_FILTER_BYTES: u64 = 8 << 20;

/// A row group, and the position in the file of its first row.
#[derive(Debug, Clone, Copy)]
pub struct Upcoming {
    pub index: usize,
    pub first_row: u64,
}

/// A row group, and its rows that might pass the filter. An error is held until the reader reaches
/// that row group.
pub type Pruned = (Upcoming, Result<Ranges>);

/// The row groups that are still to be read. Those in `pruned` come before those in `upcoming`.
pub struct RowGroupQueue {
    pruned: VecDeque<Pruned>,
    upcoming: VecDeque<Upcoming>,
}

impl RowGroupQueue {
    /// Queues the row groups whose midpoints are in `split`, a range of the file's bytes.
    pub fn new(file: &File, split: Range<u64>) -> Self {
        let mut upcoming = VecDeque::new();
        let mut first_row = 0;
        for (index, group) in file.footer.metadata.row_groups().iter().enumerate() {
            let start =
                if group.num_columns() > 0 { file.chunk(index, 0).bytes().start } else { 0 };
            if group.num_rows() > 0 && split.contains(&(start + group.compressed_size() as u64 / 2))
            {
                upcoming.push_back(Upcoming { index, first_row });
            }
            first_row += group.num_rows() as u64;
        }
        Self { pruned: VecDeque::new(), upcoming }
    }

    /// Prunes the next row groups. If the storage fetches concurrently, the row group after the
    /// next is planned too.
    pub fn prune_ahead(&mut self, planned: &PlannedFile, limit: usize) -> Result<()> {
        let has_rows = |(_, rows): &&Pruned| !rows.as_ref().is_ok_and(Ranges::is_empty);
        let is_eager =
            planned.file.store.storage == Storage::Concurrent && planned.plan.limit == usize::MAX;
        while !self.upcoming.is_empty()
            && (self.pruned.is_empty()
                || (is_eager && self.pruned.iter().filter(has_rows).count() < 2))
        {
            self.pruned.extend(planned.prune(&mut self.upcoming, limit)?);
        }
        Ok(())
    }

    pub fn pop(&mut self, planned: &PlannedFile, limit: usize) -> Result<Option<Pruned>> {
        self.prune_ahead(planned, limit)?;
        Ok(self.pruned.pop_front())
    }
}

impl PlannedFile {
    /// Prunes the next row groups: one at a time for a local file, and several for a remote one.
    fn prune(&self, upcoming: &mut VecDeque<Upcoming>, limit: usize) -> Result<Vec<Pruned>> {
        let is_remote = self.file.store.storage != Storage::Local;
        // Errors are ignored here, because they come up again when the row group is pruned or read.
        let count = if is_remote {
            unless_io(|| self.plan_evidence(upcoming, limit))?.unwrap_or(1)
        } else {
            1
        };
        let prune = |next: Upcoming| {
            Ok((next, unless_io(|| candidates(&self.plan, &self.mapped, self.group(next.index)))?))
        };
        let pruned =
            upcoming.drain(..count.min(upcoming.len())).map(prune).collect::<Result<Vec<_>>>()?;
        if is_remote {
            unless_io(|| self.plan_pages(&pruned))?.ok();
        }
        Ok(pruned)
    }

    fn leaf_sets(&self, group: Group<'_>) -> Result<Vec<LeafSet>> {
        let cached = self
            .path_cache
            .as_ref()
            .map(|path_cache| path_cache.find(&self.plan, &self.mapped, group));
        LeafSet::all(
            &self.plan,
            &self.mapped,
            &cached.unwrap_or_default(),
            group,
            &mut Profile::default(),
        )
    }

    /// Plans the byte ranges that pruning will read for the next row groups, and returns how many
    /// row groups that covers.
    fn plan_evidence(&self, upcoming: &VecDeque<Upcoming>, limit: usize) -> Result<usize> {
        let is_filtered = !self.plan.conjuncts.is_empty() || !self.plan.hints.is_empty();
        let (mut byte_ranges, mut first_needed) = (Vec::new(), Vec::new());
        let (mut count, mut bytes, mut rows) = (0, 0, 0);
        while count < upcoming.len().min(MAX_GROUPS)
            && bytes < ENOUGH_BYTES
            && (is_filtered || rows < limit)
        {
            let group = self.group(upcoming[count].index);
            count += 1;
            let Some(for_pruning) = evidence(&self.plan, &self.mapped, group)? else { continue };
            byte_ranges.extend(for_pruning);
            rows += group.rows() as usize;
            for set in self.leaf_sets(group)? {
                let is_first = set.is_early(&self.plan) || self.is_small();
                let on_demand = set.metadata_on_demand();
                for leaf in set.leaves().into_iter().chain(on_demand.filter(|_| self.is_small())) {
                    let chunk = group.chunk(leaf);
                    let whole = ByteRange { range: chunk.bytes(), leaf: None };
                    bytes += whole.len();
                    first_needed.extend(Some(whole).filter(|_| is_first));
                    if is_filtered || LeafSet::uses_index(&Ranges::all(group.rows()), group) {
                        byte_ranges.extend(chunk.unread_indexes(false));
                    }
                }
            }
        }
        let (Some(first), Some(last)) = (upcoming.front(), upcoming.get(count.max(1) - 1)) else {
            return Ok(0);
        };
        let groups = first.index..=last.index;
        let takes_a_trip = self.is_small() || self.file.store.lacks_any(&byte_ranges);
        if takes_a_trip && total(&first_needed) <= WITH_INDEXES_BYTES {
            byte_ranges.extend(first_needed);
        }
        self.file.store.plan(groups, byte_ranges);
        Ok(count.max(1))
    }

    /// Whether the file is so small that everything a request needs is fetched in one round trip.
    fn is_small(&self) -> bool {
        self.file.store.length <= SMALL_FILE_BYTES
    }

    /// Plans the pages of the rows that survived pruning. Consecutive small row groups share
    /// requests.
    fn plan_pages(&self, pruned: &[Pruned]) -> Result<()> {
        let (mut byte_ranges, mut first) = (Vec::new(), None);
        for (position, (next, rows)) in pruned.iter().enumerate() {
            if let Ok(rows) = rows
                && !rows.is_empty()
            {
                let group = self.group(next.index);
                let mut sets = self.leaf_sets(group)?;
                let (early, late) = sets.iter_mut().partition(|set| set.is_early(&self.plan));
                byte_ranges.extend(LeafSet::prepare(early, rows, group)?);
                let late = LeafSet::prepare(late, rows, group)?;
                if total(&late) <= BEFORE_FILTER_BYTES {
                    byte_ranges.extend(late);
                }
                first.get_or_insert(next.index);
            }
            if (total(&byte_ranges) > SMALL_FILE_BYTES || position + 1 == pruned.len())
                && let Some(first) = first.take()
            {
                self.file.store.plan(first..=next.index, std::mem::take(&mut byte_ranges));
            }
        }
        Ok(())
    }
}

/// Returns an I/O error in the outer result, and any other error in the inner one, to be raised
/// later. An I/O error can't be deferred, since the host's exception is kept only for this call.
/// Panics are not caught here either, since they might not happen again.
fn unless_io<T>(work: impl FnOnce() -> Result<T>) -> Result<Result<T>> {
    match work() {
        Err(error) if error.is_io() => Err(error),
        other => Ok(other),
    }
}

fn total(byte_ranges: &[ByteRange]) -> u64 {
    byte_ranges.iter().map(ByteRange::len).sum()
}
