//! Pruning within a file: by statistics, then bloom filters and dictionaries, then page indexes.

use parquet::basic::{ColumnOrder, Encoding, Type as Physical};
use parquet::bloom_filter::Sbbf;
use parquet::data_type::AsBytes;
use parquet::file::page_index::column_index::ColumnIndexMetaData as Index;
use varve_variant::binary::NULL_VALUE;
use varve_variant::extract::{Counters, Extraction, Mode, Parts, Target};
use varve_variant::shred::Packed;
use varve_variant::{Scalar, ScalarType};

use super::possible_in_all;
use super::zone::Zone;
use crate::Result;
use crate::bind::conform_leaf;
use crate::literal::Literal;
use crate::read::decode::Cursor;
use crate::read::file::{Chunk, FileLeaf, Node};
use crate::read::filter::Test;
use crate::read::mapping::Mapped;
use crate::read::plan::{Plan, Slot};
use crate::read::request::Op;
use crate::read::route::{Group, Route};
use crate::read::rows::Ranges;
use crate::schema::LeafType;

/// Each reads more of the file than the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Stage {
    Statistics,
    Membership,
    Pages,
}

/// The rows of a row group that might pass the plan's filter.
pub fn candidates(plan: &Plan, mapped: &[Option<Mapped>], group: Group<'_>) -> Result<Ranges> {
    let mut left = Ranges::all(group.rows());
    for stage in [Stage::Statistics, Stage::Membership, Stage::Pages] {
        if plan.pruning && !left.is_empty() {
            let pruner = Pruner { plan, mapped, group, stage };
            left = possible_in_all(&plan.conjuncts, true, group.rows(), &mut |test, outcome| {
                pruner.test(test, outcome)
            })?;
        }
    }
    Ok(left)
}

struct Pruner<'a> {
    plan: &'a Plan,
    mapped: &'a [Option<Mapped>],
    group: Group<'a>,
    stage: Stage,
}

