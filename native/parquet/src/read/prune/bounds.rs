//! Pruning of a whole file by the bounds that a table format keeps for its paths.

use serde::Deserialize;
use varve_variant::{Scalar, ScalarType};

use super::possible;
use super::zone::Zone;
use crate::Result;
use crate::literal::Literal;
use crate::read::filter::{Filter, Operand};
use crate::read::request::{Request, TermSpec};
use crate::read::rows::Ranges;
use crate::schema::LeafType;

/// Every value of a path that is not null has one class and is within these bounds.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PathBounds {
    pub term: TermSpec,
    pub lower: Option<Literal>,
    pub upper: Option<Literal>,
}

impl PathBounds {
    fn zone(&self) -> Option<(ScalarType, Zone)> {
        let scalar_type = match self.lower.as_ref().or(self.upper.as_ref())?.get() {
            Scalar::Decimal { value, .. } => ScalarType::decimal(38, value.scale)?,
            other => other.class()?,
        };
        // Nothing says that there is no NaN, which is above every bound.
        let high = self
            .upper
            .clone()
            .filter(|_| !matches!(scalar_type, ScalarType::Float | ScalarType::Double));
        Some((scalar_type, Zone { low: self.lower.clone(), high, ..Zone::UNKNOWN }))
    }
}

/// False only if no row of the file can pass the request's filter.
pub fn might_match(request: &Request, bounds: &[PathBounds]) -> Result<bool> {
    let Some(spec) = &request.filter else {
        return Ok(true);
    };
    let time_zone = request.settings()?.zone;
    let mut zones = Vec::new();
    let filter = Filter::new(spec, &time_zone, &mut |term, _| {
        let extraction = term.extraction()?;
        let is_same = |known: &&PathBounds| {
            (&known.term.column, known.term.field_id) == (&term.column, term.field_id)
                && known.term.extraction().is_ok_and(|known| known.path == extraction.path)
        };
        let Some((scalar_type, zone)) =
            bounds.iter().find(is_same).filter(|_| term.path.is_some()).and_then(PathBounds::zone)
        else {
            return Ok(None);
        };
        zones.push(zone.extracted(scalar_type, &extraction, &time_zone));
        Ok(Some(Operand {
            slot: zones.len() - 1,
            leaf_type: extraction.scalar_result().map(LeafType::Scalar),
        }))
    })?;
    Ok(!possible(&filter, true, 1, &mut |test, outcome| {
        Ok(Ranges::all(zones[test.slot].allows(test, outcome).into()))
    })?
    .is_empty())
}
