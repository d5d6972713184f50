//! Places the fields of a residual among the shredded fields of its object, by their names.

use crate::Malformed;
use crate::binary::{Metadata, Object};

/// Decodes the `value` beside a shredded object, which must be an object too.
#[inline(always)]
pub fn decode_residual(bytes: &[u8]) -> Result<Object<'_>, Malformed> {
    Object::decode(bytes)?.ok_or(Malformed::Conflict)
}

#[derive(Debug, Clone, Copy)]
pub struct ResidualField {
    /// The field's position in the residual.
    pub index: u32,
    pub id: u32,
    /// The number of shredded fields whose names sort before this one's.
    place: u32,
}

impl ResidualField {
    /// Whether the field comes before the shredded field at `position`.
    #[inline(always)]
    pub fn precedes(&self, position: usize) -> bool {
        self.place as usize <= position
    }
}

/// A name that is compared by its first eight bytes as a number, which settles most comparisons.
type Name<'a> = (u64, &'a [u8]);

/// Returns the first `len` of `bytes`, after the number that their first eight make.
#[inline(always)]
fn with_head(bytes: &[u8], len: usize) -> Name<'_> {
    let head = match bytes.first_chunk() {
        Some(head) => *head,
        None => std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0)),
    };
    let after_name = u64::MAX.checked_shr(8 * len.min(8) as u32).unwrap_or(0);
    (u64::from_be_bytes(head) & !after_name, &bytes[..len])
}

/// The names of an object's shredded fields.
#[derive(Debug)]
pub struct FieldNames(Vec<(u64, Box<[u8]>)>);

impl FieldNames {
    /// `names` must be sorted.
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let names = names.map(|name| with_head(name.as_bytes(), name.len()));
        Self(names.map(|(head, name)| (head, name.into())).collect())
    }

    #[inline(always)]
    pub fn get(&self, position: usize) -> &[u8] {
        &self.0[position].1
    }

    /// Fills `out` with a residual's fields in the order of their names.
    pub fn order(
        &self,
        residual: &Object<'_>,
        metadata: &Metadata<'_>,
        out: &mut Vec<ResidualField>,
    ) -> Result<(), Malformed> {
        let name_of = |id| metadata.name_onward(id).map(|(bytes, len)| with_head(bytes, len));
        out.clear();
        let (mut previous, mut place, mut is_sorted) = (None, 0, true);
        for index in 0..residual.len() {
            let id = residual.id(index);
            let name = name_of(id)?;
            if previous.is_some_and(|previous| previous >= name) {
                (place, is_sorted) = (0, false);
            }
            place += self.count_before(place, name)?;
            out.push(ResidualField { index: index as u32, id: id as u32, place: place as u32 });
            previous = Some(name);
        }
        if !is_sorted {
            let name = |field: &ResidualField| name_of(field.id as usize).unwrap_or_default();
            out.sort_unstable_by_key(name);
            if out.array_windows().any(|[a, b]| name(a) == name(b)) {
                return Err(Malformed::KeyOrder);
            }
        }
        Ok(())
    }

    /// Counts the names from `start` on that sort before a residual's name.
    #[inline(always)]
    fn count_before(&self, start: usize, name: Name<'_>) -> Result<usize, Malformed> {
        let compare = |(head, own): &(u64, Box<[u8]>)| (*head, &**own).cmp(&name);
        let rest = &self.0[start..];
        if rest.first().is_none_or(|next| compare(next).is_gt()) {
            return Ok(0);
        }
        // A shredded field must not be in the residual even where it is missing. Otherwise the
        // whole value would have a key that its path doesn't.
        rest.binary_search_by(compare).err().ok_or(Malformed::KeyInBoth)
    }
}

/// Remembers the order of recent residuals, since most have the same fields as another.
#[derive(Debug, Default)]
pub struct ResidualCache(Vec<Entry>);

#[derive(Debug, Default, Clone)]
struct Entry {
    key: Key,
    /// The residual's ids, if the key doesn't have them all.
    ids: Vec<u8>,
    fields: Vec<ResidualField>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
struct Key {
    /// The address of the shredded names, which is zero in an unused entry.
    names: usize,
    metadata: u32,
    count: u32,
    /// The first eight bytes of the residual's ids, and how many bytes they have in all.
    head: u64,
    len: usize,
}

impl ResidualCache {
    const BITS: u32 = 9;
    /// Larger residuals all use one entry, which bounds the cache's memory.
    const MAX_FIELDS: usize = 256;

    /// Works like [`FieldNames::order`]. Calls with the same `identity` must have the same
    /// metadata, and `names` must outlive the cache.
    #[inline(always)]
    pub fn order(
        &mut self,
        names: &FieldNames,
        residual: &Object<'_>,
        metadata: &Metadata<'_>,
        identity: u32,
    ) -> Result<&[ResidualField], Malformed> {
        if self.0.is_empty() {
            self.0.resize(1 << Self::BITS, Entry::default());
        }
        let (bytes, len) = residual.ids_onward();
        let (head, ids) = with_head(bytes, len);
        let (address, count) = (std::ptr::from_ref(names).addr(), residual.len() as u32);
        let key = Key { names: address, metadata: identity, count, head, len };
        let mixed = head ^ head >> 32 ^ address as u64 ^ u64::from(identity) << 20;
        let slot = match residual.len() {
            ..=Self::MAX_FIELDS => mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - Self::BITS),
            _ => 0,
        };
        let entry = &mut self.0[slot as usize];
        if entry.key != key || (len > 8 && entry.ids != ids) {
            entry.key = Key::default();
            names.order(residual, metadata, &mut entry.fields)?;
            if len > 8 {
                ids.clone_into(&mut entry.ids);
            }
            entry.key = key;
        }
        Ok(&entry.fields)
    }
}