/// What happens to a leaf's values before they are tested.
#[derive(Clone, Copy)]
enum Use<'a> {
    Widened(&'a LeafType),
    Extracted(&'a Extraction),
}

impl Pruner<'_> {
    fn everywhere_if(&self, possible: bool) -> Ranges {
        Ranges::all(if possible { self.group.rows() } else { 0 })
    }

    fn test(&self, test: &Test, outcome: bool) -> Result<Ranges> {
        let (slot, mapped) = (&self.plan.slots[test.slot], &self.mapped[test.slot]);
        let (Slot::Column(place) | Slot::Extract(place, _), Some(mapped)) = (slot, mapped) else {
            return Ok(self.everywhere_if(true));
        };
        let (column, node) = mapped.at(place);
        match (slot, node, column.leaf_type()) {
            (Slot::Extract(_, extraction), Some(variant), _) => {
                self.extraction(variant, extraction, test, outcome)
            }
            (_, Some(node), Some(leaf_type)) if node.leaf().is_some() => {
                self.leaf(node, Use::Widened(leaf_type), test, outcome)
            }
            (_, Some(_), _) => Ok(self.everywhere_if(true)),
            (_, None, leaf_type) => {
                let zone = match (column.constant.as_ref().or(column.fallback.as_ref()), leaf_type)
                {
                    (Some(value), Some(leaf_type)) => {
                        Zone::of_constant(value.get()).widened(leaf_type)
                    }
                    // A missing struct is null, and a missing required column is an error.
                    _ if column.nullable => Zone::NULLS,
                    _ => Zone::UNKNOWN,
                };
                Ok(self.everywhere_if(
                    Zone { may_have_nulls: zone.may_have_nulls || place.depth > 0, ..zone }
                        .allows(test, outcome),
                ))
            }
        }
    }

    fn extraction(
        &self,
        variant: &Node,
        extraction: &Extraction,
        test: &Test,
        outcome: bool,
    ) -> Result<Ranges> {
        let route = Route::new(variant, &extraction.path.0)?;
        let wants_null = test.op == Op::IsNull && outcome;
        if extraction.path.0.is_empty()
            && (extraction.target == Target::Variant || extraction.mode == Mode::Present)
            && extraction.mode != Mode::Failures
        {
            let metadata = self.group.chunk(route.metadata);
            return Ok(self.everywhere_if(if wants_null {
                metadata.null_count() != Some(0)
            } else {
                !metadata.is_all_null()
            }));
        }
        let typed = match route.typed {
            Some(typed) if typed.leaf().is_some() => {
                self.leaf(typed, Use::Extracted(extraction), test, outcome)?
            }
            Some(_) => self.everywhere_if(wants_null || extraction.reads_containers()),
            None => self.everywhere_if(wants_null),
        };
        // An array that is too short gives null, and an element with neither part a Variant null.
        let may_lack_parts = route.group().repetition > 0
            && (wants_null
                || extraction.target == Target::Variant
                || extraction.mode == Mode::Present);
        match route.needed_value(extraction, self.group) {
            _ if may_lack_parts => Ok(self.everywhere_if(true)),
            Some(value) if self.stage == Stage::Pages => {
                let sees_variant_nulls =
                    extraction.target == Target::Variant || extraction.mode == Mode::Present;
                let in_use = |bounds: &Bounds<'_>| {
                    !bounds.all_null
                        && (sees_variant_nulls || [bounds.min, bounds.max] != [Some(NULL_VALUE); 2])
                };
                Ok(typed.union(self.pages(self.group.chunk(value), in_use)?))
            }
            value => Ok(typed.union(self.everywhere_if(value.is_some()))),
        }
    }

    fn leaf(&self, node: &Node, usage: Use<'_>, test: &Test, outcome: bool) -> Result<Ranges> {
        let (chunk, Some(leaf)) = (self.group.chunk(node), node.leaf()) else {
            return Ok(self.everywhere_if(true));
        };
        let allows = |bounds: &Bounds<'_>| {
            let zone = bounds.zone(leaf, self.has_known_order(leaf));
            match (usage, &leaf.leaf_type) {
                (Use::Widened(leaf_type), _) => zone.widened(leaf_type),
                (Use::Extracted(extraction), Some(from)) => {
                    zone.extracted(from.scalar_type(), extraction, &self.plan.settings.zone)
                }
                (Use::Extracted(_), None) => Zone::UNKNOWN,
            }
            .allows(test, outcome)
        };
        match self.stage {
            _ if !allows(&Bounds::of_chunk(chunk)) => Ok(self.everywhere_if(false)),
            Stage::Membership if outcome && matches!(test.op, Op::In | Op::StartsWith) => Ok(self
                .everywhere_if(
                    bloom_filter_allows(chunk, leaf, usage, test)?
                        && self.dictionary_allows(node, leaf, usage, test)?,
                )),
            Stage::Pages => self.pages(chunk, allows),
            _ => Ok(self.everywhere_if(true)),
        }
    }

    fn has_known_order(&self, leaf: &FileLeaf) -> bool {
        let order = self.group.file.metadata.file_metadata().column_order(leaf.index);
        let is_number = matches!(
            leaf.physical,
            Physical::BOOLEAN
                | Physical::INT32
                | Physical::INT64
                | Physical::FLOAT
                | Physical::DOUBLE
        );
        !leaf.unsigned
            && leaf.physical != Physical::INT96
            && order != ColumnOrder::UNKNOWN
            && (is_number || order != ColumnOrder::UNDEFINED)
    }

    fn pages(&self, chunk: Chunk<'_>, allows: impl Fn(&Bounds<'_>) -> bool) -> Result<Ranges> {
        let indexes = [chunk.metadata.column_index_range(), chunk.metadata.offset_index_range()];
        if indexes.iter().any(Option::is_none) {
            return Ok(self.everywhere_if(true));
        }
        chunk.store.plan(indexes.into_iter().flatten().map(|range| (range, None)).collect());
        Ok(match (chunk.column_index()?, chunk.pages()?) {
            (Some(index), Some(pages)) if index.num_pages() == pages.len() as u64 => chunk
                .page_rows(&pages)
                .enumerate()
                .filter(|(page, _)| allows(&Bounds::of_page(&index, *page)))
                .map(|(_, rows)| rows)
                .collect(),
            _ => self.everywhere_if(true),
        })
    }

    fn dictionary_allows(
        &self,
        node: &Node,
        leaf: &FileLeaf,
        usage: Use<'_>,
        test: &Test,
    ) -> Result<bool> {
        let chunk = self.group.chunk(node);
        let only_keys = chunk.metadata.page_encoding_stats_mask().is_some_and(|used| {
            used.is_only(Encoding::RLE_DICTIONARY) || used.is_only(Encoding::PLAIN_DICTIONARY)
        });
        let page = chunk.bytes().start..chunk.metadata.data_page_offset().max(0) as u64;
        if !only_keys || page.is_empty() {
            return Ok(true);
        }
        chunk.store.plan(vec![(page, None)]);
        let Some(values) = Cursor::new(node, leaf, chunk, None)?.read_dictionary()? else {
            return Ok(true);
        };
        let tested = match usage {
            Use::Widened(leaf_type) => conform_leaf(leaf_type, &values).ok(),
            Use::Extracted(extraction) => {
                let parts =
                    Parts { rows: values.len(), typed: Some(values), value: None, metadata: None };
                parts
                    .extract(&[(extraction, &[])], &self.plan.settings, &mut Counters::default())
                    .ok()
                    .and_then(|mut arrays| arrays.pop())
            }
        };
        // A value that can't be converted is left for the scan to report.
        tested.map_or(Ok(true), |values| Ok(test.evaluate(&values)?.true_count() > 0))
    }
}

