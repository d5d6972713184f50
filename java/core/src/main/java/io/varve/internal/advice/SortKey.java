package io.varve.internal.advice;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.varve.Term;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;

/**
 * One key that rows are sorted by.
 *
 * @param values makes a reader of the term's vector, which is called only for rows that are not
 *     null
 */
public record SortKey(
    Term term,
    Function<FieldVector, IntFunction<Object>> values,
    boolean descending,
    boolean nullsFirst) {
  /** Reads a vector's values with no transform. */
  public static IntFunction<Object> valuesOf(FieldVector vector) {
    return vector instanceof VarCharVector texts ? texts::get : vector::getObject;
  }

  /** Gives each row's key for {@link #compare}. Text is in the order of its bytes, as in Spark. */
  IntFunction<Object> reader(FieldVector vector) {
    IntFunction<Object> read = values.apply(vector);
    return row -> {
      Object value = vector.isNull(row) ? null : read.apply(row);
      if (value instanceof ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.duplicate().get(bytes);
        return bytes;
      }
      return value instanceof CharSequence text ? text.toString().getBytes(UTF_8) : value;
    };
  }

  @SuppressWarnings("unchecked") // The keys of one term have one class.
  int compare(Object left, Object right) {
    if (left == null || right == null) {
      return Boolean.compare(left == null, right == null) * (nullsFirst ? -1 : 1);
    }
    int order =
        left instanceof byte[] bytes
            ? Arrays.compareUnsigned(bytes, (byte[]) right)
            : ((Comparable<Object>) left).compareTo(right);
    return descending ? -Integer.signum(order) : order;
  }
}
