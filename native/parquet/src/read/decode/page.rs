use arrow::buffer::{BooleanBuffer, NullBuffer};
use bytes::Bytes;
use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::Page;
use parquet::data_type::{
    AsBytes, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type,
    Int64Type,
};
use parquet::encodings::decoding::get_decoder;
use parquet::encodings::rle::RleDecoder;
use parquet::schema::types::ColumnDescPtr;
use parquet::util::bit_util::{BitPacking, num_required_bits};

use crate::{Error, Result};

/// A few bytes of runs can claim any number of values, and each takes memory.
const MAX_PAGE_ENTRIES: usize = 1 << 27;

pub fn damaged(what: &str) -> Error {
    Error::Damaged(format!("a page is damaged: {what}"))
}

/// PLAIN values, with a byte for each boolean.
#[derive(Debug, Default)]
pub struct Plain {
    pub bytes: Bytes,
    /// For values of varying length: where each one's length is, and the end of the last.
    pub starts: Vec<u32>,
}

impl Plain {
    pub fn new(bytes: Bytes, count: usize, width: Option<usize>) -> Result<Self> {
        let too_short = || damaged("it has fewer values than it says");
        if count.saturating_mul(width.unwrap_or(4)) > bytes.len()
            || u32::try_from(bytes.len()).is_err()
        {
            return Err(too_short());
        }
        let mut starts = Vec::new();
        if width.is_none() {
            starts.reserve_exact(count + 1);
            let mut at = 0;
            for _ in 0..count {
                starts.push(at as u32);
                at += 4 + u32::from_le_bytes(
                    *bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(too_short)?,
                ) as usize;
            }
            starts
                .push(u32::try_from(at).ok().filter(|_| at <= bytes.len()).ok_or_else(too_short)?);
        }
        Ok(Self { bytes: bytes.slice(..width.map_or(bytes.len(), |width| count * width)), starts })
    }

    /// Where a value of varying length is.
    #[inline(always)]
    pub fn range(&self, index: usize) -> std::ops::Range<usize> {
        self.starts[index] as usize + 4..self.starts[index + 1] as usize
    }
}

#[derive(Debug)]
pub enum PageValues {
    Plain(Plain),
    Keys(Vec<u32>),
}

/// A data page with its levels and dictionary keys unpacked.
#[derive(Debug)]
pub struct DataPage {
    pub entries: usize,
    /// Empty where the column has no such levels.
    pub definitions: Vec<u8>,
    pub repetitions: Vec<u8>,
    pub value_count: usize,
    pub values: PageValues,
}

impl DataPage {
    pub fn new(page: Page, column: &ColumnDescPtr, width: Option<usize>) -> Result<Self> {
        let (entries, encoding) = (page.num_values() as usize, page.encoding());
        if entries > MAX_PAGE_ENTRIES {
            return Err(Error::Argument(format!(
                "a page has {entries} values, and the limit is {MAX_PAGE_ENTRIES}"
            )));
        }
        let (mut rest, layouts) = match page {
            Page::DataPage { buf, rep_level_encoding, def_level_encoding, .. } => {
                (buf, [(rep_level_encoding, None), (def_level_encoding, None)])
            }
            Page::DataPageV2 { buf, rep_levels_byte_len, def_levels_byte_len, .. } => (
                buf,
                [rep_levels_byte_len, def_levels_byte_len]
                    .map(|len| (Encoding::RLE, Some(len as usize))),
            ),
            Page::DictionaryPage { .. } => return Err(damaged("a dictionary follows the data")),
        };
        let repetitions = levels(&mut rest, layouts[0], column.max_rep_level() as u8, entries)?;
        let max = column.max_def_level() as u8;
        let definitions = levels(&mut rest, layouts[1], max, entries)?;
        let value_count = if max == 0 { entries } else { count(&definitions, max) };
        let values = values(rest, encoding, value_count, column, width)?;
        Ok(Self { entries, definitions, repetitions, value_count, values })
    }
}

/// The number of levels that are `level`.
#[inline]
pub fn count(levels: &[u8], level: u8) -> usize {
    // Sums that fit a byte let the compiler use the widest vectors.
    levels
        .chunks(192)
        .map(|chunk| {
            usize::from(
                chunk.iter().fold(0u8, |sum, found| sum.wrapping_add((*found == level).into())),
            )
        })
        .sum()
}

/// The levels of the entries that are wanted, gathered with no branch.
#[inline(always)]
pub fn select(levels: &[u8], wanted: impl Iterator<Item = bool>) -> Vec<u8> {
    let (mut kept, mut count) = (vec![0; levels.len()], 0);
    for (level, is_wanted) in levels.iter().zip(wanted) {
        kept[count] = *level;
        count += usize::from(is_wanted);
    }
    kept.truncate(count);
    kept
}

/// Valid where the level is at least `least`, or `None` if that is everywhere.
pub fn at_least(levels: &[u8], least: u8) -> Option<NullBuffer> {
    (levels.iter().fold(u8::MAX, |lowest, level| lowest.min(*level)) < least)
        .then(|| NullBuffer::new(bits(levels, least)))
}

