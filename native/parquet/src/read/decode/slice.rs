//! A slice is a run of a leaf's unpacked entries, with the rows that they belong to.

use std::ops::Range;

use super::levels::count;
use super::page::{Entries, PageValues};
use super::values::{Dictionary, Pick, Values};
use crate::read::file::FileLeaf;

/// A page, or a part of a long one. Its rows are taken in order.
pub struct Slice {
    pub entries: Entries,
    /// The rows that start in it.
    pub rows: Range<u32>,
    /// For a repeated leaf, each row's first entry, and the end of the last.
    pub row_starts: Vec<u32>,
    /// Whether the last row is known not to go on in the next slice.
    pub ends_row: bool,
    /// The definition level of an entry that has a value.
    max_level: u8,
    /// Each entry's value index, and then the number of values. It is built only when single rows
    /// are picked.
    value_starts: Vec<u32>,
    /// The entry at which the last range ended, and its value index. The next range is counted from
    /// there.
    pub resume: (usize, usize),
}

/// The levels and values that a read has taken from slices so far.
pub struct Gathered<'a> {
    pub leaf: &'a FileLeaf,
    pub definitions: Vec<u8>,
    pub repetitions: Vec<u8>,
    pub values: Values,
}

impl Slice {
    pub fn new(
        entries: Entries,
        rows: Range<u32>,
        row_starts: Vec<u32>,
        ends_row: bool,
        max_level: u8,
    ) -> Self {
        let (value_starts, resume) = (Vec::new(), (0, 0));
        Self { entries, rows, row_starts, ends_row, max_level, value_starts, resume }
    }

    /// Returns the index of a row's first entry.
    pub fn entry(&self, row: u32) -> usize {
        let row = (row - self.rows.start) as usize;
        self.row_starts.get(row).map_or(row, |entry| *entry as usize)
    }

    /// Estimates the memory that the slice holds, plus what its entries will take in an array.
    pub fn memory(&self) -> usize {
        let values = match &self.entries.values {
            PageValues::Plain(plain) => plain.bytes.len(),
            PageValues::Keys(_) => 0,
        };
        values + super::BYTES_PER_ENTRY * self.entries.len
    }

    /// The bytes of the dictionary's values that some entries stand for.
    pub fn expanded_bytes(&mut self, entries: Range<usize>, dictionary: &Dictionary) -> usize {
        self.index_values();
        let PageValues::Keys(keys) = &self.entries.values else {
            return 0;
        };
        let values =
            self.value_starts[entries.start] as usize..self.value_starts[entries.end] as usize;
        keys[values].iter().map(|key| dictionary.value_len(*key)).sum()
    }

    /// Moves on to the end of some entries, and returns the range of their values.
    pub fn pass(&mut self, entries: Range<usize>) -> Range<usize> {
        let values = if self.entries.value_count == self.entries.len {
            entries.clone()
        } else {
            let (levels, max) = (&self.entries.definitions, self.max_level);
            let start = self.resume.1 + count(&levels[self.resume.0..entries.start], max);
            start..start + count(&levels[entries.clone()], max)
        };
        self.resume = (entries.end, values.end);
        values
    }

    pub fn take(
        &mut self,
        entries: Range<usize>,
        dictionary: Option<&Dictionary>,
        out: &mut Gathered<'_>,
    ) {
        let values = self.pass(entries.clone());
        let own = &self.entries;
        out.definitions.extend_from_slice(own.definitions.get(entries.clone()).unwrap_or_default());
        out.repetitions.extend_from_slice(own.repetitions.get(entries).unwrap_or_default());
        out.values.add(&own.values, Pick::Range(values), dictionary, out.leaf);
    }

    pub fn pick(&mut self, rows: &[u32], dictionary: Option<&Dictionary>, out: &mut Gathered<'_>) {
        let mut entries: Vec<u32> = if self.row_starts.is_empty() {
            rows.iter().map(|row| row - self.rows.start).collect()
        } else {
            self.repeated_entries(rows)
        };
        let own = &self.entries;
        for (levels, out) in
            [(&own.definitions, &mut out.definitions), (&own.repetitions, &mut out.repetitions)]
        {
            if !levels.is_empty() {
                out.extend(entries.iter().map(|entry| levels[*entry as usize]));
            }
        }
        if own.value_count < own.len {
            self.index_values();
            let mut kept = 0;
            for index in 0..entries.len() {
                let entry = entries[index] as usize;
                entries[kept] = self.value_starts[entry];
                kept += usize::from(self.entries.definitions[entry] == self.max_level);
            }
            entries.truncate(kept);
        }
        out.values.add(&self.entries.values, Pick::List(&entries), dictionary, out.leaf);
    }

    /// Returns the entry indexes of some rows of a repeated leaf. Row lengths are unpredictable, so
    /// every short row writes a fixed number of indexes, which avoids a branch.
    fn repeated_entries(&self, rows: &[u32]) -> Vec<u32> {
        const SHORT: usize = 8;
        let of_row = |row: &u32| self.entry(*row)..self.entry(row + 1);
        let count = rows.iter().map(|row| of_row(row).len()).sum();
        let (mut entries, mut filled) = (vec![0; count + SHORT], 0);
        for own in rows.iter().map(of_row) {
            let fill = |slots: &mut [u32]| {
                slots.iter_mut().zip(own.start as u32..).for_each(|(slot, entry)| *slot = entry)
            };
            fill(&mut entries[filled..filled + SHORT]);
            if own.len() > SHORT {
                fill(&mut entries[filled..filled + own.len()]);
            }
            filled += own.len();
        }
        entries.truncate(count);
        entries
    }

    fn index_values(&mut self) {
        if !self.value_starts.is_empty() {
            return;
        }
        let (levels, max) = (&self.entries.definitions, self.max_level);
        self.value_starts.reserve_exact(self.entries.len + 1);
        if levels.is_empty() {
            return self.value_starts.extend(0..=self.entries.len as u32);
        }
        let mut values = 0;
        self.value_starts.extend(levels.iter().map(|level| {
            values += u32::from(*level == max);
            values - u32::from(*level == max)
        }));
        self.value_starts.push(values);
    }
}
