//! Reads chosen rows of one column chunk, in order, within memory limits.

use std::collections::VecDeque;

use arrow::array::ArrayRef;
use bytes::Bytes;
use parquet::file::page_index::offset_index::PageLocation;
use parquet::schema::types::ColumnDescPtr;
use varve_variant::shred::Packed;

use super::levels::{at_least, count, select};
use super::page::{PageValues, Plain};
use super::slice::{Gathered, Slice};
use super::slices::Slices;
use super::values::Values;
use crate::error::malformed_page;
use crate::read::file::{Chunk, FileLeaf, FileNode};
use crate::read::rows::RowSelection;
use crate::{Error, Result};

/// Some rows of a leaf: its levels, and an array with an entry for each of its slots.
pub struct LeafData {
    /// The levels are empty if the leaf has none of that kind.
    pub definitions: Vec<u8>,
    pub repetitions: Vec<u8>,
    pub array: ArrayRef,
}

/// The values of some rows that are not null.
pub enum LeafValues<'a> {
    Packed(Packed),
    /// Keys, and the dictionary that they refer to.
    Keys(Vec<i32>, &'a Plain),
}

/// One leaf's share of a reader's memory.
#[derive(Debug, Clone, Copy)]
pub struct MemoryLimits {
    pub slice_entries: usize,
    /// The limit for the slices that one read holds, not counting the first.
    pub bytes: usize,
    /// The limit for the values of one read once their dictionary keys are expanded.
    pub expanded_bytes: usize,
}

pub struct Cursor {
    leaf: FileLeaf,
    column: ColumnDescPtr,
    has_slot: u8,
    limits: MemoryLimits,
    slices: Slices,
    /// The slice of the last read, and those that [`Self::fit`] unpacked for the next.
    held: VecDeque<Slice>,
    page_count: Option<u64>,
}

impl Cursor {
    pub fn new(
        node: &FileNode,
        leaf: &FileLeaf,
        chunk: Chunk<'_>,
        locations: Option<&[PageLocation]>,
        limits: MemoryLimits,
    ) -> Self {
        Self {
            leaf: leaf.clone(),
            column: chunk.metadata.column_descr_ptr(),
            has_slot: node.has_slot,
            limits,
            slices: Slices::new(leaf, chunk, locations, limits.slice_entries),
            held: VecDeque::new(),
            page_count: locations.map(|pages| pages.len() as u64),
        }
    }

    /// Returns the numbers of pages read and skipped.
    pub fn pages(&self) -> (u64, u64) {
        let read = self.slices.pages_read;
        (read, self.page_count.unwrap_or(self.slices.pages_passed) - read)
    }

    /// Returns how many of the leading `rows` can be read within the memory limits, which may be
    /// zero.
    pub fn fit(&mut self, rows: &RowSelection) -> Result<usize> {
        self.count_fitting(rows).map_err(|error| self.placed(error))
    }

    pub fn read(&mut self, rows: &RowSelection) -> Result<LeafData> {
        self.gather(rows, false).map_err(|error| self.placed(error))
    }

    /// Works like [`Self::read`], but the array has only the values that are not null.
    pub fn read_dense(&mut self, rows: &RowSelection) -> Result<LeafData> {
        self.gather(rows, true).map_err(|error| self.placed(error))
    }

    fn placed(&self, error: Error) -> Error {
        error.at(format!("column {}", self.column.path().string()))
    }

    fn count_fitting(&mut self, rows: &RowSelection) -> Result<usize> {
        while self.held.pop_front_if(|slice| slice.rows.end <= rows.get(0)).is_some() {}
        let (mut counted, mut bytes, mut expanded, mut index) = (0, 0, 0, 0);
        // This tracks whether the last counted row may continue in the next slice.
        let mut is_open = false;
        while counted < rows.len() || is_open {
            if index == self.held.len() {
                let next = match is_open {
                    _ if bytes > self.limits.bytes => return Ok(counted - usize::from(is_open)),
                    true => self.slices.next()?,
                    false => Some(self.slices.find(rows.get(counted))?),
                };
                let Some(next) = next else { break };
                self.held.push_back(next);
            }
            let slice = &mut self.held[index];
            let end = rows.count_below(slice.rows.end);
            if let (Some(dictionary), PageValues::Keys(keys)) =
                (&self.slices.dictionary, &slice.entries.values)
            {
                let most_keys =
                    if slice.row_starts.is_empty() { end - counted } else { keys.len() };
                let most = most_keys * dictionary.longest;
                if 4 * most <= self.limits.expanded_bytes.saturating_sub(expanded) {
                    expanded += most;
                } else {
                    for at in counted..end {
                        let entries = slice.entry(rows.get(at))..slice.entry(rows.get(at) + 1);
                        expanded += slice.expanded_bytes(entries, dictionary);
                        if expanded > self.limits.expanded_bytes && at > 0 {
                            return Ok(at);
                        }
                    }
                }
            }
            bytes += if index > 0 { slice.memory() } else { 0 };
            is_open = !slice.ends_row && end > 0 && rows.get(end - 1) + 1 == slice.rows.end;
            (counted, index) = (end, index + 1);
        }
        Ok(counted)
    }

