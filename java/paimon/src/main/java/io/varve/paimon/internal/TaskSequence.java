package io.varve.paimon.internal;

import io.varve.ReadProfile;
import io.varve.internal.BatchStream;
import io.varve.internal.RequestSpec;
import io.varve.internal.ScanTask;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** The tasks of one split as one stream, each opened when it is reached. */
final class TaskSequence implements BatchStream {
  private final Iterator<ScanTask> tasks;
  private final RequestSpec request;
  private BatchStream current;
  private ReadProfile finished = ReadProfile.of(Map.of());
  private long returned;

  /** There must be a task. */
  TaskSequence(List<ScanTask> tasks, RequestSpec request) throws IOException {
    this.tasks = tasks.iterator();
    this.request = request;
    this.current = this.tasks.next().open(request);
  }

  @Override
  public void exportSchema(long schemaAddress) throws IOException {
    current.exportSchema(schemaAddress);
  }

  @Override
  public int exportNext(long arrayAddress) throws IOException {
    Long left = request.limit() == null ? null : request.limit() - returned;
    int rows = current.exportNext(arrayAddress);
    while (rows == 0 && tasks.hasNext() && (left == null || left > 0)) {
      BatchStream next = tasks.next().open(request.withLimit(left));
      try (BatchStream ended = current) {
        current = next;
        finished = finished.plus(ended.profile());
      }
      rows = current.exportNext(arrayAddress);
    }
    returned += rows;
    return rows;
  }

  @Override
  public ReadProfile profile() {
    return finished.plus(current.profile());
  }

  @Override
  public void close() throws IOException {
    current.close();
  }
}
