//! Finds the least and greatest values of pages and chunks, and shortens them for the footer.

use parquet::basic::Type as Physical;
use parquet::data_type::ByteArray;
use parquet::file::statistics::{Statistics, ValueStatistics};
use varve_variant::ScalarType;

use crate::schema::LeafType;

/// How the PLAIN bytes of a leaf are ordered.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Int32,
    Int64,
    Float,
    Double,
    /// Unsigned, byte by byte.
    Bytes,
    /// Big-endian two's complement of one width.
    SignedBytes,
}

impl Order {
    pub fn of(leaf_type: &LeafType) -> Option<Self> {
        Some(match (leaf_type, leaf_type.physical()) {
            (
                LeafType::Int96 { .. } | LeafType::Geometry { .. } | LeafType::Geography { .. },
                _,
            ) => return None,
            (_, Physical::INT32) => Self::Int32,
            (_, Physical::INT64) => Self::Int64,
            (_, Physical::FLOAT) => Self::Float,
            (_, Physical::DOUBLE) => Self::Double,
            (LeafType::Scalar(ScalarType::Decimal { .. }), _) => Self::SignedBytes,
            _ => Self::Bytes,
        })
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float | Self::Double)
    }
}

#[inline(always)]
fn array<const N: usize>(bytes: &[u8]) -> [u8; N] {
    bytes.first_chunk().copied().unwrap_or([0; N])
}

/// The first four bytes, padded with zeros, as a number that sorts as they do.
#[inline(always)]
fn leading_bytes(bytes: &[u8]) -> i64 {
    let padded = || std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0));
    u32::from_be_bytes(bytes.first_chunk().copied().unwrap_or_else(padded)).into()
}

/// Longer bounds are truncated. They keep one byte more than this, which shows that they were
/// truncated.
pub const MAX_BOUND_BYTES: usize = 1 << 20;

/// The least and the greatest of some values, in PLAIN bytes. NaN is only counted, and -0 is
/// below 0.
#[derive(Debug, Clone, Default)]
pub struct Bounds {
    pub range: Option<(Vec<u8>, Vec<u8>)>,
    pub nans: u64,
}

impl Bounds {
    #[inline]
    pub fn extend<'a>(&mut self, order: Order, values: impl Iterator<Item = &'a [u8]>) {
        match order {
            Order::Int32 => {
                self.extend_by(values, false, |bytes| i32::from_le_bytes(array(bytes)).into())
            }
            Order::Int64 => self.extend_by(values, false, |bytes| i64::from_le_bytes(array(bytes))),
            Order::Float => {
                self.extend_floats(values, |bytes| f32::from_le_bytes(array(bytes)).into())
            }
            Order::Double => self.extend_floats(values, |bytes| f64::from_le_bytes(array(bytes))),
            Order::Bytes => self.extend_by(values, true, leading_bytes),
            Order::SignedBytes => {
                self.extend_by(values, true, |bytes| i8::from_le_bytes(array(bytes)).into())
            }
        }
    }

    fn extend_floats<'a>(
        &mut self,
        values: impl Iterator<Item = &'a [u8]>,
        float: impl Fn(&[u8]) -> f64,
    ) {
        let mut nans = 0;
        let numbers = values.filter(|bytes| {
            nans += u64::from(float(bytes).is_nan());
            !float(bytes).is_nan()
        });
        self.extend_by(numbers, false, |bytes| {
            let bits = float(bytes).to_bits() as i64;
            bits ^ ((bits >> 63) as u64 >> 1) as i64
        });
        self.nans += nans;
    }

    /// Orders by `key`, and if that doesn't tell all values apart, then by the bytes.
    #[inline(always)]
    fn extend_by<'a>(
        &mut self,
        mut values: impl Iterator<Item = &'a [u8]>,
        breaks_ties: bool,
        key: impl Fn(&[u8]) -> i64,
    ) {
        let Some(first) = values.next() else {
            return;
        };
        let (mut min, mut max) = ((key(first), first), (key(first), first));
        for value in values {
            let keyed = (key(value), value);
            if keyed.0 < min.0 || (breaks_ties && keyed.0 == min.0 && value < min.1) {
                min = keyed;
            }
            if keyed.0 > max.0 || (breaks_ties && keyed.0 == max.0 && value > max.1) {
                max = keyed;
            }
        }
        for (_, bound) in [&mut min, &mut max].into_iter().filter(|_| breaks_ties) {
            *bound = &bound[..bound.len().min(MAX_BOUND_BYTES + 1)];
        }
        let (low, high) = self.range.get_or_insert_with(|| (min.1.to_vec(), max.1.to_vec()));
        if min < (key(low), low) {
            min.1.clone_into(low);
        }
        if max > (key(high), high) {
            max.1.clone_into(high);
        }
    }

    pub fn merge(&mut self, order: Order, other: &Self) {
        self.nans += other.nans;
        self.extend(order, other.range.iter().flat_map(|(min, max)| [min.as_slice(), max]));
    }

    /// Returns the bounds to write in a footer, or `None` if none may be written. Only values of
    /// varying length are truncated to `limit`.
    pub fn for_footer(&self, leaf_type: &LeafType, limit: usize) -> Option<FooterBounds> {
        // A chunk with a NaN gets no bounds, because some readers would use them to skip the NaN
        // row.
        let (min, max) = self.range.as_ref().filter(|_| self.nans == 0)?;
        let is_text = leaf_type.scalar_type() == ScalarType::String;
        let limit =
            if leaf_type.width().is_none() { limit } else { usize::MAX }.min(MAX_BOUND_BYTES);
        let mut bounds = FooterBounds {
            min: prefix(min, limit, is_text).to_vec(),
            max: if max.len() > limit {
                round_up(prefix(max, limit, is_text), is_text)?
            } else {
                max.clone()
            },
            exact: (min.len() <= limit, max.len() <= limit),
        };
        if Order::of(leaf_type).is_some_and(Order::is_float) {
            set_sign_of_zero(&mut bounds.min, 0x80);
            set_sign_of_zero(&mut bounds.max, 0);
        }
        Some(bounds)
    }
}

