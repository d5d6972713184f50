package io.varve.spark.internal.formats.iceberg;

import io.varve.WrittenFile;
import io.varve.iceberg.internal.format.WriteProperties;
import io.varve.iceberg.internal.types.IcebergColumns;
import io.varve.iceberg.internal.write.Partitioner;
import io.varve.iceberg.internal.write.RollingFiles;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.batch.ValueWriter;
import io.varve.internal.model.Column;
import io.varve.internal.model.ColumnType;
import io.varve.internal.model.Input;
import io.varve.internal.write.Copied;
import io.varve.internal.write.HostParser;
import io.varve.internal.write.References;
import io.varve.internal.write.WriteSpec;
import io.varve.spark.internal.spi.TableWrite;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.arrow.vector.FieldVector;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.encryption.PlaintextEncryptionManager;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.OutputMetrics;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.execution.streaming.sources.MicroBatchWriterFactory;
import org.apache.spark.sql.types.StructType;

/** Makes the data files of an Iceberg write, with the names, sizes and order that Iceberg would. */
record IcebergWrite() implements TableWrite {
  /** Returns nothing unless native code can write every file. */
  static Optional<TableWrite> of(Object write) {
    return IcebergMembers.target(write)
        .filter(
            target ->
                target.format() == FileFormat.PARQUET
                    && target.table().encryption() instanceof PlaintextEncryptionManager
                    && properties(target).canWrite(target.schema()))
        .map(unused -> new IcebergWrite());
  }

  private static WriteProperties properties(IcebergMembers.Target target) {
    Map<String, String> all = new HashMap<>(target.table().properties());
    all.putAll(target.properties());
    return new WriteProperties(all);
  }

  @Override
  public Opener opener(DataWriterFactory stock) {
    return stock instanceof MicroBatchWriterFactory stream
        ? new OfTasks(IcebergMembers.factoryIn(stream), IcebergMembers.epochOf(stream))
        : new OfTasks(stock, 0);
  }

  private record OfTasks(Serializable stock, long epoch) implements Opener {
    @Override
    public TaskFiles open(int partitionId, long taskId, Set<Integer> json, HostParser parser) {
      IcebergMembers.Writers writers = IcebergMembers.writers(stock);
      IcebergMembers.Target target = writers.target();
      WriteSpec spec = new WriteSpec();
      // Iceberg stores an unshredded Variant without looking into it.
      spec.trustVariants = true;
      json.forEach(
          field -> spec.inputs.put(target.schema().columns().get(field).name(), Input.JSON));
      spec.parseWith(parser);
      OutputFileFactory names =
          OutputFileFactory.builderFor(target.table(), partitionId, taskId)
              .format(FileFormat.PARQUET)
              .operationId(writers.queryId() + "-" + epoch)
              .build();
      properties(target).toSpec(target.schema(), spec);
      spec.columns = spec.columns.stream().map(it -> asInTable(it, target.table())).toList();
      return new Files(writers, spec, names);
    }

    /**
     * Iceberg makes a column required in a file if the query never gives a null. A Variant stays
     * optional, since pages can be copied only between files that agree on that.
     */
    private static Column asInTable(Column column, Table table) {
      NestedField field = table.schema().findField(column.id());
      return column.type() == ColumnType.Plain.VARIANT && field != null && field.isOptional()
          ? column.asNullable()
          : column;
    }
  }

  private static final class Files implements TaskFiles {
    private final Schema schema;
    private final StructType rowType;
    private final Function<InternalRow, InternalRow> lineage;
    private final JoinedRow joined = new JoinedRow();
    private final Partitioner partitioner;
    private final RollingFiles files;

    Files(IcebergMembers.Writers writers, WriteSpec spec, OutputFileFactory names) {
      Table table = writers.target().table();
      PartitionSpec partitioning = table.specs().get(writers.specId());
      this.schema = writers.target().schema();
      this.rowType = writers.rowType();
      this.lineage = IcebergMembers.lineageOfMetadata(schema);
      this.partitioner = new Partitioner(schema, partitioning);
      this.files =
          new RollingFiles(
              table,
              schema,
              partitioning,
              spec,
              new RollingFiles.Plan(
                  names,
                  writers.targetBytes(),
                  table.sortOrders().get(writers.sortOrderId()),
                  writers.fansOut()));
    }

    @Override
    public List<Column> columns() {
      return IcebergColumns.forRead(schema);
    }

    @Override
    public StructType rowType() {
      return rowType;
    }

    @Override
    public ValueWriter writer(int field, FieldVector vector) {
      return IcebergRows.writer(
          schema.columns().get(field).type(), rowType.fields()[field].dataType(), vector);
    }

    @Override
    public InternalRow withMetadata(InternalRow metadata, InternalRow row) {
      InternalRow stored = lineage.apply(metadata);
      return stored == null ? row : joined.apply(row, stored);
    }

    @Override
    public void write(NativeBatch batch, References references) throws IOException {
      for (Partitioner.Part part : partitioner.split(batch)) {
        references.write(batch, part.rows(), files.of(part.partition()));
      }
    }

    @Override
    public int openFiles() {
      return files.openFiles();
    }

    @Override
    public WriterCommitMessage commit() throws IOException {
      files.finish();
      List<DataFile> written = files.dataFiles();
      OutputMetrics output = TaskContext.get().taskMetrics().outputMetrics();
      output.setBytesWritten(written.stream().mapToLong(DataFile::fileSizeInBytes).sum());
      output.setRecordsWritten(written.stream().mapToLong(DataFile::recordCount).sum());
      return IcebergMembers.commitMessage(written);
    }

    @Override
    public List<WrittenFile> writtenFiles() {
      return files.writtenFiles();
    }

    @Override
    public Copied copied() {
      return files.copied();
    }

    @Override
    public void abort() throws IOException {
      files.delete();
    }
  }
}
