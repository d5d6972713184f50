//! The library that the JVM loads. Each entry point only converts and delegates, behind one guard.
//! `io.varve.internal.jni.Native` declares them.
//!
//! A call moves to a `stack` of its own, finds its objects among the `handles`, and takes Arrow
//! through `cdata` and options as JSON. It calls back into Java through `host`, for streams, time
//! zones and float printing, and through `row_filter`. The other crates have no global settings,
//! and are passed what they need from the `context`.

mod arrow_java;
mod cdata;
mod commands;
mod context;
mod copy;
mod entry_points;
mod failure;
mod guard;
mod handles;
mod host;
mod kernels;
mod memory;
mod row_filter;
mod stack;
mod writer;
