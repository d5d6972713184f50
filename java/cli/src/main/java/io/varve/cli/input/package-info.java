/**
 * Splits JSON files, in their common encodings and layouts, into batches of records. It
 * decompresses and decodes, finds each record's end and line, and keeps those that are rejected.
 */
package io.varve.cli.input;
