//! Combines the two places where a path's value can be in each row: a typed leaf, or Variant bytes.

use arrow::array::ArrayRef;

use crate::binary::Value;
use crate::cast::cast;
use crate::column::{ByteColumn, ScalarColumn};
use crate::text::Locale;
use crate::{Error, Malformed, Result, Scalar, ScalarType};

/// A row that has the path, and a slice that starts with its value.
pub type Found<'a> = (usize, &'a [u8]);

pub struct Sources<'a> {
    pub rows: usize,
    pub typed: Option<&'a ArrayRef>,
    /// The values found in Variant bytes, in row order. If a row is in the typed leaf too, the leaf
    /// wins.
    pub found: &'a [Found<'a>],
    pub metadata: Option<&'a ByteColumn>,
}

#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Scalar(Scalar<'a>),
    Container(&'a [u8]),
}

impl<'a> Cell<'a> {
    #[inline(always)]
    pub fn decode((row, bytes): Found<'a>) -> Result<Self> {
        match Value::decode(bytes).map_err(|error| Error::from(error).at_row(row))? {
            Value::Scalar(scalar) => Ok(Self::Scalar(scalar)),
            _ => Ok(Self::Container(bytes)),
        }
    }

    /// Whether casting the value to `target` fails. `target` must not be the string type.
    pub fn fails(self, target: ScalarType, locale: &Locale, scratch: &mut Vec<u8>) -> bool {
        match self {
            Self::Scalar(Scalar::Null) => false,
            Self::Scalar(scalar) => cast(scalar, target, locale, scratch).is_none(),
            Self::Container(_) => true,
        }
    }
}

impl Sources<'_> {
    /// Yields, for every row, the value that was found in its Variant bytes, if any.
    pub fn found_by_row(&self) -> impl Iterator<Item = Option<Found<'_>>> {
        let mut found = self.found.iter().copied().peekable();
        (0..self.rows).map(move |row| found.next_if(|(next, _)| *next == row))
    }

    /// Yields, for every row, the value at the path, if the row has it.
    pub fn cells<'a>(
        &'a self,
        typed: Option<&'a ScalarColumn>,
    ) -> impl Iterator<Item = Result<Option<Cell<'a>>>> {
        self.found_by_row().enumerate().map(move |(row, found)| {
            match typed.and_then(|typed| typed.get(row)) {
                Some(scalar) => Ok(Some(Cell::Scalar(scalar))),
                None => found.map(Cell::decode).transpose(),
            }
        })
    }

    pub fn names(&self, row: usize) -> Result<&[u8], Malformed> {
        self.metadata.and_then(|metadata| metadata.get(row)).ok_or(Malformed::NullPart)
    }
}
