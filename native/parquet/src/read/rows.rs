//! Sets of rows in a row group: as ranges for pruning, and as lists for decoding.

use std::ops::Range;

use arrow::buffer::BooleanBuffer;

/// Rows of a row group, in order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RowSelection {
    Range(Range<u32>),
    List(Vec<u32>),
}

impl RowSelection {
    pub fn len(&self) -> usize {
        match self {
            Self::Range(range) => range.len(),
            Self::List(list) => list.len(),
        }
    }

    pub fn get(&self, index: usize) -> u32 {
        match self {
            Self::Range(range) => range.start + index as u32,
            Self::List(list) => list.get(index).copied().unwrap_or(0),
        }
    }

    /// How many of the rows come before `end`.
    pub fn count_below(&self, end: u32) -> usize {
        match self {
            Self::Range(range) => (range.start..range.end.min(end)).len(),
            Self::List(list) => list.partition_point(|row| *row < end),
        }
    }

    pub fn filter(&self, keep: &BooleanBuffer) -> Self {
        let mut kept = Vec::with_capacity(keep.count_set_bits());
        match self {
            Self::Range(range) => {
                kept.extend(keep.set_indices_u32().map(|index| range.start + index))
            }
            Self::List(list) => kept.extend(keep.set_indices().map(|index| list[index])),
        }
        Self::List(kept)
    }

    pub fn slice(&self, offset: usize, len: usize) -> Self {
        match self {
            Self::Range(range) => {
                Self::Range(range.start + offset as u32..range.start + (offset + len) as u32)
            }
            Self::List(list) => Self::List(list[offset..offset + len].to_vec()),
        }
    }

    /// Splits a list into ranges if they are long, since a range is read without visiting its rows.
    pub fn in_runs(&self) -> Vec<Self> {
        const LONG_RUN: usize = 16;
        match self {
            Self::List(list)
                if (list[list.len() - 1] - list[0]) as usize + 1 - list.len()
                    <= list.len() / LONG_RUN =>
            {
                let runs = list.chunk_by(|a, b| a + 1 == *b);
                runs.map(|run| Self::Range(run[0]..run[run.len() - 1] + 1)).collect()
            }
            whole => vec![whole.clone()],
        }
    }

    /// Ranges that cover the rows, and no gap of more than a few rows.
    pub fn cover(&self) -> Vec<Range<u32>> {
        const SMALL_GAP: u32 = 64;
        match self {
            Self::Range(range) => vec![range.clone()],
            Self::List(list) => list
                .chunk_by(|a, b| b - a <= SMALL_GAP)
                .map(|run| run[0]..run[run.len() - 1] + 1)
                .collect(),
        }
    }
}

/// Ranges of rows, sorted and with gaps between them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Ranges(pub Vec<Range<u32>>);

impl Ranges {
    pub fn all(rows: u32) -> Self {
        std::iter::once(0..rows).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn union(self, other: Self) -> Self {
        let mut ranges = [self.0, other.0].concat();
        ranges.sort_by_key(|range| range.start);
        ranges.into_iter().collect()
    }

    pub fn intersect(&self, other: &Self) -> Self {
        let overlaps = self.0.iter().flat_map(|own| {
            other
                .from(own.start)
                .iter()
                .take_while(|range| range.start < own.end)
                .map(|range| own.start.max(range.start)..own.end.min(range.end))
        });
        overlaps.collect()
    }

    pub fn overlaps(&self, rows: &Range<u32>) -> bool {
        self.from(rows.start).first().is_some_and(|range| range.start < rows.end)
    }

    /// Returns the ranges that end after `row`.
    fn from(&self, row: u32) -> &[Range<u32>] {
        &self.0[self.0.partition_point(|range| range.end <= row)..]
    }
}

/// Takes ranges in the order of their starts.
impl FromIterator<Range<u32>> for Ranges {
    fn from_iter<I: IntoIterator<Item = Range<u32>>>(ranges: I) -> Self {
        let mut merged: Vec<Range<u32>> = Vec::new();
        for range in ranges.into_iter().filter(|range| !range.is_empty()) {
            match merged.last_mut() {
                Some(last) if last.end >= range.start => last.end = last.end.max(range.end),
                _ => merged.push(range),
            }
        }
        Self(merged)
    }
}
