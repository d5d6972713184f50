package io.varve.spark.internal.formats.paimon;

import io.varve.WrittenFile;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.batch.ValueWriter;
import io.varve.internal.batch.ValueWriters;
import io.varve.internal.host.Unchecked;
import io.varve.internal.model.Column;
import io.varve.internal.model.ColumnType;
import io.varve.internal.write.Copied;
import io.varve.internal.write.HostParser;
import io.varve.internal.write.References;
import io.varve.paimon.internal.types.PaimonColumns;
import io.varve.paimon.internal.types.PaimonRows;
import io.varve.paimon.internal.write.BundleWriter;
import io.varve.spark.internal.spi.TableWrite;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.spark.SparkInternalRowWrapper;
import org.apache.paimon.spark.SparkRow;
import org.apache.paimon.spark.SparkTypeUtils;
import org.apache.paimon.spark.write.PaimonV2DataWriter;
import org.apache.paimon.spark.write.PaimonV2Write;
import org.apache.paimon.spark.write.abstractInnerTableDataWrite;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.RowKind;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.IntArrayList;
import org.apache.paimon.utils.InternalRowUtils;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericRow;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.VariantVal;
import scala.Function1;

/**
 * Gives batches to the writer that Paimon opens for a task. Paimon's writer still names, rolls and
 * describes the files, and makes the commit message.
 */
record PaimonWrite(TableSchema schema) implements TableWrite {
  /** Returns nothing unless Paimon's writer would pass batches on as they are. */
  static Optional<TableWrite> of(Object write) {
    if (write instanceof PaimonFunction function) {
      return Optional.of(new PaimonWrite(function.writer().table().schema()));
    } else if (!(write instanceof PaimonV2Write own)) {
      return Optional.empty();
    } else {
      FileStoreTable table = own.table();
      // If the query's columns differ from the table's, the write may change the table's schema as
      // it starts.
      boolean hasSameColumns =
          DataType.equalsIgnoreNullability(
              CharVarcharUtils.replaceCharVarcharWithString(PaimonMembers.dataSchema(own)),
              CharVarcharUtils.replaceCharVarcharWithString(
                  SparkTypeUtils.fromPaimonRowType(table.rowType())));
      return hasSameColumns
              && !table.coreOptions().rowTrackingEnabled()
              && BundleWriter.suits(table)
          ? Optional.of(new PaimonWrite(table.schema()))
          : Optional.empty();
    }
  }

  @Override
  public Opener opener(DataWriterFactory stock) {
    return new OfTasks(schema, stock);
  }

  private record OfTasks(TableSchema schema, DataWriterFactory stock) implements Opener {
    @Override
    public TaskFiles open(int partitionId, long taskId, Set<Integer> json, HostParser parser) {
      Input input;
      if (stock instanceof PaimonFunction.Writers writers) {
        PaimonFunction function = writers.function().get();
        input =
            new Input(
                function.open(), function.schema(), function.bucketField(), OfTasks::asExternal);
      } else {
        PaimonV2DataWriter own = (PaimonV2DataWriter) stock.createWriter(partitionId, taskId);
        input = new Input(own, own.dataSchema(), -1, OfTasks::asInternal);
      }
      return new Files(
          schema.logicalRowType(),
          input,
          new BundleWriter(schema, input.stock.write(), json, parser));
    }

    /**
     * Converts a value to Paimon's type by way of Spark's external type, as Paimon's write function
     * does. For old dates and invalid text, that gives a different result from converting Spark's
     * internal value.
     */
    private static Function<Object, Object> asExternal(DataField field, StructField given) {
      Function1<Object, Object> convert =
          CatalystTypeConverters.createToScalaConverter(given.dataType());
      Object[] cell = new Object[1];
      SparkRow row =
          SparkRow.fromUriReaderFactory(
              RowType.of(field), new GenericRow(cell), RowKind.INSERT, null);
      return value -> {
        cell[0] = convert.apply(value);
        return InternalRowUtils.get(row, 0, field.type());
      };
    }

