//! Views of a value: a scalar, an object or an array, each decoded when it is asked for.

use super::{Metadata, basic, is_same_name, primitive as p, unsigned};
use crate::{Decimal, Malformed, Scalar, Timestamp};

/// One level of a value, decoded from the start of a slice that may run on past it.
#[derive(Debug, Clone, Copy)]
pub enum Value<'a> {
    Scalar(Scalar<'a>),
    Object(Object<'a>),
    Array(Array<'a>),
}

impl<'a> Value<'a> {
    /// Decodes a value that is known not to be an object or an array.
    #[inline(always)]
    pub fn scalar(bytes: &'a [u8]) -> Result<Scalar<'a>, Malformed> {
        match Self::decode(bytes)? {
            Self::Scalar(scalar) => Ok(scalar),
            _ => Err(Malformed::Truncated),
        }
    }

    #[inline(always)]
    pub fn decode(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let (&header, rest) = bytes.split_first().ok_or(Malformed::Truncated)?;
        let info = header >> 2;
        Ok(match header & 3 {
            basic::PRIMITIVE => Self::Scalar(decode_primitive(info, rest)?),
            basic::SHORT_STRING => {
                let text = rest.get(..usize::from(info)).ok_or(Malformed::Truncated)?;
                Self::Scalar(Scalar::String(text))
            }
            basic::OBJECT => Self::Object(Object::new(info, rest)?),
            _ => Self::Array(Array::new(info, rest)?),
        })
    }
}

#[inline(always)]
fn take<const N: usize>(bytes: &[u8]) -> Result<[u8; N], Malformed> {
    bytes.first_chunk().copied().ok_or(Malformed::Truncated)
}

#[inline(always)]
fn sized(bytes: &[u8]) -> Result<&[u8], Malformed> {
    let len = u32::from_le_bytes(take(bytes)?) as usize;
    bytes[4..].get(..len).ok_or(Malformed::Truncated)
}

#[inline(always)]
fn decode_primitive(id: u8, rest: &[u8]) -> Result<Scalar<'_>, Malformed> {
    let int = |value: i64, bytes| Scalar::Int { value, bytes };
    let long = || take(rest).map(i64::from_le_bytes);
    let timestamp =
        |nanos, utc| long().map(|ticks| Scalar::Timestamp(Timestamp { ticks, nanos, utc }));
    Ok(match id {
        p::NULL => Scalar::Null,
        p::TRUE | p::FALSE => Scalar::Boolean(id == p::TRUE),
        p::INT8 => int(i8::from_le_bytes(take(rest)?).into(), 1),
        p::INT16 => int(i16::from_le_bytes(take(rest)?).into(), 2),
        p::INT32 => int(i32::from_le_bytes(take(rest)?).into(), 4),
        p::INT64 => int(long()?, 8),
        p::DOUBLE => Scalar::Double(f64::from_le_bytes(take(rest)?)),
        p::FLOAT => Scalar::Float(f32::from_le_bytes(take(rest)?)),
        p::DECIMAL4 | p::DECIMAL8 | p::DECIMAL16 => {
            let (&scale, digits) = rest.split_first().ok_or(Malformed::Truncated)?;
            let (unscaled, bytes) = match id {
                p::DECIMAL4 => (i32::from_le_bytes(take(digits)?).into(), 4),
                p::DECIMAL8 => (i64::from_le_bytes(take(digits)?).into(), 8),
                _ => (i128::from_le_bytes(take(digits)?), 16),
            };
            if scale > Decimal::MAX_DIGITS || !Decimal::fits(unscaled, Decimal::MAX_DIGITS) {
                return Err(Malformed::Decimal);
            }
            let value = Decimal::new(unscaled, scale);
            Scalar::Decimal { value, bytes }
        }
        p::DATE => Scalar::Date(i32::from_le_bytes(take(rest)?)),
        p::TIME => Scalar::Time(long()?),
        p::TIMESTAMP => timestamp(false, true)?,
        p::TIMESTAMP_NTZ => timestamp(false, false)?,
        p::TIMESTAMP_NANOS => timestamp(true, true)?,
        p::TIMESTAMP_NTZ_NANOS => timestamp(true, false)?,
        p::BINARY => Scalar::Binary(sized(rest)?),
        p::STRING => Scalar::String(sized(rest)?),
        p::UUID => Scalar::Uuid(rest.first_chunk().ok_or(Malformed::Truncated)?),
        unknown => return Err(Malformed::PrimitiveType(unknown)),
    })
}

/// Returns exactly the bytes of the value that `bytes` starts with.
#[inline(always)]
pub fn encoded(bytes: &[u8]) -> Result<&[u8], Malformed> {
    const PAYLOAD: [u8; 21] = [0, 0, 0, 1, 2, 4, 8, 8, 5, 9, 17, 4, 8, 8, 4, 0, 0, 8, 8, 8, 16];
    let (&header, rest) = bytes.split_first().ok_or(Malformed::Truncated)?;
    let info = header >> 2;
    let len = match (header & 3, info) {
        (basic::PRIMITIVE, p::BINARY | p::STRING) => 5 + sized(rest)?.len(),
        (basic::PRIMITIVE, _) => {
            let payload = PAYLOAD.get(usize::from(info));
            1 + usize::from(*payload.ok_or(Malformed::PrimitiveType(info))?)
        }
        (basic::SHORT_STRING, _) => 1 + usize::from(info),
        (basic::OBJECT, _) => Object::new(info, rest)?.values.encoded_len(),
        _ => Array::new(info, rest)?.encoded_len(),
    };
    bytes.get(..len).ok_or(Malformed::Truncated)
}

#[derive(Debug, Clone, Copy)]
pub struct Array<'a> {
    /// The array's bytes, from its first offset to the end of the input slice.
    offsets: &'a [u8],
    data: &'a [u8],
    len: usize,
    width: usize,
    header_len: usize,
}

impl<'a> Array<'a> {
    #[inline(always)]
    fn new(info: u8, rest: &'a [u8]) -> Result<Self, Malformed> {
        let count_width = if info & 4 == 0 { 1 } else { 4 };
        let len = unsigned(rest, 0, count_width).ok_or(Malformed::Truncated)?;
        Self::at(rest, count_width, len, usize::from(info & 3) + 1).ok_or(Malformed::Truncated)
    }

    #[inline(always)]
    fn at(rest: &'a [u8], start: usize, len: usize, width: usize) -> Option<Self> {
        let offsets = rest.get(start..)?;
        let table = (len + 1) * width;
        let data = offsets.get(table..)?.get(..unsigned(offsets, len, width)?)?;
        let header_len = 1 + start + table;
        Some(Self { offsets, data, len, width, header_len })
    }

    /// The array that `bytes` starts with, or `None` for any other value.
    #[inline(always)]
    pub fn decode(bytes: &'a [u8]) -> Result<Option<Self>, Malformed> {
        let (&header, rest) = bytes.split_first().ok_or(Malformed::Truncated)?;
        (header & 3 == basic::ARRAY).then(|| Self::new(header >> 2, rest)).transpose()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A slice that starts with the element at `index`, which must be below `len`.
    #[inline(always)]
    pub fn element(&self, index: usize) -> Result<&'a [u8], Malformed> {
        let offset = unsigned(self.offsets, index, self.width);
        offset.and_then(|offset| self.data.get(offset..)).ok_or(Malformed::Truncated)
    }

    /// Where the element at `index` starts in [`Self::data`].
    #[inline(always)]
    pub fn offset(&self, index: usize) -> Result<usize, Malformed> {
        match unsigned(self.offsets, index, self.width) {
            Some(offset) if offset <= self.data.len() => Ok(offset),
            _ => Err(Malformed::Truncated),
        }
    }

    /// The bytes of all the elements.
    #[inline]
    pub fn data(&self) -> &'a [u8] {
        self.data
    }

    pub(super) fn header_len(&self) -> usize {
        self.header_len
    }

    #[inline]
    fn encoded_len(&self) -> usize {
        self.header_len + self.data.len()
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Object<'a> {
    /// The object's bytes, from its first field id to the end of the input slice.
    ids: &'a [u8],
    id_width: usize,
    pub values: Array<'a>,
}

impl<'a> Object<'a> {
    /// Spark searches smaller objects one field at a time, so it reads them in any order.
    const BINARY_SEARCH_FROM: usize = 32;

    #[inline(always)]
    fn new(info: u8, rest: &'a [u8]) -> Result<Self, Malformed> {
        let count_width = if info & 0x10 == 0 { 1 } else { 4 };
        let len = unsigned(rest, 0, count_width).ok_or(Malformed::Truncated)?;
        let id_width = usize::from(info >> 2 & 3) + 1;
        let values = Array::at(rest, count_width + len * id_width, len, usize::from(info & 3) + 1);
        let values = values.ok_or(Malformed::Truncated)?;
        Ok(Self { ids: &rest[count_width..], id_width, values })
    }

    /// The object that `bytes` starts with, or `None` for any other value.
    #[inline(always)]
    pub fn decode(bytes: &'a [u8]) -> Result<Option<Self>, Malformed> {
        let (&header, rest) = bytes.split_first().ok_or(Malformed::Truncated)?;
        (header & 3 == basic::OBJECT).then(|| Self::new(header >> 2, rest)).transpose()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.values.len
    }

    pub fn is_empty(&self) -> bool {
        self.values.len == 0
    }

    pub(super) fn without_ids(values: Array<'a>) -> Self {
        Self { ids: &[], id_width: 0, values }
    }

    pub(super) fn has_ids(&self) -> bool {
        self.id_width > 0
    }

    /// Returns a slice that starts with the fields' encoded ids, and their length.
    #[inline(always)]
    pub fn ids_onward(&self) -> (&'a [u8], usize) {
        (self.ids, self.values.len * self.id_width)
    }

    /// The id of the field at `index`, which must be below `len`.
    #[inline(always)]
    pub fn id(&self, index: usize) -> usize {
        unsigned(self.ids, index, self.id_width).unwrap_or(usize::MAX)
    }

    /// Finds a field by id in the object that `bytes` starts with, and returns a slice that starts
    /// with the field's value. Returns `None` if the field is missing or the value is not an
    /// object.
    #[inline(always)]
    pub fn field_by_id(bytes: &'a [u8], id: usize) -> Result<Option<&'a [u8]>, Malformed> {
        // Most objects have a few fields with one-byte ids, and need no branch for each.
        if let (Some(&[header, count @ ..=16, ref ids @ ..]), Ok(id)) =
            (bytes.first_chunk::<18>(), u8::try_from(id))
            && header & 0x73 == basic::OBJECT
        {
            let ones = u128::MAX / 255;
            let difference = u128::from_le_bytes(*ids) ^ (ones * u128::from(id));
            let position = (difference.wrapping_sub(ones) & !difference & (ones << 7))
                .trailing_zeros() as usize
                / 8;
            let (count, width) = (usize::from(count), usize::from(header >> 2 & 3) + 1);
            if position >= count {
                return Ok(None);
            }
            let offsets = &bytes[2 + count..];
            let field = unsigned(offsets, position, width)
                .and_then(|offset| offsets.get((count + 1) * width + offset..));
            return field.ok_or(Malformed::Truncated).map(Some);
        }
        let Some(object) = Self::decode(bytes)? else {
            return Ok(None);
        };
        let position = match (object.id_width, u8::try_from(id)) {
            (1, Ok(id)) => memchr::memchr(id, &object.ids[..object.len()]),
            _ => (0..object.len()).find(|index| object.id(*index) == id),
        };
        position.map(|position| object.values.element(position)).transpose()
    }

    /// The index of the field with this name, in an object in UTF-8 or UTF-16 order.
    #[inline]
    pub fn position_of(
        &self,
        metadata: &Metadata<'_>,
        name: &[u8],
    ) -> Result<Option<usize>, Malformed> {
        // The two orders agree about any name that has nothing from U+E000 up.
        if self.len() < Self::BINARY_SEARCH_FROM || name.iter().any(|byte| *byte >= 0xee) {
            for index in 0..self.len() {
                if is_same_name(metadata.name(self.id(index))?, name) {
                    return Ok(Some(index));
                }
            }
            return Ok(None);
        }
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            match metadata.name(self.id(middle))?.cmp(name) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Ok(Some(middle)),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        Ok(None)
    }
}
