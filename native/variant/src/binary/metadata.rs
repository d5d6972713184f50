//! A view of a Variant's metadata: the dictionary of its keys.

use super::unsigned;
use crate::Malformed;

/// A row's dictionary of keys. Its `sorted` flag is never relied on, because some writers set
/// it for UTF-16 order.
#[derive(Debug, Clone, Copy)]
pub struct Metadata<'a> {
    /// The metadata's bytes, from its first offset to its end.
    offsets: &'a [u8],
    names: &'a [u8],
    len: usize,
    width: usize,
    claims_sorted: bool,
}

impl<'a> Metadata<'a> {
    /// Reads the header, in constant time.
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let (&header, rest) = bytes.split_first().ok_or(Malformed::Metadata)?;
        if header & 0xf != 1 {
            return Err(Malformed::Version(header & 0xf));
        }
        let width = usize::from(header >> 6) + 1;
        let len = unsigned(rest, 0, width).ok_or(Malformed::Metadata)?;
        let offsets = &rest[width..];
        // The specification's own examples leave out the only offset of an empty dictionary.
        let names = if len == 0 { Some(&[][..]) } else { offsets.get((len + 1) * width..) };
        Ok(Self {
            offsets,
            names: names.ok_or(Malformed::Metadata)?,
            len,
            width,
            claims_sorted: header & 0x10 != 0,
        })
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn name(&self, id: usize) -> Result<&'a [u8], Malformed> {
        self.name_onward(id).map(|(bytes, len)| &bytes[..len])
    }

    /// Returns a slice that starts with a name, and the name's length. The slice runs on past the
    /// name, so that callers can load a fixed number of bytes.
    #[inline(always)]
    pub fn name_onward(&self, id: usize) -> Result<(&'a [u8], usize), Malformed> {
        if id >= self.len {
            return Err(Malformed::FieldId);
        }
        let start = unsigned(self.offsets, id, self.width).ok_or(Malformed::Metadata)?;
        let end = unsigned(self.offsets, id + 1, self.width).ok_or(Malformed::Metadata)?;
        let len = self.names.get(start..end).ok_or(Malformed::Metadata)?.len();
        Ok((&self.names[start..], len))
    }

    /// Whether UTF-8 and UTF-16 could order some of the keys differently.
    pub fn orders_may_differ(&self) -> bool {
        self.names.iter().fold(0, |max, byte| max.max(*byte)) >= 0xf0
    }

    pub(super) fn claims_sorted(&self) -> bool {
        self.claims_sorted
    }

    /// All the names, back to back.
    pub(crate) fn name_bytes(&self) -> &'a [u8] {
        self.names
    }

    pub(crate) fn is_ascii(&self) -> bool {
        self.names.is_ascii()
    }

    /// Whether the names start at zero and end with the bytes, as some readers insist.
    pub(super) fn is_tight(&self) -> bool {
        let offset = |index| unsigned(self.offsets, index, self.width);
        offset(0) == Some(0)
            && offset(self.len).map(|end| (self.len + 1) * self.width + end)
                == Some(self.offsets.len())
    }
}

/// Compares the length and the first byte before the rest. Most names differ there, which saves a
/// call to `memcmp`.
#[inline(always)]
pub fn is_same_name(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && a.first() == b.first() && a == b
}
