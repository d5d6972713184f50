/**
 * Rewrites a Paimon table's files in place, and commits that as a compaction. It works beneath
 * Paimon's table writer, which would apply defaults, merge keys and expire rows.
 */
package io.varve.paimon.internal.rewrite;
