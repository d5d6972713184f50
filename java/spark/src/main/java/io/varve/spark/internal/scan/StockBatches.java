package io.varve.spark.internal.scan;

import io.varve.Filter;
import io.varve.Term;
import io.varve.internal.model.PartialAggregate;
import io.varve.spark.internal.host.Scala;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.execution.RowToColumnConverter;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** What a native scan would return, made from a stock reader's rows with no native code. */
final class StockBatches implements ScanReader.Batches {
  private static final int BATCH_ROWS = 4096;
  private static final long BATCH_BYTES = 16 << 20;

  /** A stock reader's rows, which have this schema. */
  record Input(Iterator<InternalRow> iterator, StructType schema, Closeable reader) {}

  private final Input rows;
  private final BasePredicate passes;
  private final UnsafeProjection project;
  // Null unless each element of a list is a row.
  private final Expression list;
  private final JoinedRow joined = new JoinedRow();
  private final RowToColumnConverter converter;
  private final OnHeapColumnVector[] vectors;
  private final ColumnarBatch batch;

  /** {@code filter} may be null. */
  StockBatches(Input rows, StructType schema, Pushdown pushdown, Filter filter) {
    StockExpressions expressions = new StockExpressions(rows.schema(), pushdown.zone());
    this.rows = rows;
    this.passes = Predicate.create(filter == null ? Literal.TrueLiteral() : expressions.of(filter));
    List<Expression> columns = new ArrayList<>();
    Expression exploded = null;
    for (StructField field : schema.fields()) {
      Term term = pushdown.term(field.name());
      Expression value =
          expressions.of(
              term, pushdown.aggregatedTypes().getOrDefault(field.name(), field.dataType()));
      PartialAggregate partial = term.spec().aggregate();
      if (partial != null && partial.member() != null) {
        exploded = value;
        StructField member = element(value).fields()[partial.member()];
        value =
            new BoundReference(rows.schema().size() + partial.member(), member.dataType(), true);
      }
      columns.add(
          partial == null
              ? value
              : StockExpressions.ofOneRow(partial.kind(), value, field.dataType()));
    }
    this.list = exploded;
    this.project = UnsafeProjection.create(Scala.seq(columns));
    this.converter = new RowToColumnConverter(schema.asNullable());
    this.vectors = OnHeapColumnVector.allocateColumns(BATCH_ROWS, schema);
    this.batch = new ColumnarBatch(vectors);
  }

  private static StructType element(Expression lists) {
    return (StructType) ((ArrayType) lists.dataType()).elementType();
  }

  @Override
  public boolean next() {
    Stream.of(vectors).forEach(OnHeapColumnVector::reset);
    int count = 0;
    long bytes = 0;
    while (count < BATCH_ROWS && bytes < BATCH_BYTES && rows.iterator().hasNext()) {
      InternalRow row = rows.iterator().next();
      if (!passes.eval(row)) {
        continue;
      }
      ArrayData elements = list == null ? null : (ArrayData) list.eval(row);
      int times = list == null ? 1 : elements == null ? 0 : elements.numElements();
      for (int i = 0; i < times; i++) {
        UnsafeRow projected =
            project.apply(
                list == null
                    ? row
                    : joined.apply(row, elements.getStruct(i, element(list).size())));
        converter.convert(projected, vectors);
        bytes += projected.getSizeInBytes();
        count++;
      }
    }
    batch.setNumRows(count);
    return count > 0;
  }

  @Override
  public ColumnarBatch get() {
    return batch;
  }

  @Override
  public void close() throws IOException {
    rows.reader().close();
  }
}
