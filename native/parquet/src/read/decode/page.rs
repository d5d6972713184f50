//! Unpacks a data page, some entries at a time. A few bytes of runs can stand for millions.

use std::ops::Range;

use bytes::Bytes;
use parquet::basic::{Encoding, Type as Physical};
use parquet::data_type::{
    AsBytes, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type,
    Int64Type,
};
use parquet::encodings::decoding::get_decoder;
use parquet::encodings::rle::RleDecoder;
use parquet::schema::types::ColumnDescPtr;
use parquet::util::bit_util::{BitPacking, num_required_bits};

use super::levels::count;
use crate::error::malformed_page;
use crate::panics::decoding;
use crate::read::file::{DataPage, split, split_sized};
use crate::{Error, Result};

/// A page's entries are limited because a row is gathered whole, and each of its entries takes
/// memory.
const MAX_PAGE_ENTRIES: usize = 1 << 27;

/// PLAIN values, with a byte for each boolean.
#[derive(Debug, Default)]
pub struct Plain {
    pub bytes: Bytes,
    /// For values of varying length, the offset of each one's length prefix, and then the end of
    /// the last value.
    pub starts: Vec<u32>,
}

impl Plain {
    /// Takes the first `count` values from `bytes`.
    pub fn split_from(bytes: &mut Bytes, count: usize, width: Option<usize>) -> Result<Self> {
        let too_short = || malformed_page("it has fewer values than it says");
        if count.saturating_mul(width.unwrap_or(4)) > bytes.len()
            || u32::try_from(bytes.len()).is_err()
        {
            return Err(too_short());
        }
        if let Some(width) = width {
            return Ok(Self { bytes: bytes.split_to(count * width), starts: Vec::new() });
        }
        let (mut starts, mut end) = (Vec::with_capacity(count + 1), 0);
        let all = &bytes[..];
        for _ in 0..count {
            starts.push(end as u32);
            let len = all.get(end..).and_then(<[u8]>::first_chunk).ok_or_else(too_short)?;
            end += 4 + u32::from_le_bytes(*len) as usize;
        }
        starts.push(end as u32);
        Ok(Self { bytes: split(bytes, end).map_err(|_| too_short())?, starts })
    }

    /// Where a value of varying length is.
    #[inline(always)]
    pub fn range(&self, index: usize) -> Range<usize> {
        self.starts[index] as usize + 4..self.starts[index + 1] as usize
    }

    /// Where some values are, each with its length prefix if it has one.
    #[inline(always)]
    pub fn stored(&self, values: Range<usize>, width: Option<usize>) -> Range<usize> {
        match width {
            Some(width) => values.start * width..values.end * width,
            None => self.starts[values.start] as usize..self.starts[values.end] as usize,
        }
    }

    pub fn value(&self, index: usize, width: Option<usize>) -> Bytes {
        self.bytes
            .slice(width.map_or_else(|| self.range(index), |len| index * len..(index + 1) * len))
    }
}

#[derive(Debug)]
pub enum PageValues {
    Plain(Plain),
    Keys(Vec<u32>),
}

/// Some entries of a page, with their levels and dictionary keys unpacked.
#[derive(Debug)]
pub struct Entries {
    pub len: usize,
    /// The levels are empty if the column has none of that kind.
    pub definitions: Vec<u8>,
    pub repetitions: Vec<u8>,
    pub value_count: usize,
    pub values: PageValues,
}

enum ValueDecoder {
    Plain(Bytes),
    Keys(RleDecoder),
    Booleans(RleDecoder),
    /// A function that returns the given number of further values, as PLAIN bytes.
    Other(Box<dyn FnMut(usize) -> Result<Bytes> + Send>),
}

pub struct PageDecoder {
    column: ColumnDescPtr,
    width: Option<usize>,
    page: DataPage,
    pub entries_left: usize,
    /// The decoders of the repetition and the definition levels, each with its maximum level.
    levels: [(RleDecoder, u8); 2],
    /// The decoder is created when the first value is needed, since a page of nulls may have no
    /// bytes to create it from.
    values: Option<ValueDecoder>,
}

impl PageDecoder {
    pub fn new(page: DataPage, column: &ColumnDescPtr, width: Option<usize>) -> Result<Self> {
        if page.entries > MAX_PAGE_ENTRIES {
            return Err(Error::MalformedOrUnsupported(format!(
                "a page has {} values, and the limit is {MAX_PAGE_ENTRIES}",
                page.entries
            )));
        }
        let levels = |bytes: &Bytes, max: i16| {
            Ok::<_, Error>((runs(bytes.clone(), num_required_bits(max as u64))?, max as u8))
        };
        Ok(Self {
            levels: [
                levels(&page.levels[0], column.max_rep_level())?,
                levels(&page.levels[1], column.max_def_level())?,
            ],
            column: column.clone(),
            width,
            entries_left: page.entries,
            page,
            values: None,
        })
    }

    /// The next entries, at most `most`.
    pub fn next(&mut self, most: usize) -> Result<Entries> {
        const MAX_EXPANDED_BYTES: usize = 64 << 20;
        let mut len = most.min(self.entries_left);
        if self.page.encoding == Encoding::DELTA_BYTE_ARRAY {
            // Values share their prefixes, so each can be as long as the page.
            len = len.min(1 + MAX_EXPANDED_BYTES / self.page.values.len().max(1));
        }
        self.entries_left -= len;
        let (repetitions, definitions) = (self.levels(0, len)?, self.levels(1, len)?);
        let max = self.levels[1].1;
        let value_count = if max == 0 { len } else { count(&definitions, max) };
        let values = self.values(value_count)?;
        Ok(Entries { len, definitions, repetitions, value_count, values })
    }

