/** Shared with Varve's other modules. Not API: it can change in any release. */
package io.varve.iceberg.internal;
