//! A column chunk as a stream of slices. Pages that hold no wanted row are not decoded.

use parquet::basic::EncodingMask;
use parquet::file::page_index::offset_index::PageLocation;
use parquet::schema::types::ColumnDescPtr;

use super::levels::zero_positions;
use super::page::{PageDecoder, PageValues};
use super::slice::Slice;
use super::values::Dictionary;
use crate::Result;
use crate::error::malformed_page;
use crate::read::file::{Chunk, FileLeaf, Pages, Writer};

pub struct Slices {
    leaf: FileLeaf,
    column: ColumnDescPtr,
    pages: Pages,
    /// The encodings that the footer lists for the chunk. They are set only for Varve's own files,
    /// whose page headers get extra checks.
    own_encodings: Option<EncodingMask>,
    max_entries: usize,
    chunk_rows: u32,
    next_row: u32,
    /// The page that is partly unpacked, and the first row after it, if that is known.
    page: Option<(PageDecoder, Option<u32>)>,
    pub dictionary: Option<Dictionary>,
    pub pages_passed: u64,
    pub pages_read: u64,
}

impl Slices {
    pub fn new(
        leaf: &FileLeaf,
        chunk: Chunk<'_>,
        locations: Option<&[PageLocation]>,
        max_entries: usize,
    ) -> Self {
        let encodings = chunk.metadata.page_encoding_stats_mask().copied();
        Self {
            leaf: leaf.clone(),
            column: chunk.metadata.column_descr_ptr(),
            pages: Pages::new(chunk, locations),
            own_encodings: encodings.filter(|_| chunk.writer == Writer::Varve),
            max_entries,
            chunk_rows: chunk.rows,
            next_row: 0,
            page: None,
            dictionary: None,
            pages_passed: 0,
            pages_read: 0,
        }
    }

    /// Advances to the slice in which a row starts.
    pub fn find(&mut self, row: u32) -> Result<Slice> {
        loop {
            if let Some((_, Some(end))) = self.page
                && end <= row
            {
                (self.page, self.next_row) = (None, end);
            }
            while self.page.is_none()
                && let Some(rows) = self.pages.upcoming_rows()?
                && self.next_row.saturating_add(rows) <= row
            {
                self.pages.skip();
                self.next_row += rows;
                self.pages_passed += 1;
            }
            match self.next()? {
                Some(slice) if slice.rows.contains(&row) => return Ok(slice),
                Some(slice) if slice.rows.start <= row => {}
                _ => return Err(malformed_page("the column has fewer rows than its row group")),
            }
        }
    }

    pub fn next(&mut self) -> Result<Option<Slice>> {
        if self.page.is_none() {
            self.open_page()?;
        }
        let Some((mut page, page_end)) = self.page.take() else {
            return Ok(None);
        };
        let entries = page.next(self.max_entries)?;
        if let PageValues::Keys(keys) = &entries.values {
            let highest = keys.iter().fold(0, |highest, key| highest.max(*key)) as usize;
            if self.load_dictionary()?.is_none_or(|dictionary| highest >= dictionary.len) {
                return Err(malformed_page("a key is not in the dictionary"));
            }
        }
        let is_repeated = self.column.max_rep_level() > 0;
        let mut row_starts = Vec::new();
        if is_repeated {
            row_starts = zero_positions(&entries.repetitions);
            row_starts.push(entries.len as u32);
        }
        let rows = if is_repeated { row_starts.len() - 1 } else { entries.len };
        let end = self.next_row.checked_add(rows as u32).filter(|end| *end <= self.chunk_rows);
        let end =
            end.ok_or_else(|| malformed_page("the column has more rows than its row group"))?;
        let ends_page = page.entries_left == 0;
        if page_end.is_some_and(|page_end| end > page_end || (ends_page && end < page_end)) {
            return Err(malformed_page("its rows don't match its index"));
        }
        if !ends_page {
            self.page = Some((page, page_end));
        } else if self.own_encodings.is_some() {
            page.check_nothing_is_left()?;
        }
        // Only an offset index promises that a page starts with a row.
        let ends_row = !is_repeated || (ends_page && page_end.is_some());
        let rows = std::mem::replace(&mut self.next_row, end)..end;
        let max_level = self.column.max_def_level() as u8;
        Ok(Some(Slice::new(entries, rows, row_starts, ends_row, max_level)))
    }

    pub fn load_dictionary(&mut self) -> Result<Option<&Dictionary>> {
        if self.dictionary.is_none()
            && let Some((bytes, len)) = self.pages.take_dictionary()?
        {
            let is_exact = self.own_encodings.is_some();
            self.dictionary = Some(Dictionary::new(bytes, len, &self.leaf, is_exact)?);
        }
        Ok(self.dictionary.as_ref())
    }

    fn open_page(&mut self) -> Result<()> {
        let rows = self.pages.upcoming_rows()?;
        let Some(page) = self.pages.next()? else {
            return Ok(());
        };
        self.pages_passed += 1;
        self.pages_read += 1;
        if self.own_encodings.is_some_and(|used| !used.is_set(page.encoding)) {
            return Err(malformed_page("its encoding is not one of its column's"));
        }
        let end = rows.map(|rows| self.next_row.saturating_add(rows));
        self.page = Some((PageDecoder::new(page, &self.column, self.leaf.width)?, end));
        Ok(())
    }
}
