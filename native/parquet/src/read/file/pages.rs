//! Finds a column chunk's pages, verifies their checksums and decompresses them.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Compression, Encoding};
use parquet::file::page_index::offset_index::PageLocation;

use super::decompress::decompress;
use super::page_header::{Levels, PageHeader, PageKind};
use super::{Chunk, Storage, Store};
use crate::error::malformed_page;
use crate::{Error, Result};

/// A page may claim this uncompressed size even if its chunk's total is smaller, since some writers
/// get their totals wrong.
const TRUSTED_PAGE_BYTES: usize = 16 << 20;

/// A data page, decompressed.
pub struct DataPage {
    pub entries: usize,
    pub encoding: Encoding,
    /// The runs of the repetition levels and of the definition levels.
    pub levels: [Bytes; 2],
    pub values: Bytes,
}

/// A page as the file has it, with its header.
pub struct StoredPage {
    pub bytes: Bytes,
    pub header_len: usize,
    /// This length includes the header.
    pub uncompressed_len: usize,
    pub entries: usize,
    /// The encoding of a data page, or `None` for any other.
    pub encoding: Option<Encoding>,
}

/// A page whose header is read.
struct Found {
    header: PageHeader,
    start: u64,
    /// The bytes of the page that have been fetched so far, starting with its header.
    bytes: Bytes,
}

pub struct Pages {
    store: Arc<Store>,
    compression: Compression,
    has_levels: [bool; 2],
    max_page_bytes: usize,
    /// With an offset index, the bytes and the row count of each data page that is still to come.
    index: Option<VecDeque<(Range<u64>, u32)>>,
    /// Where the dictionary is, if the chunk has one.
    before_data: Range<u64>,
    dictionary: Option<Found>,
    /// Without an offset index, these are the position of the next header and the number of entries
    /// that remain.
    position: u64,
    entries_left: u64,
    upcoming: Option<Found>,
}

impl Pages {
    pub fn new(chunk: Chunk<'_>, locations: Option<&[PageLocation]>) -> Self {
        let (start, column) = (chunk.bytes().start, chunk.metadata.column_descr());
        let index = locations.map(|pages| {
            let rows = chunk.page_rows(pages).map(|rows| rows.len() as u32);
            pages.iter().map(Chunk::page_bytes).zip(rows).collect::<VecDeque<_>>()
        });
        let first_page = index.as_ref().and_then(VecDeque::front);
        Self {
            store: chunk.store.clone(),
            compression: chunk.metadata.compression(),
            has_levels: [column.max_rep_level() > 0, column.max_def_level() > 0],
            max_page_bytes: TRUSTED_PAGE_BYTES.max(chunk.metadata.uncompressed_size() as usize),
            before_data: start..first_page.map_or(start, |(bytes, _)| bytes.start),
            index,
            dictionary: None,
            position: start,
            entries_left: chunk.metadata.num_values().max(0) as u64,
            upcoming: None,
        }
    }

    /// Returns the row count of the next data page, if there is one and the count is known without
    /// decoding it.
    pub fn upcoming_rows(&mut self) -> Result<Option<u32>> {
        if let Some(index) = &self.index {
            return Ok(index.front().map(|(_, rows)| *rows));
        }
        self.find_upcoming()?;
        let flat = self.upcoming.as_ref().filter(|_| !self.has_levels[0]);
        Ok(flat.map(|page| page.header.entries as u32))
    }

    /// Skips the page that [`Self::upcoming_rows`] described.
    pub fn skip(&mut self) {
        self.upcoming = None;
        self.index.as_mut().map(VecDeque::pop_front);
    }

    pub fn next(&mut self) -> Result<Option<DataPage>> {
        let found = match &mut self.index {
            Some(index) => {
                index.pop_front().map(|(bytes, _)| self.read_whole(bytes)).transpose()?
            }
            None => self.find_upcoming().map(|()| self.upcoming.take())?,
        };
        found.map(|found| self.data_page(found)).transpose()
    }

    /// The dictionary's PLAIN values and their number. It is read only if a page needs it.
    pub fn take_dictionary(&mut self) -> Result<Option<(Bytes, usize)>> {
        let found = match self.dictionary.take() {
            None if !self.before_data.is_empty() => {
                Some(self.read_whole(self.before_data.clone())?)
            }
            None if self.index.is_none() => Some(self.read_header(self.before_data.start)?),
            found => found,
        };
        let Some(found) = found.filter(|found| matches!(found.header.kind, PageKind::Dictionary))
        else {
            return Ok(None);
        };
        let header = found.header;
        let values = decompress(self.compression, self.body(found)?, header.uncompressed_len)?;
        Ok(Some((values, header.entries)))
    }

