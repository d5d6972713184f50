/**
 * What the public API, and Varve's other modules, are built on. Any release may change it.
 *
 * <p>Each package depends only on those before it in this order: {@code model}, the public value
 * types, {@code host}, {@code jni}, {@code batch}, {@code storage}, and then {@code scan} and
 * {@code write}. The entry points of the public API call into these.
 */
package io.varve.internal;
