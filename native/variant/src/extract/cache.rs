/// Remembers a few numbers for each metadata that a batch repeats.
///
/// Metadata is recognized by its address, as rows that come from a dictionary share it, or by
/// being equal to the row's before. Hashing its bytes would cost as much as the look-ups it saves.
pub struct MetadataCache<'a> {
    slots: Vec<(&'a [u8], u32)>,
    numbers: Vec<u32>,
    width: usize,
    previous: usize,
}

impl<'a> MetadataCache<'a> {
    const MAX_SLOTS: usize = 1024;
    const MAX_NUMBERS: usize = 1 << 14;

    pub fn new(width: usize) -> Self {
        let slots =
            (Self::MAX_NUMBERS / width.max(1)).clamp(1, Self::MAX_SLOTS).next_power_of_two();
        Self { slots: vec![(&[], 0); slots], numbers: vec![0; slots * width], width, previous: 0 }
    }

    /// The numbers kept for a metadata, and how often it was met before. At zero they are stale.
    #[inline(always)]
    pub fn entry(&mut self, metadata: &'a [u8]) -> (&mut [u32], u32) {
        let hash = (metadata.as_ptr() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
        let mut slot = hash as usize & (self.slots.len() - 1);
        if !std::ptr::eq(self.slots[slot].0, metadata) {
            if self.slots[self.previous].0 == metadata {
                slot = self.previous;
            } else {
                self.slots[slot] = (metadata, 0);
            }
        }
        self.previous = slot;
        let sightings = self.slots[slot].1;
        self.slots[slot].1 = sightings.saturating_add(1);
        (&mut self.numbers[slot * self.width..][..self.width], sightings)
    }
}
