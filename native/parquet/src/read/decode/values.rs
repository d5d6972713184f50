//! Gathers a leaf's values from its pages, and spreads them into an Arrow array.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{
    ArrayData, ArrayRef, BinaryViewArray, BooleanArray, Decimal128Array, DictionaryArray,
    Int32Array, make_array, make_view, new_null_array,
};
use arrow::buffer::{Buffer, MutableBuffer, NullBuffer};
use arrow::datatypes::ArrowNativeType;
use parquet::basic::Type as Physical;
use varve_variant::cast::ScalarBuilder;
use varve_variant::column::{BytesBuilder, as_text};
use varve_variant::shred::Packed;
use varve_variant::{Decimal, Scalar, ScalarType};

use super::levels::bits;
use super::page::{PageValues, Plain};
use crate::error::malformed_page;
use crate::read::file::FileLeaf;
use crate::schema::LeafType;
use crate::{Error, Result};

/// A chunk's dictionary.
pub struct Dictionary {
    pub plain: Plain,
    pub len: usize,
    /// The length of the longest value, or zero if all have one width.
    pub longest: usize,
    /// For strings and binary, the values as the array that batches share.
    shared: Option<ArrayRef>,
}

impl Dictionary {
    /// `is_exact` says that no bytes may follow the values.
    pub fn new(
        mut bytes: bytes::Bytes,
        len: usize,
        leaf: &FileLeaf,
        is_exact: bool,
    ) -> Result<Self> {
        let plain = Plain::split_from(&mut bytes, len, leaf.width)?;
        if is_exact && !bytes.is_empty() {
            return Err(malformed_page("its dictionary has more values than it says"));
        }
        let longest = plain.starts.array_windows().map(|[start, end]| end - start).max();
        let mut dictionary =
            Self { plain, len, longest: longest.unwrap_or(0) as usize, shared: None };
        dictionary.shared = leaf.width.is_none().then(|| dictionary.to_array(leaf)).transpose()?;
        Ok(dictionary)
    }

    /// Returns the bytes that a value of varying length takes in an Arrow array, including its
    /// offset.
    pub fn value_len(&self, key: u32) -> usize {
        size_of::<i32>() + self.plain.range(key as usize).len()
    }

    pub fn to_array(&self, leaf: &FileLeaf) -> Result<ArrayRef> {
        let mut values = Values::without_keys(leaf, self.len);
        values.add_plain(&self.plain, 0..self.len, leaf.width);
        values.finish(leaf, None, self.len, None)
    }
}

fn is_text(leaf: &FileLeaf) -> bool {
    leaf.width.is_none() && leaf.leaf_type == Some(LeafType::Scalar(ScalarType::String))
}

/// The values that are not null, of the rows that were read.
pub enum Values {
    Fixed(MutableBuffer),
    /// Dictionary keys for strings and binary, used as long as every value comes from the
    /// dictionary.
    Keys(Vec<i32>),
    Text(BytesBuilder),
    /// Binary values stay in their pages.
    Views(Vec<u128>, Vec<Buffer>),
    /// The values are for a writer, and never become an array.
    Packed(Packed),
}

/// Which values of a page to take.
pub enum Pick<'a> {
    Range(Range<usize>),
    List(&'a [u32]),
}

impl Values {
    pub fn new(leaf: &FileLeaf, rows: usize) -> Self {
        let is_bytes = leaf.leaf_type.as_ref().is_some_and(|leaf_type| leaf_type.width().is_none());
        if is_bytes && leaf.width.is_none() {
            Self::Keys(Vec::with_capacity(rows))
        } else {
            Self::without_keys(leaf, rows)
        }
    }

    fn without_keys(leaf: &FileLeaf, rows: usize) -> Self {
        match leaf.width {
            Some(width) => Self::Fixed(MutableBuffer::with_capacity(rows * width.min(16))),
            None if is_text(leaf) => Self::Text(BytesBuilder::with_capacity(rows, 16 * rows)),
            None => Self::Views(Vec::with_capacity(rows), Vec::new()),
        }
    }

