//! Paths into a value, in the syntax of Spark's `variant_get`: `$.a['b.c'][0]`.

use std::fmt::{self, Write};
use std::str::FromStr;

use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    Key(String),
    Index(usize),
    /// Every element of an array, written `[*]`. The parser also accepts `[]`.
    Elements,
}

/// The steps from the root of a value to one of its parts.
///
/// # Examples
///
/// ```
/// use varve_variant::path::{Path, Step};
///
/// let path: Path = "$.items[0]".parse()?;
/// assert_eq!(path.0, [Step::Key("items".to_owned()), Step::Index(0)]);
/// # Ok::<(), varve_variant::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Path(pub Vec<Step>);

impl Path {
    /// Parses a path of a shredding schema from the start of `text`, and returns the rest.
    /// The `$.` is optional there, and a bare key ends at a space or a comma.
    pub fn parse_shredded(text: &str) -> Result<(Self, &str)> {
        let ends_key = |c: char| c == ',' || c.is_whitespace();
        let rooted = text.strip_prefix('$').filter(|rest| {
            rest.is_empty() || rest.starts_with(['.', '[']) || rest.starts_with(ends_key)
        });
        let mut steps = Vec::new();
        let mut rest = rooted.unwrap_or(text);
        if rooted.is_none() && !rest.starts_with('[') {
            steps.push(bare_key(&mut rest, ends_key).ok_or_else(|| invalid(text, rest))?);
        }
        parse_steps(text, &mut rest, ends_key, &mut steps)?;
        if steps.iter().any(|step| matches!(step, Step::Index(_))) {
            return Err(Error::argument(format!(
                "an array is shredded as a whole: write [*] without an index in {text:?}"
            )));
        }
        Ok((Self(steps), rest))
    }

    /// Parses a comma-separated list of paths to shred.
    pub fn parse_list(list: &str) -> Result<Vec<Self>> {
        let (mut paths, mut rest) = (Vec::new(), list.trim());
        while !rest.is_empty() {
            let (path, after) = Self::parse_shredded(rest)?;
            paths.push(path);
            let after = after.trim_start();
            let next = after.strip_prefix(',').or(after.is_empty().then_some(after));
            let missing =
                || Error::argument(format!("the paths {list:?} need a comma before {after:?}"));
            rest = next.ok_or_else(missing)?.trim_start();
        }
        Ok(paths)
    }

    /// Parses a path that may go through every element of arrays.
    pub fn parse_with_elements(text: &str) -> Result<Self> {
        let mut rest = text.strip_prefix('$').ok_or_else(|| invalid(text, text))?;
        let mut steps = Vec::new();
        parse_steps(text, &mut rest, |_| false, &mut steps)?;
        if rest.is_empty() { Ok(Self(steps)) } else { Err(invalid(text, rest)) }
    }

    pub fn child(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }
}

impl FromStr for Path {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let path = Self::parse_with_elements(text)?;
        if path.0.contains(&Step::Elements) { Err(invalid(text, "")) } else { Ok(path) }
    }
}

fn parse_steps(
    text: &str,
    rest: &mut &str,
    ends_key: fn(char) -> bool,
    steps: &mut Vec<Step>,
) -> Result<()> {
    while rest.starts_with(['.', '[']) {
        let at = *rest;
        *rest = &rest[1..];
        let step = if at.starts_with('.') { bare_key(rest, ends_key) } else { bracket(rest) };
        steps.push(step.ok_or_else(|| invalid(text, at))?);
    }
    Ok(())
}

fn bare_key(rest: &mut &str, ends_key: fn(char) -> bool) -> Option<Step> {
    let end = rest.find(|c| c == '.' || c == '[' || ends_key(c)).unwrap_or(rest.len());
    let (key, after) = rest.split_at(end);
    *rest = after;
    (!key.is_empty()).then(|| Step::Key(key.to_owned()))
}

fn bracket(rest: &mut &str) -> Option<Step> {
    let Some(quote) = rest.chars().next().filter(|c| matches!(c, '\'' | '"')) else {
        let (digits, after) = rest.split_once(']')?;
        *rest = after;
        if matches!(digits, "" | "*") {
            return Some(Step::Elements);
        }
        let plain = digits.bytes().all(|byte| byte.is_ascii_digit());
        return digits.parse().ok().filter(|_| plain).map(Step::Index);
    };
    // Spark has no escapes. A doubled quote is an error there, so it is free to mean one quote.
    let mut key = String::new();
    loop {
        let (part, after) = rest[1..].split_once(quote)?;
        key.push_str(part);
        if !after.starts_with(quote) {
            *rest = after.strip_prefix(']')?;
            return Some(Step::Key(key));
        }
        key.push(quote);
        *rest = after;
    }
}

fn invalid(text: &str, rest: &str) -> Error {
    let position = text[..text.len() - rest.len()].chars().count() + 1;
    Error::argument(format!(
        "invalid path {text:?} at character {position}; a path looks like $.user.id, \
         $.items[0] or $['key.with.dots']"
    ))
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_bare = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '@');
        f.write_char('$')?;
        self.0.iter().try_for_each(|step| match step {
            Step::Key(key) if !key.is_empty() && key.chars().all(is_bare) => write!(f, ".{key}"),
            Step::Key(key) => write!(f, "['{}']", key.replace('\'', "''")),
            Step::Index(index) => write!(f, "[{index}]"),
            Step::Elements => f.write_str("[*]"),
        })
    }
}
