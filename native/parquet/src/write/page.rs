//! Compresses a page, and writes its header and checksum.

use parquet::basic::{Compression, Encoding, PageType};

use super::bounds::FooterBounds;
use super::compress::{compress, decompress};
use super::rle::{write_indexes, write_varint};
use crate::{Error, Result};

/// A finished page. Sealing compresses it and adds its header, and happens later so that any free
/// thread can do it.
#[derive(Debug)]
pub struct Page {
    /// The body, or once sealed, the header and the compressed body.
    pub bytes: Vec<u8>,
    pub sealed: bool,
    /// The header's length is zero until the page is sealed.
    pub header_len: usize,
    pub compression: Compression,
    /// Where the repetition and the definition levels end in the body.
    pub level_ends: [usize; 2],
    /// Once the page is sealed, this length includes the header.
    pub uncompressed_len: usize,
    /// The encoding of a data page, or `None` for the dictionary page.
    pub encoding: Option<Encoding>,
    pub entries: usize,
    pub rows: usize,
    pub nulls: usize,
    pub bounds: Option<FooterBounds>,
}

impl Page {
    pub fn new(
        bytes: Vec<u8>,
        encoding: Option<Encoding>,
        entries: usize,
        compression: Compression,
    ) -> Self {
        Self {
            uncompressed_len: bytes.len(),
            bytes,
            sealed: false,
            header_len: 0,
            compression,
            level_ends: [0; 2],
            encoding,
            entries,
            rows: 0,
            nulls: 0,
            bounds: None,
        }
    }

    pub fn seal(&mut self) -> Result<()> {
        if i32::try_from(self.bytes.len() + self.bytes.len() / 4).is_err() {
            return Err(Error::Argument("a row is too large for a Parquet page".to_owned()));
        }
        let body = compress(std::mem::take(&mut self.bytes), self.level_ends, self.compression)?;
        let header = self.header(&body);
        self.bytes = [&header[..], &body].concat();
        self.header_len = header.len();
        self.uncompressed_len += header.len();
        self.sealed = true;
        Ok(())
    }

    /// Turns a PLAIN page that has only nulls into a dictionary-encoded page with no indexes, and
    /// seals it.
    pub fn refer_to_dictionary(&mut self) -> Result<()> {
        if self.sealed {
            let len = self.uncompressed_len - self.header_len;
            self.bytes = decompress(&self.bytes[self.header_len..], len, self.compression)?;
        }
        // Readers expect the width of the indexes even where there are none.
        write_indexes(&mut self.bytes, &[], 1);
        self.encoding = Some(Encoding::RLE_DICTIONARY);
        self.uncompressed_len = self.bytes.len();
        self.seal()
    }

    /// Encodes a version 1 page header in Thrift's compact protocol. The `parquet` crate's writer
    /// can't add a checksum.
    fn header(&self, body: &[u8]) -> Vec<u8> {
        // A field starts with how far its id is from the last one's, and then its type.
        const NEXT_I32: u8 = 0x15;
        const STRUCT: u8 = 0x0c;
        const STOP: u8 = 0;
        let add_numbers = |header: &mut Vec<u8>, numbers: &[i32]| {
            for number in numbers {
                header.push(NEXT_I32);
                write_varint(header, (number << 1 ^ number >> 31) as u32 as usize);
            }
        };
        let (entries, rle) = (self.entries as i32, Encoding::RLE as i32);
        let (page_type, distance, details) = match self.encoding {
            Some(encoding) => (PageType::DATA_PAGE, 1, &[entries, encoding as i32, rle, rle][..]),
            None => (PageType::DICTIONARY_PAGE, 3, &[entries, Encoding::PLAIN as i32][..]),
        };
        let (raw_len, crc) = (self.uncompressed_len as i32, crc32fast::hash(body) as i32);
        let mut header = Vec::with_capacity(40);
        add_numbers(&mut header, &[page_type as i32, raw_len, body.len() as i32, crc]);
        header.push(distance << 4 | STRUCT);
        add_numbers(&mut header, details);
        header.extend([STOP, STOP]);
        header
    }
}

/// The bytes of some pages.
#[derive(Debug, Clone, Copy, Default)]
pub struct PageSizes {
    pub pages: usize,
    pub sealed: usize,
    /// What the sealed pages took before compression.
    pub sealed_from: usize,
    pub raw: usize,
}

impl PageSizes {
    pub fn with(mut self, page: &Page) -> Self {
        self.pages += 1;
        if page.sealed {
            self.sealed += page.bytes.len();
            self.sealed_from += page.uncompressed_len;
        } else {
            self.raw += page.bytes.len();
        }
        self
    }
}
