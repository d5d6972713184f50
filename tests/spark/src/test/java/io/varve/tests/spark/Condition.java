package io.varve.tests.spark;

import java.util.List;

/**
 * A generated condition, with two more that never fail. They tell whether it can be true, and
 * whether it can be false, if each test in it whose strict cast fails may have either outcome.
 */
record Condition(String sql, String canBeTrue, String canBeFalse) {
  static final Condition TRUE = new Condition("true", "true", "false");

  /** {@code failures} tell whether each of the test's strict casts fails. */
  static Condition of(String test, List<String> failures) {
    String fails = failures.isEmpty() ? "false" : String.join(" OR ", failures);
    return new Condition(
        test,
        "(%s OR (%s) <=> true)".formatted(fails, lenient(test)),
        "(%s OR (%s) <=> false)".formatted(fails, lenient(test)));
  }

  /** The same SQL with the {@code try_} form of each cast. */
  static String lenient(String sql) {
    return sql.replaceAll("(?<!try_)\\b(variant_get|cast)\\(", "try_$1(");
  }

  Condition not() {
    return new Condition(
        "NOT (" + sql + ")", /* canBeTrue= */ canBeFalse, /* canBeFalse= */ canBeTrue);
  }

  Condition and(Condition other) {
    return new Condition(
        "(%s AND %s)".formatted(sql, other.sql),
        "(%s AND %s)".formatted(canBeTrue, other.canBeTrue),
        "(%s OR %s)".formatted(canBeFalse, other.canBeFalse));
  }

  Condition or(Condition other) {
    return new Condition(
        "(%s OR %s)".formatted(sql, other.sql),
        "(%s OR %s)".formatted(canBeTrue, other.canBeTrue),
        "(%s AND %s)".formatted(canBeFalse, other.canBeFalse));
  }

  /** That this holds for some element {@code x} of an array, whose own cast may fail too. */
  Condition forSome(String array, List<String> failures) {
    return new Condition(
        "exists(%s, x -> %s)".formatted(array, sql),
        over("exists", array, failures, canBeTrue),
        over("forall", array, failures, canBeFalse));
  }

  Condition forAll(String array, List<String> failures) {
    return new Condition(
        "forall(%s, x -> %s)".formatted(array, sql),
        over("forall", array, failures, canBeTrue),
        over("exists", array, failures, canBeFalse));
  }

  private static String over(String function, String array, List<String> failures, String test) {
    String fails = failures.isEmpty() ? "false" : String.join(" OR ", failures);
    return "(%s OR %s(%s, x -> %s) <=> true)".formatted(fails, function, lenient(array), test);
  }
}
