//! Follows several paths through Variant bytes at once. A prefix that they share is walked once.

use super::Counters;
use super::sources::Found;
use crate::binary::{Array, EMPTY_METADATA, Metadata, MetadataCache, Object, is_same_name};
use crate::column::ByteColumn;
use crate::path::Step;
use crate::{Error, Malformed, Result};

/// These two values in the cache mean that the metadata lacks the key, or that the key must be
/// found by name. Any other value is the key's only field id.
const ABSENT: u32 = u32::MAX;
const BY_NAME: u32 = u32::MAX - 1;

/// Field ids are resolved only for a metadata that was seen this often, because resolving them
/// costs as much as a few searches by name.
const SIGHTINGS_TO_RESOLVE: u32 = 3;

/// A source of encoded Variant values, which visits its rows in order.
pub trait Values<'a> {
    fn visit(self, rows: usize, visit: impl FnMut(usize, &'a [u8]) -> Result<()>) -> Result<()>;
}

impl<'a> Values<'a> for &'a ByteColumn {
    #[inline(always)]
    fn visit(self, rows: usize, visit: impl FnMut(usize, &'a [u8]) -> Result<()>) -> Result<()> {
        self.try_for_each_valid(rows, visit)
    }
}

impl<'a> Values<'a> for &[Found<'a>] {
    #[inline(always)]
    fn visit(self, _: usize, mut visit: impl FnMut(usize, &'a [u8]) -> Result<()>) -> Result<()> {
        self.iter().try_for_each(|(row, bytes)| visit(*row, bytes))
    }
}

/// Finds several paths in Variant bytes. They form a tree, so a shared prefix is walked once.
pub struct Seeker<'p> {
    /// Each step with the node that it starts from. Node 0 is the value, and step `n` ends at
    /// node `n + 1`.
    steps: Vec<(usize, &'p Step)>,
    /// The node that each path ends at.
    ends: Vec<usize>,
    paths_with_shared_prefix: usize,
}

impl<'p> Seeker<'p> {
    pub fn new(paths: impl Iterator<Item = &'p [Step]>) -> Self {
        let mut seeker = Self { steps: Vec::new(), ends: Vec::new(), paths_with_shared_prefix: 0 };
        for path in paths {
            let known = seeker.steps.len();
            let mut node = 0;
            for (depth, step) in path.iter().enumerate() {
                let found = seeker.steps.iter().position(|known| *known == (node, step));
                node = 1 + found.unwrap_or_else(|| {
                    seeker.steps.push((node, step));
                    seeker.steps.len() - 1
                });
                seeker.paths_with_shared_prefix += usize::from(depth == 0 && node <= known);
            }
            seeker.ends.push(node);
        }
        seeker
    }

    /// Returns, for each path, the rows that have it and their values.
    pub fn seek<'a>(
        &self,
        values: impl Values<'a>,
        metadata: Option<&'a ByteColumn>,
        rows: usize,
        counters: &mut Counters,
    ) -> Result<Vec<Vec<Found<'a>>>> {
        let mut found: Vec<_> = self.ends.iter().map(|_| Vec::with_capacity(rows)).collect();
        let mut nodes = vec![&[][..]; self.steps.len() + 1];
        let mut cache = MetadataCache::new(self.steps.len());
        let mut hints = vec![0; self.steps.len()];
        let mut searched = 0;
        values.visit(rows, |row, value| {
            searched += 1;
            nodes[0] = value;
            if value.is_empty() {
                return Err(Error::from(Malformed::Truncated).at_row(row));
            }
            if !self.steps.is_empty() {
                // The reader skips the metadata column if all values are scalars.
                let names = metadata
                    .map_or(Some(EMPTY_METADATA), |metadata| metadata.get(row))
                    .ok_or(Malformed::NullPart);
                names
                    .and_then(|names| self.walk(names, &mut cache, &mut hints, &mut nodes))
                    .map_err(|error| Error::from(error).at_row(row))?;
            }
            for (column, end) in found.iter_mut().zip(&self.ends) {
                // A row that lacks the path is pushed too, and then dropped. That is faster than
                // an `if`, which the processor would often predict wrongly.
                column.push((row, nodes[*end]));
                column.truncate(column.len() - usize::from(nodes[*end].is_empty()));
            }
            Ok(())
        })?;
        counters.rows_sought += searched * (self.ends.len() - self.paths_with_shared_prefix) as u64;
        counters.rows_with_reused_prefix += searched * self.paths_with_shared_prefix as u64;
        Ok(found)
    }

    #[inline(always)]
    fn walk<'a>(
        &self,
        names: &'a [u8],
        cache: &mut MetadataCache<'a>,
        hints: &mut [usize],
        nodes: &mut [&'a [u8]],
    ) -> Result<(), Malformed> {
        let (ids, sightings) = cache.entry(names);
        match sightings {
            0 => ids.fill(BY_NAME),
            SIGHTINGS_TO_RESOLVE => self.find_ids(&Metadata::new(names)?, ids)?,
            _ => {}
        }
        for (index, (((from, step), id), hint)) in self.steps.iter().zip(ids).zip(hints).enumerate()
        {
            let parent = nodes[*from];
            let child = match (step, *id) {
                _ if parent.is_empty() => None,
                (_, ABSENT) | (Step::Elements, _) => None,
                (Step::Key(key), BY_NAME) => field_by_name(parent, names, key.as_bytes(), hint)?,
                (Step::Key(_), id) => Object::field_by_id(parent, id as usize)?,
                (Step::Index(index), _) => Array::decode(parent)?
                    .filter(|array| *index < array.len())
                    .map(|array| array.element(*index))
                    .transpose()?,
            };
            if child.is_some_and(<[u8]>::is_empty) {
                return Err(Malformed::Truncated);
            }
            nodes[index + 1] = child.unwrap_or_default();
        }
        Ok(())
    }

    fn find_ids(&self, metadata: &Metadata<'_>, ids: &mut [u32]) -> Result<(), Malformed> {
        for ((_, step), found) in self.steps.iter().zip(&mut *ids) {
            *found = if matches!(step, Step::Key(_)) { ABSENT } else { BY_NAME };
        }
        for id in 0..metadata.len() {
            let name = metadata.name(id)?;
            for ((_, step), found) in self.steps.iter().zip(&mut *ids) {
                if matches!(step, Step::Key(key) if is_same_name(key.as_bytes(), name)) {
                    // An unsorted dictionary may have a name twice.
                    *found = if *found == ABSENT { id as u32 } else { BY_NAME };
                }
            }
        }
        Ok(())
    }
}

/// Finds an object's field by name. `hint` is the field's position in the last object that had it,
/// which is usually right again.
fn field_by_name<'a>(
    parent: &'a [u8],
    names: &[u8],
    key: &[u8],
    hint: &mut usize,
) -> Result<Option<&'a [u8]>, Malformed> {
    let Some(object) = Object::decode(parent)? else {
        return Ok(None);
    };
    let metadata = Metadata::new(names)?;
    if *hint >= object.len() || !is_same_name(metadata.name(object.id(*hint))?, key) {
        match object.position_of(&metadata, key)? {
            Some(position) => *hint = position,
            None => return Ok(None),
        }
    }
    object.values.element(*hint).map(Some)
}
