package io.varve.iceberg.internal.write;

import io.varve.WrittenFile;
import io.varve.iceberg.internal.format.FileMetrics;
import io.varve.iceberg.internal.format.NativeFile;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.host.Closing;
import io.varve.internal.write.Copied;
import io.varve.internal.write.Copy;
import io.varve.internal.write.References;
import io.varve.internal.write.WriteSpec;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.util.PropertyUtil;

/**
 * The data files of one write. Each partition has one open file, which is ended when it reaches the
 * table's target size.
 */
public final class RollingFiles {
  /**
   * The minimum number of rows between two checks of a file's size, as in Iceberg's own writers.
   */
  private static final int MIN_STEP_ROWS = 1000;

  /** How many finished files may still be uploading while the next ones are encoded. */
  private static final int MAX_UPLOADS = 4;

  /**
   * What an engine decides about a write's files.
   *
   * @param order the order that the rows are known to be in, or null
   * @param fansOut whether partitions may come in any order. If not, only one file is kept open
   */
  public record Plan(OutputFileFactory names, long targetBytes, SortOrder order, boolean fansOut) {
    public static Plan of(Table table) {
      return new Plan(
          OutputFileFactory.builderFor(table, 0, 0).format(FileFormat.PARQUET).build(),
          PropertyUtil.propertyAsLong(
              table.properties(),
              TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
              TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT),
          null,
          true);
    }
  }

  private static final class OpenFile {
    final String location;
    final PartitionKey partition;
    final NativeFile output;
    long rows;

    OpenFile(String location, PartitionKey partition, NativeFile output) {
      this.location = location;
      this.partition = partition;
      this.output = output;
    }
  }

  private final FileIO io;
  private final Schema schema;
  private final PartitionSpec partitioning;
  private final WriteSpec spec;
  private final MetricsConfig metrics;
  private final Plan plan;
  private final Map<List<Object>, OpenFile> open = new LinkedHashMap<>();
  private final Queue<NativeFile> uploading = new ArrayDeque<>();
  private final List<DataFile> dataFiles = new ArrayList<>();
  private final List<WrittenFile> writtenFiles = new ArrayList<>();
  private final Set<String> created = new LinkedHashSet<>();
  private Copied copied = Copied.NOTHING;

  public RollingFiles(Table table, Schema schema, PartitionSpec partitioning, WriteSpec spec) {
    this(table, schema, partitioning, spec, Plan.of(table));
  }

  public RollingFiles(
      Table table, Schema schema, PartitionSpec partitioning, WriteSpec spec, Plan plan) {
    this.io = table.io();
    this.schema = schema;
    this.partitioning = partitioning;
    this.spec = spec;
    this.metrics = MetricsConfig.forTable(table);
    this.plan = plan;
  }

  public References.Target of(List<Object> partition) {
    return new References.Target() {
      @Override
      public void write(NativeBatch batch, int[] rows) throws IOException {
        RollingFiles.this.write(partition, batch, rows);
      }

      @Override
      public int copy(Copy rows) throws IOException {
        OpenFile file = fileOf(partition);
        Copied step = file.output.copy(rows, plan.targetBytes - file.output.estimatedLength());
        copied = copied.plus(step);
        file.rows += step.rows();
        rollIfFull(partition, file);
        return (int) step.rows();
      }
    };
  }

  /** Writes the given rows of a batch, or all of them for null. */
  public void write(List<Object> partition, NativeBatch batch, int[] rows) throws IOException {
    int total = rows == null ? batch.rows() : rows.length;
    int start = 0;
    while (start < total) {
      OpenFile file = fileOf(partition);
      int end = start + (int) Math.min(total - start, stepRows(file));
      file.output.write(batch, end - start == total ? rows : slice(rows, start, end));
      file.rows += end - start;
      start = end;
      rollIfFull(partition, file);
    }
  }

  private OpenFile fileOf(List<Object> partition) throws IOException {
    if (!plan.fansOut && !open.containsKey(partition)) {
      completeAll();
    }
    return open.computeIfAbsent(partition, this::newFile);
  }

  private void rollIfFull(List<Object> partition, OpenFile file) throws IOException {
    if (file.rows > 0 && file.output.estimatedLength() >= plan.targetBytes) {
      complete(file);
      open.remove(partition);
    }
  }

  /** Estimates how many more rows fit in the file, so that a large batch doesn't overfill it. */
  private long stepRows(OpenFile file) {
    long length = file.output.estimatedLength();
    double room = length == 0 ? 0 : (double) (plan.targetBytes - length) / length * file.rows;
    return Math.max(MIN_STEP_ROWS, (long) room);
  }

  private static int[] slice(int[] rows, int start, int end) {
    return rows == null
        ? IntStream.range(start, end).toArray()
        : Arrays.copyOfRange(rows, start, end);
  }

  private OpenFile newFile(List<Object> values) {
    PartitionKey partition = new PartitionKey(partitioning, schema);
    for (int position = 0; position < values.size(); position++) {
      partition.set(position, values.get(position));
    }
    OutputFile file =
        (partitioning.isUnpartitioned()
                ? plan.names.newOutputFile()
                : plan.names.newOutputFile(partitioning, partition))
            .encryptingOutputFile();
    NativeFile output =
        new NativeFile(
            spec,
            file,
            () -> {
              created.add(file.location());
              // The name is unique, and create() would cost a request to check that.
              return file.createOrOverwrite();
            });
    return new OpenFile(file.location(), partition, output);
  }

  private void complete(OpenFile file) throws IOException {
    WrittenFile written = file.output.finish();
    uploading.add(file.output);
    awaitUploads(MAX_UPLOADS);
    dataFiles.add(
        DataFiles.builder(partitioning)
            .withPath(file.location)
            .withFormat(FileFormat.PARQUET)
            .withPartition(file.partition)
            .withFileSizeInBytes(written.length())
            .withMetrics(FileMetrics.of(written, schema, metrics))
            .withSplitOffsets(written.splitOffsets())
            .withSortOrder(plan.order)
            .build());
    writtenFiles.add(written);
  }

  public void finish() throws IOException {
    completeAll();
    awaitUploads(0);
  }

  private void completeAll() throws IOException {
    for (OpenFile file : open.values()) {
      complete(file);
    }
    open.clear();
  }

  private void awaitUploads(int left) throws IOException {
    while (uploading.size() > left) {
      uploading.remove().close();
    }
  }

  public int openFiles() {
    return open.size();
  }

  public Copied copied() {
    return copied;
  }

  public List<DataFile> dataFiles() {
    return List.copyOf(dataFiles);
  }

  public List<WrittenFile> writtenFiles() {
    return List.copyOf(writtenFiles);
  }

  /**
   * Deletes every file that was created. It tries them all before it reports a failure, and a
   * second call retries those that are left.
   */
  public void delete() throws IOException {
    IOException failure = new IOException("Can't delete every file of an aborted write");
    open.values().forEach(file -> Closing.after(failure, file.output));
    open.clear();
    uploading.forEach(file -> Closing.after(failure, file));
    uploading.clear();
    dataFiles.clear();
    writtenFiles.clear();
    for (String location : List.copyOf(created)) {
      try {
        io.deleteFile(location);
        created.remove(location);
      } catch (NotFoundException neverCreated) {
        created.remove(location);
      } catch (RuntimeException e) {
        failure.addSuppressed(e);
      }
    }
    // A failure to close a stream doesn't matter once its file is deleted.
    if (!created.isEmpty()) {
      throw failure;
    }
  }
}
