//! Loads Variant bytes into a document.

use super::{Document, KeyId, Kind};
use crate::binary::utf8;
use crate::binary::{Array, Metadata, Object, Value, Visitor, peek, walk};
use crate::copy::append_first;
use crate::{Malformed, Result, Scalar};

const UNSEEN: KeyId = KeyId::MAX;

impl Document {
    /// Adds a value from its bytes, and validates the parts that it uses. Objects may be in any
    /// order, since they are sorted again when they are written.
    pub fn push_binary(&mut self, metadata: &[u8], value: &[u8]) -> Result<()> {
        let metadata = Metadata::new(metadata)?;
        self.keys_by_field_id.clear();
        self.keys_by_field_id.resize(metadata.len(), UNSEEN);
        walk(value, &mut Loader { document: self, metadata, value }).map(drop)
    }
}

struct Loader<'a, 'd> {
    document: &'d mut Document,
    metadata: Metadata<'a>,
    value: &'a [u8],
}

impl<'a> Visitor<'a> for Loader<'a, '_> {
    #[inline(always)]
    fn scalar(&mut self, bytes: &'a [u8]) -> Result<()> {
        if !peek::is_plain(bytes) {
            match Value::scalar(bytes)? {
                Scalar::String(text) => drop(utf8(text)?),
                Scalar::Decimal { value, bytes } if value.needs_more_than(bytes) => {
                    return self.document.push(Scalar::decimal(value, value.digits()));
                }
                scalar => self.document.has_time_or_nanos |= scalar.is_time_or_nanos(),
            }
        }
        self.document.check_fits(bytes.len())?;
        let start = self.document.scalars.len();
        let onward = &self.value[bytes.as_ptr().addr() - self.value.as_ptr().addr()..];
        append_first(&mut self.document.scalars, onward, bytes.len());
        self.document.end_scalar(start)
    }

    #[inline(always)]
    fn open_object(&mut self, _: &Object<'a>) -> Result<()> {
        self.document.open(Kind::Object)
    }

    #[inline(always)]
    fn open_array(&mut self, _: &Array<'a>) -> Result<()> {
        self.document.open(Kind::Array)
    }

    #[inline(always)]
    fn member(&mut self, _: usize, id: Option<usize>) -> Result<()> {
        if let Some(id) = id {
            let key = self.document.keys_by_field_id.get_mut(id).ok_or(Malformed::FieldId)?;
            if *key == UNSEEN {
                let (name, len) = self.metadata.name_onward(id)?;
                *key = self.document.keys.add_unchecked_to_row(name, len)?;
                if self.document.keeps_field_ids {
                    self.document.keys.set_field_id(*key, id as u32);
                }
            }
            self.document.next_key = *key;
        }
        Ok(())
    }

    #[inline(always)]
    fn close(&mut self, _: bool) -> Result<()> {
        self.document.close()
    }
}
