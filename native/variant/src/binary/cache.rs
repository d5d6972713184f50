//! Caches key look-ups for a metadata that many rows share.

/// Remembers a few numbers for each metadata that a batch repeats.
///
/// A metadata's slot comes from its length and a few of its bytes, since hashing all of them would
/// cost as much as the look-ups it saves. Rows from a dictionary then match by their address.
pub struct MetadataCache<'a> {
    slots: Vec<(&'a [u8], u32)>,
    numbers: Vec<u32>,
    width: usize,
}

impl<'a> MetadataCache<'a> {
    const MAX_SLOTS: usize = 1024;
    const MAX_NUMBERS: usize = 1 << 14;

    pub fn new(width: usize) -> Self {
        let slots =
            (Self::MAX_NUMBERS / width.max(1)).clamp(1, Self::MAX_SLOTS).next_power_of_two();
        Self { slots: vec![(&[], 0); slots], numbers: vec![0; slots * width], width }
    }

    /// Returns the numbers cached for a metadata, and how often that metadata was seen before. If
    /// the count is zero, the numbers are left over from another metadata.
    #[inline(always)]
    pub fn entry(&mut self, metadata: &'a [u8]) -> (&mut [u32], u32) {
        let slot = sampled_hash(metadata) & (self.slots.len() - 1);
        let (known, sightings) = &mut self.slots[slot];
        if !std::ptr::eq(*known, metadata) && *known != metadata {
            (*known, *sightings) = (metadata, 0);
        }
        let before = std::mem::replace(sightings, sightings.saturating_add(1));
        (&mut self.numbers[slot * self.width..][..self.width], before)
    }
}

#[inline(always)]
fn sampled_hash(bytes: &[u8]) -> usize {
    let word_before =
        |end: usize| bytes[..end].last_chunk().map_or(0, |word| u64::from_le_bytes(*word));
    let len = bytes.len();
    let mixed = word_before(len)
        ^ word_before(len / 2).rotate_left(21)
        ^ word_before(len - len / 4).rotate_left(42);
    ((mixed ^ mixed >> 32).wrapping_add(len as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40)
        as usize
}
