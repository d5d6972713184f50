package io.varve.iceberg.internal.rewrite;

import io.varve.internal.advice.Commit;
import io.varve.internal.advice.StoredTable;
import io.varve.internal.advice.StoredTable.File;
import io.varve.internal.advice.StoredTable.Rewritten;
import io.varve.internal.host.Notices;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.util.ContentFileUtil;

/** Commits the rewrites of the snapshot that was {@code read} on top of the {@code latest}. */
record IcebergHead(Table table, BranchSnapshot read, BranchSnapshot latest)
    implements StoredTable.Head {
  private static final String COMMIT_ID = "varve.commit-id";

  @Override
  public long snapshotId() {
    return latest.id();
  }

  @Override
  public boolean hasCommit(String commitId, long firstTriedOn) {
    return includes(table.snapshots(), commitId);
  }

  private static boolean includes(Iterable<Snapshot> snapshots, String commitId) {
    return StreamSupport.stream(snapshots.spliterator(), false)
        .anyMatch(it -> it.summary() != null && commitId.equals(it.summary().get(COMMIT_ID)));
  }

  @Override
  public boolean isUnchanged(File file) throws IOException {
    FileScanTask now = (latest.id() == read.id() ? read : latest).tasks().get(file.name());
    FileScanTask then = read.task(file);
    // If a partition column was widened, the new files' partition values have the old type.
    return now != null
        && deletes(now).equals(deletes(then))
        && table
            .specs()
            .get(then.file().specId())
            .partitionType()
            .equals(then.spec().partitionType());
  }

  /**
   * Identifies the delete files of a task. Equality deletes from after the read don't count, since
   * they apply to the new files too.
   */
  private Set<List<?>> deletes(FileScanTask task) {
    return task.deletes().stream()
        .filter(
            it ->
                it.content() != FileContent.EQUALITY_DELETES
                    || it.dataSequenceNumber() <= read.sequenceNumber())
        .<List<?>>map(it -> Arrays.asList(it.location(), it.contentOffset()))
        .collect(Collectors.toSet());
  }

  @Override
  public Optional<RuntimeException> tryCommit(List<Rewritten> groups, String commitId)
      throws IOException {
    // After a lost reply, Iceberg retries a commit that took effect. That retry must fail, and must
    // not clean up, since the manifests are those of a live snapshot.
    Queue<String> unused = new ConcurrentLinkedQueue<>();
    RewriteFiles rewrite =
        table
            .newRewrite()
            .toBranch(latest.branch())
            .validateFromSnapshot(latest.id())
            .dataSequenceNumber(read.sequenceNumber())
            .set(COMMIT_ID, commitId)
            .validateWith(ancestors -> !includes(ancestors, commitId))
            .deleteWith(unused::add);
    for (Rewritten group : groups) {
      for (File file : group.old()) {
        FileScanTask task = read.task(file);
        rewrite.deleteFile(task.file());
        task.deletes().stream().filter(ContentFileUtil::isDV).forEach(rewrite::deleteFile);
      }
      for (DataFile file : (DataFile[]) group.written()) {
        rewrite.addFile(file);
      }
    }
    try {
      rewrite.commit();
    } catch (ValidationException | CommitFailedException e) {
      return Optional.of(e);
    } catch (RuntimeException e) {
      throw Commit.unknown(e);
    }
    unused.forEach(location -> deleteUnused(table, location));
    return Optional.empty();
  }

  /** A file that no snapshot lists does no harm, so a failure to delete it stops nothing. */
  static void deleteUnused(Table table, String location) {
    try {
      table.io().deleteFile(location);
    } catch (RuntimeException e) {
      Notices.warn("Can't delete the unused file " + location + ": " + e.getMessage());
    }
  }
}
