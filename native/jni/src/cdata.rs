//! Batches and schemas through the Arrow C Data interface.
//!
//! A host passes each struct as its address. Only the caller knows that one is there, so every
//! function that takes an address is `unsafe`.
#![allow(unsafe_code)]

use std::sync::Arc;

use arrow::array::{Array, MutableArrayData, StructArray};
use arrow::datatypes::{DataType, Field, Fields, Schema};
use arrow::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_data::ArrayData;
use varve_parquet::Error;
use varve_parquet::read::Batch;

use crate::failure::{Result, bad_argument};
use crate::memory::Account;
use crate::stack::on_host_stack;

/// The depth is limited because Arrow imports by recursion. A shredded level takes up to three
/// levels of Arrow types.
const MAX_IMPORT_DEPTH: usize = 160;

fn pointer<T>(address: i64) -> varve_parquet::Result<*mut T> {
    let pointer = address as *mut T;
    if pointer.is_null() || !pointer.is_aligned() {
        return Err(Error::Argument(format!("{address:#x} is not the address of a C Data struct")));
    }
    Ok(pointer)
}

/// The host's schema, which is released on the host's stack.
struct HostSchema(FFI_ArrowSchema);

impl Drop for HostSchema {
    fn drop(&mut self) {
        let schema = std::mem::replace(&mut self.0, FFI_ArrowSchema::empty());
        on_host_stack(|| drop(schema));
    }
}

/// Takes the struct over. It is released when the result is dropped.
///
/// # Safety
/// As for [`import_fields`].
unsafe fn take_schema(address: i64) -> Result<HostSchema> {
    // SAFETY: the caller promises a valid struct.
    let schema = HostSchema(unsafe { FFI_ArrowSchema::from_raw(pointer(address)?) });
    if schema.0.release().is_none() {
        return Err(bad_argument("the C Data schema is already released"));
    }
    let mut pending = vec![(&schema.0, 0)];
    while let Some((node, depth)) = pending.pop() {
        if depth > MAX_IMPORT_DEPTH {
            return Err(bad_argument(format!(
                "the schema is nested deeper than the limit of {MAX_IMPORT_DEPTH} levels"
            )));
        }
        pending.extend(node.children().chain(node.dictionary()).map(|child| (child, depth + 1)));
    }
    Ok(schema)
}

/// Takes the struct over. Whichever buffer is dropped last releases it, on the host's stack.
///
/// # Safety
/// `address` is that of a valid `ArrowArray`, released or not, which nothing else uses meanwhile.
unsafe fn take_array(address: i64) -> Result<FFI_ArrowArray> {
    // SAFETY: the caller promises a valid struct.
    let array = unsafe { FFI_ArrowArray::from_raw(pointer(address)?) };
    if array.is_released() {
        return Err(bad_argument("the C Data array is already released"));
    }
    Ok(released_by(array, |array| on_host_stack(|| drop(array))))
}

/// Wraps an array, so that releasing the wrapper passes the original to `release`.
fn released_by<R: FnOnce(FFI_ArrowArray) + Send + 'static>(
    array: FFI_ArrowArray,
    release: R,
) -> FFI_ArrowArray {
    unsafe extern "C" fn release_view<R: FnOnce(FFI_ArrowArray)>(view: *mut FFI_ArrowArray) {
        // SAFETY: Arrow calls this once, for a view whose private data is the box made below.
        let (original, release) = unsafe {
            (*view).set_release(None);
            *Box::from_raw((*view).private_data().cast::<(FFI_ArrowArray, R)>())
        };
        release(original);
    }
    let owner = Box::new((array, release));
    // SAFETY: the copy only points at what the original owns, and owns the original.
    unsafe {
        let mut view = std::ptr::read(&owner.0);
        view.set_private_data(Box::into_raw(owner).cast());
        view.set_release(Some(release_view::<R>));
        view
    }
}

/// Takes the struct over.
///
/// # Safety
/// `address` is that of a valid `ArrowSchema`, released or not, which nothing else uses meanwhile.
pub unsafe fn import_fields(address: i64) -> Result<Fields> {
    // SAFETY: the caller's promise is the same.
    let schema = unsafe { take_schema(address) }?;
    Ok(Schema::try_from(&schema.0)?.fields)
}