    fn gather(&mut self, rows: &RowSelection, is_dense: bool) -> Result<LeafData> {
        let leaf = self.leaf.clone();
        let mut out = Gathered {
            leaf: &leaf,
            definitions: Vec::with_capacity(rows.len()),
            repetitions: Vec::new(),
            values: Values::new(&leaf, rows.len()),
        };
        self.gather_into(rows, &mut out)?;
        let Gathered { definitions, repetitions, values, .. } = out;
        let max = self.column.max_def_level() as u8;
        let (slots, nulls) = match (max, self.has_slot) {
            (0, _) => (rows.len(), None),
            _ if is_dense => (count(&definitions, max), None),
            (_, 0) => (rows.len(), at_least(&definitions, max)),
            (_, has_slot) => {
                let slots =
                    select(&definitions, definitions.iter().map(|level| *level >= has_slot));
                (slots.len(), at_least(&slots, max))
            }
        };
        let array = values.finish(&leaf, self.slices.dictionary.as_ref(), slots, nulls)?;
        Ok(LeafData { array, definitions, repetitions })
    }

    fn gather_into(&mut self, rows: &RowSelection, out: &mut Gathered<'_>) -> Result<()> {
        let mut done = 0;
        while done < rows.len() {
            let first = rows.get(done);
            let mut slice = self.slice_with(first)?;
            let (end, dictionary) =
                (rows.count_below(slice.rows.end), self.slices.dictionary.as_ref());
            match rows {
                RowSelection::Range(_) => {
                    let entries = slice.entry(first)..slice.entry(rows.get(end - 1) + 1);
                    slice.take(entries, dictionary, out)
                }
                RowSelection::List(list) => slice.pick(&list[done..end], dictionary, out),
            }
            done = end;
            while !slice.ends_row && rows.get(done - 1) + 1 == slice.rows.end {
                let Some(next) = self.following()? else { break };
                slice = next;
                slice.take(0..slice.row_starts[0] as usize, self.slices.dictionary.as_ref(), out);
            }
            self.held.push_front(slice);
        }
        Ok(())
    }

    /// Reads the definition levels, the repetition levels and the values, as a writer takes them.
    /// `as_keys` may be set for a chunk of strings whose pages all use its dictionary.
    pub fn read_stored(
        &mut self,
        rows: &RowSelection,
        as_keys: bool,
    ) -> Result<(Vec<u8>, Vec<u8>, LeafValues<'_>)> {
        let leaf = self.leaf.clone();
        let mut out = Gathered {
            leaf: &leaf,
            definitions: Vec::with_capacity(rows.len()),
            repetitions: Vec::new(),
            values: if as_keys {
                Values::Keys(Vec::new())
            } else {
                Values::Packed(Packed::default())
            },
        };
        for part in rows.in_runs() {
            self.gather_into(&part, &mut out).map_err(|error| self.placed(error))?;
        }
        let values = match (out.values, &self.slices.dictionary) {
            (Values::Packed(values), _) => LeafValues::Packed(values),
            (Values::Keys(keys), Some(dictionary)) => LeafValues::Keys(keys, &dictionary.plain),
            (Values::Keys(keys), None) if keys.is_empty() => LeafValues::Packed(Packed::default()),
            _ => return Err(self.placed(malformed_page("its encoding is not one of its column's"))),
        };
        Ok((out.definitions, out.repetitions, values))
    }

    fn slice_with(&mut self, row: u32) -> Result<Slice> {
        while let Some(slice) = self.held.pop_front() {
            if slice.rows.contains(&row) {
                return Ok(slice);
            }
        }
        self.slices.find(row)
    }

    fn following(&mut self) -> Result<Option<Slice>> {
        self.held.pop_front().map_or_else(|| self.slices.next(), |slice| Ok(Some(slice)))
    }
}

/// These methods read one entry at a time, for a row that has too many entries to gather in arrays.
impl Cursor {
    pub fn go_to(&mut self, row: u32) -> Result<()> {
        let mut slice = self.slice_with(row)?;
        slice.pass(slice.entry(row)..slice.entry(row));
        self.held.push_front(slice);
        Ok(())
    }

    /// The next entry's repetition and definition levels, or `None` where a row is known to end.
    #[inline]
    pub fn peek(&mut self) -> Result<Option<(u8, u8)>> {
        loop {
            let Some(slice) = self.held.front() else { return Ok(None) };
            let (entries, at) = (&slice.entries, slice.resume.0);
            if at < entries.len {
                let level = |levels: &[u8]| levels.get(at).copied().unwrap_or(0);
                return Ok(Some((level(&entries.repetitions), level(&entries.definitions))));
            }
            if slice.ends_row {
                return Ok(None);
            }
            self.held.pop_front();
            if let Some(next) = self.following()? {
                self.held.push_front(next);
            }
        }
    }

    /// Takes the next entry, and returns its PLAIN bytes unless it is null.
    #[inline]
    pub fn take_entry(&mut self) -> Result<Option<Bytes>> {
        let levels = self.peek()?;
        let (Some((_, level)), Some(slice)) = (levels, self.held.front_mut()) else {
            return Err(malformed_page("the leaves of a column disagree about its structure"));
        };
        slice.resume.0 += 1;
        if i16::from(level) < self.column.max_def_level() {
            return Ok(None);
        }
        let index = slice.resume.1;
        slice.resume.1 += 1;
        Ok(match &slice.entries.values {
            PageValues::Plain(plain) => Some(plain.value(index, self.leaf.width)),
            PageValues::Keys(keys) => (self.slices.dictionary.as_ref())
                .map(|dictionary| dictionary.plain.value(keys[index] as usize, self.leaf.width)),
        })
    }
}
