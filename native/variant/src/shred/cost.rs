//! What a path's columns cost a file and its readers, and what they save.

use super::survey::{Dominant, Seen};

/// The fixed bytes of a leaf: its entry in the footer, its page headers and its indexes.
const LEAF_BYTES: f64 = 320.0;
/// A leaf costs this much more for each level of depth, because the footer repeats the name of each
/// ancestor.
const LEAF_BYTES_PER_LEVEL: f64 = 20.0;
/// The bytes on disk for each bit of entropy in the levels. Packing and compression don't quite
/// reach the entropy.
const BYTES_PER_LEVEL_BIT: f64 = 1.5 / 8.0;
/// The approximate compressed size of a field's id and offset in an object, which shredding saves.
const SAVED_BYTES_PER_VALUE: f64 = 1.0;

/// A path that is in this share of rows is always worth the size of its levels.
const COMMON_SHARE: f64 = 0.1;

/// Estimates the definition and repetition levels of a leaf at some path, over the surveyed rows.
/// Every leaf below the path repeats them.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Levels {
    /// The number of level entries: one for each row, and one for each further element of the
    /// arrays above.
    entries: f64,
    /// The entropy of the levels, which is their size if the rows come in random order.
    bits: f64,
    /// The part of `bits` that the path's last step adds. A `value` leaf that is all null doesn't
    /// pay it.
    own_bits: f64,
    pub depth: usize,
}

/// The cost of giving one path its own columns.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cost {
    /// The bytes that the columns add, minus those that they save, but never below zero.
    pub bytes: f64,
    /// The level entries that the path's leaves add for each row. A reader of whole values goes
    /// through them all.
    pub entries: f64,
}

impl Levels {
    pub fn of_root(root: &Seen) -> Self {
        Self { entries: root.count as f64, ..Self::default() }
    }

    /// Given the levels of `parent`, returns those of `child`, which is one of its fields or its
    /// element.
    pub fn below(self, parent: &Seen, child: &Seen) -> Self {
        let (count, depth) = (child.count as f64, self.depth + 1);
        if parent.dominant() == Some(Dominant::Array) {
            let arrays = parent.arrays as f64;
            let entries = self.entries + (count - arrays).max(0.0);
            Self {
                entries,
                bits: self.bits + entropy(arrays, count + arrays),
                own_bits: 0.0,
                depth,
            }
        } else {
            let own_bits = entropy(count, parent.objects as f64);
            Self { bits: self.bits + own_bits, own_bits, depth, ..self }
        }
    }

    /// The cost of a path with these levels, in a file that has `scale` times the surveyed `rows`.
    pub fn cost(self, seen: &Seen, rows: f64, scale: f64) -> Cost {
        let leaves = if matches!(seen.dominant(), Some(Dominant::Scalar(_))) { 2.0 } else { 1.0 };
        let fixed = LEAF_BYTES + LEAF_BYTES_PER_LEVEL * self.depth as f64;
        let bits = leaves * self.bits - (leaves - 1.0) * self.own_bits;
        let levels = scale * bits * BYTES_PER_LEVEL_BIT;
        let net = levels - scale * seen.count as f64 * SAVED_BYTES_PER_VALUE;
        let net = if seen.rows as f64 >= COMMON_SHARE * rows { net.min(0.0) } else { net };
        Cost { bytes: (leaves * fixed + net).max(0.0), entries: leaves * self.entries / rows }
    }
}

/// Returns the bits needed to encode which `some` items, out of `all`, have a property.
fn entropy(some: f64, all: f64) -> f64 {
    let bits = |part: f64| if part > 0.0 { part * (all / part).log2() } else { 0.0 };
    bits(some) + bits(all - some)
}
