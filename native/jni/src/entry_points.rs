//! The functions that the JVM calls, each behind the guard and on our own stack.

// Exporting a function by name counts as unsafe. Each address is that of a C Data struct that the
// caller has allocated, or that the public API's contract has its user pass.
#![allow(unsafe_code)]

use std::sync::Arc;

use arrow::array::StructArray;
use arrow::datatypes::Fields;
use jni::objects::{JByteArray, JClass, JIntArray, JLongArray, JObject};
use jni::{Env, EnvUnowned};
use serde::Serialize;
use serde_json::from_slice;
use varve_parquet::read::{Batch, FileScan, Reader, RowFilter, describe};
use varve_parquet::write::Options;

use crate::cdata;
use crate::commands::Command;
use crate::context::CONTEXT;
use crate::copy::CopyCall;
use crate::failure::Result;
use crate::guard::guard;
use crate::handles::{self, Exclusive};
use crate::host::Stream;
use crate::kernels::Kernel;
use crate::memory::{self, Account};
use crate::stack::on_own_stack;
use crate::writer::LazyWriter;

#[unsafe(export_name = "JNI_OnLoad")]
extern "system" fn on_load(_: *mut jni::sys::JavaVM, _: *mut std::ffi::c_void) -> i32 {
    // Panics are not printed, because their full message may quote a table's values. The exception
    // already has the panic's location.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    varve_variant::memory::set_probe(memory::has_room);
    jni::sys::JNI_VERSION_1_8
}

fn file_scan(json: &[u8]) -> Result<FileScan> {
    Ok(CONTEXT.with_caches(from_slice(json)?))
}

/// Does the work on our own stack, and gives its result as JSON.
fn answer<'l, T: Serialize>(
    env: &mut Env<'l>,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<JByteArray<'l>> {
    let json = on_own_stack(|| Ok(serde_json::to_vec(&work()?)?))?;
    Ok(env.byte_array_from_slice(&json)?)
}

/// Copies a Java array of numbers that may be null.
macro_rules! numbers {
    ($env:expr, $array:expr) => {
        if $array.is_null() {
            None
        } else {
            let mut numbers = vec![0; $array.len($env)?];
            $array.get_region($env, 0, &mut numbers)?;
            Some(numbers)
        }
    };
}

#[unsafe(export_name = "Java_io_varve_internal_jni_Native_command")]
extern "system" fn command<'l>(
    mut env: EnvUnowned<'l>,
    _: JClass<'l>,
    command: JByteArray<'l>,
) -> JByteArray<'l> {
    guard(&mut env, |env| {
        let command = env.convert_byte_array(&command)?;
        answer(env, || from_slice::<Command>(&command)?.run())
    })
}

#[unsafe(export_name = "Java_io_varve_internal_jni_Native_importBatch")]
extern "system" fn import_batch<'l>(
    mut env: EnvUnowned<'l>,
    _: JClass<'l>,
    array: i64,
    schema: i64,
) -> i64 {
    // SAFETY: Java hands over a batch's two structs, and keeps its buffers as they are.
    let import = || unsafe { cdata::import_batch(array, schema) };
    guard(&mut env, |_| on_own_stack(|| handles::register(import)))
}

/// Runs a kernel on a batch. With no batch, it gives only the schema. An address of zero skips that
/// export.
#[unsafe(export_name = "Java_io_varve_internal_jni_Native_transform")]
extern "system" fn transform<'l>(
    mut env: EnvUnowned<'l>,
    _: JClass<'l>,
    kernel: JByteArray<'l>,
    batch: i64,
    array: i64,
    schema: i64,
) {
    guard(&mut env, |env| {
        let kernel = env.convert_byte_array(&kernel)?;
        on_own_stack(|| {
            let batch = if batch == 0 {
                Arc::new(StructArray::new_empty_fields(0, None))
            } else {
                handles::get(batch)?
            };
            let (fields, result) = from_slice::<Kernel>(&kernel)?.run(&batch)?;
            if schema != 0 {
                // SAFETY: Java passes an empty struct.
                unsafe { cdata::export_schema(&fields, schema) }?;
            }
            if array != 0 {
                // SAFETY: Java passes an empty struct.
                unsafe { cdata::export_batch(&fields, result, array, Account::default()) }?;
            }
            Ok(())
        })
    });
}

#[unsafe(export_name = "Java_io_varve_internal_jni_Native_openWriter")]
extern "system" fn open_writer<'l>(
    mut env: EnvUnowned<'l>,
    _: JClass<'l>,
    options: JByteArray<'l>,
    schema: i64,
    sink: JObject<'l>,
) -> i64 {
    guard(&mut env, |env| {
        let options = env.convert_byte_array(&options)?;
        let (parser, sink) = (Stream::new(env, &sink)?, Box::new(Stream::new(env, &sink)?));
        on_own_stack(|| {
            let fields = match schema {
                0 => Fields::empty(),
                // SAFETY: Java hands over a schema's struct.
                _ => unsafe { cdata::import_fields(schema) }?,
            };
            let mut options: Options = from_slice(&options)?;
            if options.has_host_parser {
                options.host_parser = Some(Arc::new(parser));
            }
            options.budget = CONTEXT.write_budget.clone();
            Exclusive::register(|| LazyWriter::new(options, fields, sink))
        })
    })
}

