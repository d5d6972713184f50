//! Holds the ranges of a file's bytes that a reader has asked for.

use std::io;
use std::ops::{Range, RangeInclusive};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytes::Bytes;

use super::requests::{ByteRange, Storage};
use crate::{Error, Result};

/// A file in the host's storage. It is only called on the thread that calls the reader.
pub trait Source: Send + Sync {
    /// Reads exactly `len` bytes.
    fn read(&self, position: u64, len: usize) -> io::Result<Vec<u8>>;

    /// Lists every range that is going to be read, the most urgent first, so that the host can
    /// fetch them together. A range that was in an earlier list and is missing from this one is no
    /// longer needed.
    fn announce(&self, _ranges: &[Range<u64>]) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Debug)]
struct Planned {
    request: ByteRange,
    /// The first and the last row group that need the request.
    first_group: usize,
    last_group: usize,
    bytes: Held,
}

#[derive(Debug)]
enum Held {
    NotYet,
    Now(Bytes),
    /// The bytes were freed, because the leaf's reader has moved past them.
    NoLonger,
}

#[derive(Debug, Default)]
struct State {
    planned: Vec<Planned>,
    /// Whether the host hasn't been told of the last change to the plan.
    is_stale: bool,
}

/// Fetches planned ranges of a file when they are first needed, with nearby ones as one request.
pub struct Store {
    source: Box<dyn Source>,
    pub length: u64,
    pub storage: Storage,
    state: Mutex<State>,
}

impl Store {
    /// In a local file, longer runs of pages are read page by page, which holds less memory and
    /// stays in the CPU's cache.
    const MAX_LOCAL_PLAN_BYTES: u64 = 32 << 10;

