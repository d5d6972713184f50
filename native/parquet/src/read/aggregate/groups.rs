//! Assigns consecutive group numbers, from 0, to the distinct combinations of grouping keys.

use arrow::array::{Array, ArrayRef, AsArray, DictionaryArray};
use arrow::buffer::NullBuffer;
use arrow::datatypes::Int32Type;
use foldhash::fast::RandomState;
use hashbrown::HashMap;
use varve_variant::column::{ByteColumn, text_offsets};

use super::columns::AggregateColumn;
use super::totals::{Numbers, for_each_valid};
use crate::Result;

const UNKNOWN: u32 = u32::MAX;
/// The approximate memory of one entry in a hash map.
const ENTRY_BYTES: usize = 32;

#[derive(Default)]
pub struct Groups {
    keys: Vec<GroupingKey>,
    /// For each key after the first, this maps the group by the earlier keys, paired with this
    /// key's number, to a new group.
    pairs: Vec<Words>,
    count: usize,
}

impl Groups {
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn bytes(&self) -> usize {
        let keys =
            self.keys.iter().map(|key| key.text_bytes + ENTRY_BYTES * key.words.count as usize);
        keys.chain(self.pairs.iter().map(|pairs| ENTRY_BYTES * pairs.count as usize)).sum()
    }

    /// Returns each row's group number. Values are equal only if their bytes are, so the engine
    /// still has to merge 0.0 and -0.0.
    pub fn number<'a>(
        &mut self,
        keys: impl Iterator<Item = (&'a AggregateColumn, &'a ArrayRef)>,
        rows: usize,
    ) -> Result<Vec<u32>> {
        let mut groups: Option<Vec<u32>> = None;
        for (index, (column, values)) in keys.enumerate() {
            if index == self.keys.len() {
                self.keys.push(GroupingKey::default());
                self.pairs.push(Words::default());
            }
            let own = self.keys[index].number(values, column.bucket)?;
            let Some(groups) = &mut groups else {
                (groups, self.count) = (Some(own), self.keys[0].words.count as usize);
                continue;
            };
            let pairs = &mut self.pairs[index];
            groups.iter_mut().zip(own).for_each(|(group, own)| *group = pairs.of_pair(*group, own));
            self.count = pairs.count as usize;
        }
        Ok(groups.unwrap_or_else(|| {
            self.count = self.count.max(rows.min(1));
            vec![0; rows]
        }))
    }
}

/// Assigns consecutive numbers to distinct 64-bit values. Small values are looked up in an array,
/// without hashing.
#[derive(Default)]
struct Words {
    small: Vec<u32>,
    large: HashMap<u64, u32, RandomState>,
    count: u32,
}

impl Words {
    const SMALL_BITS: u32 = 12;

    fn fresh(&mut self) -> u32 {
        self.count += 1;
        self.count - 1
    }

    #[inline(always)]
    fn of(&mut self, word: u64) -> u32 {
        match self.small.get(word as usize) {
            Some(known) if *known != UNKNOWN => *known,
            _ => self.of_other(word),
        }
    }

    fn of_other(&mut self, word: u64) -> u32 {
        let number = if word >> Self::SMALL_BITS == 0 {
            self.small.resize(1 << Self::SMALL_BITS, UNKNOWN);
            &mut self.small[word as usize]
        } else {
            self.large.entry(word).or_insert(UNKNOWN)
        };
        if *number == UNKNOWN {
            *number = self.count;
            self.count += 1;
        }
        *number
    }

    /// Numbers a pair. The low bits of both halves are packed first, so that two small numbers
    /// still use the array.
    #[inline(always)]
    fn of_pair(&mut self, a: u32, b: u32) -> u32 {
        const HALF: u32 = Words::SMALL_BITS / 2;
        let (a, b) = (u64::from(a), u64::from(b));
        self.of((a & ((1 << HALF) - 1)) | b << HALF | (a >> HALF) << (HALF + 32))
    }
}

