//! Writes the pieces of a Variant.

use super::{basic, primitive as p};
use crate::Scalar;
use crate::copy::{append_first, append_long, copy_to};

const MAX_SHORT_STRING: usize = 63;

#[inline(always)]
fn put<const N: usize>(out: &mut Vec<u8>, id: u8, payload: [u8; N]) {
    let mut bytes = [id << 2; 17];
    bytes[1..=N].copy_from_slice(&payload);
    out.extend_from_slice(&bytes[..=N]);
}

/// Writes the string that is the first `len` of `bytes`.
#[inline(always)]
pub fn string_at_start(out: &mut Vec<u8>, bytes: &[u8], len: usize) {
    if len <= MAX_SHORT_STRING {
        out.push((len as u8) << 2 | basic::SHORT_STRING);
    } else {
        put(out, p::STRING, (len as u32).to_le_bytes());
    }
    append_first(out, bytes, len);
}

/// The length of a string of `len` bytes once it is encoded.
#[inline(always)]
pub fn string_len(len: usize) -> usize {
    len + if len <= MAX_SHORT_STRING { 1 } else { 5 }
}

/// Writes a string at the start of `room`.
#[inline(always)]
pub fn fill_string(room: &mut [u8], text: &[u8]) {
    if text.len() <= MAX_SHORT_STRING {
        room[0] = (text.len() as u8) << 2 | basic::SHORT_STRING;
        copy_to(&mut room[1..], text);
    } else {
        room[0] = p::STRING << 2;
        room[1..5].copy_from_slice(&(text.len() as u32).to_le_bytes());
        room[5..5 + text.len()].copy_from_slice(text);
    }
}

#[inline(always)]
pub fn scalar(out: &mut Vec<u8>, scalar: Scalar<'_>) {
    match scalar {
        Scalar::Null => put(out, p::NULL, []),
        Scalar::Boolean(value) => put(out, if value { p::TRUE } else { p::FALSE }, []),
        Scalar::Int { value, bytes } => {
            // The four widths have consecutive ids, so none needs a branch.
            let end = out.len() + 1 + usize::from(bytes);
            put(out, p::INT8 + bytes.trailing_zeros() as u8, value.to_le_bytes());
            out.truncate(end);
        }
        Scalar::Decimal { value, bytes } => {
            let digits = value.unscaled.to_le_bytes();
            let id = match bytes {
                4 => p::DECIMAL4,
                8 => p::DECIMAL8,
                _ => p::DECIMAL16,
            };
            put(out, id, [value.scale]);
            let end = out.len() + usize::from(bytes);
            out.extend_from_slice(&digits);
            out.truncate(end);
        }
        Scalar::Float(value) => put(out, p::FLOAT, value.to_le_bytes()),
        Scalar::Double(value) => put(out, p::DOUBLE, value.to_le_bytes()),
        Scalar::Date(days) => put(out, p::DATE, days.to_le_bytes()),
        Scalar::Time(micros) => put(out, p::TIME, micros.to_le_bytes()),
        Scalar::Timestamp(timestamp) => {
            let id = match (timestamp.nanos, timestamp.utc) {
                (false, true) => p::TIMESTAMP,
                (false, false) => p::TIMESTAMP_NTZ,
                (true, true) => p::TIMESTAMP_NANOS,
                (true, false) => p::TIMESTAMP_NTZ_NANOS,
            };
            put(out, id, timestamp.ticks.to_le_bytes());
        }
        Scalar::String(text) => string_at_start(out, text, text.len()),
        Scalar::Binary(bytes) => {
            put(out, p::BINARY, (bytes.len() as u32).to_le_bytes());
            append_long(out, bytes);
        }
        Scalar::Uuid(bytes) => put(out, p::UUID, *bytes),
    }
}

/// The bytes needed for numbers up to `max`.
#[inline(always)]
fn width(max: usize) -> usize {
    1 + usize::from(max > 0xff) + usize::from(max > 0xffff) + usize::from(max > 0xff_ffff)
}

#[inline(always)]
fn put_unsigned(out: &mut Vec<u8>, number: usize, width: usize) {
    let end = out.len() + width;
    out.extend_from_slice(&(number as u32).to_le_bytes());
    out.truncate(end);
}

/// Describes the header of an object or an array: the count, ids and offsets before its values.
#[derive(Debug, Clone, Copy)]
pub struct Header {
    count: usize,
    data_len: usize,
    /// The width of a field id in bytes, or zero for an array.
    id_width: usize,
}

impl Header {
    #[inline(always)]
    pub fn array(count: usize, data_len: usize) -> Self {
        Self { count, data_len, id_width: 0 }
    }

    #[inline(always)]
    pub fn object(count: usize, data_len: usize, max_id: usize) -> Self {
        Self { count, data_len, id_width: width(max_id) }
    }

    #[inline(always)]
    fn count_width(&self) -> usize {
        if self.count > 0xff { 4 } else { 1 }
    }

    /// The length of the header alone.
    #[inline(always)]
    pub fn own_len(&self) -> usize {
        let table = self.count * self.id_width + (self.count + 1) * width(self.data_len);
        1 + self.count_width() + table
    }

    /// The length of the header and the values together.
    #[inline(always)]
    pub fn encoded_len(&self) -> usize {
        self.own_len() + self.data_len
    }

    #[inline(always)]
    fn first_byte(&self) -> u8 {
        let offset_width = width(self.data_len);
        let large = usize::from(self.count > 0xff);
        match self.id_width {
            0 => ((large << 2 | (offset_width - 1)) << 2) as u8 | basic::ARRAY,
            ids => ((large << 4 | (ids - 1) << 2 | (offset_width - 1)) << 2) as u8 | basic::OBJECT,
        }
    }

