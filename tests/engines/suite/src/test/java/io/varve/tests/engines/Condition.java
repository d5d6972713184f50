package io.varve.tests.engines;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.varve.Filter;
import io.varve.Term;
import io.varve.ValueType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.spark.types.variant.Variant;

/**
 * A random filter, beside its answer from Spark's values in three-valued logic.
 *
 * @param truth gives true, false or null for a row
 */
record Condition(Filter filter, Function<Variant, Boolean> truth) {
  private static final int MAX_DEPTH = 3;

  static Condition random(Random random, Supplier<SparkGet> terms, List<Variant> rows) {
    return tree(random, () -> test(random, terms.get(), rows), 0);
  }

  private static Condition tree(Random random, Supplier<Condition> tests, int depth) {
    int roll = depth == MAX_DEPTH ? Integer.MAX_VALUE : random.nextInt(7);
    if (roll > 2) {
      return tests.get();
    }
    Condition left = tree(random, tests, depth + 1);
    if (roll == 0) {
      return new Condition(
          Filter.not(left.filter), left.truth.andThen(is -> is == null ? null : !is));
    }
    Condition right = tree(random, tests, depth + 1);
    boolean or = roll == 1;
    return new Condition(
        or ? left.filter.or(right.filter) : left.filter.and(right.filter),
        row -> combine(or, left.truth.apply(row), right.truth.apply(row)));
  }

  /** True decides an OR, and false an AND. */
  private static Boolean combine(Boolean decisive, Boolean left, Boolean right) {
    if (decisive.equals(left) || decisive.equals(right)) {
      return decisive;
    }
    return left == null ? null : right;
  }

  /** Literals are values that the term has somewhere, so that tests fall on the bounds. */
  private static Condition test(Random random, SparkGet get, List<Variant> rows) {
    Term term = Term.path(SparkValues.COLUMN, get.path, ValueType.parse(get.type));
    List<Object> present =
        random
            .ints(20, 0, rows.size())
            .mapToObj(rows::get)
            .map(get::from)
            .filter(Objects::nonNull)
            .toList();
    int roll = random.nextInt(9);
    if (present.isEmpty() || roll == 0) {
      return new Condition(Filter.isNull(term), row -> get.from(row) == null);
    }
    Object a = present.get(0);
    Object b = present.get(present.size() - 1);
    if (roll < 3 && a instanceof String text) {
      String prefix =
          text.substring(
              0, text.offsetByCodePoints(0, Math.min(roll, text.codePointCount(0, text.length()))));
      return of(Filter.startsWith(term, prefix), get, value -> ((String) value).startsWith(prefix));
    }
    return switch (roll) {
      case 1, 3 -> of(Filter.equal(term, literal(a)), get, value -> compare(value, a) == 0);
      case 2, 4 -> of(Filter.lessThan(term, literal(a)), get, value -> compare(value, a) < 0);
      case 5 -> of(Filter.atMost(term, literal(a)), get, value -> compare(value, a) <= 0);
      case 6 -> of(Filter.greaterThan(term, literal(a)), get, value -> compare(value, a) > 0);
      case 7 -> of(Filter.atLeast(term, literal(a)), get, value -> compare(value, a) >= 0);
      default ->
          of(
              Filter.in(term, List.of(literal(a), literal(b))),
              get,
              value -> compare(value, a) == 0 || compare(value, b) == 0);
    };
  }

  private static Condition of(Filter filter, SparkGet get, Predicate<Object> test) {
    return new Condition(
        filter,
        row -> {
          Object value = get.from(row);
          return value == null ? null : test.test(value);
        });
  }

  @SuppressWarnings("ByteBufferBackingArray") // Each of these buffers wraps a whole array.
  private static Object literal(Object value) {
    return value instanceof ByteBuffer bytes ? bytes.array() : value;
  }

  /** Spark's order: unsigned bytes, one zero, and NaN above every other number. */
  @SuppressWarnings("unchecked")
  private static int compare(Object left, Object right) {
    if (left instanceof String text) {
      return Arrays.compareUnsigned(text.getBytes(UTF_8), ((String) right).getBytes(UTF_8));
    } else if (left instanceof ByteBuffer) {
      return Arrays.compareUnsigned((byte[]) literal(left), (byte[]) literal(right));
    } else if (left instanceof Double || left instanceof Float) {
      return Double.compare(
          ((Number) left).doubleValue() + 0.0, ((Number) right).doubleValue() + 0.0);
    }
    return ((Comparable<Object>) left).compareTo(right);
  }
}
