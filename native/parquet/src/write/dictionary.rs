//! Collects a chunk's distinct values, and gives each its index.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// A [`LookupKey`] holds a value of up to this many bytes inline, along with its length.
const SHORT: usize = 11;
/// `by_number` may have this many slots for each value, which makes it about as large as the hash
/// table.
const NUMBERS_PER_VALUE: usize = 8;

/// A short value itself, or a longer one's hash.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(C, packed(4))]
struct LookupKey(u64, u32);

#[derive(Debug, Clone, Copy)]
struct Entry {
    key: LookupKey,
    index: u32,
}

/// The distinct values of a column chunk.
#[derive(Debug, Default)]
pub struct Dictionary {
    table: HashTable<Entry>,
    hasher: RandomState,
    /// Maps a small integer to its dictionary index plus one, or to zero if it has none. It causes
    /// fewer CPU cache misses than the hash table.
    by_number: Vec<u32>,
    /// The dictionary page.
    pub plain: Vec<u8>,
    /// Where each value ends in `plain`.
    ends: Vec<u32>,
    /// The bytes before each value: four for its length, or none.
    prefix: usize,
}

impl LookupKey {
    /// Builds the key of a short value. It loads 16 bytes and masks them where it can, since a
    /// branch on the length would be mispredicted.
    #[inline(always)]
    fn short(bytes: &[u8], len: usize) -> Self {
        let padded = bytes.first_chunk().copied().unwrap_or_else(|| pad(&bytes[..len]));
        let bits = u128::from_le_bytes(padded) & MASKS[len];
        Self(bits as u64, (bits >> 64) as u32 | (len as u32) << 24)
    }

    #[inline(always)]
    fn hash(self, state: &RandomState) -> u64 {
        state.hash_one(u128::from(self.0) | u128::from(self.1) << 64)
    }
}

const MASKS: [u128; SHORT + 1] = {
    let (mut masks, mut len) = ([0; SHORT + 1], 0);
    while len <= SHORT {
        masks[len] = (1 << (8 * len)) - 1;
        len += 1;
    }
    masks
};

#[cold]
fn pad(value: &[u8]) -> [u8; 16] {
    std::array::from_fn(|index| value.get(index).copied().unwrap_or(0))
}

impl Dictionary {
    pub fn new(sized: bool) -> Self {
        Self { prefix: if sized { 4 } else { 0 }, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Returns the index of the value that is the first `len` of `bytes`, adding it if it is new.
    #[inline(always)]
    pub fn index_of(&mut self, bytes: &[u8], len: usize) -> u32 {
        let value = &bytes[..len];
        let key = if len <= SHORT {
            LookupKey::short(bytes, len)
        } else {
            let mut hasher = self.hasher.build_hasher();
            hasher.write(value);
            LookupKey(hasher.finish(), u32::MAX)
        };
        let hash = key.hash(&self.hasher);
        // This is a loop because the compiler doesn't inline the comparison that `find` takes.
        for entry in self.table.iter_hash(hash) {
            if entry.key == key && (len <= SHORT || self.value(entry.index) == value) {
                return entry.index;
            }
        }
        self.insert(value, key, hash)
    }

    /// Works like [`Self::index_of`], for a value of eight bytes.
    #[inline(always)]
    pub fn index_of_number(&mut self, bytes: [u8; 8]) -> u32 {
        let number = usize::try_from(u64::from_le_bytes(bytes)).unwrap_or(usize::MAX);
        match self.by_number.get(number) {
            Some(known @ 1..) => known - 1,
            _ => self.look_up_number(bytes, number),
        }
    }

    fn look_up_number(&mut self, bytes: [u8; 8], number: usize) -> u32 {
        let index =
            self.index_of(&u128::from(u64::from_le_bytes(bytes)).to_le_bytes(), bytes.len());
        if number < NUMBERS_PER_VALUE * (self.len() + 64) {
            self.by_number.resize(self.by_number.len().max(number + 1), 0);
            self.by_number[number] = index + 1;
        }
        index
    }

    fn insert(&mut self, value: &[u8], key: LookupKey, hash: u64) -> u32 {
        let entry = Entry { key, index: self.ends.len() as u32 };
        self.plain.extend_from_slice(&(value.len() as u32).to_le_bytes()[..self.prefix]);
        self.plain.extend_from_slice(value);
        self.ends.push(self.plain.len() as u32);
        self.table.insert_unique(hash, entry, |entry| entry.key.hash(&self.hasher));
        entry.index
    }

    /// A value as PLAIN encoding has it.
    #[inline(always)]
    pub fn encoded(&self, index: u32) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.plain[start as usize..self.ends[index as usize] as usize]
    }

    #[inline(always)]
    pub fn value(&self, index: u32) -> &[u8] {
        &self.encoded(index)[self.prefix..]
    }

    pub fn memory(&self) -> usize {
        self.plain.capacity()
            + 4 * (self.ends.capacity() + self.by_number.capacity())
            + self.table.allocation_size()
    }
}