    /// A page's keys must already be known to be in the dictionary.
    pub fn add(
        &mut self,
        page: &PageValues,
        pick: Pick<'_>,
        dictionary: Option<&Dictionary>,
        leaf: &FileLeaf,
    ) {
        let width = leaf.width;
        if let (Self::Keys(keys), PageValues::Plain(plain)) = (&mut *self, page)
            && !plain.bytes.is_empty()
        {
            let keys = std::mem::take(keys);
            *self = Self::without_keys(leaf, keys.capacity());
            dictionary.inspect(|dictionary| {
                self.add_plain(&dictionary.plain, keys.iter().map(|key| *key as usize), width)
            });
        }
        match (page, pick, dictionary) {
            (PageValues::Plain(plain), Pick::Range(range), _) => match (&mut *self, width) {
                (Self::Fixed(out), Some(width)) => {
                    out.extend_from_slice(&plain.bytes[range.start * width..range.end * width])
                }
                (Self::Packed(out), _) if !range.is_empty() => {
                    out.data.extend_from_slice(&plain.bytes[plain.stored(range.clone(), width)]);
                    out.count += range.len();
                }
                _ => self.add_plain(plain, range, width),
            },
            (PageValues::Plain(plain), Pick::List(list), _) => {
                self.add_plain(plain, list.iter().map(|index| *index as usize), width)
            }
            (PageValues::Keys(keys), Pick::Range(range), Some(dictionary)) => {
                self.add_keys(keys[range].iter().map(|key| *key as usize), dictionary, width)
            }
            (PageValues::Keys(keys), Pick::List(list), Some(dictionary)) => self.add_keys(
                list.iter().map(|index| keys[*index as usize] as usize),
                dictionary,
                width,
            ),
            (PageValues::Keys(_), _, None) => {}
        }
    }

    fn add_keys(
        &mut self,
        keys: impl ExactSizeIterator<Item = usize> + Clone,
        dictionary: &Dictionary,
        width: Option<usize>,
    ) {
        match self {
            Self::Keys(out) => out.extend(keys.map(|key| key as i32)),
            _ => self.add_plain(&dictionary.plain, keys, width),
        }
    }

    fn add_plain(
        &mut self,
        plain: &Plain,
        indexes: impl ExactSizeIterator<Item = usize> + Clone,
        width: Option<usize>,
    ) {
        let bytes = &plain.bytes[..];
        match (&mut *self, width) {
            _ if indexes.len() == 0 => {}
            (Self::Fixed(out), Some(4)) => gather::<4>(out, bytes, indexes),
            (Self::Fixed(out), Some(8)) => gather::<8>(out, bytes, indexes),
            (Self::Fixed(out), Some(1)) => gather::<1>(out, bytes, indexes),
            (Self::Fixed(out), width) => {
                let width = width.unwrap_or(0);
                indexes.for_each(|index| out.extend_from_slice(&bytes[index * width..][..width]));
            }
            (Self::Packed(out), Some(8)) => {
                out.count += indexes.len();
                let (values, _) = bytes.as_chunks::<8>();
                out.data.extend(indexes.flat_map(|index| values[index]));
            }
            (Self::Packed(out), _) => indexes
                .for_each(|index| out.push_fixed(&bytes[plain.stored(index..index + 1, width)])),
            (Self::Keys(_), _) => {}
            (Self::Text(out), _) => {
                out.extend_parts(bytes, indexes.map(|index| plain.range(index)))
            }
            (Self::Views(views, buffers), _) => {
                let buffer = buffers
                    .iter()
                    .rposition(|known| std::ptr::eq(known.as_slice(), bytes))
                    .unwrap_or_else(|| {
                        buffers.push(plain.bytes.clone().into());
                        buffers.len() - 1
                    });
                views.extend(
                    indexes
                        .map(|index| plain.range(index))
                        .map(|range| view(bytes, range, buffer as u32)),
                );
            }
        }
    }