    private static Function<Object, Object> asInternal(DataField field, StructField given) {
      Object[] cell = new Object[1];
      SparkInternalRowWrapper row =
          new SparkInternalRowWrapper(new StructType().add(given), 1)
              .replace(new GenericInternalRow(cell));
      return value -> {
        cell[0] = value;
        return InternalRowUtils.get(row, 0, field.type());
      };
    }
  }

  /**
   * Paimon's writer for a task, and the type of the rows that it would be given.
   *
   * @param bucketField the position of the column that has each row's bucket, or -1
   * @param converter returns a function that converts one column's values from Spark's type to
   *     Paimon's, as that writer would
   */
  private record Input(
      abstractInnerTableDataWrite<?> stock,
      StructType type,
      int bucketField,
      BiFunction<DataField, StructField, Function<Object, Object>> converter) {}

  private static final class Files implements TaskFiles {
    private final RowType type;
    private final Input input;
    private final BundleWriter bundles;
    private final int[] required;
    // The buckets of the rows that have been taken, and not yet written.
    private final IntArrayList buckets = new IntArrayList(16);

    Files(RowType type, Input input, BundleWriter bundles) {
      this.type = type;
      this.input = input;
      this.bundles = bundles;
      this.required =
          IntStream.range(0, type.getFieldCount())
              .filter(field -> !type.getTypeAt(field).isNullable())
              .toArray();
    }

    /**
     * Makes every Variant column nullable, because a Variant that is still in another file is a
     * null in the batch.
     */
    @Override
    public List<Column> columns() {
      return PaimonColumns.of(type).stream()
          .map(column -> column.type() == ColumnType.Plain.VARIANT ? column.asNullable() : column)
          .toList();
    }

    @Override
    public StructType rowType() {
      return input.type;
    }

    @Override
    public ValueWriter writer(int position, FieldVector vector) {
      DataField field = type.getFields().get(position);
      return field.type().is(DataTypeRoot.VARIANT)
          ? ValueWriters.variant(
              vector,
              variant -> ((VariantVal) variant).getValue(),
              variant -> ((VariantVal) variant).getMetadata())
          : ValueWriters.converting(
              input.converter.apply(field, input.type.fields()[position]),
              PaimonRows.writer(field.type(), vector));
    }

    /**
     * Notes the row's bucket, and checks that its required columns are not null. Paimon skips that
     * check for a batch, so it is made here, where every row passes.
     */
    @Override
    public InternalRow withMetadata(InternalRow metadata, InternalRow row) {
      for (int field : required) {
        if (row.isNullAt(field)) {
          throw new RuntimeException(
              "Cannot write null to non-null column(" + type.getFieldNames().get(field) + ")");
        }
      }
      if (input.bucketField >= 0) {
        buckets.add(row.getInt(input.bucketField));
      }
      return row;
    }

    @Override
    public void write(NativeBatch batch, References references) throws IOException {
      int[] taken = input.bucketField < 0 ? null : buckets.toArray();
      bundles.write(batch, taken, references);
      if (taken != null) {
        buckets.clear();
        IntStream.of(taken).skip(batch.rows()).forEach(buckets::add);
      }
    }

    @Override
    public int openFiles() {
      return bundles.openFiles();
    }

    @Override
    public WriterCommitMessage commit() {
      return input.stock.commit();
    }

    @Override
    public List<WrittenFile> writtenFiles() {
      return bundles.writtenFiles();
    }

    @Override
    public Copied copied() {
      return bundles.copied();
    }

    /** Paimon deletes the files of a writer that is closed before its commit. */
    @Override
    public void abort() {
      try {
        input.stock.close();
      } catch (Exception e) {
        throw Unchecked.rethrow(e);
      }
    }
  }
}
