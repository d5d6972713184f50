//! Chooses the paths to shred from a survey of sample rows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashSet};

use super::Shape;
use super::cost::Levels;
use super::survey::{Dominant, Seen, Survey};

/// Limits on how much the inferred shape may shred.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub max_width: usize,
    pub max_depth: usize,
    /// A key is shredded only if at least this share of its parent's objects have it.
    pub min_frequency: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_width: 300, max_depth: crate::limits::MAX_SHREDDING_DEPTH, min_frequency: 0.0 }
    }
}

/// An object with no more keys than this is never taken for a map.
const RECORD_KEYS: usize = 32;
/// Longer keys are probably data and are not shredded, since each footer would repeat them for
/// every column.
const MAX_KEY_BYTES: usize = 256;

/// A key that is in at least this share of its parent's objects counts as usual.
const USUAL_SHARE: f64 = 0.05;
/// A key that is not usual must be seen in `RARE_SIGHTINGS` sampled rows, and be expected
/// `RARE_VALUES` times in the file.
const RARE_SIGHTINGS: usize = 4;
const RARE_VALUES: f64 = 200.0;
/// A file may spend `FREE_BYTES`, plus a share of its uncompressed values, on columns that only
/// speed up reads. The share grows with the file, and reaches `FULL_SHARE` at `LARGE_FILE_BYTES`.
const FREE_BYTES: f64 = 12_000.0;
const FULL_SHARE: f64 = 0.012;
const LARGE_FILE_BYTES: f64 = 80e6;
/// A row may have `FREE_ENTRIES` level entries over all leaves, plus one for every
/// `BYTES_PER_ENTRY` of its size.
const FREE_ENTRIES: f64 = 160.0;
const BYTES_PER_ENTRY: f64 = 32.0;
/// Rows are shredded again only if the current shape misses `NOTABLE_GAIN` of the values that could
/// be read from columns, or spends `NOTABLE_WASTE` times the file's budget.
const NOTABLE_GAIN: f64 = 0.1;
const NOTABLE_WASTE: f64 = 1.5;

impl Survey {
    /// Chooses the shape for a file with `scale` times the surveyed rows. The paths that most rows
    /// have are taken first, until the file's budget is spent.
    pub fn infer(&self, limits: &Limits, scale: f64) -> Shape {
        let (root, rows) = (&self.paths[0], self.rows().max(1) as f64);
        let mut bytes_left = self.free_bytes(scale);
        let mut entries_left = FREE_ENTRIES + root.bytes as f64 / rows / BYTES_PER_ENTRY;
        let (mut chosen, mut expanded, mut width) = (HashSet::new(), HashSet::new(), 0);
        let mut levels = vec![Levels::of_root(root); self.paths.len()];
        // Ties go to the shallowest, and then to the path that was seen first.
        let mut pending = BinaryHeap::from([(usize::MAX, Reverse((0, 0)), None)]);
        while let Some((_, Reverse((depth, index)), parent)) = pending.pop() {
            let seen = &self.paths[index];
            let cost = levels[index].cost(seen, rows, scale);
            // An object's first shredded field replaces it as a leaf, so only later ones add width.
            let widens = parent.is_none_or(|parent| expanded.contains(&parent));
            if (widens && width == limits.max_width)
                || cost.bytes > bytes_left
                || cost.entries > entries_left
            {
                continue;
            }
            width += usize::from(widens);
            bytes_left -= cost.bytes;
            entries_left -= cost.entries;
            expanded.extend(parent);
            chosen.insert(index);
            let children = match seen.dominant() {
                _ if depth >= limits.max_depth => Vec::new(),
                Some(Dominant::Object) => self.likely_fields(seen, limits.min_frequency, scale),
                Some(Dominant::Array) => seen.elements.into_iter().collect(),
                _ => Vec::new(),
            };
            for child in children {
                levels[child] = levels[index].below(seen, &self.paths[child]);
                pending.push((self.paths[child].rows, Reverse((depth + 1, child)), Some(index)));
            }
        }
        self.shape(0, &chosen)
    }

    /// Whether it pays to change a file that has `scale` times the surveyed rows from one shape to
    /// another.
    pub fn prefers(&self, better: &Shape, current: &Shape, scale: f64) -> bool {
        let weigh = |shape| self.weigh(0, shape, Levels::of_root(&self.paths[0]), scale);
        let ((most_read, _), (read, spent)) = (weigh(better), weigh(current));
        better != current
            && (read < (1.0 - NOTABLE_GAIN) * most_read
                || spent > NOTABLE_WASTE * self.free_bytes(scale))
    }

