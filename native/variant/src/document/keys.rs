//! Interns object keys across rows, and builds each row's metadata from the keys that it uses.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::Malformed;
use crate::binary::utf8;
use crate::copy::append_first;

/// A key's number in a [`KeyTable`]. It stays valid at least until the end of the row.
pub type KeyId = u32;

#[derive(Debug, Clone, Copy)]
struct InternedKey {
    /// The first eight bytes, big-endian, which settle most comparisons.
    prefix: u64,
    start: usize,
    len: usize,
    /// The last row that used the key, and its id in that row's metadata.
    row: u64,
    field_id: u32,
    /// The last object that had this key, and the node that had it there. They are used to detect
    /// duplicate keys.
    object: u64,
    node: u32,
    /// The two keys that most recently followed this one, the latest first. They predict the next
    /// key, and need no escapes in JSON.
    followers: [KeyId; 2],
}

/// Interns keys across rows, and builds each row's dictionary in the order of first use. That
/// order gives the keys that rows share the same ids, which compresses well.
#[derive(Debug, Default)]
pub struct KeyTable {
    table: HashTable<KeyId>,
    hasher: RandomState,
    keys: Vec<InternedKey>,
    /// The names of all keys, back to back, followed by `SLACK` spare bytes for fixed-size loads.
    names: Vec<u8>,
    pinned: usize,
    row: u64,
    /// The key that was added last. At the start of a row, it is the previous row's last key.
    last: KeyId,
    row_names: Vec<u8>,
    row_ends: Vec<u32>,
}

const SLACK: usize = 16;
const NONE: KeyId = KeyId::MAX;

#[inline(always)]
fn prefix(name: &[u8]) -> u64 {
    let len = name.len();
    if let Some(first) = name.first_chunk() {
        u64::from_be_bytes(*first)
    } else if let (Some(first), Some(last)) = (name.first_chunk(), name.last_chunk()) {
        u64::from(u32::from_be_bytes(*first)) << 32
            | u64::from(u32::from_be_bytes(*last)) << (64 - 8 * len)
    } else if len > 0 {
        let at = |index: usize| u64::from(name[index]) << (56 - 8 * index);
        at(0) | at(len / 2) | at(len - 1)
    } else {
        0
    }
}

impl KeyTable {
    /// The table is cleared beyond these limits, because objects that are used as maps would grow
    /// it without end.
    const MAX_KEYS: usize = 1 << 15;
    const MAX_NAME_BYTES: usize = 1 << 20;

    /// Interns a key permanently. Pinned keys are numbered from zero, so pin them before any row.
    pub fn pin(&mut self, name: &[u8]) -> KeyId {
        let id = self.intern(name);
        self.pinned = self.keys.len();
        id
    }

    pub fn start_row(&mut self) {
        self.row += 1;
        self.row_names.clear();
        self.row_ends.clear();
        let pinned_bytes = self.keys[..self.pinned].last().map_or(0, |key| key.start + key.len);
        if self.keys.len() - self.pinned > Self::MAX_KEYS
            || self.names.len() - pinned_bytes > Self::MAX_NAME_BYTES
        {
            let pinned = self.pinned;
            self.table.retain(|id| (*id as usize) < pinned);
            self.keys.truncate(pinned);
            self.keys.iter_mut().for_each(|key| key.followers = [NONE; 2]);
            self.last = NONE;
            self.names.truncate(pinned_bytes + SLACK);
        }
    }

    /// Interns a key and adds it to the row's dictionary.
    #[inline(always)]
    pub fn add_to_row(&mut self, name: &[u8]) -> KeyId {
        let id = self.intern(name);
        self.use_in_row(id);
        id
    }

    /// Works like [`Self::add_to_row`], for a name that is the first `len` of `bytes` and may not
    /// be UTF-8.
    #[inline(always)]
    pub fn add_unchecked_to_row(&mut self, bytes: &[u8], len: usize) -> Result<KeyId, Malformed> {
        let followers = self.keys.get(self.last as usize).map_or([NONE; 2], |key| key.followers);
        let is_it = |id: &KeyId| {
            self.keys.get(*id as usize).is_some_and(|key| key.len == len && self.starts(key, bytes))
        };
        let id = match followers.into_iter().find(is_it) {
            Some(id) => id,
            None => self.intern_unexpected(&bytes[..len])?,
        };
        self.use_in_row(id);
        Ok(id)
    }

    fn intern_unexpected(&mut self, name: &[u8]) -> Result<KeyId, Malformed> {
        let id = self.intern(utf8(name)?);
        if !name.iter().any(|byte| matches!(byte, ..b' ' | b'"' | b'\\')) {
            self.expect_after(self.last, id);
        }
        Ok(id)
    }

    /// If the JSON text starts with a predicted key and its closing quote, adds that key to the
    /// row, and returns it with its length.
    #[inline(always)]
    pub fn add_expected_to_row(&mut self, text: &[u8]) -> Option<(KeyId, usize)> {
        let [first, second] = self.keys.get(self.last as usize)?.followers;
        let (id, len) = self.expected(first, text).or_else(|| self.expected(second, text))?;
        self.use_in_row(id);
        Some((id, len))
    }