    /// Reads the page in a range and verifies its checksum, but leaves it compressed.
    pub fn stored(&self, range: Range<u64>) -> Result<StoredPage> {
        let Found { header, start, bytes } = self.read_whole(range)?;
        if header.crc.is_none() || header.len + header.compressed_len != bytes.len() {
            return Err(bad_header());
        }
        self.body(Found { header, start, bytes: bytes.clone() })?;
        Ok(StoredPage {
            bytes,
            header_len: header.len,
            uncompressed_len: header.len + header.uncompressed_len,
            entries: header.entries,
            encoding: match header.kind {
                PageKind::Data(encoding, _) => Some(encoding),
                _ => None,
            },
        })
    }

    /// Reads headers up to the next data page. The chunk's end is found by counting entries, since
    /// old writers left a header out of the chunk's size.
    fn find_upcoming(&mut self) -> Result<()> {
        while self.upcoming.is_none() && self.entries_left > 0 {
            let found = self.read_header(self.position)?;
            self.position += (found.header.len + found.header.compressed_len) as u64;
            match found.header.kind {
                PageKind::Data(..) => {
                    let left = self.entries_left.checked_sub(found.header.entries as u64);
                    self.entries_left =
                        left.ok_or_else(|| malformed_page("it has more values than its column"))?;
                    self.upcoming = Some(found);
                }
                PageKind::Dictionary if found.start == self.before_data.start => {
                    self.dictionary = Some(found)
                }
                PageKind::Dictionary => {
                    return Err(malformed_page("a dictionary follows the data"));
                }
                PageKind::Other => {}
            }
        }
        Ok(())
    }

    fn read_whole(&self, range: Range<u64>) -> Result<Found> {
        let bytes = self.store.get(range.clone())?;
        let header = PageHeader::parse(&bytes).ok_or_else(bad_header)?;
        Ok(Found { header, start: range.start, bytes })
    }

    /// Reads a page header, fetching more bytes until it parses. A header doesn't state its length,
    /// and its statistics can make it as long as two values.
    fn read_header(&self, start: u64) -> Result<Found> {
        let until = |len: usize| start..self.store.length.min(start + len as u64).max(start);
        let mut wanted = if self.store.storage == Storage::Local { 128 } else { 4 << 10 };
        let mut bytes = self.store.get_some(until(wanted))?;
        loop {
            if let Some(header) = PageHeader::parse(&bytes) {
                return Ok(Found { header, start, bytes });
            }
            if start + bytes.len() as u64 >= self.store.length || wanted > TRUSTED_PAGE_BYTES {
                return Err(bad_header());
            }
            wanted *= 8;
            bytes = self.store.get(until(wanted))?;
        }
    }

    /// Returns the page's body as it is stored, after checking its size and its checksum.
    fn body(&self, Found { header, start, bytes }: Found) -> Result<Bytes> {
        if header.uncompressed_len > self.max_page_bytes {
            return Err(Error::MalformedOrUnsupported(format!(
                "a page claims {} bytes, more than its whole column has",
                header.uncompressed_len
            )));
        }
        let end = header.len + header.compressed_len;
        let body = if end <= bytes.len() {
            bytes.slice(header.len..end)
        } else {
            self.store.get(start + header.len as u64..start + end as u64)?
        };
        if header.crc.is_some_and(|crc| crc != crc32fast::hash(&body)) {
            return Err(Error::ChecksumFailure(format!(
                "the page at byte {start} doesn't match its checksum"
            )));
        }
        Ok(body)
    }

    fn data_page(&self, found: Found) -> Result<DataPage> {
        let PageHeader { entries, uncompressed_len, kind, .. } = found.header;
        let PageKind::Data(encoding, layout) = kind else {
            return Err(malformed_page("it is not the data page that the index says"));
        };
        let mut values = self.body(found)?;
        let mut levels = [Bytes::new(), Bytes::new()];
        match layout {
            Levels::Inside(encodings) => {
                values = decompress(self.compression, values, uncompressed_len)?;
                for kind in (0..2).filter(|kind| self.has_levels[*kind]) {
                    if encodings[kind] != Encoding::RLE {
                        return Err(Error::MalformedOrUnsupported(format!(
                            "levels in the encoding {} are not supported",
                            encodings[kind]
                        )));
                    }
                    levels[kind] = split_sized(&mut values)?;
                }
            }
            Levels::Before { lengths, are_values_compressed } => {
                levels = [split(&mut values, lengths[0])?, split(&mut values, lengths[1])?];
                if are_values_compressed {
                    let len = uncompressed_len.saturating_sub(lengths[0] + lengths[1]);
                    values = decompress(self.compression, values, len)?;
                }
            }
        }
        Ok(DataPage { entries, encoding, levels, values })
    }
}

fn bad_header() -> Error {
    malformed_page("its header can't be decoded")
}

pub fn split(rest: &mut Bytes, len: usize) -> Result<Bytes> {
    (len <= rest.len()).then(|| rest.split_to(len)).ok_or_else(|| malformed_page("it is cut short"))
}

/// Splits off bytes that have their length before them.
pub fn split_sized(rest: &mut Bytes) -> Result<Bytes> {
    let len = split(rest, 4)?.iter().rfold(0, |sum, byte| sum << 8 | usize::from(*byte));
    split(rest, len)
}
