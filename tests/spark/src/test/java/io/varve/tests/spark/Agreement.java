package io.varve.tests.spark;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.regex.Pattern;

/** How far two answers agree. Each degree includes those before it. */
enum Agreement {
  NONE,
  /** Both failed, or both gave the same columns. */
  SCHEMA,
  ROW_COUNT,
  /** The same rows, but for the last digits of floating-point numbers. */
  ROUNDED_ROWS,
  /** The same rows in some order. */
  ROWS,
  /** The same rows in the same order, or the same error. */
  EXACT;

  private static final Pattern FRACTION = Pattern.compile("\\d+\\.\\d+(E-?\\d{1,3})?");
  private static final MathContext DIGITS = new MathContext(9);

  static Agreement of(Answer one, Answer other) {
    if (one.failed() || other.failed()) {
      if (one.failed() != other.failed()) {
        return NONE;
      }
      return one.error().equals(other.error()) ? EXACT : SCHEMA;
    } else if (!one.schema().equals(other.schema())) {
      return NONE;
    } else if (one.rows().size() != other.rows().size()) {
      return SCHEMA;
    } else if (one.rows().equals(other.rows())) {
      return EXACT;
    } else if (one.sortedRows().equals(other.sortedRows())) {
      return ROWS;
    }
    return rounded(one).equals(rounded(other)) ? ROUNDED_ROWS : ROW_COUNT;
  }

  boolean isAtLeast(Agreement other) {
    return compareTo(other) >= 0;
  }

  Agreement atMost(Agreement other) {
    return isAtLeast(other) ? other : this;
  }

  private static List<String> rounded(Answer answer) {
    return answer.rows().stream()
        .map(
            row ->
                FRACTION
                    .matcher(row)
                    .replaceAll(
                        number ->
                            new BigDecimal(number.group(), DIGITS).stripTrailingZeros().toString()))
        .sorted()
        .toList();
  }
}
