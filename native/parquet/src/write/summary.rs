//! What a commit needs to know about a finished file.

use std::collections::BTreeMap;

use serde::Serialize;

use super::bounds::MAX_BOUND_BYTES;
use super::encoder::Totals;
use super::leaf_settings::LeafSettings;
use super::schema::Role;
use crate::literal::Literal;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub length: u64,
    pub rows: u64,
    pub split_offsets: Vec<u64>,
    pub shredding: BTreeMap<String, String>,
    pub stats: Vec<Stats>,
    /// Messages about the options that had no effect.
    pub warnings: Vec<String>,
}

/// The Java interface `ColumnStats` documents each field.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    pub column: String,
    pub id: Option<i32>,
    pub shredded_path: Option<String>,
    #[serde(rename = "type")]
    pub type_name: String,
    pub bytes: u64,
    pub value_count: u64,
    pub null_count: u64,
    pub nan_count: u64,
    pub fallback_count: u64,
    pub lower: Option<Literal>,
    pub upper: Option<Literal>,
}

pub fn stats(leaves: &[LeafSettings], totals: &[Totals]) -> Vec<Stats> {
    let mut all = Vec::new();
    for (index, (settings, own)) in leaves.iter().zip(totals).enumerate() {
        let leaf = &settings.leaf;
        let bound = |bytes: &[u8]| {
            let whole = Some(bytes).filter(|bytes| bytes.len() <= MAX_BOUND_BYTES)?;
            leaf.leaf_type.unpack(settings.descriptor.physical_type(), whole).map(Literal::new)
        };
        let (lower, upper) =
            own.bounds.range.as_ref().map_or((None, None), |(min, max)| (bound(min), bound(max)));
        let mut stats = Stats {
            column: leaf.column.clone(),
            id: leaf.id,
            shredded_path: None,
            type_name: leaf.leaf_type.to_string(),
            bytes: own.bytes,
            value_count: own.entries,
            null_count: own.nulls,
            nan_count: own.bounds.nans,
            fallback_count: 0,
            lower,
            upper,
        };
        match &leaf.role {
            Role::Ordinary => {}
            Role::Whole | Role::Fallback => continue,
            Role::Metadata => {
                "variant".clone_into(&mut stats.type_name);
                let parts =
                    leaves.iter().zip(totals).filter(|(other, _)| other.leaf.column == leaf.column);
                stats.bytes = parts.map(|(_, part)| part.bytes).sum();
            }
            Role::Typed(path) => {
                // A typed leaf always follows its fallback.
                let fallback = &totals[index - 1];
                stats.shredded_path = Some(path.to_string());
                stats.bytes += fallback.bytes;
                stats.fallback_count = fallback.entries - fallback.nulls - fallback.variant_nulls;
                if stats.fallback_count > 0 {
                    (stats.lower, stats.upper) = (None, None);
                }
            }
        }
        all.push(stats);
    }
    all
}
