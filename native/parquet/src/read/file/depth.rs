//! Measures a schema's depth in the footer's Thrift bytes. The `parquet` crate builds the schema by
//! recursion with no limit, and a stack overflow would take the JVM down. This can go once it has one.

use crate::{Error, Result};

/// A shredded level is two or three groups.
const MAX_GROUP_DEPTH: usize = 250;
/// As deep as the structs of a schema element go, with room to spare.
const MAX_THRIFT_DEPTH: usize = 16;
const SCHEMA_FIELD: i64 = 2;
const CHILD_COUNT_FIELD: i64 = 5;

pub fn check_schema_depth(footer: &[u8]) -> Result<()> {
    let mut deepest = 0;
    let read = Thrift(footer).footer(&mut deepest);
    if deepest > MAX_GROUP_DEPTH {
        return Err(Error::Argument(format!(
            "the schema is nested deeper than the limit of {MAX_GROUP_DEPTH} groups"
        )));
    }
    read.ok_or_else(|| Error::Damaged("its schema can't be decoded".to_owned()))
}

/// Thrift's compact protocol.
struct Thrift<'a>(&'a [u8]);

impl Thrift<'_> {
    fn footer(&mut self, deepest: &mut usize) -> Option<()> {
        let mut id = 0;
        loop {
            let kind = self.field(&mut id).filter(|kind| *kind != 0)?;
            if id == SCHEMA_FIELD {
                return self.schema(deepest);
            }
            self.skip(kind, 0)?;
        }
    }

    fn schema(&mut self, deepest: &mut usize) -> Option<()> {
        // For each open group, the children that are still to come.
        let mut open: Vec<i64> = Vec::new();
        for _ in 0..self.list()?.1 {
            let (mut id, mut children) = (0, 0);
            while let kind @ 1.. = self.field(&mut id)? {
                if id == CHILD_COUNT_FIELD {
                    children = self.signed()?
                } else {
                    self.skip(kind, 0)?
                }
            }
            while open.pop_if(|left| *left == 0).is_some() {}
            open.last_mut().into_iter().for_each(|left| *left -= 1);
            open.extend((children != 0).then_some(children));
            *deepest = open.len().max(*deepest);
        }
        Some(())
    }

    fn unsigned(&mut self) -> Option<u64> {
        let len = self.0.iter().take(10).position(|byte| *byte < 0x80)? + 1;
        Some(
            self.0.split_off(..len)?.iter().rfold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7f)),
        )
    }

    fn signed(&mut self) -> Option<i64> {
        self.unsigned().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// The next field's type, which is zero at the end of a struct.
    fn field(&mut self, id: &mut i64) -> Option<u8> {
        let header = *self.0.split_off_first()?;
        *id = if header >> 4 == 0 && header != 0 {
            self.signed()?
        } else {
            id.wrapping_add((header >> 4).into())
        };
        Some(header & 0xf)
    }

    /// The type and the number of the elements.
    fn list(&mut self) -> Option<(u8, u64)> {
        let header = *self.0.split_off_first()?;
        Some((
            header & 0xf,
            if header >> 4 == 15 { self.unsigned()? } else { (header >> 4).into() },
        ))
    }

    fn skip(&mut self, kind: u8, depth: usize) -> Option<()> {
        let len = match kind {
            _ if depth > MAX_THRIFT_DEPTH => return None,
            1 | 2 => 0,
            3 => 1,
            4..=6 => self.unsigned().map(|_| 0)?,
            7 => 8,
            8 => self.unsigned()?.try_into().ok()?,
            9 | 10 => {
                let (element, count) = self.list()?;
                // In a list, a boolean has a byte of its own.
                return (0..count).try_for_each(|_| self.skip(element.max(3), depth + 1));
            }
            12 => {
                while let kind @ 1.. = self.field(&mut 0)? {
                    self.skip(kind, depth + 1)?;
                }
                0
            }
            _ => return None,
        };
        self.0.split_off(..len).map(drop)
    }
}
