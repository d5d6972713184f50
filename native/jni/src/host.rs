//! Calls back into Java, always on the thread that called us.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::io;
use std::ops::Range;

use jni::objects::{JByteArray, JLongArray, JObject, JString, JThrowable};
use jni::refs::Global;
use jni::{Env, JValue, JavaVM, jni_sig, jni_str};
use varve_variant::Scalar;
use varve_variant::input::{HostParser, Parsed};

use crate::stack::on_host_stack;

thread_local! {
    /// What a host's stream threw, kept aside until the entry point throws it again.
    static EXCEPTION: RefCell<Option<Global<JThrowable<'static>>>> = const { RefCell::new(None) };
}

pub fn take_exception() -> Option<Global<JThrowable<'static>>> {
    EXCEPTION.take()
}

pub fn call<T>(body: impl FnOnce(&mut Env<'_>) -> jni::errors::Result<T> + Send) -> io::Result<T> {
    let result = on_host_stack(|| {
        JavaVM::singleton()?.with_local_frame(4, |env| {
            let result = body(env);
            if let Some(thrown) = env.exception_occurred() {
                env.exception_clear();
                EXCEPTION.set(Some(env.new_global_ref(thrown)?));
            }
            result
        })
    });
    result.map_err(io::Error::other)
}

/// A Java `Sink`, `Source` or `RowFilter`. All are our own classes, which keep no reference to the
/// buffers that they are handed, and show them to no one.
#[derive(Debug)]
pub struct Stream(Global<JObject<'static>>);

impl Stream {
    /// Larger transfers are split, because a Java buffer's capacity is 32 bits.
    const MAX_CALL_BYTES: usize = 1 << 30;

    pub fn new(env: &Env<'_>, object: &JObject<'_>) -> jni::errors::Result<Self> {
        env.new_global_ref(object).map(Self)
    }

    pub fn object(&self) -> &JObject<'static> {
        &self.0
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let reference = std::mem::take(&mut self.0);
        on_host_stack(|| drop(reference));
    }
}

impl io::Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = bytes.len().min(Self::MAX_CALL_BYTES);
        call(|env| {
            // SAFETY: the bytes outlive the call, and `Sink` only reads them.
            let buffer = unsafe { env.new_direct_byte_buffer(bytes.as_ptr().cast_mut(), len) }?;
            env.call_method(
                &self.0,
                jni_str!("write"),
                jni_sig!("(Ljava/nio/ByteBuffer;)V"),
                &[JValue::Object(&buffer)],
            )?;
            Ok(len)
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl varve_parquet::read::Source for Stream {
    fn read(&self, position: u64, len: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::<u8>::new();
        bytes.try_reserve_exact(len)?;
        for start in (0..len).step_by(Self::MAX_CALL_BYTES) {
            let part =
                &mut bytes.spare_capacity_mut()[start..len.min(start + Self::MAX_CALL_BYTES)];
            call(|env| {
                // SAFETY: the room outlives the call, and `Source` only writes to it.
                let buffer =
                    unsafe { env.new_direct_byte_buffer(part.as_mut_ptr().cast(), part.len()) }?;
                let arguments =
                    [JValue::Long((position + start as u64) as i64), JValue::Object(&buffer)];
                env.call_method(
                    &self.0,
                    jni_str!("read"),
                    jni_sig!("(JLjava/nio/ByteBuffer;)V"),
                    &arguments,
                )
                .map(drop)
            })?;
        }
        // SAFETY: `Source` fills each buffer or throws.
        unsafe { bytes.set_len(len) };
        Ok(bytes)
    }

    fn announce(&self, ranges: &[Range<u64>]) -> io::Result<()> {
        let ends: Vec<i64> =
            ranges.iter().flat_map(|range| [range.start as i64, range.end as i64]).collect();
        call(|env| {
            let array = JLongArray::new(env, ends.len())?;
            array.set_region(env, 0, &ends)?;
            env.call_method(
                &self.0,
                jni_str!("announce"),
                jni_sig!("([J)V"),
                &[JValue::Object(&array)],
            )
            .map(drop)
        })
    }
}

impl HostParser for Stream {
    fn parse(&self, text: &[u8]) -> Parsed {
        let parsed = call(|env| {
            let text = env.byte_array_from_slice(text)?;
            let parts = env
                .call_method(
                    &self.0,
                    jni_str!("parse"),
                    jni_sig!("([B)[B"),
                    &[JValue::Object(&text)],
                )?
                .l()?;
            let parts = env.cast_local::<JByteArray<'_>>(parts)?;
            env.convert_byte_array(&parts)
        });
        let Ok(parsed) = parsed else { return Parsed::Refused };
        let parts = parsed
            .split_first_chunk()
            .and_then(|(len, parts)| parts.split_at_checked(u32::from_be_bytes(*len) as usize));
        parts.map_or(Parsed::Null, |(metadata, value)| Parsed::Variant {
            metadata: metadata.to_vec(),
            value: value.to_vec(),
        })
    }
}

/// A float or a double as this JVM prints it.
pub fn print_float(scalar: Scalar<'_>) -> Option<String> {
    let printed = call(|env| {
        let (signature, argument) = match scalar {
            Scalar::Float(value) => (jni_sig!("(F)Ljava/lang/String;"), JValue::Float(value)),
            Scalar::Double(value) => (jni_sig!("(D)Ljava/lang/String;"), JValue::Double(value)),
            _ => return Ok(None),
        };
        let text = env
            .call_static_method(
                jni_str!("java/lang/String"),
                jni_str!("valueOf"),
                signature,
                &[argument],
            )?
            .l()?;
        env.cast_local::<JString<'_>>(text)?.try_to_string(env).map(Some)
    });
    printed.ok().flatten()
}

/// A region's offsets in this JVM's database.
pub fn zone_offsets(name: &str) -> Option<Vec<i64>> {
    let offsets = call(|env| {
        let name = env.new_string(name)?;
        let array = env
            .call_static_method(
                jni_str!("io/varve/internal/jni/Zones"),
                jni_str!("offsets"),
                jni_sig!("(Ljava/lang/String;)[J"),
                &[JValue::Object(&name)],
            )?
            .l()?;
        let array = env.cast_local::<JLongArray<'_>>(array)?;
        let mut numbers = vec![0; array.len(env)?];
        array.get_region(env, 0, &mut numbers).map(|()| numbers)
    });
    offsets.ok()
}
