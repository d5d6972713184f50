//! Measures a schema's depth in the footer's Thrift bytes. The `parquet` crate builds the schema by
//! recursion with no limit, and a stack overflow would take the JVM down. This can go once it has one.

use super::thrift::Thrift;
use crate::{Error, Result};

/// The limit leaves room for deep shredding, where each level takes two or three groups.
const MAX_GROUP_DEPTH: usize = 250;
const SCHEMA_FIELD: i64 = 2;
const CHILD_COUNT_FIELD: i64 = 5;

pub fn check_schema_depth(footer: &[u8]) -> Result<()> {
    let mut deepest = 0;
    let read = Thrift(footer).find_field(SCHEMA_FIELD).and_then(|list| list.schema(&mut deepest));
    if deepest > MAX_GROUP_DEPTH {
        return Err(Error::Argument(format!(
            "the schema is nested deeper than the limit of {MAX_GROUP_DEPTH} groups"
        )));
    }
    read.ok_or_else(|| Error::MalformedOrUnsupported("its schema can't be decoded".to_owned()))
}

impl Thrift<'_> {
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
}