    /// Checks that the entry count in the header used up the whole page, as it does in Varve's own
    /// files. The checksum doesn't cover the header.
    pub fn check_nothing_is_left(&mut self) -> Result<()> {
        let has_more = |(decoder, max): &mut (RleDecoder, u8)| {
            // The last group of eight is padded with zeros.
            let mut rest = [0u8; 8];
            *max > 0
                && decoding(|| decoder.get_batch(&mut rest))
                    .is_ok_and(|len| len == 8 || rest != [0; 8])
        };
        let has_values = matches!(&self.values, Some(ValueDecoder::Plain(rest)) if !rest.is_empty())
            && self.column.physical_type() != Physical::BOOLEAN;
        if has_values || self.levels.iter_mut().any(has_more) {
            return Err(malformed_page("it has more values than it says"));
        }
        Ok(())
    }

    fn levels(&mut self, kind: usize, len: usize) -> Result<Vec<u8>> {
        let (decoder, max) = &mut self.levels[kind];
        let levels: Vec<u8> = unpack(decoder, if *max == 0 { 0 } else { len })?;
        if levels.iter().fold(0, |highest, level| highest.max(*level)) > *max {
            return Err(malformed_page("a level is too high"));
        }
        Ok(levels)
    }

    fn values(&mut self, count: usize) -> Result<PageValues> {
        let decoder = match &mut self.values {
            _ if count == 0 => return Ok(PageValues::Plain(Plain::default())),
            Some(decoder) => decoder,
            none => none.insert(ValueDecoder::new(&self.page, &self.column)?),
        };
        let plain = match decoder {
            ValueDecoder::Keys(keys) => return Ok(PageValues::Keys(unpack(keys, count)?)),
            ValueDecoder::Plain(rest) => rest,
            ValueDecoder::Booleans(runs) => &mut unpack::<u8>(runs, count)?.into(),
            ValueDecoder::Other(next) => &mut next(count)?,
        };
        Plain::split_from(plain, count, self.width).map(PageValues::Plain)
    }
}

impl ValueDecoder {
    fn new(page: &DataPage, column: &ColumnDescPtr) -> Result<Self> {
        let mut bytes = page.values.clone();
        Ok(match (page.encoding, column.physical_type()) {
            (Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY, _) => {
                let width = Some(split(&mut bytes, 1)?[0]).filter(|width| *width <= 32);
                Self::Keys(runs(
                    bytes,
                    width.ok_or_else(|| malformed_page("its keys are too wide"))?,
                )?)
            }
            (Encoding::PLAIN, Physical::BOOLEAN) => {
                let eights = bytes.iter().map(|byte| std::array::from_fn(|bit| byte >> bit & 1));
                Self::Plain(eights.collect::<Vec<[u8; 8]>>().into_flattened().into())
            }
            (Encoding::RLE, Physical::BOOLEAN) => {
                Self::Booleans(runs(split_sized(&mut bytes)?, 1)?)
            }
            (Encoding::PLAIN, _) => Self::Plain(bytes),
            (_, Physical::INT32) => Self::transcoding::<Int32Type>(page, column)?,
            (_, Physical::INT64) => Self::transcoding::<Int64Type>(page, column)?,
            (_, Physical::FLOAT) => Self::transcoding::<FloatType>(page, column)?,
            (_, Physical::DOUBLE) => Self::transcoding::<DoubleType>(page, column)?,
            (_, Physical::BYTE_ARRAY) => Self::transcoding::<ByteArrayType>(page, column)?,
            (_, Physical::FIXED_LEN_BYTE_ARRAY) => {
                Self::transcoding::<FixedLenByteArrayType>(page, column)?
            }
            (encoding, other) => {
                return Err(Error::Argument(format!(
                    "{other} values in the encoding {encoding} are not supported"
                )));
            }
        })
    }

    /// The crate decodes the other encodings, and we lay their values out as PLAIN.
    fn transcoding<T: DataType>(page: &DataPage, column: &ColumnDescPtr) -> Result<Self> {
        const BATCH: usize = 1024;
        let mut decoder = decoding(|| get_decoder::<T>(column.clone(), page.encoding))?;
        decoding(|| decoder.set_data(page.values.clone(), page.entries))?;
        Ok(Self::Other(Box::new(move |count| {
            let mut values = vec![T::T::default(); count.min(BATCH)];
            let (mut plain, mut left) = (Vec::new(), count);
            while left > 0 {
                let wanted = &mut values[..left.min(BATCH)];
                let read = decoding(|| decoder.get(wanted))?;
                if read == 0 || u32::try_from(plain.len()).is_err() {
                    return Err(malformed_page("its values don't add up"));
                }
                for value in &values[..read] {
                    if T::get_physical_type() == Physical::BYTE_ARRAY {
                        plain.extend_from_slice(&(value.as_bytes().len() as u32).to_le_bytes());
                    }
                    plain.extend_from_slice(value.as_bytes());
                }
                left -= read;
            }
            Ok(plain.into())
        })))
    }
}

fn runs(bytes: Bytes, width: u8) -> Result<RleDecoder> {
    let mut decoder = RleDecoder::new(width);
    decoding(|| decoder.set_data(bytes))?;
    Ok(decoder)
}

fn unpack<T: BitPacking + Clone + Default>(runs: &mut RleDecoder, count: usize) -> Result<Vec<T>> {
    let mut numbers = vec![T::default(); count];
    if count > 0 && decoding(|| runs.get_batch(&mut numbers))? < count {
        return Err(malformed_page("its runs end early"));
    }
    Ok(numbers)
}
