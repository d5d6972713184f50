//! Checks a whole value against the specification, and finds what a writer must know of it.

use std::cmp::Ordering;

use super::{Array, Metadata, Object, Value, Visitor, encoded, peek, walk};
use crate::limits::MAX_VALUE_BYTES;
use crate::{Error, Malformed, Result, Scalar};

/// How an object's keys are sorted. The two differ only between U+E000..U+FFFF and the
/// characters above them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum KeyOrder {
    /// The specification asks for this order.
    #[default]
    Utf8,
    /// Java's strings sort in this order, so Spark and Iceberg write and search objects in it.
    Utf16,
}

impl KeyOrder {
    #[inline]
    pub fn compare(self, a: &[u8], b: &[u8]) -> Ordering {
        let rank = |byte: u8| match (self, byte) {
            (Self::Utf16, 0xee | 0xef) => u16::from(byte) + 0x100,
            _ => byte.into(),
        };
        let difference = a.iter().zip(b).find(|(x, y)| x != y);
        difference.map_or(a.len().cmp(&b.len()), |(x, y)| rank(*x).cmp(&rank(*y)))
    }
}

/// What validation learns about a row.
#[derive(Debug, Clone, Copy)]
pub struct Facts {
    /// Whether the bytes can go into a file as they are.
    pub canonical: bool,
    /// Whether the value holds a time or a nanosecond timestamp, which some hosts can't read.
    pub has_time_or_nanos: bool,
}

/// Checks a whole row in time linear in its size. Objects may be in either [`KeyOrder`].
pub fn validate(metadata: &[u8], value: &[u8]) -> Result<Facts> {
    if metadata.len().max(value.len()) > MAX_VALUE_BYTES {
        return Err(Error::TooLarge);
    }
    let metadata = Metadata::new(metadata)?;
    let mut validator = Validator {
        metadata,
        ranks: None,
        facts: Facts {
            canonical: metadata.is_tight() && encoded(value)?.len() == value.len(),
            has_time_or_nanos: false,
        },
    };
    validator.check_dictionary()?;
    let unused = walk(value, &mut validator)?;
    validator.facts.canonical &= unused == 0;
    Ok(validator.facts)
}

struct Validator<'a> {
    metadata: Metadata<'a>,
    /// Each key's rank in UTF-8 and in UTF-16 order. Ranks are computed only if some keys are too
    /// long to compare again in every object.
    ranks: Option<[Vec<usize>; 2]>,
    facts: Facts,
}

impl Validator<'_> {
    const LONG_KEY: usize = 256;

    fn check_dictionary(&mut self) -> Result<(), Malformed> {
        let ascii = self.metadata.is_ascii();
        let mut longest = 0;
        for id in 0..self.metadata.len() {
            let name = self.metadata.name(id)?;
            longest = longest.max(name.len());
            if !ascii && simdutf8::basic::from_utf8(name).is_err() {
                return Err(Malformed::Utf8);
            }
            if self.metadata.claims_sorted() && id > 0 && self.metadata.name(id - 1)? >= name {
                self.facts.canonical = false;
            }
        }
        if longest > Self::LONG_KEY {
            self.ranks = Some([self.rank(KeyOrder::Utf8)?, self.rank(KeyOrder::Utf16)?]);
        }
        Ok(())
    }

    fn rank(&self, order: KeyOrder) -> Result<Vec<usize>, Malformed> {
        let named = (0..self.metadata.len()).map(|id| Ok((self.metadata.name(id)?, id)));
        let mut names = named.collect::<Result<Vec<_>, Malformed>>()?;
        names.sort_unstable_by(|a, b| order.compare(a.0, b.0));
        let mut ranks = vec![0; names.len()];
        for (rank, equal) in names.chunk_by(|a, b| a.0 == b.0).enumerate() {
            equal.iter().for_each(|(_, id)| ranks[*id] = rank);
        }
        Ok(ranks)
    }

    #[inline]
    fn is_sorted(&self, object: &Object<'_>, order: KeyOrder) -> Result<bool, Malformed> {
        let mut previous = None;
        for index in 0..object.len() {
            let id = object.id(index);
            let name = self.metadata.name(id)?;
            let ascending = match (previous, &self.ranks) {
                (None, _) => true,
                (Some((before, _)), Some(ranks)) => {
                    ranks[order as usize][before] < ranks[order as usize][id]
                }
                (Some((_, before)), None) => order.compare(before, name).is_lt(),
            };
            if !ascending {
                return Ok(false);
            }
            previous = Some((id, name));
        }
        Ok(true)
    }
}

impl<'a> Visitor<'a> for Validator<'a> {
    #[inline(always)]
    fn scalar(&mut self, bytes: &'a [u8]) -> Result<()> {
        if peek::is_plain(bytes) {
            return Ok(());
        }
        match Value::scalar(bytes)? {
            Scalar::String(text) => drop(crate::binary::utf8(text)?),
            // Spark refuses a decimal with more digits than its width is meant for.
            Scalar::Decimal { value, bytes } if value.needs_more_than(bytes) => {
                self.facts.canonical = false
            }
            scalar => self.facts.has_time_or_nanos |= scalar.is_time_or_nanos(),
        }
        Ok(())
    }

    #[inline]
    fn open_object(&mut self, object: &Object<'a>) -> Result<()> {
        if !self.is_sorted(object, KeyOrder::Utf8)? {
            self.facts.canonical = false;
            if !self.is_sorted(object, KeyOrder::Utf16)? {
                return Err(Malformed::KeyOrder.into());
            }
        }
        Ok(())
    }

    fn open_array(&mut self, array: &Array<'a>) -> Result<()> {
        // Stock readers take an element to end where the next one starts.
        for index in 1..array.len() {
            self.facts.canonical &= array.element(index)?.len() < array.element(index - 1)?.len();
        }
        Ok(())
    }

    fn member(&mut self, _: usize, _: Option<usize>) -> Result<()> {
        Ok(())
    }

    fn close(&mut self, _: bool) -> Result<()> {
        Ok(())
    }
}
