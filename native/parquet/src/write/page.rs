use bytes::Bytes;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::{CompressedPage, Page as ParquetPage, PageWriter};
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};

use super::bounds::FooterBounds;
use super::compress::compress;
use crate::{Error, Result};

/// A finished page. It is sealed later, so that any free thread can compress it.
#[derive(Debug)]
pub struct Page {
    /// The body, or once sealed, the header and the compressed body.
    pub bytes: Vec<u8>,
    pub sealed: bool,
    /// Where the repetition and the definition levels end in the body.
    pub level_ends: [usize; 2],
    /// With the header, once sealed.
    pub uncompressed_len: usize,
    /// `None` for the dictionary.
    pub encoding: Option<Encoding>,
    pub entries: usize,
    pub rows: usize,
    pub nulls: usize,
    pub bounds: Option<FooterBounds>,
}

impl Page {
    pub fn new(bytes: Vec<u8>, encoding: Option<Encoding>, entries: usize) -> Self {
        Self {
            uncompressed_len: bytes.len(),
            bytes,
            sealed: false,
            level_ends: [0; 2],
            encoding,
            entries,
            rows: 0,
            nulls: 0,
            bounds: None,
        }
    }

    pub fn seal(&mut self, compression: Compression) -> Result<()> {
        if i32::try_from(self.bytes.len() + self.bytes.len() / 4).is_err() {
            return Err(Error::Argument("a row is too large for a Parquet page".to_owned()));
        }
        let buf =
            Bytes::from(compress(std::mem::take(&mut self.bytes), self.level_ends, compression)?);
        let (body_len, num_values) = (buf.len(), self.entries as u32);
        let page = match self.encoding {
            None => ParquetPage::DictionaryPage {
                buf,
                num_values,
                encoding: Encoding::PLAIN,
                is_sorted: false,
            },
            Some(encoding) => ParquetPage::DataPage {
                buf,
                num_values,
                encoding,
                def_level_encoding: Encoding::RLE,
                rep_level_encoding: Encoding::RLE,
                statistics: None,
            },
        };
        let mut out = TrackedWrite::new(Vec::with_capacity(body_len + 40));
        SerializedPageWriter::new(&mut out)
            .write_page(CompressedPage::new(page, self.uncompressed_len))?;
        self.bytes = out.into_inner()?;
        self.uncompressed_len += self.bytes.len() - body_len;
        self.sealed = true;
        Ok(())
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
