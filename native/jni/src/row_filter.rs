//! Passes batches to a Java `RowFilter`.
#![allow(unsafe_code)]

use arrow::buffer::{BooleanBuffer, Buffer};
use arrow::datatypes::Fields;
use arrow::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use jni::objects::{JByteArray, JLongArray};
use jni::{JValue, jni_sig, jni_str};
use varve_parquet::read::{Batch, FilterSpec, RowFilter};
use varve_parquet::{Error, Result};

use crate::cdata;
use crate::host::{Stream, call};
use crate::memory::Account;

impl RowFilter for Stream {
    fn keep(&self, fields: &Fields, batch: Batch, again: bool) -> Result<Option<BooleanBuffer>> {
        // Java only borrows these two structs, and they are released here.
        let (mut array, mut schema) = (FFI_ArrowArray::empty(), FFI_ArrowSchema::empty());
        let addresses = [(&raw mut array) as i64, (&raw mut schema) as i64];
        let rows = batch.rows;
        // SAFETY: the addresses are those of the two empty structs above.
        unsafe {
            cdata::export_schema(fields, addresses[1])?;
            cdata::export_batch(fields, batch, addresses[0], Account::default())?;
        }
        let words = call(|env| {
            let arguments =
                [JValue::Long(addresses[0]), JValue::Long(addresses[1]), JValue::Bool(again)];
            let kept = env
                .call_method(self.object(), jni_str!("keep"), jni_sig!("(JJZ)[J"), &arguments)?
                .l()?;
            if kept.is_null() {
                return Ok(None);
            }
            let mut words = vec![0; rows.div_ceil(64)];
            env.cast_local::<JLongArray<'_>>(kept)?
                .get_region(env, 0, &mut words)
                .map(|()| Some(words))
        })?;
        Ok(words.map(|words| BooleanBuffer::new(Buffer::from_vec(words), 0, rows)))
    }

    fn bound(&self) -> Result<Option<FilterSpec>> {
        let json = call(|env| {
            let bound = env
                .call_method(self.object(), jni_str!("boundAsJson"), jni_sig!("()[B"), &[])?
                .l()?;
            let bound = env.cast_local::<JByteArray<'_>>(bound)?;
            env.convert_byte_array(&bound)
        })?;
        serde_json::from_slice(&json).map_err(|error| Error::Argument(error.to_string()))
    }
}
