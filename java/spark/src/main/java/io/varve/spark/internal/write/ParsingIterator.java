package io.varve.spark.internal.write;

import io.varve.internal.host.Notices;
import io.varve.internal.host.Unchecked;
import io.varve.spark.internal.host.Hosts;
import io.varve.spark.internal.host.TaskMemory;
import io.varve.spark.internal.host.Tasks;
import java.io.Closeable;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;
import scala.collection.AbstractIterator;
import scala.collection.immutable.Seq;

/**
 * Reads a batch of rows ahead, parses their texts natively, and then gives them one by one, as
 * {@link VarveParseJsonExec} does. Its methods lock, since a task may end while another of its
 * threads still reads.
 */
final class ParsingIterator extends AbstractIterator<InternalRow> implements Closeable {
  /**
   * What to do with an input row.
   *
   * @param duplicateKeys whether each text may have them
   */
  record Plan(Seq<Expression> texts, List<Boolean> duplicateKeys, Seq<Expression> carried)
      implements Serializable {}

  /** Counts the texts that native code parsed, and those that it left to Spark. */
  interface Counter {
    void add(boolean isParsed);
  }

  private static final int BATCH_ROWS = 4096;
  private static final long BATCH_BYTES = 2 << 20;

  private final scala.collection.Iterator<InternalRow> input;
  private final Counter counter;
  private final boolean hasNativeCode;
  private final UnsafeProjection texts;
  private final UnsafeProjection carry;

  private final TextBatch[] batches;
  private final List<InternalRow> carried = new ArrayList<>();
  private final GenericInternalRow results;
  private final JoinedRow joined = new JoinedRow();
  private int position;
  private boolean closed;
  // A failure is thrown only after the rows before it are used, since a limit may end the query
  // first.
  private Exception failure;

  /** It is closed after its last row, or with the task. */
  static ParsingIterator of(
      scala.collection.Iterator<InternalRow> input, Plan plan, Counter counter) {
    ParsingIterator rows = new ParsingIterator(input, plan, counter);
    Tasks.closeAtEnd(rows);
    return rows;
  }

  private ParsingIterator(
      scala.collection.Iterator<InternalRow> input, Plan plan, Counter counter) {
    Hosts.obstacle().ifPresent(reason -> Notices.fallBack(reason, Map.of()));
    this.hasNativeCode = Hosts.obstacle().isEmpty();
    this.input = input;
    this.counter = counter;
    this.texts = UnsafeProjection.create(plan.texts());
    this.carry = UnsafeProjection.create(plan.carried());

    texts.initialize(TaskContext.getPartitionId());

    this.batches = plan.duplicateKeys().stream().map(TextBatch::new).toArray(TextBatch[]::new);
    this.results = new GenericInternalRow(2 * batches.length);
  }

  @Override
  public synchronized boolean hasNext() {
    if (closed) {
      return false;
    }
    if (position == carried.size() && failure == null) {
      readAhead();
    }
    if (position == carried.size() && failure != null) {
      throw Unchecked.rethrow(failure);
    }
    if (position == carried.size()) {
      close();
    }
    return !closed;
  }

  @Override
  public synchronized InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    for (int i = 0; i < batches.length; i++) {
      VariantVal variant = batches[i].variant(position);
      UTF8String rejected = variant == null ? batches[i].text(position) : null;
      results.update(2 * i, variant);
      results.update(2 * i + 1, rejected);
      if (variant != null || rejected != null) {
        counter.add(variant != null);
      }
    }
    return joined.apply(carried.get(position++), results);
  }

  private void readAhead() {
    position = 0;
    carried.clear();
    Stream.of(batches).forEach(TextBatch::clear);
    try {
      long bytes = 0;
      while (carried.size() < BATCH_ROWS && bytes < BATCH_BYTES && input.hasNext()) {
        bytes += add(input.next());
      }
    } catch (Exception e) {
      failure = e;
    }
    if (!carried.isEmpty() && hasNativeCode) {
      Stream.of(batches).forEach(TextBatch::parse);
      TaskMemory.sample();
    }
  }

  private long add(InternalRow row) {
    InternalRow arguments = texts.apply(row);
    UnsafeRow rest = carry.apply(row).copy();
    long bytes = rest.getSizeInBytes();
    for (int i = 0; i < batches.length; i++) {
      bytes += batches[i].add(arguments.isNullAt(i) ? null : arguments.getUTF8String(i));
    }
    carried.add(rest);
    return bytes;
  }

  @Override
  public synchronized void close() {
    closed = true;
    Stream.of(batches).forEach(TextBatch::close);
  }
}
