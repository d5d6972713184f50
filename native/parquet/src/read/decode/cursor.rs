use std::ops::Range;
use std::sync::Arc;

use arrow::array::ArrayRef;
use parquet::column::page::{Page, PageReader};
use parquet::file::page_index::offset_index::PageLocation;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescPtr;

use super::page::{DataPage, PageValues, at_least, count, damaged, select};
use super::values::{Dictionary, Pick, Values};
use crate::read::file::{Chunk, FileLeaf, Node, PageBytes};
use crate::read::rows::Rows;
use crate::{Error, Result};

/// Some rows of a leaf: its levels, and an array with an entry for each of its slots.
pub struct LeafData {
    /// Empty where the leaf has no such levels.
    pub definitions: Vec<u8>,
    pub repetitions: Vec<u8>,
    pub array: ArrayRef,
}

/// The page that a cursor is in.
struct Current {
    page: DataPage,
    rows: Range<u32>,
    /// For a repeated leaf, each row's first entry, and the end of the last.
    row_starts: Vec<u32>,
    /// Each entry's value index, and the count of all. It is built only when rows are picked.
    value_starts: Vec<u32>,
    /// An entry and its value index, which the next range goes on from.
    resume: (usize, usize),
}

struct Gathered {
    definitions: Vec<u8>,
    repetitions: Vec<u8>,
    values: Values,
}

/// Reads rows of one column chunk, in order. Pages that hold none of them are not decoded.
pub struct Cursor {
    leaf: FileLeaf,
    column: ColumnDescPtr,
    has_slot: u8,
    pages: Box<dyn PageReader>,
    /// Whether every page starts a row, which an offset index promises.
    whole_rows: bool,
    chunk_rows: u32,
    next_row: u32,
    dictionary: Option<Dictionary>,
    current: Option<Current>,
    page_count: Option<u64>,
    pages_passed: u64,
    pub pages_read: u64,
}

impl Cursor {
    pub fn new(
        node: &Node,
        leaf: &FileLeaf,
        chunk: Chunk<'_>,
        locations: Option<Vec<PageLocation>>,
    ) -> Result<Self> {
        let mut metadata = chunk.metadata.clone();
        if metadata.dictionary_page_offset() == Some(0) {
            metadata = metadata.into_builder().set_dictionary_page_offset(None).build()?;
        }
        Ok(Self {
            leaf: leaf.clone(),
            column: metadata.column_descr_ptr(),
            has_slot: node.has_slot,
            whole_rows: locations.is_some() || node.repetition == 0,
            page_count: locations.as_ref().map(|pages| pages.len() as u64),
            pages: Box::new(SerializedPageReader::new(
                Arc::new(PageBytes::new(chunk, locations.is_some())),
                &metadata,
                chunk.rows as usize,
                locations,
            )?),
            chunk_rows: chunk.rows,
            next_row: 0,
            dictionary: None,
            current: None,
            pages_passed: 0,
            pages_read: 0,
        })
    }

    pub fn pages_skipped(&self) -> u64 {
        self.page_count.unwrap_or(self.pages_passed) - self.pages_read
    }

    /// The chunk's dictionary as an array, if it starts with one.
    pub fn read_dictionary(mut self) -> Result<Option<ArrayRef>> {
        let first = self.pages.get_next_page()?.filter(Page::is_dictionary_page);
        self.set_dictionary(first)?;
        self.dictionary.map(|dictionary| dictionary.to_array(&self.leaf)).transpose()
    }

    pub fn read(&mut self, rows: &Rows) -> Result<LeafData> {
        self.read_rows(rows)
            .map_err(|error| error.at(format!("column {}", self.column.path().string())))
    }

