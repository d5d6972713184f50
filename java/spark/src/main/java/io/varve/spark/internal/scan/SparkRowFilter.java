package io.varve.spark.internal.scan;

import io.varve.Filter;
import io.varve.Term;
import io.varve.internal.host.InternalErrorException;
import io.varve.internal.scan.RowFilter;
import io.varve.spark.internal.vectors.LentBatch;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Evaluates a {@link LateMaterialization}'s expressions with Spark's own code, for one task. */
final class SparkRowFilter implements RowFilter {
  /**
   * Spark tests again what is kept, so a test that drops few rows is skipped for so many batches.
   */
  private static final int BATCHES_TO_REST = 15;

  private static final int ROWS_TO_TELL = 256;

  private final Pushdown pushdown;
  private final LateMaterialization plan;
  private final LentBatch batch;
  private final Optional<TopRows> top;

  // These two are made for the first batch, which most tasks of a narrow query never have.
  private BasePredicate passes;
  private Function<InternalRow, InternalRow> readable;

  private int passed;
  private int resting;
  private boolean gaveUp;

  SparkRowFilter(Pushdown pushdown) {
    this.pushdown = pushdown;
    this.plan = pushdown.lateMaterialization();
    this.batch =
        new LentBatch(Stream.of(plan.inputs().fields()).map(StructField::dataType).toList());
    this.top =
        plan.order().isEmpty()
            ? Optional.empty()
            : Optional.of(new TopRows(plan.order(), plan.limit()));
  }

  @Override
  public List<Term> terms() {
    return Stream.of(plan.inputs().fields())
        .map(field -> OutputColumns.forSpark(pushdown.term(field.name()), field.dataType()).as("c"))
        .toList();
  }

  @Override
  public Term bounded() {
    return top.isEmpty() && plan.limit() > 0 ? Term.rowPosition() : plan.firstKey();
  }

  @Override
  public Filter bound() {
    if (gaveUp) {
      return null;
    }
    return top.isPresent()
        ? top.get().bound(bounded())
        : hasEnough() ? Filter.in(bounded(), List.of()) : null;
  }

  private boolean hasEnough() {
    return top.isEmpty() && plan.limit() > 0 && passed >= plan.limit();
  }

  @Override
  public long[] keep(long arrayAddress, long schemaAddress, boolean again) {
    if (gaveUp || (again && top.isEmpty()) || resting-- > 0) {
      return null;
    }
    try {
      ColumnarBatch rows = batch.at(arrayAddress, schemaAddress);
      BitSet kept = again ? stillBest(rows) : choose(rows);
      boolean dropsFew =
          plan.limit() == 0
              && rows.numRows() >= ROWS_TO_TELL
              && kept.cardinality() > rows.numRows() / 2;
      resting = dropsFew ? BATCHES_TO_REST : 0;
      return Arrays.copyOf(kept.toLongArray(), (rows.numRows() + Long.SIZE - 1) / Long.SIZE);
    } catch (InternalErrorException ours) {
      throw ours;
    } catch (Exception raised) {
      // Spark's operators raise it again, if they get to that row and that expression.
      gaveUp = true;
      return null;
    }
  }

  private BitSet choose(ColumnarBatch rows) {
    if (passes == null) {
      passes =
          Predicate.create(Objects.requireNonNullElse(plan.condition(), Literal.TrueLiteral()));
      passes.initialize(0);
      // A lambda reads a struct in a batch without asking whether its field is null.
      boolean isFlat =
          Stream.of(plan.inputs().fields())
              .allMatch(field -> NativeTypes.of(field.dataType()).isPresent());
      readable =
          isFlat ? Function.identity() : UnsafeProjection.create(plan.inputs().asNullable())::apply;
    }
    BitSet kept = new BitSet(rows.numRows());
    for (int index = 0; index < rows.numRows() && !hasEnough(); index++) {
      InternalRow row = readable.apply(rows.getRow(index));
      if (passes.eval(row)) {
        passed++;
        kept.set(index);
        if (top.isPresent()) {
          top.get().offer(row, index, kept);
        }
      }
    }
    top.ifPresent(TopRows::endBatch);
    return kept;
  }

  private BitSet stillBest(ColumnarBatch rows) {
    BitSet kept = new BitSet(rows.numRows());
    for (int index = 0; index < rows.numRows(); index++) {
      kept.set(index, !top.orElseThrow().isBeaten(readable.apply(rows.getRow(index))));
    }
    return kept;
  }
}