    /// Scores a shape. Returns the rows that it can serve from typed columns, summed over its
    /// paths, and the bytes that it costs.
    fn weigh(&self, index: usize, shape: &Shape, levels: Levels, scale: f64) -> (f64, f64) {
        let seen = &self.paths[index];
        let children: Vec<(Option<usize>, &Shape)> = match shape {
            Shape::Object(fields) => fields
                .iter()
                .map(|(name, field)| (seen.fields.get(name.as_bytes()).copied(), field))
                .collect(),
            Shape::Array(element) => vec![(seen.elements, element)],
            _ => Vec::new(),
        };
        let read = match shape {
            Shape::Scalar(scalar_type) => seen.rows as f64 * seen.share_of(*scalar_type),
            _ => 0.0,
        };
        let own = (read, levels.cost(seen, self.rows().max(1) as f64, scale).bytes);
        let below = children.into_iter().filter_map(|(child, shape)| {
            Some(self.weigh(child?, shape, levels.below(seen, &self.paths[child?]), scale))
        });
        below.fold(own, |sum, part| (sum.0 + part.0, sum.1 + part.1))
    }

    fn free_bytes(&self, scale: f64) -> f64 {
        let bytes = scale * self.paths[0].bytes as f64;
        FREE_BYTES + FULL_SHARE * bytes * (bytes / LARGE_FILE_BYTES).min(1.0)
    }

    /// The fields that the file's other rows are likely to have too.
    fn likely_fields(&self, object: &Seen, min_frequency: f64, scale: f64) -> Vec<usize> {
        let count = |index: &usize| self.paths[*index].count;
        // Shares multiply with depth, so a path must be in some of all the rows too.
        let least = USUAL_SHARE * (object.objects as f64).max(self.rows() as f64 / 5.0);
        let is_usual = |index: &usize| count(index) as f64 >= least;
        let is_frequent = |index: &usize| {
            let recurs = self.paths[*index].sightings >= RARE_SIGHTINGS
                && scale * count(index) as f64 >= RARE_VALUES;
            count(index) as f64 >= min_frequency * object.objects as f64
                && self.paths[*index].nulls < count(index)
                && (is_usual(index) || recurs)
        };
        let recurring: usize = object
            .fields
            .values()
            .filter(|index| self.paths[**index].sightings > 1 && is_usual(index))
            .map(count)
            .sum();
        let is_map = object.sightings > 1
            && object.fields.len() > RECORD_KEYS
            && 2 * recurring < object.field_count;
        let mut fields: Vec<(&[u8], usize)> = object
            .fields
            .iter()
            .filter(|(name, index)| {
                name.len() <= MAX_KEY_BYTES
                    && is_frequent(index)
                    && (!is_map || 2 * count(index) > object.objects)
            })
            .map(|(name, index)| (&**name, *index))
            .collect();
        fields.sort_by_key(|(_, index)| (Reverse(count(index)), *index));
        // Stock readers match Parquet names without case, and some refuse a blank one.
        let mut names = HashSet::new();
        fields.retain(|(name, _)| {
            let name = String::from_utf8_lossy(name).to_lowercase();
            !name.trim().is_empty() && !name.contains('\0') && names.insert(name)
        });
        fields.into_iter().map(|(_, index)| index).collect()
    }

    fn shape(&self, index: usize, chosen: &HashSet<usize>) -> Shape {
        let seen = &self.paths[index];
        match seen.dominant() {
            _ if !chosen.contains(&index) => Shape::Untyped,
            None => Shape::Untyped,
            Some(Dominant::Scalar(scalar_type)) => Shape::Scalar(scalar_type),
            Some(Dominant::Array) => Shape::array(
                seen.elements.map_or(Shape::Untyped, |child| self.shape(child, chosen)),
            ),
            Some(Dominant::Object) => {
                let fields = seen.fields.iter().filter(|(_, child)| chosen.contains(*child));
                Shape::object(
                    fields
                        .map(|(name, child)| {
                            (String::from_utf8_lossy(name).into_owned(), self.shape(*child, chosen))
                        })
                        .collect::<BTreeMap<_, _>>(),
                )
            }
        }
    }
}