fn bloom_filter_allows(
    chunk: Chunk<'_>,
    leaf: &FileLeaf,
    usage: Use<'_>,
    test: &Test,
) -> Result<bool> {
    let (Some(stored), Some(offset), Op::In) =
        (&leaf.leaf_type, chunk.metadata.bloom_filter_offset(), test.op)
    else {
        return Ok(true);
    };
    let from = stored.scalar_type();
    let to = match usage {
        Use::Widened(leaf_type) => Some(leaf_type.scalar_type()),
        Use::Extracted(extraction) => {
            extraction.scalar_result().filter(|_| extraction.mode != Mode::Present)
        }
    };
    // Equal floats can differ in their bytes, and most casts take many values to one.
    let is_exact = to.is_some_and(|to| {
        to == from || (to.integer_bits().is_some() && from.integer_bits().is_some())
    });
    if !is_exact
        || leaf.unsigned
        || matches!(from, ScalarType::Float | ScalarType::Double)
        || (stored.physical(), stored.width()) != (leaf.physical, leaf.width)
    {
        return Ok(true);
    }
    let filter = match chunk.metadata.bloom_filter_length() {
        Some(length) => Sbbf::from_bytes(
            &chunk.store.get(offset as u64..(offset as u64).saturating_add(length as u64))?,
        )?,
        None => return Ok(true),
    };
    Ok(filter.num_blocks() == 0
        || test.values.iter().any(|literal| {
            let mut packed = Packed::default();
            stored.try_pack(literal.get(), &mut packed)
                && packed.iter(leaf.width).any(|bytes| filter.check(bytes))
        }))
}

/// The statistics of a chunk or a page, in PLAIN bytes.
struct Bounds<'a> {
    min: Option<&'a [u8]>,
    max: Option<&'a [u8]>,
    all_null: bool,
    no_nulls: bool,
    no_nans: bool,
}

impl<'a> Bounds<'a> {
    fn of_chunk(chunk: Chunk<'a>) -> Self {
        // The old fields order bytes as signed.
        let is_bytes = matches!(
            chunk.metadata.column_type(),
            Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY
        );
        let statistics = chunk
            .metadata
            .statistics()
            .filter(|statistics| !(is_bytes && statistics.is_min_max_deprecated()));
        Self {
            min: statistics.and_then(|statistics| statistics.min_bytes_opt()),
            max: statistics.and_then(|statistics| statistics.max_bytes_opt()),
            all_null: chunk.is_all_null(),
            no_nulls: chunk.null_count() == Some(0),
            no_nans: statistics.and_then(|statistics| statistics.nan_count_opt()) == Some(0),
        }
    }

    fn of_page(index: &'a Index, page: usize) -> Self {
        macro_rules! bytes {
            ($pages:expr) => {
                (
                    $pages.min_value(page).map(AsBytes::as_bytes),
                    $pages.max_value(page).map(AsBytes::as_bytes),
                )
            };
        }
        let (min, max) = match index {
            Index::BOOLEAN(pages) => bytes!(pages),
            Index::INT32(pages) => bytes!(pages),
            Index::INT64(pages) => bytes!(pages),
            Index::FLOAT(pages) => bytes!(pages),
            Index::DOUBLE(pages) => bytes!(pages),
            Index::BYTE_ARRAY(pages) | Index::FIXED_LEN_BYTE_ARRAY(pages) => {
                (pages.min_value(page), pages.max_value(page))
            }
            Index::INT96(_) => (None, None),
        };
        let count = |counts: Option<&Vec<i64>>| counts.and_then(|counts| counts.get(page)).copied();
        Self {
            min,
            max,
            all_null: index.is_null_page(page),
            no_nulls: count(index.null_counts()) == Some(0),
            no_nans: count(index.nan_counts()) == Some(0),
        }
    }

    fn zone(&self, leaf: &FileLeaf, has_known_order: bool) -> Zone {
        let is_nan = |scalar: &Scalar<'_>| {
            matches!(scalar, Scalar::Float(value) if value.is_nan())
                || matches!(scalar, Scalar::Double(value) if value.is_nan())
        };
        let bound = |bytes: Option<&'a [u8]>| {
            let whole = bytes.filter(|bytes| {
                has_known_order && leaf.width.is_none_or(|width| width == bytes.len())
            })?;
            leaf.leaf_type.as_ref()?.unpack(leaf.physical, whole)
        };
        let (low, high) = (bound(self.min), bound(self.max));
        let is_sound = !low.iter().chain(&high).any(is_nan);
        // Bounds leave NaN out, and it is above everything.
        let covers_top =
            self.no_nans || !matches!(leaf.physical, Physical::FLOAT | Physical::DOUBLE);
        Zone {
            may_have_nulls: !self.no_nulls,
            may_have_values: !self.all_null,
            low: low.filter(|_| is_sound).map(Literal::new),
            high: high.filter(|_| is_sound && covers_top).map(Literal::new),
        }
    }
}
