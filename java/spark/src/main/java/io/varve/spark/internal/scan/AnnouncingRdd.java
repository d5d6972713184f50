package io.varve.spark.internal.scan;

import java.util.List;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.datasources.FilePartition;
import scala.reflect.ClassTag;

/**
 * Passes on the output of a file scan. It first tells the native reader all the files of the task,
 * so that it can fetch them ahead.
 */
final class AnnouncingRdd<T> extends RDD<T> {
  private static final long serialVersionUID = 1L;

  private final ClassTag<T> element;

  AnnouncingRdd(RDD<T> scan) {
    super(scan, scan.elementClassTag());
    this.element = scan.elementClassTag();
  }

  @Override
  public Partition[] getPartitions() {
    return firstParent(element).partitions();
  }

  @Override
  public scala.collection.Iterator<T> compute(Partition partition, TaskContext task) {
    if (partition instanceof FilePartition files) {
      ParquetFiles.announce(List.of(files.files()));
    }
    return firstParent(element).iterator(partition, task);
  }
}
