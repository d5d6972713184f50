use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

#[derive(Debug, Clone, Copy)]
struct Entry {
    /// A value of up to eight bytes itself, or a longer one's hash.
    key: u64,
    len: u32,
    index: u32,
}

/// The distinct values of a column chunk.
#[derive(Debug, Default)]
pub struct Dictionary {
    table: HashTable<Entry>,
    hasher: RandomState,
    /// The dictionary page.
    pub plain: Vec<u8>,
    /// Where each value ends in `plain`.
    ends: Vec<u32>,
    /// The bytes before each value: four for its length, or none.
    prefix: usize,
}

/// With the length, this tells short values apart.
#[inline(always)]
fn short_key(value: &[u8]) -> u64 {
    match (value.first_chunk(), value.last_chunk(), value) {
        (Some(first), Some(last), _) => {
            u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << 32
        }
        (_, _, [first, ..]) => u64::from_le_bytes([
            *first,
            value[value.len() / 2],
            value[value.len() - 1],
            0,
            0,
            0,
            0,
            0,
        ]),
        _ => 0,
    }
}

impl Dictionary {
    pub fn new(sized: bool) -> Self {
        Self { prefix: if sized { 4 } else { 0 }, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline(always)]
    pub fn index_of(&mut self, value: &[u8]) -> u32 {
        let is_short = value.len() <= 8;
        let key = if is_short {
            short_key(value)
        } else {
            let mut hasher = self.hasher.build_hasher();
            hasher.write(value);
            hasher.finish()
        };
        let hash = self.hasher.hash_one(key);
        let is_match = |entry: &Entry| {
            entry.key == key
                && entry.len as usize == value.len()
                && (is_short || self.value(entry.index) == value)
        };
        match self.table.find(hash, is_match) {
            Some(entry) => entry.index,
            None => self.insert(value, key, hash),
        }
    }

    fn insert(&mut self, value: &[u8], key: u64, hash: u64) -> u32 {
        let entry = Entry { key, len: value.len() as u32, index: self.ends.len() as u32 };
        self.plain.extend_from_slice(&entry.len.to_le_bytes()[..self.prefix]);
        self.plain.extend_from_slice(value);
        self.ends.push(self.plain.len() as u32);
        self.table.insert_unique(hash, entry, |entry| self.hasher.hash_one(entry.key));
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
        self.plain.capacity() + 4 * self.ends.capacity() + self.table.allocation_size()
    }
}