/// Takes both structs over, also if it fails.
///
/// # Safety
/// The addresses are those of a valid `ArrowArray` and its `ArrowSchema`, which nothing else uses
/// meanwhile. The array's buffers don't change until it is released.
pub unsafe fn import_batch(array_address: i64, schema_address: i64) -> Result<StructArray> {
    // SAFETY: the caller promises both.
    let (array, schema) = unsafe { (take_array(array_address), take_schema(schema_address)) };
    let (schema, array) = (schema?, array?);
    // SAFETY: the structs follow the interface, and what they hold is validated before it is used.
    let data = unsafe { from_ffi(array, &schema.0) }?;
    if !matches!(data.data_type(), DataType::Struct(_)) || data.null_count() > 0 {
        return Err(bad_argument(format!(
            "a batch is a struct array with no nulls, not {}",
            data.data_type()
        )));
    }
    validate(&data)
        .map_err(|error| bad_argument(format!("the batch is not valid Arrow: {error}")))?;
    Ok(data.into())
}

/// Checks all that safe access relies on. Strings are only ever used as bytes, so they needn't
/// be UTF-8: the JSON parser checks its own input, and Spark stores any bytes in a string.
fn validate(data: &ArrayData) -> Result<(), arrow::error::ArrowError> {
    let as_binary = |data_type| data.clone().into_builder().data_type(data_type).build().map(drop);
    match data.data_type() {
        DataType::Utf8 => as_binary(DataType::Binary),
        DataType::LargeUtf8 => as_binary(DataType::LargeBinary),
        DataType::Utf8View => as_binary(DataType::BinaryView),
        _ => data.validate().and_then(|()| data.validate_values()),
    }?;
    if data
        .nulls()
        .is_some_and(|nulls| nulls.len() - nulls.inner().count_set_bits() != nulls.null_count())
    {
        return Err(arrow::error::ArrowError::InvalidArgumentError(
            "a null count is wrong".to_owned(),
        ));
    }
    data.child_data().iter().try_for_each(validate)
}

/// # Safety
/// `address` has room for an `ArrowSchema`, and nothing else uses it meanwhile. What it held is
/// not released.
pub unsafe fn export_schema(fields: &Fields, address: i64) -> varve_parquet::Result<()> {
    let (target, schema) = (
        pointer::<FFI_ArrowSchema>(address)?,
        FFI_ArrowSchema::try_from(Schema::new(fields.clone()))?,
    );
    // SAFETY: the caller promises the room, and the pointer is aligned.
    unsafe { target.write(schema) };
    Ok(())
}

/// Checks that a batch matches `fields`, which the host will rely on, and exports it. Its memory is
/// charged to `account` until the host releases it.
///
/// # Safety
/// As for [`export_schema`], with room for an `ArrowArray`.
pub unsafe fn export_batch(
    fields: &Fields,
    batch: Batch,
    address: i64,
    account: Account,
) -> varve_parquet::Result<()> {
    batch.check(fields)?;
    let target = pointer::<FFI_ArrowArray>(address)?;
    let Batch { columns, rows } = batch;
    let own =
        columns.iter().map(|column| Arc::new(Field::new("", column.data_type().clone(), true)));
    let batch = StructArray::try_new_with_length(own.collect(), columns, None, rows)?;
    let array = FFI_ArrowArray::new(&without_offsets(batch.into_data())?);
    // SAFETY: as for the schema.
    unsafe { target.write(released_by(array, move |array| account.charge(|| drop(array)))) };
    Ok(())
}

/// Copies any array that has an offset, because Arrow Java ignores offsets and assumes that the
/// first value starts at zero.
fn without_offsets(data: ArrayData) -> varve_parquet::Result<ArrayData> {
    fn is_shifted(data: &ArrayData) -> bool {
        let has_offsets = matches!(
            data.data_type(),
            DataType::Utf8 | DataType::Binary | DataType::List(_) | DataType::Map(..)
        );
        data.offset() != 0
            || (has_offsets && data.buffer::<i32>(0).first().is_some_and(|first| *first != 0))
    }
    fn has_shifted_part(data: &ArrayData) -> bool {
        is_shifted(data) || data.child_data().iter().any(has_shifted_part)
    }
    let data = if is_shifted(&data) {
        let mut copy = MutableArrayData::new(vec![&data], false, data.len());
        copy.try_extend(0, 0, data.len())?;
        copy.freeze()
    } else {
        data
    };
    if !has_shifted_part(&data) {
        return Ok(data);
    }
    let children =
        data.child_data().iter().cloned().map(without_offsets).collect::<Result<_, _>>()?;
    Ok(data.into_builder().child_data(children).build()?)
}
