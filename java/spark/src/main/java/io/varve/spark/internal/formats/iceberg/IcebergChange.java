package io.varve.spark.internal.formats.iceberg;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.AddedRowsScanTask;
import org.apache.iceberg.ChangelogScanTask;
import org.apache.iceberg.ContentScanTask;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.DeletedDataFileScanTask;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.ScanTask;
import org.apache.iceberg.expressions.Expression;
import org.apache.spark.unsafe.types.UTF8String;

/** A file, or a split of one, whose rows a snapshot added or removed, as an ordinary task. */
record IcebergChange(ChangelogScanTask change, ContentScanTask<DataFile> content)
    implements FileScanTask {
  /** Stock refuses a changelog that has delete files. */
  static boolean isWholeFile(ScanTask task) {
    return (task instanceof AddedRowsScanTask added && added.deletes().isEmpty())
        || (task instanceof DeletedDataFileScanTask removed && removed.existingDeletes().isEmpty());
  }

  static FileScanTask of(ScanTask task) {
    return new IcebergChange(
        (ChangelogScanTask) task,
        task instanceof AddedRowsScanTask added ? added : (DeletedDataFileScanTask) task);
  }

  /** The changelog's own columns, by id. */
  Map<Integer, Object> constants() {
    return Map.of(
        MetadataColumns.CHANGE_TYPE.fieldId(), UTF8String.fromString(change.operation().name()),
        MetadataColumns.CHANGE_ORDINAL.fieldId(), change.changeOrdinal(),
        MetadataColumns.COMMIT_SNAPSHOT_ID.fieldId(), change.commitSnapshotId());
  }

  @Override
  public DataFile file() {
    return content.file();
  }

  @Override
  public List<DeleteFile> deletes() {
    return List.of();
  }

  @Override
  public PartitionSpec spec() {
    return content.spec();
  }

  @Override
  public long start() {
    return content.start();
  }

  @Override
  public long length() {
    return content.length();
  }

  @Override
  public Expression residual() {
    return content.residual();
  }

  @Override
  public Iterable<FileScanTask> split(long size) {
    return List.of(this);
  }
}
