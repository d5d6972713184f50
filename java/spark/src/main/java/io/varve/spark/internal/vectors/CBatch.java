package io.varve.spark.internal.vectors;

import io.varve.internal.scan.BatchStream;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongFunction;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.ArrowSchema;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.Platform;

/** Owns the batch that a stream last exported through the Arrow C Data interface. */
public final class CBatch implements Closeable {
  private final BatchStream stream;
  private final ArrowVector[] columns;
  private final String formats;
  private final long array;

  /** {@code types} are what Spark reads the stream's columns as. */
  public CBatch(BatchStream stream, List<DataType> types) throws IOException {
    this.stream = stream;
    this.columns = new ArrowVector[types.size()];
    this.formats =
        withSchema(
            schema -> {
              Arrays.setAll(
                  columns, i -> ArrowVector.of(CStructs.schemaChild(schema, i), types.get(i)));
              return CStructs.formats(schema);
            });
    this.array = CStructs.allocate();
  }

  private String withSchema(LongFunction<String> read) throws IOException {
    long schema = CStructs.allocate();
    try {
      stream.exportSchema(schema);
      return read.apply(schema);
    } finally {
      ArrowSchema.wrap(schema).release();
      Platform.freeMemory(schema);
    }
  }

  public ColumnVector column(int index) {
    return columns[index];
  }

  /** Frees the last batch and takes the next. Returns its rows, or 0 at the end. */
  public int next() throws IOException {
    ArrowArray.wrap(array).release();
    return stream.exportNext(array, Long.MAX_VALUE);
  }

  /** Checks that a stream that has moved to another file has the schema that it started with. */
  public void checkSchema() throws IOException {
    CStructs.check(formats.equals(withSchema(CStructs::formats)), "has another file's schema");
  }

  /** Checks the batch that was taken against the schema, and points the vectors at it. */
  public void bind(int rows) {
    ArrowVector.bindAll(columns, array, rows);
  }

  /** Frees the native structs, so it must be called only once. */
  @Override
  public void close() {
    ArrowArray.wrap(array).release();
    Platform.freeMemory(array);
  }
}
