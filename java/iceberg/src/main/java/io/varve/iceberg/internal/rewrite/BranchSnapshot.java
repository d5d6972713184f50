package io.varve.iceberg.internal.rewrite;

import io.varve.VarveException;
import io.varve.internal.advice.StoredTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;

/**
 * The snapshot that a branch had when this object was created, with its files and their deletes.
 */
final class BranchSnapshot {
  private final String branch;
  private final Schema schema;
  private final TableScan scan;
  // Null in a table that has never been written.
  private final Snapshot snapshot;
  private Map<String, FileScanTask> tasks;

  BranchSnapshot(Table table, String branch) {
    boolean isMain = branch.equals(SnapshotRef.MAIN_BRANCH);
    SnapshotRef ref = table.refs().get(branch);
    if (!isMain && (ref == null || !ref.isBranch())) {
      throw new VarveException(table.name() + " has no branch " + branch);
    }
    // A scan by a branch's name has the current schema, but doesn't pin main's snapshot.
    TableScan ofBranch = table.newScan().useRef(branch).ignoreResiduals();
    this.branch = branch;
    this.snapshot = ofBranch.snapshot();
    this.scan = isMain && snapshot != null ? ofBranch.useSnapshot(snapshot.snapshotId()) : ofBranch;
    this.schema = scan.schema();
  }

  String branch() {
    return branch;
  }

  long id() {
    return snapshot == null ? -1 : snapshot.snapshotId();
  }

  long sequenceNumber() {
    return snapshot.sequenceNumber();
  }

  /** All the files, by their locations. They are planned once. */
  Map<String, FileScanTask> tasks() throws IOException {
    if (tasks == null) {
      tasks =
          plan(unused -> Expressions.alwaysTrue()).stream()
              .collect(
                  Collectors.toMap(
                      task -> task.file().location(),
                      task -> task,
                      (first, second) -> {
                        throw new VarveException(
                            "The table lists " + first.file().location() + " twice");
                      }));
    }
    return tasks;
  }

  /** Returns the task of a file that {@link #tasks} has listed. */
  FileScanTask task(StoredTable.File file) {
    return tasks.get(file.name());
  }

  List<FileScanTask> plan(Function<Schema, Expression> filter) throws IOException {
    List<FileScanTask> planned = new ArrayList<>();
    if (snapshot != null) {
      try (CloseableIterable<FileScanTask> all = scan.filter(filter.apply(schema)).planFiles()) {
        all.forEach(planned::add);
      }
    }
    return planned;
  }
}
