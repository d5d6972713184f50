//! A column chunk's bytes as the `parquet` crate's page reader takes them.

use std::io::{self, Read};
use std::sync::Arc;

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use super::thrift::Thrift;
use super::{Chunk, Store};

/// A page may claim this much whatever the footer says, since some writers get their totals wrong.
const TRUSTED_PAGE_BYTES: i64 = 16 << 20;
const UNCOMPRESSED_SIZE_FIELD: i64 = 2;

pub struct PageBytes {
    store: Arc<Store>,
    max_page_bytes: i64,
    /// With an offset index, a page is read in one piece with its header.
    indexed: bool,
}

impl PageBytes {
    pub fn new(chunk: Chunk<'_>, indexed: bool) -> Self {
        let max_page_bytes = chunk.metadata.uncompressed_size().max(TRUSTED_PAGE_BYTES);
        Self { store: chunk.store.clone(), max_page_bytes, indexed }
    }

    /// The crate allocates what a header claims, up to 2 GiB. This can go once it takes a limit.
    fn check_header(&self, header: &[u8]) -> Result<(), ParquetError> {
        match Thrift(header).find_field(UNCOMPRESSED_SIZE_FIELD).and_then(Thrift::signed) {
            Some(size) if size > self.max_page_bytes => Err(ParquetError::General(format!(
                "a page claims {size} bytes, more than its whole column has"
            ))),
            _ => Ok(()),
        }
    }
}

impl Length for PageBytes {
    fn len(&self) -> u64 {
        self.store.length
    }
}

impl ChunkReader for PageBytes {
    type T = HeaderBytes;

    fn get_read(&self, start: u64) -> Result<HeaderBytes, ParquetError> {
        let mut header =
            HeaderBytes { store: self.store.clone(), position: start, buffered: Bytes::new() };
        header.fill()?;
        self.check_header(&header.buffered).map(|()| header)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        let bytes = self
            .store
            .get(start..start.saturating_add(length as u64))
            .map_err(|error| ParquetError::External(Box::new(error)))?;
        if self.indexed {
            self.check_header(&bytes)?;
        }
        Ok(bytes)
    }
}

/// The bytes from a page's start on.
pub struct HeaderBytes {
    store: Arc<Store>,
    position: u64,
    buffered: Bytes,
}

impl HeaderBytes {
    fn fill(&mut self) -> io::Result<()> {
        if self.buffered.is_empty() && self.position < self.store.length {
            let ahead = if self.store.local { 128 } else { 4 << 10 };
            let end = self.store.length.min(self.position + ahead);
            self.buffered = self.store.get_some(self.position..end).map_err(io::Error::other)?;
            self.position += self.buffered.len() as u64;
        }
        Ok(())
    }
}

impl Read for HeaderBytes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill()?;
        let len = buffer.len().min(self.buffered.len());
        buffer[..len].copy_from_slice(&self.buffered.split_to(len));
        Ok(len)
    }
}
