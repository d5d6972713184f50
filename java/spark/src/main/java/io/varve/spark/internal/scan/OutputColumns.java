package io.varve.spark.internal.scan;

import io.varve.Term;
import io.varve.internal.model.Mode;
import io.varve.internal.model.TermSpec;
import io.varve.internal.scan.PreparedScan;
import io.varve.spark.internal.host.PathCache;
import io.varve.spark.internal.vectors.CBatch;
import io.varve.spark.internal.vectors.ConstantVector;
import io.varve.spark.internal.vectors.InheritedVector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Says where each column of a scan's output comes from: a native term, or a value that the split
 * supplies.
 */
final class OutputColumns {
  private final Pushdown pushdown;
  private final List<Term> terms = new ArrayList<>();
  private final List<DataType> types = new ArrayList<>();
  private final List<BiFunction<CBatch, FileSplit, ColumnVector>> columns = new ArrayList<>();

  /**
   * {@code supplied} may come from any split, since all of a scan's splits supply the same columns.
   */
  OutputColumns(StructType schema, Pushdown pushdown, Map<String, FileSplit.Supplied> supplied) {
    this.pushdown = pushdown;
    for (StructField field : schema.fields()) {
      columns.add(column(field, supplied.get(field.name())));
    }
  }

  /** Selects what a column needs, and returns how to make its vector. */
  private BiFunction<CBatch, FileSplit, ColumnVector> column(
      StructField field, FileSplit.Supplied supplied) {
    if (supplied instanceof FileSplit.Constant) {
      return (read, split) ->
          new ConstantVector(
              field.dataType(), ((FileSplit.Constant) split.supplied().get(field.name())).value());
    }
    if (supplied instanceof FileSplit.Reference) {
      int positions = select(Term.rowPosition(), DataTypes.LongType);
      return (read, split) -> {
        FileSplit.Reference own = (FileSplit.Reference) split.supplied().get(field.name());
        return RowReference.column(own.file(), own.split(), read.column(positions));
      };
    }
    int index =
        select(
            supplied instanceof FileSplit.Position
                ? Term.rowPosition()
                : pushdown.term(field.name()),
            field.dataType());
    if (supplied instanceof FileSplit.Inherited inherited) {
      int positions =
          inherited.plusPosition() ? select(Term.rowPosition(), DataTypes.LongType) : -1;
      return (read, split) -> {
        Long base = ((FileSplit.Inherited) split.supplied().get(field.name())).base();
        return base == null
            ? new ConstantVector(field.dataType(), null)
            : new InheritedVector(
                read.column(index), base, positions < 0 ? null : read.column(positions));
      };
    }
    return (read, split) -> read.column(index);
  }

  private int select(Term term, DataType type) {
    terms.add(forSpark(term, type).as("c" + terms.size()));
    types.add(type);
    return terms.size() - 1;
  }

  /** Spark gets the strings of a path as a dictionary, also those inside its lists. */
  static Term forSpark(Term term, DataType type) {
    TermSpec spec = term.spec();
    boolean ofList = spec.aggregate() != null && spec.aggregate().member() != null;
    boolean hasText =
        spec.path() != null
            && spec.mode() != Mode.FAILURES
            && (ofList || type instanceof StringType || NativeTypes.of(type).isEmpty());
    return hasText ? term.dictionaryEncoded() : term;
  }

  /** Prepares the native scan that returns these columns. The caller closes it. */
  PreparedScan prepare(boolean pruning) {
    return new PreparedScan(
        pushdown.request(pruning).withSelect(terms),
        pushdown.hints(),
        pushdown.lateMaterialization().needsRowFilter() ? new SparkRowFilter(pushdown) : null,
        PathCache.use());
  }

  /** Returns Spark's type for each selected term. */
  List<DataType> types() {
    return types;
  }

  /**
   * Builds the batch for one split. Its vectors show whichever rows {@code read} holds at the time.
   */
  ColumnarBatch batch(CBatch read, FileSplit split) {
    return new ColumnarBatch(
        columns.stream().map(column -> column.apply(read, split)).toArray(ColumnVector[]::new));
  }
}