/// Set where the byte is at least `least`.
pub fn bits(bytes: &[u8], least: u8) -> BooleanBuffer {
    let word = |chunk: &[u8; 64]| {
        let flags = chunk.map(|byte| u8::from(byte >= least));
        // The multiplication gathers the low bit of eight bytes into the top one.
        let packed = flags
            .as_chunks::<8>()
            .0
            .iter()
            .map(|eight| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56);
        packed.rfold(0, |word, byte| word << 8 | byte)
    };
    let (chunks, rest) = bytes.as_chunks();
    let last = std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0));
    BooleanBuffer::new(
        chunks.iter().chain([&last]).map(word).collect::<Vec<u64>>().into(),
        0,
        bytes.len(),
    )
}

fn split(rest: &mut Bytes, len: Option<usize>) -> Result<Bytes> {
    let mut take = |len: usize| {
        (len <= rest.len()).then(|| rest.split_to(len)).ok_or_else(|| damaged("it is cut short"))
    };
    let len = match len {
        Some(len) => len,
        None => take(4)?.iter().rfold(0, |sum, byte| sum << 8 | usize::from(*byte)),
    };
    take(len)
}

fn levels(
    rest: &mut Bytes,
    (encoding, len): (Encoding, Option<usize>),
    max: u8,
    entries: usize,
) -> Result<Vec<u8>> {
    if max == 0 {
        return split(rest, len.or(Some(0))).map(|_| Vec::new());
    }
    if encoding != Encoding::RLE {
        return Err(Error::Argument(format!(
            "levels in the encoding {encoding} are not supported"
        )));
    }
    let levels = unpack::<u8>(split(rest, len)?, num_required_bits(max.into()), entries)?;
    if levels.iter().fold(0, |highest, level| highest.max(*level)) > max {
        return Err(damaged("a level is too high"));
    }
    Ok(levels)
}

fn unpack<T: BitPacking + Clone + Default>(
    bytes: Bytes,
    width: u8,
    count: usize,
) -> Result<Vec<T>> {
    let mut numbers = vec![T::default(); count];
    let mut decoder = RleDecoder::new(width);
    decoder.set_data(bytes)?;
    if decoder.get_batch(&mut numbers)? < count {
        return Err(damaged("its runs end early"));
    }
    Ok(numbers)
}

fn values(
    mut bytes: Bytes,
    encoding: Encoding,
    count: usize,
    column: &ColumnDescPtr,
    width: Option<usize>,
) -> Result<PageValues> {
    let plain = match (encoding, column.physical_type()) {
        _ if count == 0 => Bytes::new(),
        (Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY, _) => {
            let width = Some(split(&mut bytes, Some(1))?[0])
                .filter(|width| *width <= 32)
                .ok_or_else(|| damaged("its keys are too wide"))?;
            return Ok(PageValues::Keys(unpack(bytes, width, count)?));
        }
        (Encoding::PLAIN, Physical::BOOLEAN) => bytes
            .iter()
            .map(|byte| std::array::from_fn::<_, 8, _>(|bit| byte >> bit & 1))
            .collect::<Vec<_>>()
            .into_flattened()
            .into(),
        (Encoding::RLE, Physical::BOOLEAN) => {
            unpack::<u8>(split(&mut bytes, None)?, 1, count)?.into()
        }
        (Encoding::PLAIN, _) => bytes,
        (_, Physical::INT32) => transcode::<Int32Type>(bytes, encoding, count, column)?,
        (_, Physical::INT64) => transcode::<Int64Type>(bytes, encoding, count, column)?,
        (_, Physical::FLOAT) => transcode::<FloatType>(bytes, encoding, count, column)?,
        (_, Physical::DOUBLE) => transcode::<DoubleType>(bytes, encoding, count, column)?,
        (_, Physical::BYTE_ARRAY) => transcode::<ByteArrayType>(bytes, encoding, count, column)?,
        (_, Physical::FIXED_LEN_BYTE_ARRAY) => {
            transcode::<FixedLenByteArrayType>(bytes, encoding, count, column)?
        }
        (_, other) => {
            return Err(Error::Argument(format!(
                "{other} values in the encoding {encoding} are not supported"
            )));
        }
    };
    Plain::new(plain, count, width).map(PageValues::Plain)
}

/// The crate decodes the other encodings, and we lay their values out as PLAIN.
fn transcode<T: DataType>(
    bytes: Bytes,
    encoding: Encoding,
    count: usize,
    column: &ColumnDescPtr,
) -> Result<Bytes> {
    let mut decoder = get_decoder::<T>(column.clone(), encoding)?;
    decoder.set_data(bytes, count)?;
    let mut values = vec![T::T::default(); count.min(1024)];
    let (mut plain, mut left) = (Vec::new(), count);
    while left > 0 {
        let wanted = left.min(values.len());
        let read = decoder.get(&mut values[..wanted])?;
        if read == 0 || u32::try_from(plain.len()).is_err() {
            return Err(damaged("its values don't add up"));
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
}
