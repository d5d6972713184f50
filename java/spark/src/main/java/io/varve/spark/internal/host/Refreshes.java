package io.varve.spark.internal.host;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RefreshTable;
import org.apache.spark.sql.execution.command.RefreshTableCommand;
import org.apache.spark.sql.execution.datasources.RefreshResource;
import scala.runtime.BoxedUnit;

/**
 * Counts the driver's {@code REFRESH} statements. The count goes to the executors with each scan of
 * plain Parquet, as a part of each file's identity, so nothing that they cached earlier is found.
 */
public final class Refreshes {
  private static final AtomicLong COUNT = new AtomicLong();

  private Refreshes() {}

  public static BoxedUnit note(LogicalPlan analyzed) {
    if (analyzed instanceof RefreshTable
        || analyzed instanceof RefreshTableCommand
        || analyzed instanceof RefreshResource) {
      COUNT.incrementAndGet();
    }
    return BoxedUnit.UNIT;
  }

  public static long count() {
    return COUNT.get();
  }
}