    fn read_rows(&mut self, rows: &Rows) -> Result<LeafData> {
        let mut out = Gathered {
            definitions: Vec::with_capacity(rows.len()),
            repetitions: Vec::new(),
            values: Values::new(&self.leaf, rows.len()),
        };
        let max = self.column.max_def_level() as u8;
        let mut done = 0;
        while done < rows.len() {
            let first = rows.get(done);
            let mut current = self.page_with(first)?;
            done += match rows {
                Rows::Range(range) => current.take_rows(
                    first..range.end.min(current.rows.end),
                    max,
                    self.dictionary.as_ref(),
                    &self.leaf,
                    &mut out,
                ),
                Rows::List(list) => {
                    let here = &list
                        [done..done + list[done..].partition_point(|row| *row < current.rows.end)];
                    current.pick_rows(here, max, self.dictionary.as_ref(), &self.leaf, &mut out)
                }
            };
            // Without an offset index, a page's last row may go on in the next ones.
            while !self.whole_rows && rows.get(done - 1) + 1 == current.rows.end {
                let Some(next) = self.next_page()? else { break };
                current = next;
                current.take_entries(
                    0..current.row_starts[0] as usize,
                    max,
                    self.dictionary.as_ref(),
                    &self.leaf,
                    &mut out,
                );
            }
            self.current = Some(current);
        }
        let Gathered { definitions, repetitions, values } = out;
        let (slots, nulls) = match (max, self.has_slot) {
            (0, _) => (rows.len(), None),
            (_, 0) => (rows.len(), at_least(&definitions, max)),
            (_, has_slot) => {
                let slots =
                    select(&definitions, definitions.iter().map(|level| *level >= has_slot));
                (slots.len(), at_least(&slots, max))
            }
        };
        Ok(LeafData {
            array: values.finish(&self.leaf, self.dictionary.as_ref(), slots, nulls)?,
            definitions,
            repetitions,
        })
    }

    fn page_with(&mut self, row: u32) -> Result<Current> {
        let ended = || damaged("the column has fewer rows than its row group");
        if let Some(current) = self.current.take().filter(|current| current.rows.contains(&row)) {
            return Ok(current);
        }
        loop {
            let next = self.pages.peek_next_page()?.ok_or_else(ended)?;
            let known_rows = next
                .num_rows
                .or(next.num_levels)
                .filter(|_| self.whole_rows)
                .map(|rows| u32::try_from(rows).unwrap_or(u32::MAX));
            match known_rows {
                // It is read only if a page turns out to need it.
                _ if next.is_dict => self.pages.skip_next_page()?,
                Some(rows) if self.next_row.saturating_add(rows) <= row => {
                    self.pages.skip_next_page()?;
                    self.next_row += rows;
                    self.pages_passed += 1;
                }
                _ => {
                    let current = self.next_page()?.ok_or_else(ended)?;
                    if known_rows.is_some_and(|rows| rows as usize != current.rows.len())
                        || row < current.rows.start
                    {
                        return Err(damaged("its rows don't match its index"));
                    }
                    if current.rows.contains(&row) {
                        return Ok(current);
                    }
                }
            }
        }
    }

    fn next_page(&mut self) -> Result<Option<Current>> {
        let Some(page) = self.pages.get_next_page()? else {
            return Ok(None);
        };
        self.pages_passed += 1;
        self.pages_read += 1;
        let page = DataPage::new(page, &self.column, self.leaf.width)?;
        if let PageValues::Keys(keys) = &page.values {
            if self.dictionary.is_none() {
                let deferred = self.pages.take_deferred_dictionary()?;
                self.set_dictionary(deferred)?;
            }
            if keys.iter().fold(0, |highest, key| highest.max(*key)) as usize
                >= self.dictionary.as_ref().map_or(0, |dictionary| dictionary.len)
            {
                return Err(damaged("a key is not in the dictionary"));
            }
        }
        let mut row_starts = Vec::new();
        if self.column.max_rep_level() > 0 {
            row_starts = zero_positions(&page.repetitions);
            row_starts.push(page.entries as u32);
        }
        let rows = if row_starts.is_empty() { page.entries } else { row_starts.len() - 1 };
        let end = self.next_row.checked_add(rows as u32).filter(|end| *end <= self.chunk_rows);
        let end = end.ok_or_else(|| damaged("the column has more rows than its row group"))?;
        let rows = std::mem::replace(&mut self.next_row, end)..end;
        Ok(Some(Current { page, rows, row_starts, value_starts: Vec::new(), resume: (0, 0) }))
    }

