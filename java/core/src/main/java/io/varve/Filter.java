package io.varve;

import io.varve.internal.Facade;
import io.varve.internal.FilterSpec;
import io.varve.internal.Specs;
import java.util.Collection;
import java.util.List;

/**
 * A condition with SQL's three-valued logic: a row is kept only where it is true. Immutable.
 *
 * <p>A literal is a {@code Boolean}, {@code Byte}, {@code Short}, {@code Integer}, {@code Long},
 * {@code Float}, {@code Double}, {@code BigDecimal}, {@code String}, {@code byte[]}, {@code UUID},
 * {@code LocalDate}, {@code LocalTime}, {@code LocalDateTime} or {@code Instant}. It is cast to the
 * term's type, and one that doesn't fit is refused. Strings compare by their UTF-8 bytes, and NaN
 * is above every other number.
 */
@Api
public final class Filter extends Facade<FilterSpec> {
  private Filter(FilterSpec spec) {
    super(spec);
    if (!spec.shallowEnough()) {
      throw new VarveException(
          "The filter is nested deeper than the limit of " + FilterSpec.MAX_DEPTH + " levels");
    }
  }

  /** {@code term = value}. */
  public static Filter equal(Term term, Object value) {
    return test(FilterSpec.Op.IN, term, List.of(value));
  }

  /** {@code term <> value}. */
  public static Filter notEqual(Term term, Object value) {
    return not(equal(term, value));
  }

  /** {@code term < value}. */
  public static Filter lessThan(Term term, Object value) {
    return test(FilterSpec.Op.LT, term, List.of(value));
  }

  /** {@code term <= value}. */
  public static Filter atMost(Term term, Object value) {
    return test(FilterSpec.Op.LE, term, List.of(value));
  }

  /** {@code term > value}. */
  public static Filter greaterThan(Term term, Object value) {
    return test(FilterSpec.Op.GT, term, List.of(value));
  }

  /** {@code term >= value}. */
  public static Filter atLeast(Term term, Object value) {
    return test(FilterSpec.Op.GE, term, List.of(value));
  }

  /** {@code term IN (values)}. No value may be null. */
  public static Filter in(Term term, Collection<?> values) {
    return test(FilterSpec.Op.IN, term, values);
  }

  /** Whether a string starts with a prefix. */
  public static Filter startsWith(Term term, String prefix) {
    return test(FilterSpec.Op.STARTS_WITH, term, List.of(prefix));
  }

  /** {@code term IS NULL}. */
  public static Filter isNull(Term term) {
    return test(FilterSpec.Op.IS_NULL, term, List.of());
  }

  /** {@code term IS NOT NULL}. */
  public static Filter isNotNull(Term term) {
    return not(isNull(term));
  }

  /** {@code NOT filter}. */
  public static Filter not(Filter filter) {
    return new Filter(FilterSpec.combine(FilterSpec.Op.NOT, List.of(Specs.of(filter))));
  }

  /** {@code this AND other}. A strict cast in {@code other} sees only rows that this may keep. */
  public Filter and(Filter other) {
    return new Filter(
        FilterSpec.combine(FilterSpec.Op.AND, List.of(Specs.of(this), Specs.of(other))));
  }

  /** {@code this OR other}. */
  public Filter or(Filter other) {
    return new Filter(
        FilterSpec.combine(FilterSpec.Op.OR, List.of(Specs.of(this), Specs.of(other))));
  }

  private static Filter test(FilterSpec.Op op, Term term, Collection<?> values) {
    return new Filter(FilterSpec.test(op, Specs.of(term), values));
  }
}
