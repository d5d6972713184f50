//! A view of strings or binary values, in any of Arrow's layouts.

use std::ops::Range;

use arrow::array::{
    Array, ArrayRef, AsArray, BinaryArray, BinaryViewArray, FixedSizeBinaryArray, LargeBinaryArray,
};
use arrow::buffer::{NullBuffer, ScalarBuffer};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Int32Type};

use crate::{Error, Result};

#[derive(Debug, Clone)]
enum ByteStorage {
    Small(BinaryArray),
    Large(LargeBinaryArray),
    View(BinaryViewArray),
    Fixed(FixedSizeBinaryArray),
}

/// The bytes of a string or binary array of any layout, without a copy.
#[derive(Debug, Clone)]
pub struct ByteColumn {
    storage: ByteStorage,
    /// The dictionary keys, and the highest valid key. Keys are clamped to it, because a null row's
    /// key may be any number.
    keys: Option<(ScalarBuffer<i32>, usize)>,
    nulls: Option<NullBuffer>,
}

impl ByteColumn {
    pub fn new(array: &ArrayRef) -> Result<Self> {
        let storage = match array.data_type() {
            DataType::Binary => ByteStorage::Small(array.as_binary().clone()),
            DataType::Utf8 => ByteStorage::Small(array.as_string::<i32>().clone().into()),
            DataType::LargeBinary => ByteStorage::Large(array.as_binary().clone()),
            DataType::LargeUtf8 => ByteStorage::Large(array.as_string::<i64>().clone().into()),
            DataType::BinaryView => ByteStorage::View(array.as_binary_view().clone()),
            DataType::Utf8View => {
                ByteStorage::View(array.as_string_view().clone().to_binary_view())
            }
            DataType::FixedSizeBinary(_) => {
                ByteStorage::Fixed(array.as_fixed_size_binary().clone())
            }
            DataType::RunEndEncoded(_, values) => {
                return Self::new(&cast(array, values.data_type())?);
            }
            DataType::Null => return Self::new(&cast(array, &DataType::Binary)?),
            DataType::Dictionary(_, values) => {
                let dictionary = array.as_any_dictionary();
                let is_usable = (1..=i32::MAX as usize).contains(&dictionary.values().len());
                if !is_usable || matches!(**values, DataType::Dictionary(..)) {
                    return Self::new(&cast(array, values)?);
                }
                let keys = cast(dictionary.keys(), &DataType::Int32)?;
                return Ok(Self {
                    storage: Self::new(dictionary.values())?.storage,
                    keys: Some((
                        keys.as_primitive::<Int32Type>().values().clone(),
                        dictionary.values().len() - 1,
                    )),
                    nulls: array.logical_nulls(),
                });
            }
            other => {
                return Err(Error::argument(format!("expected strings or binary, not {other}")));
            }
        };
        Ok(Self { storage, keys: None, nulls: array.nulls().cloned() })
    }

    /// The values of some rows, which may repeat. No bytes are copied.
    pub fn select(&self, rows: &[u32]) -> Self {
        let key =
            |row: &u32| self.keys.as_ref().map_or(*row as i32, |(keys, _)| keys[*row as usize]);
        let highest = self.keys.as_ref().map_or(usize::MAX, |(_, highest)| *highest);
        let is_valid = |row: &u32| self.is_valid(*row as usize);
        Self {
            storage: self.storage.clone(),
            keys: Some((rows.iter().map(key).collect(), highest)),
            nulls: self.nulls.as_ref().map(|_| rows.iter().map(is_valid).collect()),
        }
    }

    /// Whether any of the first `rows` rows holds an encoded Variant object or array.
    pub fn has_containers(&self, rows: usize) -> bool {
        let is_container = |row| self.value(row).first().is_some_and(|header| header & 2 != 0);
        match &self.nulls {
            Some(nulls) => nulls.valid_indices().any(is_container),
            None => (0..rows).any(is_container),
        }
    }

    /// Whether `test` holds for any of the first `rows` rows that is not null. A dictionary's entry
    /// is seldom tested twice.
    pub fn any(&self, rows: usize, mut test: impl FnMut(&[u8]) -> bool) -> bool {
        const KEYS: usize = 1 << 10;
        let mut tested = [None; KEYS];
        (0..rows).filter(|row| self.is_valid(*row)).any(|row| {
            let key = self.keys.as_ref().map(|(keys, _)| keys[row]);
            key.is_none_or(|key| tested[key as usize % KEYS].replace(key) != Some(key))
                && test(self.value(row))
        })
    }

    /// The bytes in some rows' slots. This is quicker than asking for each, since it looks at the
    /// layout only once.
    pub fn values(&self, rows: Range<usize>) -> Vec<&[u8]> {
        #[inline(always)]
        fn gather<'a>(
            column: &ByteColumn,
            rows: Range<usize>,
            value: impl Fn(usize) -> &'a [u8],
        ) -> Vec<&'a [u8]> {
            match &column.keys {
                Some((keys, highest)) => {
                    keys[rows].iter().map(|key| value((*key as usize).min(*highest))).collect()
                }
                None => rows.map(value).collect(),
            }
        }
        match &self.storage {
            ByteStorage::Small(array) => {
                let (offsets, data) = (array.value_offsets(), array.value_data());
                gather(self, rows, |at| &data[offsets[at] as usize..offsets[at + 1] as usize])
            }
            ByteStorage::View(array) => gather(self, rows, |at| array.value(at)),
            _ => rows.map(|row| self.value(row)).collect(),
        }
    }

    #[inline(always)]
    pub fn is_valid(&self, row: usize) -> bool {
        self.nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row))
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Option<&[u8]> {
        self.is_valid(row).then(|| self.value(row))
    }

    /// Visits each of the first `rows` rows that is not null.
    #[inline(always)]
    pub fn try_for_each_valid<'a>(
        &'a self,
        rows: usize,
        mut visit: impl FnMut(usize, &'a [u8]) -> Result<()>,
    ) -> Result<()> {
        let mut all = std::iter::once((0, rows));
        let mut some = self.nulls.as_ref().map(NullBuffer::valid_slices);
        while let Some((start, end)) = some.as_mut().map_or_else(|| all.next(), Iterator::next) {
            for row in start..end {
                visit(row, self.value(row))?;
            }
        }
        Ok(())
    }

    /// The bytes in a row's slot, which mean nothing if the row is null.
    #[inline(always)]
    pub fn value(&self, row: usize) -> &[u8] {
        let index =
            self.keys.as_ref().map_or(row, |(keys, highest)| (keys[row] as usize).min(*highest));
        match &self.storage {
            ByteStorage::Small(array) => array.value(index),
            ByteStorage::Large(array) => array.value(index),
            ByteStorage::View(array) => array.value(index),
            ByteStorage::Fixed(array) => array.value(index),
        }
    }
}
