//! Describes the values that statistics allow in some rows of a leaf, and decides whether a test
//! can pass there.

use std::cmp::Ordering;

use varve_variant::cast::{cast, keeps_order, never_fails};
use varve_variant::extract::{Extraction, Mode, Target};
use varve_variant::text::Locale;
use varve_variant::text::parse_datetime::days_between;
use varve_variant::{Scalar, ScalarType, Timestamp};

use crate::literal::Literal;
use crate::read::filter::Test;
use crate::read::request::Op;
use crate::schema::LeafType;

/// The possible values of a page, a chunk or a file. A missing bound means that side is unbounded.
#[derive(Debug, Clone)]
pub struct Extent {
    pub may_have_nulls: bool,
    pub may_have_values: bool,
    /// Whether there may also be a NaN, which sorts above the upper bound.
    pub may_have_nan: bool,
    pub low: Option<Literal>,
    pub high: Option<Literal>,
}

impl Extent {
    pub const UNKNOWN: Self = Self {
        may_have_nulls: true,
        may_have_values: true,
        may_have_nan: false,
        low: None,
        high: None,
    };
    pub const NULLS: Self = Self { may_have_values: false, ..Self::UNKNOWN };

    pub fn of_constant(value: Scalar<'_>) -> Self {
        let bound = Some(Literal::new(value));
        if value == Scalar::Null {
            Self::NULLS
        } else {
            Self { may_have_nulls: false, low: bound.clone(), high: bound, ..Self::UNKNOWN }
        }
    }

    pub fn is_bounded(&self) -> bool {
        self.low.is_some() && self.high.is_some() && !self.may_have_nan
    }

    fn map_bounds(self, mut map: impl FnMut(Scalar<'_>) -> Option<Literal>) -> Self {
        Self {
            low: self.low.and_then(|low| map(low.get())),
            high: self.high.and_then(|high| map(high.get())),
            ..self
        }
    }

    /// The extent of an ordinary column, once it has the table's type.
    pub fn widened(self, leaf_type: &LeafType) -> Self {
        self.map_bounds(|bound| leaf_type.convert(bound).map(Literal::new))
    }

    /// Returns the extent of an extraction's result, given that of the typed leaf that it reads.
    pub fn extracted(self, from: ScalarType, extraction: &Extraction, locale: &Locale) -> Self {
        let unbounded = Self { low: None, high: None, ..self };
        let (&Target::Scalar(to), false) = (&extraction.target, extraction.mode == Mode::Present)
        else {
            return if extraction.mode == Mode::Failures { Self::NULLS } else { unbounded };
        };
        if let Some((low, high)) = self
            .spelled_as(to)
            .filter(|_| from == ScalarType::String && extraction.mode != Mode::Failures)
        {
            return Self { low: Some(low), high: Some(high), ..Self::UNKNOWN };
        }
        let mut scratch = Vec::new();
        let cast_extent = match () {
            () if from == to => self,
            () if keeps_order(from, to) => {
                self.map_bounds(|bound| cast(bound, to, locale, &mut scratch).map(Literal::new))
            }
            () => unbounded,
        };
        let may_fail = cast_extent.may_have_values
            && !never_fails(from, to)
            && (cast_extent.low.is_none() || cast_extent.high.is_none());
        match extraction.mode {
            Mode::Failures => Self { may_have_values: may_fail, ..Self::UNKNOWN },
            _ => Self { may_have_nulls: cast_extent.may_have_nulls || may_fail, ..cast_extent },
        }
    }

    /// Returns bounds for the dates or timestamps that strings within this extent can be cast to.
    fn spelled_as(&self, to: ScalarType) -> Option<(Literal, Literal)> {
        const HOUR_MICROS: i64 = 3_600_000_000;
        const WIDEST_OFFSET_HOURS: i64 = 18;
        let (Scalar::String(low), Scalar::String(high)) =
            (self.low.as_ref()?.get(), self.high.as_ref()?.get())
        else {
            return None;
        };
        let (first, last) = days_between(low, high)?;
        let bound = |day: i32, hours: i64| match to {
            ScalarType::Date => Some(Literal::new(Scalar::Date(day))),
            ScalarType::Timestamp { utc, .. } => {
                let ticks = (24 * i64::from(day) + hours) * HOUR_MICROS;
                Some(Literal::new(Scalar::Timestamp(Timestamp { ticks, nanos: false, utc })))
            }
            _ => None,
        };
        bound(first, -WIDEST_OFFSET_HOURS).zip(bound(last, 24 + WIDEST_OFFSET_HOURS))
    }

    /// Whether the test might evaluate to `outcome` in some row.
    pub fn allows(&self, test: &Test, outcome: bool) -> bool {
        if test.op == Op::IsNull {
            return if outcome { self.may_have_nulls } else { self.may_have_values };
        }
        if test.case.is_some() {
            return self.may_have_values;
        }
        let nan = match self.high.as_ref().map(Literal::get).filter(|_| self.may_have_nan) {
            Some(Scalar::Float(_)) => Some(Scalar::Float(f32::NAN)),
            Some(_) => Some(Scalar::Double(f64::NAN)),
            None => None,
        };
        self.bounds_allow(test, outcome)
            || nan.is_some_and(|nan| Self::of_constant(nan).bounds_allow(test, outcome))
    }

    fn bounds_allow(&self, test: &Test, outcome: bool) -> bool {
        let order = |bound: &Option<Literal>, literal: &Literal| {
            bound.as_ref().and_then(|bound| bound.get().compare(&literal.get()))
        };
        let low_is =
            |literal, holds: fn(Ordering) -> bool| order(&self.low, literal).is_none_or(holds);
        let high_is =
            |literal, holds: fn(Ordering) -> bool| order(&self.high, literal).is_none_or(holds);
        let starts_with = |bound: &Option<Literal>, prefix: &Literal| matches!((bound.as_ref().map(Literal::get), prefix.get()), (Some(Scalar::String(text)), Scalar::String(prefix)) if text.starts_with(prefix));
        self.may_have_values
            && match (test.op, outcome, &*test.values) {
                (Op::In, true, sorted) => {
                    let below = sorted.partition_point(|literal| {
                        order(&self.low, literal).is_some_and(Ordering::is_gt)
                    });
                    sorted.get(below).is_some_and(|literal| high_is(literal, Ordering::is_ge))
                }
                (Op::In, false, all) => all.iter().all(|literal| {
                    low_is(literal, Ordering::is_ne) || high_is(literal, Ordering::is_ne)
                }),
                (Op::Lt, true, [literal]) | (Op::Ge, false, [literal]) => {
                    low_is(literal, Ordering::is_lt)
                }
                (Op::Le, true, [literal]) | (Op::Gt, false, [literal]) => {
                    low_is(literal, Ordering::is_le)
                }
                (Op::Gt, true, [literal]) | (Op::Le, false, [literal]) => {
                    high_is(literal, Ordering::is_gt)
                }
                (Op::Ge, true, [literal]) | (Op::Lt, false, [literal]) => {
                    high_is(literal, Ordering::is_ge)
                }
                (Op::StartsWith, true, [prefix]) => {
                    high_is(prefix, Ordering::is_ge)
                        && (low_is(prefix, Ordering::is_le) || starts_with(&self.low, prefix))
                }
                (Op::StartsWith, false, [prefix]) => {
                    !(starts_with(&self.low, prefix) && starts_with(&self.high, prefix))
                }
                _ => true,
            }
    }
}
