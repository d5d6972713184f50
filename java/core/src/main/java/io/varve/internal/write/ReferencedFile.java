package io.varve.internal.write;

import io.varve.internal.model.Column;
import io.varve.internal.scan.ScanTask;
import io.varve.internal.storage.Source;
import java.util.List;
import java.util.function.Function;

/**
 * A data file that a query has scanned, and from which the query's writer takes the Variants.
 *
 * @param columns the Variant columns of the file's table
 * @param without makes a task that reads all the file's rows except those at the given positions,
 *     which are sorted. The task must not apply the table's deletes, since the scan has done that
 */
public record ReferencedFile(
    Source.Opener opener, List<Column> columns, Function<long[], ScanTask> without) {}