/// Assigns consecutive numbers to the distinct values of one grouping column.
#[derive(Default)]
struct GroupingKey {
    words: Words,
    texts: HashMap<Vec<u8>, u32, RandomState>,
    text_bytes: usize,
    null: Option<u32>,
    /// The last batch's dictionary, and the number of each of its entries that some row has used.
    dictionary: Option<ArrayRef>,
    entries: Vec<u32>,
}

impl GroupingKey {
    fn number(&mut self, values: &ArrayRef, bucket: Option<(i64, i64)>) -> Result<Vec<u32>> {
        let nulls = values.logical_nulls().filter(|nulls| nulls.null_count() > 0);
        let null = nulls.as_ref().map(|_| *self.null.get_or_insert_with(|| self.words.fresh()));
        let (nulls, rows) = (nulls.as_ref(), values.len());
        if let Some(dictionary) = values.as_dictionary_opt::<Int32Type>() {
            return self.number_entries(dictionary, nulls, null.unwrap_or(0));
        }
        let mut numbers = vec![null.unwrap_or(0); rows];
        match (Numbers::new(values), bucket) {
            (Some(Numbers::Integers(integers)), Some((from, step))) => {
                for_each_valid(nulls, rows, |row| {
                    let value = integers[row];
                    numbers[row] =
                        self.words
                            .of(if value < from { value } else { value - value % step } as u64);
                })
            }
            (Some(Numbers::Integers(integers)), None) => for_each_valid(nulls, rows, |row| {
                numbers[row] = self.words.of(integers[row] as u64)
            }),
            (Some(Numbers::Floats(floats)), _) => for_each_valid(nulls, rows, |row| {
                numbers[row] = self.words.of(floats[row].to_bits())
            }),
            (Some(Numbers::Decimals(decimals)), _) => for_each_valid(nulls, rows, |row| {
                numbers[row] = self.of_text(&decimals[row].to_le_bytes())
            }),
            (None, _) => {
                let texts = ByteColumn::new(values)?;
                for_each_valid(nulls, rows, |row| numbers[row] = self.of_text(texts.value(row)));
            }
        }
        Ok(numbers)
    }

    /// Numbers dictionary-encoded values. Nearly always every entry already has a number, so the
    /// first pass has no branch, and a second pass handles new entries.
    fn number_entries(
        &mut self,
        values: &DictionaryArray<Int32Type>,
        nulls: Option<&NullBuffer>,
        null: u32,
    ) -> Result<Vec<u32>> {
        self.use_dictionary(values.values());
        let keys = values.keys().values();
        let known = |key: &i32| self.entries.get(*key as usize).copied().unwrap_or(UNKNOWN);
        let mut numbers: Vec<u32> = keys.iter().map(known).collect();
        if let Some(nulls) = nulls {
            for (numbers, valid) in
                numbers.chunks_mut(64).zip(nulls.inner().bit_chunks().iter_padded())
            {
                for (bit, number) in numbers.iter_mut().enumerate() {
                    *number = std::hint::select_unpredictable(valid >> bit & 1 == 1, *number, null);
                }
            }
        }
        if numbers.contains(&UNKNOWN) {
            let texts = ByteColumn::new(values.values())?;
            for (number, key) in
                numbers.iter_mut().zip(keys).filter(|(number, _)| **number == UNKNOWN)
            {
                let entry = *key as usize;
                if self.entries[entry] == UNKNOWN {
                    self.entries[entry] = self.of_text(texts.value(entry));
                }
                *number = self.entries[entry];
            }
        }
        Ok(numbers)
    }

    /// Resets the entries' numbers if the dictionary has changed. Dictionaries are compared by
    /// address: a chunk's batches share one, and its memory can't be reused while it is held here.
    fn use_dictionary(&mut self, entries: &ArrayRef) {
        let place = |entries| text_offsets(entries).map(std::ptr::from_ref);
        if place(entries).is_none() || self.dictionary.as_ref().and_then(place) != place(entries) {
            self.dictionary = Some(entries.clone());
            self.entries.clear();
            self.entries.resize(entries.len(), UNKNOWN);
        }
    }

    fn of_text(&mut self, text: &[u8]) -> u32 {
        *self.texts.entry_ref(text).or_insert_with(|| {
            self.text_bytes += text.len();
            self.words.fresh()
        })
    }
}
