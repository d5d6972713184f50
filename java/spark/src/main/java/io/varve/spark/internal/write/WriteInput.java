package io.varve.spark.internal.write;

import io.varve.internal.write.HostParser;
import io.varve.spark.internal.scan.RowReference;
import java.io.Serializable;
import java.util.Map;
import java.util.Set;

/**
 * The Variant columns that reach a writer in another form than as values, by their positions.
 *
 * @param json the columns that are strings, for the writer to parse
 * @param parser Spark's own parser for those, or null if there are none
 * @param referenced the columns that may hold a {@link RowReference}, each with the name of the
 *     scanned column
 * @param files the files that those refer to, or null if there are none
 */
public record WriteInput(
    Set<Integer> json, HostParser parser, Map<Integer, String> referenced, ScannedFiles files)
    implements Serializable {}