    /// `ids` must be in the order of their names, and empty for an array.
    #[inline(always)]
    pub fn write(
        &self,
        out: &mut Vec<u8>,
        ids: impl Iterator<Item = usize>,
        offsets: impl Iterator<Item = usize>,
    ) {
        let offset_width = width(self.data_len);
        out.push(self.first_byte());
        put_unsigned(out, self.count, self.count_width());
        put_all(out, ids, self.id_width);
        put_all(out, offsets, offset_width);
        put_unsigned(out, self.data_len, offset_width);
    }

    /// Writes the header into room of exactly its length. `list` must set every member. It is
    /// compiled once for each of the usual widths, so that it needn't test them.
    #[inline(always)]
    pub fn fill<T>(&self, room: &mut [u8], list: impl FnOnce(Table<'_>) -> T) -> T {
        room[0] = self.first_byte();
        match (self.count_width(), self.id_width, width(self.data_len)) {
            (1, 0, 1) => list(self.table(room, 1, 0, 1)),
            (1, 0, 2) => list(self.table(room, 1, 0, 2)),
            (1, 1, 1) => list(self.table(room, 1, 1, 1)),
            (1, 1, 2) => list(self.table(room, 1, 1, 2)),
            (count, id, offset) => list(self.table(room, count, id, offset)),
        }
    }

    #[inline(always)]
    fn table<'a>(
        &self,
        room: &'a mut [u8],
        count_width: usize,
        id_width: usize,
        offset_width: usize,
    ) -> Table<'a> {
        set_unsigned(&mut room[1..], 0, self.count as u32, count_width);
        let (ids, offsets) = room[1 + count_width..].split_at_mut(self.count * id_width);
        set_unsigned(offsets, self.count, self.data_len as u32, offset_width);
        Table { ids, id_width, offsets, offset_width }
    }
}

/// The ids and the offsets of a header that is being filled.
#[derive(Debug)]
pub struct Table<'a> {
    ids: &'a mut [u8],
    id_width: usize,
    offsets: &'a mut [u8],
    offset_width: usize,
}

impl Table<'_> {
    /// An element's id is not used.
    #[inline(always)]
    pub fn set(&mut self, index: usize, id: u32, offset: u32) {
        set_unsigned(self.ids, index, id, self.id_width);
        set_unsigned(self.offsets, index, offset, self.offset_width);
    }
}

#[inline(always)]
fn set_unsigned(numbers: &mut [u8], index: usize, number: u32, width: usize) {
    let bytes = number.to_le_bytes();
    match width {
        0 => {}
        1 => numbers[index] = bytes[0],
        2 => numbers[2 * index..2 * index + 2].copy_from_slice(&bytes[..2]),
        3 => numbers[3 * index..3 * index + 3].copy_from_slice(&bytes[..3]),
        _ => numbers[4 * index..4 * index + 4].copy_from_slice(&bytes),
    }
}

/// The header of an object with few fields, one-byte ids and under 64 KiB of values, which is
/// filled in any order.
#[derive(Debug)]
pub struct SmallHeader {
    bytes: [u8; 64],
    count: usize,
    offset_width: usize,
}

impl SmallHeader {
    pub const MAX_FIELDS: usize = 20;

    #[inline(always)]
    pub fn new(count: usize, data_len: u16) -> Self {
        let mut header = Self { bytes: [0; 64], count, offset_width: width(data_len.into()) };
        header.bytes[0] = ((header.offset_width - 1) << 2) as u8 | basic::OBJECT;
        header.bytes[1] = count as u8;
        header.set_offset(count, data_len);
        header
    }

    #[inline(always)]
    pub fn set(&mut self, position: usize, id: u8, offset: u16) {
        self.bytes[(2 + position) % 64] = id;
        self.set_offset(position, offset);
    }

    #[inline(always)]
    fn set_offset(&mut self, position: usize, offset: u16) {
        let at = 2 + self.count + position * self.offset_width;
        // The high byte is written first. If offsets are one byte wide, the low byte overwrites it.
        self.bytes[(at + self.offset_width - 1) % 64] = (offset >> 8) as u8;
        self.bytes[at % 64] = offset as u8;
    }

    #[inline(always)]
    pub fn write(&self, out: &mut Vec<u8>) {
        let end = out.len() + 2 + self.count + (self.count + 1) * self.offset_width;
        out.extend_from_slice(&self.bytes);
        out.truncate(end);
    }
}

#[inline(always)]
fn put_all(out: &mut Vec<u8>, numbers: impl Iterator<Item = usize>, width: usize) {
    match width {
        1 => out.extend(numbers.map(|number| number as u8)),
        2 => out.extend(numbers.flat_map(|number| (number as u16).to_le_bytes())),
        _ => numbers.for_each(|number| put_unsigned(out, number, width)),
    }
}

/// Writes a dictionary from its names, back to back, and the end of each. It is never flagged
/// as sorted.
#[inline]
pub fn metadata(out: &mut Vec<u8>, names: &[u8], ends: &[u32]) {
    let width = width(names.len().max(ends.len()));
    out.push(((width - 1) << 6) as u8 | 1);
    put_unsigned(out, ends.len(), width);
    put_unsigned(out, 0, width);
    put_all(out, ends.iter().map(|end| *end as usize), width);
    out.extend_from_slice(names);
}
