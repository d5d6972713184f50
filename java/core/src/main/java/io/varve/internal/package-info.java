/**
 * What the public API, and Varve's other modules, are built on. Any release may change it.
 *
 * <p>Each package uses only those before it: {@code model}, the public values, {@code host}, {@code
 * jni}, {@code batch}, {@code storage}, and then {@code scan} and {@code write}. The entry points
 * of the public API call into these.
 */
package io.varve.internal;