    #[inline(always)]
    fn expected(&self, id: KeyId, text: &[u8]) -> Option<(KeyId, usize)> {
        let key = self.keys.get(id as usize)?;
        (self.starts(key, text) && text.get(key.len) == Some(&b'"')).then_some((id, key.len))
    }

    /// Whether `bytes` start with a key's name.
    #[inline(always)]
    fn starts(&self, key: &InternedKey, bytes: &[u8]) -> bool {
        let name = &self.names[key.start..];
        match (bytes.first_chunk(), name.first_chunk()) {
            (Some(found), Some(known)) if key.len <= SLACK => {
                (u128::from_le_bytes(*found) ^ u128::from_le_bytes(*known)).trailing_zeros()
                    as usize
                    >= 8 * key.len
            }
            _ => bytes.starts_with(&name[..key.len]),
        }
    }

    /// Gives a key of this row another id than its place in the row's dictionary.
    pub fn set_field_id(&mut self, id: KeyId, field_id: u32) {
        self.keys[id as usize].field_id = field_id;
    }

    pub fn last_added(&self) -> KeyId {
        self.last
    }

    /// Predicts that `next` will follow `before` again. `next` must need no escapes in JSON.
    pub fn expect_after(&mut self, before: KeyId, next: KeyId) {
        if let Some(key) = self.keys.get_mut(before as usize) {
            key.followers = [next, key.followers[0]];
        }
    }

    #[inline(always)]
    fn use_in_row(&mut self, id: KeyId) {
        self.last = id;
        let key = &mut self.keys[id as usize];
        if key.row != self.row {
            key.row = self.row;
            key.field_id = self.row_ends.len() as u32;
            append_first(&mut self.row_names, &self.names[key.start..], key.len);
            self.row_ends.push(self.row_names.len() as u32);
        }
    }

    #[inline(always)]
    fn intern(&mut self, name: &[u8]) -> KeyId {
        let hash = hash(&self.hasher, name);
        self.find(name, hash).unwrap_or_else(|| self.insert(name, hash))
    }

    #[inline(always)]
    fn find(&self, name: &[u8], hash: u64) -> Option<KeyId> {
        let prefix = prefix(name);
        let found = self.table.iter_hash(hash).find(|id| {
            let key = &self.keys[**id as usize];
            key.prefix == prefix
                && key.len == name.len()
                && (key.len <= 8 || self.same_tail(key, name))
        });
        found.copied()
    }

    #[inline(always)]
    fn same_tail(&self, key: &InternedKey, name: &[u8]) -> bool {
        let known = &self.names[key.start..key.start + key.len];
        if key.len <= 16 {
            known.last_chunk::<8>() == name.last_chunk::<8>()
        } else {
            known == name
        }
    }

    #[cold]
    fn insert(&mut self, name: &[u8], name_hash: u64) -> KeyId {
        let id = self.keys.len() as KeyId;
        let start = self.names.len().saturating_sub(SLACK);
        self.names.truncate(start);
        self.names.extend_from_slice(name);
        self.names.extend_from_slice(&[0; SLACK]);
        self.keys.push(InternedKey {
            prefix: prefix(name),
            start,
            len: name.len(),
            row: 0,
            field_id: 0,
            object: 0,
            node: 0,
            followers: [NONE; 2],
        });
        self.table.insert_unique(name_hash, id, |id| {
            let key = &self.keys[*id as usize];
            hash(&self.hasher, &self.names[key.start..key.start + key.len])
        });
        id
    }

    #[inline]
    pub fn name(&self, id: KeyId) -> &[u8] {
        let key = &self.keys[id as usize];
        &self.names[key.start..key.start + key.len]
    }

    /// The key's first bytes as a number that sorts as they do, and its id in the row's metadata.
    #[inline(always)]
    pub fn prefix_and_field_id(&self, id: KeyId) -> (u64, u32) {
        let key = &self.keys[id as usize];
        (key.prefix, key.field_id)
    }

    /// Notes that `node` of `object` has the key, and returns the earlier node that had it too.
    #[inline(always)]
    pub fn claim(&mut self, id: KeyId, object: u64, node: u32) -> Option<u32> {
        let key = &mut self.keys[id as usize];
        let earlier = (key.object == object).then_some(key.node);
        (key.object, key.node) = (object, node);
        earlier
    }

    /// The row's names, back to back, and the end of each.
    pub fn row_dictionary(&self) -> (&[u8], &[u32]) {
        (&self.row_names, &self.row_ends)
    }
}

#[inline(always)]
fn hash(state: &RandomState, name: &[u8]) -> u64 {
    use std::hash::Hasher;
    let mut hasher = state.build_hasher();
    hasher.write(name);
    hasher.finish()
}
