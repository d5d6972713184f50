//! Prunes several row groups at once, and plans their bytes, so that a file in remote storage takes
//! few round trips that wait on each other.
//!
//! The first is for the footer. The second is for the indexes, bloom filters and dictionaries that
//! pruning needs, if the footer's didn't bring them. The third is for the pages.

use std::collections::VecDeque;

use super::file::{ByteRange, File, SMALL_FILE_BYTES, Storage};
use super::leaf_set::LeafSet;
use super::mapping::Mapped;
use super::path_cache_reader::PathCacheReader;
use super::plan::Plan;
use super::profile::Profile;
use super::prune::{candidates, evidence};
use super::route::Group;
use super::rows::Ranges;
use crate::Result;

const MAX_GROUPS: usize = 64;

/// No more row groups are taken at once when their leaves have this many bytes.
const ENOUGH_BYTES: u64 = 256 << 20;

/// Whole leaves of this size go along with the indexes, in place of a round trip for their pages.
const WITH_INDEXES_BYTES: u64 = 2 << 20;

/// Pages of this size are fetched before the filter tells whether they have a row.
const BEFORE_FILTER_BYTES: u64 = 8 << 20;

/// A row group, and the position in the file of its first row.
#[derive(Debug, Clone, Copy)]
pub struct Upcoming {
    pub index: usize,
    pub first_row: u64,
}

/// A row group, and its rows that might pass. An error waits until the reader gets there.
pub type Pruned = (Upcoming, Result<Ranges>);

pub struct Ahead<'a> {
    pub file: &'a File,
    pub plan: &'a Plan,
    pub mapped: &'a [Option<Mapped>],
    pub path_cache: Option<&'a PathCacheReader>,
}

impl Ahead<'_> {
    /// Prunes the next row groups: one of a local file, and of any other as many as suit.
    pub fn prune(&self, upcoming: &mut VecDeque<Upcoming>, limit: usize) -> Result<Vec<Pruned>> {
        let is_remote = self.file.store.storage != Storage::Local;
        // What is wrong with a row group shows again when it is pruned or read.
        let count = if is_remote {
            unless_io(|| self.plan_evidence(upcoming, limit))?.unwrap_or(1)
        } else {
            1
        };
        let prune = |next: Upcoming| {
            Ok((next, unless_io(|| candidates(self.plan, self.mapped, self.group(&next)))?))
        };
        let pruned =
            upcoming.drain(..count.min(upcoming.len())).map(prune).collect::<Result<Vec<_>>>()?;
        if is_remote {
            unless_io(|| self.plan_pages(&pruned))?.ok();
        }
        Ok(pruned)
    }

    fn group(&self, next: &Upcoming) -> Group<'_> {
        Group { file: self.file, index: next.index }
    }

    fn leaf_sets(&self, group: Group<'_>) -> Result<Vec<LeafSet>> {
        let cached =
            self.path_cache.map(|path_cache| path_cache.find(self.plan, self.mapped, group));
        LeafSet::all(
            self.plan,
            self.mapped,
            &cached.unwrap_or_default(),
            group,
            &mut Profile::default(),
        )
    }

    /// Plans what pruning will read for some row groups, and returns their number.
    fn plan_evidence(&self, upcoming: &VecDeque<Upcoming>, limit: usize) -> Result<usize> {
        let is_filtered = !self.plan.conjuncts.is_empty() || !self.plan.hints.is_empty();
        let (mut byte_ranges, mut first_needed) = (Vec::new(), Vec::new());
        let (mut count, mut bytes, mut rows) = (0, 0, 0);
        while count < upcoming.len().min(MAX_GROUPS)
            && bytes < ENOUGH_BYTES
            && (is_filtered || rows < limit)
        {
            let group = self.group(&upcoming[count]);
            count += 1;
            let Some(for_pruning) = evidence(self.plan, self.mapped, group)? else { continue };
            byte_ranges.extend(for_pruning);
            rows += group.rows() as usize;
            for set in self.leaf_sets(group)? {
                let is_first = set.is_early(self.plan) || self.is_small();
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

    /// Whether all that a request reads of the file is worth one round trip.
    fn is_small(&self) -> bool {
        self.file.store.length <= SMALL_FILE_BYTES
    }

    /// Plans the pages of the rows that are left. Small row groups that follow each other share requests.
    fn plan_pages(&self, pruned: &[Pruned]) -> Result<()> {
        let (mut byte_ranges, mut first) = (Vec::new(), None);
        for (position, (next, rows)) in pruned.iter().enumerate() {
            if let Ok(rows) = rows
                && !rows.is_empty()
            {
                let group = self.group(next);
                let mut sets = self.leaf_sets(group)?;
                let (early, late) = sets.iter_mut().partition(|set| set.is_early(self.plan));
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

/// A failure of the storage can't wait, since the host's exception is kept only for this call.
/// Nor can a panic, which is not caught here, since it might not show again.
fn unless_io<T>(work: impl FnOnce() -> Result<T>) -> Result<Result<T>> {
    match work() {
        Err(error) if error.is_io() => Err(error),
        other => Ok(other),
    }
}

fn total(byte_ranges: &[ByteRange]) -> u64 {
    byte_ranges.iter().map(ByteRange::len).sum()
}
