/** Rewrites query plans so that scans return the Variant paths that a query uses. */
package io.varve.spark.internal.plan;
