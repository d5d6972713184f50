package io.varve.spark.internal.spi;

import io.varve.internal.batch.NativeBatch;
import io.varve.internal.batch.ValueWriter;
import io.varve.internal.model.Column;
import io.varve.internal.write.References;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.spark.sql.types.StructType;

/** A table that takes Spark's rows as Arrow batches. */
public interface BatchTarget {
  /** The columns of a batch, which are in the order of a row's fields. */
  List<Column> columns();

  StructType rowType();

  /** Returns what copies the values of one of a row's fields into its vector. */
  ValueWriter writer(int field, FieldVector vector);

  /** Sends the rows of each partition through {@link References#write}. */
  void write(NativeBatch batch, References references) throws IOException;

  /** The number of files among which the next batch may be divided. */
  int openFiles();
}
