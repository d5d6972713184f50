//! Stores a path's values for all rows of a row group compactly. Integers use the narrowest width
//! that fits, and repeated strings are dictionary-encoded.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BinaryArray, DictionaryArray, Int16Array, PrimitiveArray,
    UInt32Array, new_null_array,
};
use arrow::compute::{concat, take};
use arrow::datatypes::{ArrowPrimitiveType, DataType, Int8Type, Int16Type, Int32Type, Int64Type};
use foldhash::fast::RandomState;
use hashbrown::HashMap;
use varve_variant::column::{ByteColumn, as_text};

use crate::Result;
use crate::read::arrays::plain_bytes;
use crate::read::rows::RowSelection;

#[derive(Debug)]
pub struct CachedColumn {
    data_type: DataType,
    /// `None` if every row is null.
    values: Option<ArrayRef>,
    /// The dictionary of strings, if `values` holds indexes into one.
    labels: Option<ArrayRef>,
}

impl CachedColumn {
    pub fn bytes(&self) -> usize {
        self.values.iter().chain(&self.labels).map(|array| array.get_array_memory_size()).sum()
    }

    pub fn load(&self, rows: &RowSelection) -> Result<ArrayRef> {
        let values = match (&self.values, rows) {
            (None, _) => return Ok(new_null_array(&self.data_type, rows.len())),
            (Some(values), RowSelection::Range(range)) => {
                values.slice(range.start as usize, range.len())
            }
            (Some(values), RowSelection::List(list)) => {
                take(values, &UInt32Array::from(list.clone()), None)?
            }
        };
        Ok(match (&self.labels, &self.data_type) {
            (Some(labels), _) => {
                Arc::new(DictionaryArray::try_new(resized::<Int32Type>(&values), labels.clone())?)
            }
            (None, DataType::Int32) => Arc::new(resized::<Int32Type>(&values)),
            (None, DataType::Int64) => Arc::new(resized::<Int64Type>(&values)),
            _ => values,
        })
    }
}

/// Converts integers to another width, which they must fit.
fn resized<T: ArrowPrimitiveType<Native: TryFrom<i64>>>(integers: &ArrayRef) -> PrimitiveArray<T> {
    fn from<
        F: ArrowPrimitiveType<Native: Into<i64>>,
        T: ArrowPrimitiveType<Native: TryFrom<i64>>,
    >(
        integers: &ArrayRef,
    ) -> PrimitiveArray<T> {
        integers.as_primitive::<F>().unary(|value| value.into().try_into().unwrap_or_default())
    }
    match integers.data_type() {
        DataType::Int8 => from::<Int8Type, T>(integers),
        DataType::Int16 => from::<Int16Type, T>(integers),
        DataType::Int32 => from::<Int32Type, T>(integers),
        _ => from::<Int64Type, T>(integers),
    }
}

fn narrowest(integers: &ArrayRef) -> ArrayRef {
    let wide = resized::<Int64Type>(integers);
    let bits = wide.values().iter().fold(0, |bits, value| bits | value.unsigned_abs());
    match u64::BITS - bits.leading_zeros() {
        ..8 => Arc::new(resized::<Int8Type>(integers)),
        8..16 => Arc::new(resized::<Int16Type>(integers)),
        16..32 => Arc::new(resized::<Int32Type>(integers)),
        _ => integers.clone(),
    }
}

/// Builds a [`CachedColumn`] from a row group's batches.
pub struct CachedColumnBuilder {
    data_type: DataType,
    parts: Vec<ArrayRef>,
    /// The dictionary so far. While the distinct strings are few enough to have one, `parts` holds
    /// indexes into it.
    labels: Option<HashMap<Vec<u8>, i16, RandomState>>,
    pub bytes: usize,
}

impl CachedColumnBuilder {
    const MAX_LABELS: usize = 1 << 13;

    pub fn new(data_type: DataType) -> Self {
        let labels = (data_type == DataType::Utf8).then(HashMap::default);
        Self { data_type, parts: Vec::new(), labels, bytes: 0 }
    }

    pub fn add(&mut self, values: &ArrayRef) -> Result<()> {
        let part = match self.numbers(values)? {
            Some(numbers) => numbers,
            None => {
                self.spell_out()?;
                plain_bytes(values)?
            }
        };
        self.bytes += if part.null_count() < part.len() { part.get_array_memory_size() } else { 0 };
        self.parts.push(part);
        Ok(())
    }

    /// Converts strings to dictionary indexes. Returns `None` if the values are not strings, or too
    /// many are distinct.
    fn numbers(&mut self, values: &ArrayRef) -> Result<Option<ArrayRef>> {
        let (Some(labels), Some(batch)) =
            (&mut self.labels, values.as_dictionary_opt::<Int32Type>())
        else {
            return Ok(None);
        };
        if labels.len() + batch.values().len() > i16::MAX as usize
            || labels.len() > Self::MAX_LABELS
        {
            return Ok(None);
        }
        let texts = ByteColumn::new(batch.values())?;
        let mut number = |entry| {
            let next = labels.len() as i16;
            texts.get(entry).map_or(0, |text| {
                *labels.entry_ref(text).or_insert_with(|| {
                    self.bytes += text.len();
                    next
                })
            })
        };
        let numbers: Vec<i16> = (0..batch.values().len()).map(&mut number).collect();
        let keys = batch
            .keys()
            .values()
            .iter()
            .map(|key| numbers.get(*key as usize).copied().unwrap_or(0));
        Ok(Some(Arc::new(Int16Array::new(keys.collect(), batch.logical_nulls()))))
    }

    fn take_labels(&mut self) -> Option<BinaryArray> {
        let mut labels: Vec<_> = self.labels.take()?.into_iter().collect();
        labels.sort_unstable_by_key(|(_, number)| *number);
        Some(BinaryArray::from_iter_values(labels.into_iter().map(|(text, _)| text)))
    }

    fn spell_out(&mut self) -> Result<()> {
        if let Some(labels) = self.take_labels() {
            for part in &mut self.parts {
                *part = take(&labels, part, None)?;
            }
            self.bytes = self.parts.iter().map(|part| part.get_array_memory_size()).sum();
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<CachedColumn> {
        let labels = self.take_labels().map(as_text);
        let Self { data_type, parts, .. } = self;
        if parts.iter().all(|part| part.null_count() == part.len()) {
            return Ok(CachedColumn { data_type, values: None, labels: None });
        }
        let all = concat(&parts.iter().map(AsRef::as_ref).collect::<Vec<_>>())?;
        let mut values = match data_type {
            _ if labels.is_some() => narrowest(&all),
            DataType::Int32 | DataType::Int64 => narrowest(&all),
            DataType::Utf8 => as_text(all.as_binary().clone()),
            _ => all,
        };
        values.shrink_to_fit();
        Ok(CachedColumn { data_type, values: Some(values), labels })
    }
}