    fn set_dictionary(&mut self, page: Option<Page>) -> Result<(), Error> {
        if let Some(Page::DictionaryPage { buf, num_values, .. }) = page {
            self.dictionary = Some(Dictionary::new(buf, num_values as usize, &self.leaf)?);
        }
        Ok(())
    }
}

fn zero_positions(levels: &[u8]) -> Vec<u32> {
    let mut positions = vec![0; levels.len() + 1];
    let mut found = 0;
    for (entry, level) in levels.iter().enumerate() {
        positions[found] = entry as u32;
        found += usize::from(*level == 0);
    }
    positions.truncate(found);
    positions
}

impl Current {
    fn entry(&self, row: u32) -> usize {
        let row = (row - self.rows.start) as usize;
        self.row_starts.get(row).map_or(row, |entry| *entry as usize)
    }

    fn take_rows(
        &mut self,
        rows: Range<u32>,
        max: u8,
        dictionary: Option<&Dictionary>,
        leaf: &FileLeaf,
        out: &mut Gathered,
    ) -> usize {
        self.take_entries(self.entry(rows.start)..self.entry(rows.end), max, dictionary, leaf, out);
        rows.len()
    }

    fn take_entries(
        &mut self,
        entries: Range<usize>,
        max: u8,
        dictionary: Option<&Dictionary>,
        leaf: &FileLeaf,
        out: &mut Gathered,
    ) {
        let page = &self.page;
        let values = if page.value_count == page.entries {
            entries.clone()
        } else {
            let start = self.resume.1 + count(&page.definitions[self.resume.0..entries.start], max);
            start..start + count(&page.definitions[entries.clone()], max)
        };
        self.resume = (entries.end, values.end);
        out.definitions
            .extend_from_slice(page.definitions.get(entries.clone()).unwrap_or_default());
        out.repetitions.extend_from_slice(page.repetitions.get(entries).unwrap_or_default());
        out.values.add(&page.values, Pick::Range(values), dictionary, leaf);
    }

    fn pick_rows(
        &mut self,
        rows: &[u32],
        max: u8,
        dictionary: Option<&Dictionary>,
        leaf: &FileLeaf,
        out: &mut Gathered,
    ) -> usize {
        let mut entries: Vec<u32> = if self.row_starts.is_empty() {
            rows.iter().map(|row| row - self.rows.start).collect()
        } else {
            rows.iter()
                .flat_map(|row| self.entry(*row) as u32..self.entry(row + 1) as u32)
                .collect()
        };
        let page = &self.page;
        for (levels, out) in
            [(&page.definitions, &mut out.definitions), (&page.repetitions, &mut out.repetitions)]
        {
            if !levels.is_empty() {
                out.extend(entries.iter().map(|entry| levels[*entry as usize]));
            }
        }
        if page.value_count < page.entries {
            if self.value_starts.is_empty() {
                let mut values = 0;
                self.value_starts.extend(page.definitions.iter().map(|level| {
                    values += u32::from(*level == max);
                    values - u32::from(*level == max)
                }));
            }
            let mut kept = 0;
            for index in 0..entries.len() {
                let entry = entries[index] as usize;
                entries[kept] = self.value_starts[entry];
                kept += usize::from(page.definitions[entry] == max);
            }
            entries.truncate(kept);
        }
        out.values.add(&page.values, Pick::List(&entries), dictionary, leaf);
        rows.len()
    }
}
