//! Pruning of pages by a leaf's [page filter](crate::page_filter).

use varve_variant::{Scalar, ScalarType};

use crate::Result;
use crate::page_filter::{Hash, Place};
use crate::read::file::{ByteRange, Chunk, FileLeaf};
use crate::read::filter::Test;
use crate::read::request::Op;
use crate::read::route::Group;
use crate::read::rows::Ranges;
use crate::schema::LeafType;

/// The filter isn't used for a test with more values than this, because most pages would pass by
/// chance.
const MAX_VALUES: usize = 16;

/// A search for some strings, in a chunk that has a page filter.
pub struct Lookup<'a> {
    chunk: Chunk<'a>,
    place: Place,
    hashes: Vec<Hash>,
}

impl<'a> Lookup<'a> {
    /// `to` is the type that the leaf's values are cast to before the test.
    pub fn new(
        group: Group<'a>,
        leaf: &FileLeaf,
        to: Option<ScalarType>,
        test: &Test,
    ) -> Option<Self> {
        let place = *group.file.footer.page_filters.get(&(group.index, leaf.index))?;
        let compares_bytes = to == Some(ScalarType::String)
            && leaf.leaf_type == to.map(LeafType::Scalar)
            && test.case.is_none();
        if !compares_bytes || test.op != Op::In || test.values.len() > MAX_VALUES {
            return None;
        }
        let hashes = test.values.iter().map(|literal| match literal.get() {
            Scalar::String(text) => Some(Hash::of(text))
                .filter(|hash| place.stripe_bytes(*hash).end <= group.file.store.length),
            _ => None,
        });
        let chunk = group.file.chunk(group.index, leaf.index);
        Some(Self { chunk, place, hashes: hashes.collect::<Option<_>>()? })
    }

    /// Returns the byte ranges that [`Self::rows`] reads.
    pub fn byte_ranges(&self) -> Vec<ByteRange> {
        let mut stripes: Vec<_> =
            self.hashes.iter().map(|hash| self.place.stripe_bytes(*hash)).collect();
        stripes.sort_by_key(|stripe| stripe.start);
        stripes.dedup();
        stripes.into_iter().map(ByteRange::from).chain(self.chunk.unread_indexes(false)).collect()
    }

    /// Returns the rows that may have one of the strings. A filter that fails its checksum rules
    /// nothing out.
    pub fn rows(&self) -> Result<Ranges> {
        let all = Ranges::all(self.chunk.rows);
        let Some(pages) = self.chunk.pages()? else { return Ok(all) };
        let mut found = Ranges::default();
        for hash in &self.hashes {
            let stripe = self.chunk.store.get(self.place.stripe_bytes(*hash))?;
            let passes = self.place.probe(*hash, &stripe, self.chunk.metadata);
            let Some(passes) = passes.filter(|passes| passes.len() == pages.len()) else {
                return Ok(all);
            };
            let rows = self.chunk.page_rows(&pages).zip(passes);
            found = found.union(rows.filter_map(|(rows, passes)| passes.then_some(rows)).collect());
        }
        Ok(found)
    }
}