    pub fn new(source: Box<dyn Source>, length: u64, storage: Storage) -> Self {
        Self { source, length, storage, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads a range, and holds it for as long as the file is open.
    pub fn keep(&self, range: Range<u64>) -> Result<()> {
        let bytes = Held::Now(self.fetch(range.clone())?);
        self.state().planned.push(Planned {
            request: range.into(),
            first_group: 0,
            last_group: usize::MAX,
            bytes,
        });
        Ok(())
    }

    /// Frees the ranges that no row group after this one needs.
    pub fn forget(&self, group: usize) {
        let mut state = self.state();
        let ended: Vec<_> =
            state.planned.extract_if(.., |planned| planned.last_group <= group).collect();
        state.is_stale |= ended.iter().any(|planned| matches!(planned.bytes, Held::NotYet));
    }

    /// Notes ranges that some row groups will read.
    pub fn plan(&self, groups: RangeInclusive<usize>, mut byte_ranges: Vec<ByteRange>) {
        let (mut state, group) = (self.state(), *groups.end());
        byte_ranges.retain(|each| {
            each.range.end <= self.length
                && (self.storage != Storage::Local
                    || each.leaf.is_none()
                    || each.len() <= Self::MAX_LOCAL_PLAN_BYTES)
        });
        for known in &mut state.planned {
            if byte_ranges.iter().any(|each| overlap(&each.range, &known.request.range)) {
                known.last_group = known.last_group.max(group);
                byte_ranges = byte_ranges
                    .into_iter()
                    .flat_map(|each| without(each, &known.request.range))
                    .collect();
            }
        }
        byte_ranges.retain(|each| each.len() > 0);
        let requests = self.storage.requests(byte_ranges, self.length);
        state.is_stale |= !requests.is_empty();
        state.planned.extend(requests.into_iter().map(|request| Planned {
            request,
            first_group: *groups.start(),
            last_group: group,
            bytes: Held::NotYet,
        }));
    }

    /// Whether reading these ranges would take a request that isn't planned.
    pub fn lacks_any(&self, byte_ranges: &[ByteRange]) -> bool {
        let state = self.state();
        let has = |range: &Range<u64>| {
            state
                .planned
                .iter()
                .map(|known| &known.request.range)
                .any(|known| known.start <= range.start && range.end <= known.end)
        };
        !byte_ranges.iter().all(|each| each.len() == 0 || has(&each.range))
    }

    /// Tells a host that fetches ahead what has been planned, if that has changed.
    pub fn announce(&self) -> Result<()> {
        let mut state = self.state();
        if std::mem::take(&mut state.is_stale) && self.storage == Storage::Concurrent {
            let mut waiting: Vec<_> = state
                .planned
                .iter()
                .filter(|planned| matches!(planned.bytes, Held::NotYet))
                .collect();
            waiting.sort_by_key(|planned| planned.first_group);
            let ranges: Vec<_> =
                waiting.iter().map(|planned| planned.request.range.clone()).collect();
            self.source.announce(&ranges)?;
        }
        Ok(())
    }

    pub fn get(&self, range: Range<u64>) -> Result<Bytes> {
        if range.start > range.end || range.end > self.length {
            return Err(Error::MalformedOrUnsupported(format!(
                "bytes {range:?} are past the end of the file"
            )));
        }
        let len = (range.end - range.start) as usize;
        let first = self.get_some(range.clone())?;
        if first.len() == len {
            return Ok(first);
        }
        varve_variant::memory::check_room(len)?;
        let mut joined = Vec::with_capacity(len);
        joined.extend_from_slice(&first);
        while joined.len() < len {
            joined.extend_from_slice(&self.get_some(range.start + joined.len() as u64..range.end)?);
        }
        Ok(joined.into())
    }

    /// Returns a prefix of a range: as much of it as a single planned range covers.
    pub(super) fn get_some(&self, range: Range<u64>) -> Result<Bytes> {
        self.announce()?;
        let planned = &mut self.state().planned;
        let is_held = |planned: &Planned| matches!(planned.bytes, Held::Now(_));
        let holder = (0..planned.len())
            .filter(|at| planned[*at].request.range.contains(&range.start))
            .max_by_key(|at| (is_held(&planned[*at]), planned[*at].request.range.end));
        let Some(holder) = holder else {
            let next = planned
                .iter()
                .filter(|other| is_held(other))
                .map(|other| other.request.range.start);
            return self.fetch(
                range.start..next.filter(|start| range.contains(start)).min().unwrap_or(range.end),
            );
        };
        let ByteRange { range: held, leaf } = planned[holder].request.clone();
        let bytes = match &planned[holder].bytes {
            Held::Now(bytes) => bytes.clone(),
            _ => {
                // A leaf is read in order, so only the range before this can still be in use.
                let mut passed: Vec<_> = planned
                    .iter_mut()
                    .filter(|other| {
                        leaf.is_some()
                            && other.request.leaf == leaf
                            && other.request.range.start < held.start
                    })
                    .collect();
                passed.sort_by_key(|other| other.request.range.start);
                passed.into_iter().rev().skip(1).for_each(|other| other.bytes = Held::NoLonger);
                let bytes = self.fetch(held.clone())?;
                planned[holder].bytes = Held::Now(bytes.clone());
                bytes
            }
        };
        Ok(bytes.slice(
            (range.start - held.start) as usize..(range.end.min(held.end) - held.start) as usize,
        ))
    }

    fn fetch(&self, range: Range<u64>) -> Result<Bytes> {
        if range.is_empty() {
            return Ok(Bytes::new());
        }
        Ok(self.source.read(range.start, (range.end - range.start) as usize)?.into())
    }
}

fn overlap(a: &Range<u64>, b: &Range<u64>) -> bool {
    a.start < b.end && b.start < a.end
}

/// Returns the parts of `whole` that lie before and after `known`.
fn without(whole: ByteRange, known: &Range<u64>) -> impl Iterator<Item = ByteRange> + use<> {
    let ByteRange { range, leaf } = whole;
    let parts = [range.start..range.end.min(known.start), range.start.max(known.end)..range.end];
    parts.into_iter().filter(|part| !part.is_empty()).map(move |range| ByteRange { range, leaf })
}
