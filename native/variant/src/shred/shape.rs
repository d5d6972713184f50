//! The tree of shredded paths, and the text in which users write it.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use crate::limits::{MAX_SHREDDED_PATHS, MAX_SHREDDING_DEPTH};
use crate::path::{Path, Step};
use crate::{Error, Result, ScalarType};

/// What a value is shredded as. Every node has a `value` column for what doesn't fit.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Shape {
    /// The node has only a `value` column. At the root, that means no shredding.
    #[default]
    Untyped,
    Scalar(ScalarType),
    /// An object has at least one field.
    Object(BTreeMap<String, Shape>),
    Array(Box<Shape>),
}

impl Shape {
    /// Each path that has nothing shredded below it, with its type if it has one.
    pub fn leaves(&self) -> Vec<(Path, Option<ScalarType>)> {
        let mut leaves = Vec::new();
        self.collect_leaves(&Path::default(), &mut leaves);
        leaves
    }

    fn collect_leaves(&self, path: &Path, leaves: &mut Vec<(Path, Option<ScalarType>)>) {
        match self {
            Self::Untyped if path.0.is_empty() => {}
            Self::Untyped => leaves.push((path.clone(), None)),
            Self::Scalar(scalar_type) => leaves.push((path.clone(), Some(*scalar_type))),
            Self::Object(fields) => fields.iter().for_each(|(key, field)| {
                field.collect_leaves(&path.child(Step::Key(key.clone())), leaves)
            }),
            Self::Array(element) => element.collect_leaves(&path.child(Step::Elements), leaves),
        }
    }

    pub fn child(&self, step: &Step) -> Option<&Self> {
        match (self, step) {
            (Self::Object(fields), Step::Key(key)) => fields.get(key),
            (Self::Array(element), Step::Elements) => Some(element),
            _ => None,
        }
    }

    fn of_path(steps: &[Step], leaf: Self) -> Self {
        steps.iter().rfold(leaf, |inner, step| match step {
            Step::Key(key) => Self::Object(BTreeMap::from([(key.clone(), inner)])),
            _ => Self::Array(Box::new(inner)),
        })
    }

    /// Adds what `other` shreds. Returns false if the two disagree somewhere; `self` wins there.
    pub fn merge(&mut self, other: Self) -> bool {
        match (self, other) {
            (Self::Object(fields), Self::Object(others)) => {
                let mut agree = true;
                for (key, other) in others {
                    match fields.get_mut(&key) {
                        Some(field) => agree &= field.merge(other),
                        None => drop(fields.insert(key, other)),
                    }
                }
                agree
            }
            (Self::Array(element), Self::Array(other)) => element.merge(*other),
            (this, other) => *this == other,
        }
    }

    /// Leaves unshredded the keys and the types that a host's reader can't take.
    pub fn restrict(self, takes_key: fn(&str) -> bool, takes_type: fn(ScalarType) -> bool) -> Self {
        match self {
            Self::Scalar(scalar_type) if !takes_type(scalar_type) => Self::Untyped,
            Self::Object(fields) => {
                let kept = fields.into_iter().filter(|(key, _)| takes_key(key));
                Self::object(
                    kept.map(|(key, field)| (key, field.restrict(takes_key, takes_type))).collect(),
                )
            }
            Self::Array(element) => Self::array(element.restrict(takes_key, takes_type)),
            other => other,
        }
    }

    pub(super) fn object(fields: BTreeMap<String, Self>) -> Self {
        if fields.is_empty() { Self::Untyped } else { Self::Object(fields) }
    }

    /// Returns an array shape, or `Untyped` if the elements are untyped, since shredding those
    /// would gain nothing.
    pub(super) fn array(element: Self) -> Self {
        if element == Self::Untyped { Self::Untyped } else { Self::Array(Box::new(element)) }
    }
}

/// Prints the shape as the text that [`Pins`] parses.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::Untyped {
            return f.write_str("none");
        }
        for (index, (path, scalar_type)) in self.leaves().into_iter().enumerate() {
            let type_name = scalar_type.map_or("variant".to_owned(), |known| known.to_string());
            write!(f, "{}{path} {type_name}", if index > 0 { ", " } else { "" })?;
        }
        Ok(())
    }
}

/// The paths that a user asks to shred, such as `$.region string, $.items[*].qty bigint, *`.
///
/// # Examples
///
/// ```
/// use varve_variant::shred::Pins;
///
/// let pins: Pins = "$.user.id long, $.region string, *".parse()?;
/// assert!(pins.infer_rest);
/// assert_eq!(pins.shape.unwrap_or_default().to_string(), "$.region string, $.user.id bigint");
/// # Ok::<(), varve_variant::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Pins {
    pub shape: Option<Shape>,
    pub infer_rest: bool,
}

impl Pins {
    fn add(&mut self, path: &Path, type_name: &str) -> Result<()> {
        if path.0.len() > MAX_SHREDDING_DEPTH {
            return Err(Error::argument(format!(
                "{path} is deeper than the limit of {MAX_SHREDDING_DEPTH} shredded levels"
            )));
        }
        let leaf = match type_name.trim() {
            "" => {
                return Err(Error::argument(format!(
                    "{path} needs a type, as in '$.device.os string'"
                )));
            }
            name if name.eq_ignore_ascii_case("variant") => Shape::Untyped,
            name => Shape::Scalar(name.parse()?),
        };
        let added = Shape::of_path(&path.0, leaf);
        match &mut self.shape {
            None => self.shape = Some(added),
            Some(shape) => {
                if !shape.merge(added) {
                    return Err(Error::argument(format!("{path} conflicts with a path before it")));
                }
            }
        }
        Ok(())
    }
}

impl FromStr for Pins {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut pins = Self::default();
        let mut rest = text.trim();
        for _ in 0..=MAX_SHREDDED_PATHS {
            if rest.is_empty() || rest == "*" {
                pins.infer_rest = rest == "*";
                return Ok(pins);
            }
            if rest.starts_with('*') {
                return Err(Error::argument("* must be last in the paths to shred"));
            }
            let (path, after) = Path::parse_shredded(rest)?;
            let mut in_parentheses = false;
            let mut parts = after.splitn(2, |c| {
                in_parentheses = c == '(' || (in_parentheses && c != ')');
                c == ',' && !in_parentheses
            });
            pins.add(&path, parts.next().unwrap_or_default())?;
            rest = parts.next().unwrap_or_default().trim_start();
        }
        Err(Error::argument(format!("more paths to shred than the limit of {MAX_SHREDDED_PATHS}")))
    }
}
