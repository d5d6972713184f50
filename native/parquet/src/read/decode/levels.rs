//! Kernels over definition and repetition levels, a byte each.

use arrow::buffer::{BooleanBuffer, NullBuffer};

/// The number of levels that are `level`.
#[inline]
pub fn count(levels: &[u8], level: u8) -> usize {
    // Each chunk's sum fits a byte, which lets the compiler use the widest vectors.
    levels
        .chunks(192)
        .map(|chunk| {
            usize::from(
                chunk.iter().fold(0u8, |sum, found| sum.wrapping_add((*found == level).into())),
            )
        })
        .sum()
}

/// Returns the levels for which `wanted` is true. The loop has no branch.
#[inline(always)]
pub fn select(levels: &[u8], wanted: impl Iterator<Item = bool>) -> Vec<u8> {
    let (mut kept, mut count) = (vec![0; levels.len()], 0);
    for (level, is_wanted) in levels.iter().zip(wanted) {
        kept[count] = *level;
        count += usize::from(is_wanted);
    }
    kept.truncate(count);
    kept
}

/// Returns a null buffer that is valid where the level is at least `least`, or `None` if all are
/// valid.
pub fn at_least(levels: &[u8], least: u8) -> Option<NullBuffer> {
    (levels.iter().fold(u8::MAX, |lowest, level| lowest.min(*level)) < least)
        .then(|| NullBuffer::new(bits(levels, least)))
}

/// Returns a bitmap that is set where the byte is at least `least`.
pub fn bits(bytes: &[u8], least: u8) -> BooleanBuffer {
    let word = |chunk: &[u8; 64]| {
        let flags = chunk.map(|byte| u8::from(byte >= least));
        // The multiplication gathers the low bit of eight bytes into the top one.
        let packed = flags
            .as_chunks::<8>()
            .0
            .iter()
            .map(|eight| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56);
        packed.rfold(0, |word, byte| word << 8 | byte)
    };
    let (chunks, rest) = bytes.as_chunks();
    let last = std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0));
    BooleanBuffer::new(
        chunks.iter().chain([&last]).map(word).collect::<Vec<u64>>().into(),
        0,
        bytes.len(),
    )
}

pub fn zero_positions(levels: &[u8]) -> Vec<u32> {
    let mut positions = vec![0; levels.len() + 1];
    let mut found = 0;
    for (entry, level) in levels.iter().enumerate() {
        positions[found] = entry as u32;
        found += usize::from(*level == 0);
    }
    positions.truncate(found);
    positions
}