    /// Builds an array with `slots` rows, placing the values in order in those that `nulls` marks
    /// as valid.
    pub fn finish(
        self,
        leaf: &FileLeaf,
        dictionary: Option<&Dictionary>,
        slots: usize,
        nulls: Option<NullBuffer>,
    ) -> Result<ArrayRef> {
        let leaf_type = leaf.leaf_type.as_ref().ok_or_else(|| {
            Error::Argument(format!("its type {} is not supported", leaf.declared))
        })?;
        Ok(match self {
            Self::Keys(keys) => match dictionary
                .and_then(|dictionary| dictionary.shared.clone())
                .filter(|_| !keys.is_empty())
            {
                Some(shared) => Arc::new(DictionaryArray::try_new(
                    Int32Array::new(spread(keys, nulls.as_ref()).into(), nulls),
                    shared,
                )?),
                None => new_null_array(&leaf_type.to_arrow(), slots),
            },
            Self::Packed(_) => return Err(Error::internal("packed values make no array")),
            Self::Text(text) => as_text(text.spread(nulls)?),
            Self::Views(views, buffers) => {
                let binary = binary_views(spread(views, nulls.as_ref()), buffers, nulls)?;
                if leaf_type.scalar_type() == ScalarType::Binary {
                    return Ok(Arc::new(binary));
                }
                convert(leaf, leaf_type, binary.iter())?
            }
            Self::Fixed(bytes) => finish_fixed(bytes, leaf, leaf_type, slots, nulls)?,
        })
    }
}

/// Builds the array without Arrow's validation in release builds. It visits every value again,
/// which took a twentieth of an unshredded read.
#[allow(unsafe_code)]
fn binary_views(
    views: Vec<u128>,
    buffers: Vec<Buffer>,
    nulls: Option<NullBuffer>,
) -> Result<BinaryViewArray> {
    if cfg!(debug_assertions) || nulls.as_ref().is_some_and(|nulls| nulls.len() != views.len()) {
        return Ok(BinaryViewArray::try_new(views.into(), buffers, nulls)?);
    }
    // SAFETY: each view is empty, or `add_plain` made it from a checked slice of the buffer it names.
    Ok(unsafe { BinaryViewArray::new_unchecked(views.into(), buffers.into(), nulls) })
}

/// Builds a view as Arrow's `make_view` does. That function is not inlined.
#[inline(always)]
fn view(bytes: &[u8], range: Range<usize>, buffer: u32) -> u128 {
    let (value, len) = (&bytes[range.clone()], range.len());
    let Some(head) = bytes[range.start..].first_chunk() else {
        return make_view(value, buffer, range.start as u32);
    };
    let head = u128::from_le_bytes(*head);
    let content = match len {
        ..=12 => head & ((1 << (8 * len)) - 1),
        _ => u128::from(head as u32) | u128::from(buffer) << 32 | (range.start as u128) << 64,
    };
    content << 32 | len as u128
}

#[inline]
fn gather<const N: usize>(
    out: &mut MutableBuffer,
    bytes: &[u8],
    indexes: impl ExactSizeIterator<Item = usize>,
) {
    let start = out.len();
    out.resize(start + N * indexes.len(), 0);
    let (values, _) = bytes.as_chunks::<N>();
    out[start..]
        .as_chunks_mut::<N>()
        .0
        .iter_mut()
        .zip(indexes)
        .for_each(|(slot, index)| *slot = values[index]);
}

fn spread<T: Copy + Default>(dense: Vec<T>, nulls: Option<&NullBuffer>) -> Vec<T> {
    match nulls {
        Some(nulls) => spread_from(dense.into_iter(), nulls),
        None => dense,
    }
}

fn spread_from<T: Copy + Default>(dense: impl Iterator<Item = T>, nulls: &NullBuffer) -> Vec<T> {
    let mut slots = vec![T::default(); nulls.len()];
    nulls.valid_indices().zip(dense).for_each(|(slot, value)| slots[slot] = value);
    slots
}

fn map<F: ArrowNativeType, T: Copy + Default>(
    bytes: &MutableBuffer,
    nulls: Option<&NullBuffer>,
    convert: impl Fn(F) -> T,
) -> Vec<T> {
    let dense = bytes.typed_data::<F>().iter().map(|value| convert(*value));
    match nulls {
        Some(nulls) => spread_from(dense, nulls),
        None => dense.collect(),
    }
}

