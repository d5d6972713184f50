//! Pruning of a whole file by the bounds that a table format keeps for its paths.

use serde::Deserialize;

use varve_variant::{Scalar, ScalarType};

use super::extent::Extent;
use super::possible;
use crate::Result;
use crate::literal::Literal;
use crate::read::filter::{Filter, Operand};
use crate::read::request::{FilterSpec, Request};
use crate::read::rows::Ranges;
use crate::read::term::TermSpec;
use crate::schema::LeafType;

/// Every value of a path that is not null has one class and is within these bounds, or is an array
/// of such values.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PathBounds {
    pub term: TermSpec,
    pub lower: Option<Literal>,
    pub upper: Option<Literal>,
}

impl PathBounds {
    fn extent(&self) -> Option<(ScalarType, Extent)> {
        let scalar_type = match self.lower.as_ref().or(self.upper.as_ref())?.get() {
            Scalar::Decimal { value, .. } => ScalarType::decimal(38, value.scale)?,
            other => other.class()?,
        };
        let may_have_nan = matches!(scalar_type, ScalarType::Float | ScalarType::Double);
        let (low, high) = (self.lower.clone(), self.upper.clone());
        Some((scalar_type, Extent { low, high, may_have_nan, ..Extent::UNKNOWN }))
    }
}

/// Returns false only if no row of the file can pass the request's filter.
pub fn might_match(request: &Request, bounds: &[PathBounds]) -> Result<bool> {
    for spec in request.filter.iter().chain(&request.hints) {
        if !might_pass(spec, request, bounds)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn might_pass(spec: &FilterSpec, request: &Request, bounds: &[PathBounds]) -> Result<bool> {
    let locale = request.settings()?.locale;
    let mut extents = Vec::new();
    let filter = Filter::new(spec, &locale, &mut |term, _| {
        let extraction = term.extraction()?;
        let is_same = |known: &&PathBounds| {
            known.term.expr.column() == term.expr.column()
                && known.term.extraction().is_ok_and(|known| known.path == extraction.path)
        };
        let Some((scalar_type, extent)) = bounds
            .iter()
            .find(is_same)
            .filter(|_| term.expr.path().is_some() && extraction.nested().is_none())
            .and_then(PathBounds::extent)
        else {
            return Ok(None);
        };
        // Iceberg lets a path's bounds be those of an array's elements. An array is null when it
        // is cast to most types, and its text starts with a bracket.
        let as_array = match extraction.scalar_result() {
            Some(ScalarType::String) => Extent {
                low: Some(Literal::new(Scalar::String(b"["))),
                high: Some(Literal::new(Scalar::String(b"\\"))),
                ..Extent::UNKNOWN
            },

            _ => Extent::NULLS,
        };
        extents.push([extent.extracted(scalar_type, &extraction, &locale), as_array]);
        Ok(Some(Operand {
            slot: extents.len() - 1,
            leaf_type: extraction.scalar_result().map(LeafType::Scalar),
        }))
    })?;
    Ok(!possible(&filter, true, 1, &mut |test, outcome| {
        Ok(Ranges::all(extents[test.slot].iter().any(|extent| extent.allows(test, outcome)).into()))
    })?
    .is_empty())
}
