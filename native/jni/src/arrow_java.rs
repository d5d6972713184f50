//! The native half of Arrow Java's C Data module, for the copy of it in the Spark jar. That copy is
//! renamed so that it can't clash with Comet's, and Arrow's own library knows only the old names.
#![allow(unsafe_code)]

use std::ffi::c_void;

use jni::objects::JObject;
use jni::refs::Global;
use jni::{EnvUnowned, JavaVM, jni_sig, jni_str};

use crate::guard::guard;
use crate::stack::on_host_stack;

/// The layout of an `ArrowSchema` if `GAP` is 0, or of an `ArrowArray` if it is 1. An array has one
/// more word before its children.
#[repr(C)]
struct CStruct<const GAP: usize> {
    head: [i64; 4],
    child_count: i64,
    gap: [i64; GAP],
    children: *const *mut Self,
    dictionary: *mut Self,
    release: Option<unsafe extern "C" fn(*mut Self)>,
    owner: *mut c_void,
}

/// The Java object that keeps an exported struct's memory until it is closed.
type Owner = Global<JObject<'static>>;

impl<const GAP: usize> CStruct<GAP> {
    /// # Safety
    /// `node` is null, or a C Data struct that no other thread uses.
    unsafe fn release(node: *mut Self) {
        // SAFETY: a node is null or a live struct of the C Data interface.
        if let Some(release) = unsafe { node.as_ref() }.and_then(|node| node.release) {
            // SAFETY: the callback is this node's own, and a released node has none.
            unsafe { release(node) };
        }
    }

    unsafe extern "C" fn release_exported(node: *mut Self) {
        // SAFETY: the interface calls this once, on a struct that `export` completed.
        let owner = unsafe {
            for child in 0..(*node).child_count as usize {
                Self::release(*(*node).children.add(child));
            }
            Self::release((*node).dictionary);
            (*node).release = None;
            Box::from_raw((*node).owner.cast::<Owner>())
        };
        // A release callback has no way to report a failure.
        let _ = on_host_stack(|| {
            JavaVM::singleton()?.attach_current_thread(|env| {
                env.call_method(&*owner, jni_str!("close"), jni_sig!("()V"), &[])?;
                drop(owner);
                Ok::<_, jni::errors::Error>(())
            })
        });
    }

    fn export(env: &mut EnvUnowned<'_>, address: i64, owner: &JObject<'_>) {
        guard(env, |env| {
            let owner: Box<Owner> = Box::new(env.new_global_ref(owner)?);
            // SAFETY: Arrow Java passes a struct that it has just filled.
            let node = unsafe { &mut *(address as *mut Self) };
            node.owner = Box::into_raw(owner).cast();
            node.release = Some(Self::release_exported);
            Ok(())
        });
    }
}

#[unsafe(export_name = "Java_io_varve_spark_internal_cdata_jni_JniWrapper_exportSchema")]
extern "system" fn export_schema(
    mut env: EnvUnowned<'_>,
    _: JObject<'_>,
    at: i64,
    owner: JObject<'_>,
) {
    CStruct::<0>::export(&mut env, at, &owner);
}

#[unsafe(export_name = "Java_io_varve_spark_internal_cdata_jni_JniWrapper_exportArray")]
extern "system" fn export_array(
    mut env: EnvUnowned<'_>,
    _: JObject<'_>,
    at: i64,
    owner: JObject<'_>,
) {
    CStruct::<1>::export(&mut env, at, &owner);
}

#[unsafe(export_name = "Java_io_varve_spark_internal_cdata_jni_JniWrapper_releaseSchema")]
extern "system" fn release_schema(_: EnvUnowned<'_>, _: JObject<'_>, at: i64) {
    // SAFETY: Arrow Java passes a struct that it holds.
    unsafe { CStruct::<0>::release(at as *mut _) }
}

#[unsafe(export_name = "Java_io_varve_spark_internal_cdata_jni_JniWrapper_releaseArray")]
extern "system" fn release_array(_: EnvUnowned<'_>, _: JObject<'_>, at: i64) {
    // SAFETY: as above.
    unsafe { CStruct::<1>::release(at as *mut _) }
}