fn finish_fixed(
    bytes: MutableBuffer,
    leaf: &FileLeaf,
    leaf_type: &LeafType,
    slots: usize,
    nulls: Option<NullBuffer>,
) -> Result<ArrayRef> {
    let data_type = leaf_type.to_arrow();
    let is_number = matches!(
        leaf.physical,
        Physical::INT32 | Physical::INT64 | Physical::FLOAT | Physical::DOUBLE
    );
    let buffer: Buffer = match (leaf_type.scalar_type(), leaf.width, nulls.as_ref()) {
        (ScalarType::Boolean, ..) => {
            let values = map(&bytes, nulls.as_ref(), |byte: u8| byte);
            return Ok(Arc::new(BooleanArray::new(bits(&values, 1), nulls)));
        }
        (ScalarType::Decimal { .. }, Some(width), _) if is_number && !leaf.unsigned => {
            let values = if width == 4 {
                map::<i32, _>(&bytes, nulls.as_ref(), i128::from)
            } else {
                map::<i64, _>(&bytes, nulls.as_ref(), i128::from)
            };
            return Ok(Arc::new(
                Decimal128Array::new(values.into(), nulls).with_data_type(data_type),
            ));
        }
        (ScalarType::Decimal { .. }, Some(width @ 1..=16), _)
            if leaf.physical == Physical::FIXED_LEN_BYTE_ARRAY =>
        {
            let dense = bytes.chunks_exact(width).map(big_endian);
            let values = match &nulls {
                Some(nulls) => spread_from(dense, nulls),
                None => dense.collect(),
            };
            return Ok(Arc::new(
                Decimal128Array::new(values.into(), nulls).with_data_type(data_type),
            ));
        }
        (ScalarType::Int8, Some(4), nulls) if !leaf.unsigned => {
            map(&bytes, nulls, |wide: i32| wide as i8).into()
        }
        (ScalarType::Int16, Some(4), nulls) if !leaf.unsigned => {
            map(&bytes, nulls, |wide: i32| wide as i16).into()
        }
        (_, width, _) if !is_number || data_type.primitive_width() != width => {
            let mut dense = bytes.chunks_exact(width.unwrap_or(1));
            let is_valid = |slot| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(slot));
            return convert(
                leaf,
                leaf_type,
                (0..slots).map(|slot| if is_valid(slot) { dense.next() } else { None }),
            );
        }
        (_, _, None) => bytes.into(),
        (_, Some(4), nulls) => map(&bytes, nulls, |bits: u32| bits).into(),
        (_, _, nulls) => map(&bytes, nulls, |bits: u64| bits).into(),
    };
    Ok(make_array(
        ArrayData::builder(data_type).len(slots).add_buffer(buffer).nulls(nulls).build()?,
    ))
}

/// Reads a two's-complement number of 1 to 16 bytes.
#[inline(always)]
fn big_endian(bytes: &[u8]) -> i128 {
    match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(first), Some(last)) => {
            i128::from(i64::from_be_bytes(*first)) << (8 * (bytes.len() - 8))
                | i128::from(u64::from_be_bytes(*last))
        }
        _ => bytes
            .iter()
            .fold(i128::from(bytes[0] as i8 >> 7), |sum, byte| sum << 8 | i128::from(*byte)),
    }
}

/// Converts values one by one, for the types whose Arrow layout differs from Parquet's.
fn convert<'a>(
    leaf: &FileLeaf,
    leaf_type: &LeafType,
    values: impl ExactSizeIterator<Item = Option<&'a [u8]>>,
) -> Result<ArrayRef> {
    let mut builder = ScalarBuilder::new(leaf_type.scalar_type(), values.len());
    for bytes in values {
        let scalar = match bytes {
            None => Some(Scalar::Null),
            Some(bytes) if leaf.unsigned => {
                let number = bytes.iter().rfold(0, |sum, byte| sum << 8 | i128::from(*byte));
                leaf_type.convert(Scalar::decimal(Decimal::new(number, 0), 20))
            }
            Some(bytes) => leaf_type.unpack(leaf.physical, bytes),
        };
        builder.push(
            scalar.ok_or_else(|| {
                malformed_page(&format!("a value doesn't fit the type {leaf_type}"))
            })?,
        );
    }
    let array = builder.finish()?;
    leaf_type.narrow(array)
}