#[unsafe(export_name = "Java_io_varve_internal_jni_Native_write")]
extern "system" fn write<'l>(
    mut env: EnvUnowned<'l>,
    _: JClass<'l>,
    writer: i64,
    batch: i64,
    rows: JIntArray<'l>,
) -> i64 {
    guard(&mut env, |env| {
        let rows = numbers!(env, rows)
            .map(|rows| rows.into_iter().map(|row| row as usize).collect::<Vec<_>>());
        on_own_stack(|| {
            let batch = handles::get::<StructArray>(batch)?;
            Exclusive::<LazyWriter>::with(writer, |writer| {
                Ok(writer.write(&batch, rows.as_deref())? as i64)
            })
        })
    })
}

#[unsafe(export_name = "Java_io_varve_internal_jni_Native_copy")]
extern "system" fn copy<'l>(
    mut env: EnvUnowned<'l>,
    _: JClass<'l>,
    request: JByteArray<'l>,
    rows: JIntArray<'l>,
    positions: JLongArray<'l>,
    source: JObject<'l>,
) -> JByteArray<'l> {
    guard(&mut env, |env| {
        let request = env.convert_byte_array(&request)?;
        let rows: Vec<_> =
            numbers!(env, rows).into_iter().flatten().map(|it| it as usize).collect();
        let positions: Vec<_> =
            numbers!(env, positions).into_iter().flatten().map(|it| it as u64).collect();
        let source = Box::new(Stream::new(env, &source)?);
        answer(env, || from_slice::<CopyCall>(&request)?.run(source, &rows, &positions))
    })
}

#[unsafe(export_name = "Java_io_varve_internal_jni_Native_finish")]
extern "system" fn finish<'l>(
    mut env: EnvUnowned<'l>,
    _: JClass<'l>,
    writer: i64,
) -> JByteArray<'l> {
    guard(&mut env, |env| answer(env, || Exclusive::with(writer, LazyWriter::finish)))
}

#[unsafe(export_name = "Java_io_varve_internal_jni_Native_openReader")]
extern "system" fn open_reader<'l>(
    mut env: EnvUnowned<'l>,
    _: JClass<'l>,
    scan: i64,
    file: JByteArray<'l>,
    source: JObject<'l>,
    length: i64,
    deleted: JLongArray<'l>,
    row_filter: JObject<'l>,
) -> i64 {
    guard(&mut env, |env| {
        let deleted =
            numbers!(env, deleted).unwrap_or_default().into_iter().map(|row| row as u64).collect();
        let source = Box::new(Stream::new(env, &source)?);
        let row_filter =
            (!row_filter.is_null()).then(|| Stream::new(env, &row_filter)).transpose()?;
        let file = env.convert_byte_array(&file)?;
        on_own_stack(|| {
            let row_filter =
                row_filter.map(|row_filter| Arc::new(row_filter) as Arc<dyn RowFilter>);
            let (request, file) =
                (handles::get(scan)?, FileScan { row_filter, ..file_scan(&file)? });
            Exclusive::register(|| {
                Ok(Reader::open(source, length.max(0) as u64, &request, file, deleted)?)
            })
        })
    })
}

#[unsafe(export_name = "Java_io_varve_internal_jni_Native_exportSchema")]
extern "system" fn export_schema<'l>(
    mut env: EnvUnowned<'l>,
    _: JClass<'l>,
    reader: i64,
    schema: i64,
) {
    guard(&mut env, |_| {
        on_own_stack(|| {
            Exclusive::<Reader>::inspect(reader, |reader| {
                // SAFETY: Java passes an empty struct.
                Ok(unsafe { cdata::export_schema(reader.fields(), schema) }?)
            })
        })
    });
}

#[unsafe(export_name = "Java_io_varve_internal_jni_Native_next")]
extern "system" fn next<'l>(
    mut env: EnvUnowned<'l>,
    _: JClass<'l>,
    reader: i64,
    array: i64,
    limit: i64,
) -> i32 {
    guard(&mut env, |_| {
        on_own_stack(|| {
            let account = handles::account(reader);
            let export = |fields: &Fields, batch: Batch| {
                let rows = batch.rows as i32;
                // SAFETY: Java passes an empty struct.
                unsafe { cdata::export_batch(fields, batch, array, account) }.map(|()| rows)
            };
            Exclusive::<Reader>::with(reader, |reader| {
                Ok(reader.export_next(limit as usize, export)?.unwrap_or(0))
            })
        })
    })
}

#[unsafe(export_name = "Java_io_varve_internal_jni_Native_describe")]
extern "system" fn describe_file<'l>(
    mut env: EnvUnowned<'l>,
    _: JClass<'l>,
    source: JObject<'l>,
    length: i64,
    file: JByteArray<'l>,
    with_paths: bool,
) -> JByteArray<'l> {
    guard(&mut env, |env| {
        let file = env.convert_byte_array(&file)?;
        let source = Box::new(Stream::new(env, &source)?);
        answer(env, || Ok(describe(source, length.max(0) as u64, &file_scan(&file)?, with_paths)?))
    })
}

#[unsafe(export_name = "Java_io_varve_internal_jni_Native_free")]
extern "system" fn free<'l>(mut env: EnvUnowned<'l>, _: JClass<'l>, handle: i64) {
    guard(&mut env, |_| {
        on_own_stack(|| {
            handles::free(handle);
            Ok(())
        })
    });
}