/// The format asks for -0 as a minimum and +0 as a maximum.
fn set_sign_of_zero(float: &mut [u8], sign: u8) {
    if let Some((last, rest)) = float.split_last_mut()
        && *last & 0x7f == 0
        && rest.iter().all(|byte| *byte == 0)
    {
        *last = sign;
    }
}

fn prefix(value: &[u8], limit: usize, is_text: bool) -> &[u8] {
    let splits_character =
        |end: &usize| is_text && value.get(*end).is_some_and(|byte| byte & 0xc0 == 0x80);
    &value[..(0..=limit.min(value.len())).rev().find(|end| !splits_character(end)).unwrap_or(0)]
}

/// A short value that is above everything that starts with `prefix`, if there is one.
fn round_up(prefix: &[u8], is_text: bool) -> Option<Vec<u8>> {
    if let Some(text) = str::from_utf8(prefix).ok().filter(|_| is_text) {
        let (at, next) =
            text.char_indices().rev().find_map(|(at, c)| Some((at, (c..=char::MAX).nth(1)?)))?;
        return Some(format!("{}{next}", &text[..at]).into_bytes());
    }
    let last = prefix.iter().rposition(|byte| *byte != 0xff)?;
    Some([&prefix[..last], &[prefix[last] + 1]].concat())
}

#[derive(Debug, Clone)]
pub struct FooterBounds {
    pub min: Vec<u8>,
    pub max: Vec<u8>,
    exact: (bool, bool),
}

pub fn statistics(
    physical: Physical,
    bounds: Option<&FooterBounds>,
    nulls: u64,
    nans: Option<u64>,
) -> Statistics {
    macro_rules! typed {
        ($variant:ident, $decode:expr) => {{
            let (min, max) =
                bounds.map(|bounds| ($decode(&bounds.min[..]), $decode(&bounds.max[..]))).unzip();
            let exact = bounds.map_or((false, false), |bounds| bounds.exact);
            let statistics =
                ValueStatistics::new(min, max, None, Some(nulls), false).with_nan_count(nans);
            Statistics::$variant(statistics.with_min_is_exact(exact.0).with_max_is_exact(exact.1))
        }};
    }
    match physical {
        Physical::BOOLEAN => typed!(Boolean, |bytes: &[u8]| bytes == [1]),
        Physical::INT32 => typed!(Int32, |bytes| i32::from_le_bytes(array(bytes))),
        Physical::INT64 => typed!(Int64, |bytes| i64::from_le_bytes(array(bytes))),
        Physical::FLOAT => typed!(Float, |bytes| f32::from_le_bytes(array(bytes))),
        Physical::DOUBLE => typed!(Double, |bytes| f64::from_le_bytes(array(bytes))),
        Physical::BYTE_ARRAY => typed!(ByteArray, |bytes: &[u8]| ByteArray::from(bytes.to_vec())),
        Physical::FIXED_LEN_BYTE_ARRAY => {
            typed!(FixedLenByteArray, |bytes: &[u8]| ByteArray::from(bytes.to_vec()).into())
        }
        Physical::INT96 => {
            Statistics::Int96(ValueStatistics::new(None, None, None, Some(nulls), false))
        }
    }
}
