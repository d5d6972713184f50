package io.varve.spark.internal.scan;

import io.varve.Filter;
import io.varve.Term;
import io.varve.spark.internal.host.Scala;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** The sort keys of the best rows that a task has seen. */
final class TopRows {
  /** A row's place in the batch that it came in. */
  private record Entry(UnsafeRow key, long batch, int index) {}

  private final List<SortOrder> order;
  private final int limit;
  private final UnsafeProjection keyOf;
  private final Comparator<InternalRow> ordering;
  private final PriorityQueue<Entry> worstFirst;
  private long batch;

  TopRows(List<SortOrder> order, int limit) {
    this.order = order;
    this.limit = limit;
    this.keyOf = UnsafeProjection.create(Scala.seq(order.stream().map(SortOrder::child).toList()));
    keyOf.initialize(0);
    List<SortOrder> ofKeys =
        IntStream.range(0, order.size())
            .mapToObj(
                i ->
                    LateMaterialization.sortBy(
                        new BoundReference(i, order.get(i).dataType(), true), order.get(i)))
            .toList();
    this.ordering = RowOrdering.create(Scala.seq(ofKeys), Scala.seq(List.of()));
    this.worstFirst = new PriorityQueue<>((a, b) -> ordering.compare(b.key, a.key));
  }

  /**
   * Adds a row. If that pushes a row of the same batch out of the best, its bit in {@code kept} is
   * cleared.
   */
  void offer(InternalRow row, int index, BitSet kept) {
    UnsafeRow key = keyOf.apply(row);
    if (worstFirst.size() == limit) {
      if (ordering.compare(key, worstFirst.element().key) >= 0) {
        kept.clear(index);
        return;
      }
      Entry beaten = worstFirst.remove();
      if (beaten.batch == batch) {
        kept.clear(beaten.index);
      }
    }
    worstFirst.add(new Entry(key.copy(), batch, index));
  }

  void endBatch() {
    batch++;
  }

  boolean isBeaten(InternalRow row) {
    return worstFirst.size() == limit
        && ordering.compare(keyOf.apply(row), worstFirst.element().key) > 0;
  }

  /**
   * Returns a test that the first sort key of any better row passes, or null while too few rows
   * have been seen.
   */
  Filter bound(Term firstKey) {
    SortOrder first = order.get(0);
    if (worstFirst.size() < limit) {
      return null;
    }
    return NativeTypes.literal(worstFirst.element().key.get(0, first.dataType()), first.dataType())
        .map(
            worst ->
                first.isAscending()
                    ? Filter.atMost(firstKey, worst)
                    : Filter.atLeast(firstKey, worst))
        .map(
            test ->
                first.nullOrdering() == NullsFirst$.MODULE$
                    ? test.or(Filter.isNull(firstKey))
                    : test)
        .orElse(null);
  }
}
