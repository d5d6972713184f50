/**
 * The parts that the public value types are made of, and the columns of a table. They are
 * immutable, and need no native code.
 */
package io.varve.internal.model;
