package io.varve.spark.internal.write;

import io.varve.internal.batch.NativeBatch;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.batch.ValueWriter;
import io.varve.internal.batch.ValueWriters;
import io.varve.internal.host.Activity;
import io.varve.internal.model.Column;
import io.varve.internal.model.ColumnType;
import io.varve.internal.write.ReferencedFile;
import io.varve.internal.write.References;
import io.varve.spark.internal.host.TaskMemory;
import io.varve.spark.internal.scan.ReferableFiles;
import io.varve.spark.internal.scan.RowReference;
import io.varve.spark.internal.spi.BatchTarget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;
import scala.Function2;

/** Collects the rows of a write in Arrow batches, and passes each to the table. */
public final class RowBatcher implements AutoCloseable {
  /**
   * The size of a batch for each open file. It hides the cost of a call, and fits a CPU's cache.
   */
  private static final long BYTES_PER_FILE = 1 << 20;

  /**
   * Rows with references are collected up to this size, since the writer can keep a row group as it
   * is only if it gets all its rows at once.
   */
  private static final long MAX_BYTES = 24 << 20;

  private final BatchTarget target;
  private final WriteInput input;
  private final RowBuffer buffer;
  private final References references;
  private final int[] referenced;
  // The real values that the row being added has in those columns, by the field's position.
  private final VariantVal[] values;
  private long fileKey;
  private ReferencedFile file;
  private long batchBytes = BYTES_PER_FILE;
  private long rows;

  public RowBatcher(BatchTarget target, WriteInput input) {
    this.target = target;
    this.input = input;
    this.referenced = input.referenced().keySet().stream().mapToInt(it -> it).sorted().toArray();
    List<Column> columns = new ArrayList<>(target.columns());
    this.values = new VariantVal[columns.size()];
    this.references =
        new References(
            IntStream.of(referenced).mapToObj(field -> columns.get(field).name()).toList(),
            IntStream.of(referenced).mapToObj(input.referenced()::get).toList());
    // A text is binary, since it may not be valid UTF-8.
    for (int field : input.json()) {
      columns.set(field, Column.of(columns.get(field).name(), null, ColumnType.Plain.BINARY, true));
    }
    ValueWriters.Getter[] getters = new ValueWriters.Getter[columns.size()];
    Arrays.setAll(getters, this::getter);
    this.buffer =
        new RowBuffer(
            columns,
            vector ->
                ValueWriters.struct(
                    vector, (row, field) -> getters[field].get(row, field), this::writer));
  }

  private ValueWriters.Getter getter(int field) {
    if (input.referenced().containsKey(field)) {
      return (row, unused) -> values[field];
    }
    DataType type =
        input.json().contains(field)
            ? DataTypes.StringType
            : target.rowType().fields()[field].dataType();
    Function2<SpecializedGetters, Object, Object> accessor = InternalRow.getAccessor(type, true);
    return (row, unused) -> accessor.apply((SpecializedGetters) row, field);
  }

  private ValueWriter writer(int field, FieldVector vector) {
    if (!input.json().contains(field)) {
      return target.writer(field, vector);
    }
    return (index, value) -> {
      UTF8String text = (UTF8String) value;
      ArrowBytes.set(
          (BaseVariableWidthVector) vector,
          index,
          text.getBaseObject(),
          text.getBaseOffset(),
          text.numBytes());
      return Integer.BYTES + (long) text.numBytes();
    };
  }

  public void add(InternalRow row) throws IOException {
    RowReference reference = null;
    int mask = 0;
    for (int i = 0; i < referenced.length; i++) {
      VariantVal value = row.isNullAt(referenced[i]) ? null : row.getVariant(referenced[i]);
      RowReference own = RowReference.in(value);
      values[referenced[i]] = own == null ? value : null;
      reference = own == null ? reference : own;
      mask |= own == null ? 0 : 1 << i;
    }
    if (reference != null) {
      if (file == null || reference.file() != fileKey) {
        fileKey = reference.file();
        file = ScannedFiles.open(input.files(), fileKey, (at, size) -> opener().open(at, size));
      }
      if (!references.accepts(file, reference.position())) {
        flush();
      }
      references.add(buffer.rows(), file, reference.position(), mask);
    }
    buffer.add(row);
    rows++;
    if (buffer.bytes() >= (references.isEmpty() ? batchBytes : MAX_BYTES)) {
      flush();
    }
  }

  private ReferableFiles.Opener opener() {
    return input.files().opener().get();
  }

  public long rows() {
    return rows;
  }

  public void flush() throws IOException {
    if (buffer.rows() == 0) {
      return;
    }
    // Hadoop's local file system can swallow the interrupt that cancels a task.
    TaskContext.get().killTaskIfInterrupted();
    try (NativeBatch batch = NativeBatch.of(buffer.batch(), null)) {
      target.write(batch, references);
      TaskMemory.sample();
    }
    Activity.TEXTS_PARSED_IN_WRITER.add((long) buffer.rows() * input.json().size());
    batchBytes = Math.min(MAX_BYTES, BYTES_PER_FILE * Math.max(1, target.openFiles()));
    references.clear();
    if (buffer.bytes() > 2 * batchBytes) {
      buffer.shrink();
    } else {
      buffer.reset();
    }
  }

  @Override
  public void close() {
    buffer.close();
  }
}
