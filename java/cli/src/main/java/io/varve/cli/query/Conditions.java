package io.varve.cli.query;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.varve.Filter;
import io.varve.Term;
import io.varve.ValueType;
import io.varve.cli.console.CommandException;
import io.varve.cli.table.Shape;
import io.varve.internal.model.Op;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;

/**
 * Parses the conditions of {@code --where}. Every condition that it accepts has the same meaning as
 * in SQL.
 */
public final class Conditions {
  private static final int MAX_DEPTH = 50;
  private static final BigDecimal LARGEST_EXACT_DOUBLE = BigDecimal.valueOf(1L << 53);
  private static final ValueType WHOLE = ValueType.decimal(38, 0);

  private record Comparison(String symbol, Op op, boolean negated) {}

  // A longer symbol is listed before its prefixes, so that it is tried first.
  private static final List<Comparison> COMPARISONS =
      List.of(
          new Comparison("<=", Op.LE, false),
          new Comparison(">=", Op.GE, false),
          new Comparison("<>", Op.IN, true),
          new Comparison("!=", Op.IN, true),
          new Comparison("==", Op.IN, false),
          new Comparison("=", Op.IN, false),
          new Comparison("<", Op.LT, false),
          new Comparison(">", Op.GT, false));

  private final Tokens tokens;
  private final Shape shape;
  private final boolean strict;

  private Conditions(String text, Shape shape, boolean strict) {
    this.tokens = new Tokens(text);
    this.shape = shape;
    this.strict = strict;
  }

  public static Filter parse(String text, Shape shape, boolean strict) {
    Conditions parser = new Conditions(text, shape, strict);
    Filter filter = parser.anyOf(0);
    if (!parser.tokens.atEnd()) {
      throw parser.tokens.expected("AND or OR");
    }
    return filter;
  }

  private Filter anyOf(int depth) {
    Filter filter = allOf(depth);
    while (tokens.take("OR")) {
      filter = filter.or(allOf(depth));
    }
    return filter;
  }

  private Filter allOf(int depth) {
    Filter filter = factor(depth);
    while (tokens.take("AND")) {
      filter = filter.and(factor(depth));
    }
    return filter;
  }

  private Filter factor(int depth) {
    if (depth > MAX_DEPTH) {
      throw CommandException.misuse("--where is nested over " + MAX_DEPTH + " levels deep", null);
    } else if (tokens.take("NOT")) {
      return Filter.not(factor(depth + 1));
    } else if (tokens.take("(")) {
      Filter inner = anyOf(depth + 1);
      tokens.expect(")");
      return inner;
    }
    Operand operand = Operand.parse(tokens.operand(), shape);
    Filter filter = test(operand);
    for (long arrays = operand.arrays(); arrays > 0; arrays--) {
      filter = Filter.anyElement(filter);
    }
    return filter;
  }

  private Filter test(Operand operand) {
    for (Comparison comparison : COMPARISONS) {
      if (tokens.take(comparison.symbol())) {
        Filter filter = compare(operand, comparison.op(), List.of(literal(operand)));
        return comparison.negated() ? Filter.not(filter) : filter;
      }
    }
    boolean nullTest = tokens.take("IS");
    boolean negated = tokens.take("NOT");
    Filter filter = nullTest ? isNull(operand) : membership(operand);
    return negated ? Filter.not(filter) : filter;
  }

  private Filter isNull(Operand operand) {
    tokens.expect("NULL");
    // Every value but a Variant null has a text form.
    return Filter.isNull(operand.term(ValueType.STRING, strict));
  }

  private Filter membership(Operand operand) {
    if (tokens.take("IN")) {
      List<Object> values = new ArrayList<>();
      tokens.expect("(");
      do {
        values.add(literal(operand));
      } while (tokens.take(","));
      tokens.expect(")");
      return compare(operand, Op.IN, values);
    } else if (tokens.take("BETWEEN")) {
      Object low = literal(operand);
      tokens.expect("AND");
      Object high = literal(operand);
      return compare(operand, Op.GE, List.of(low)).and(compare(operand, Op.LE, List.of(high)));
    } else if (tokens.take("LIKE")) {
      String pattern = string();
      Optional<String> escape = tokens.take("ESCAPE") ? Optional.of(string()) : Optional.empty();
      return LikePattern.parse(pattern, escape).filter(operand.term(ValueType.STRING, strict));
    }
    throw tokens.expected("a comparison, IN, BETWEEN, LIKE or IS NULL");
  }

  private Object literal(Operand operand) {
    Object value = tokens.literal();
    String type =
        operand.path() == null
            ? shape.column(operand.column()).map(column -> column.type().toString()).orElse("")
            : String.valueOf(operand.type());
    return value instanceof String text ? Moments.parse(text, type) : value;
  }

  private String string() {
    return tokens.string().orElseThrow(() -> tokens.expected("a string in quotes"));
  }

  /** Builds a comparison. A path that has no type is cast to a type that suits each literal. */
  private Filter compare(Operand operand, Op op, List<Object> values) {
    if (operand.path() == null || operand.type() != null) {
      return Filter.test(op, operand.term(null, strict), values);
    }
    return values.stream()
        .collect(groupingBy(Conditions::kind, LinkedHashMap::new, toList()))
        .entrySet()
        .stream()
        .map(
            group ->
                group.getKey().equals(WHOLE)
                    ? compareExactly(operand, op, group.getValue())
                    : Filter.test(op, operand.term(group.getKey(), strict), group.getValue()))
        .reduce(Filter::or)
        .orElseThrow();
  }

  /**
   * Compares with large integers as decimals, since a double can't tell them apart. The comparison
   * as doubles decides only for values that don't fit a decimal.
   */
  private Filter compareExactly(Operand operand, Op op, List<Object> integers) {
    Term whole = operand.term(WHOLE, false);
    Filter exact = Filter.test(op, whole, integers);
    Filter rough = Filter.test(op, operand.term(ValueType.DOUBLE, strict), integers);
    return op == Op.IN
        ? rough.and(exact)
        : exact.and(Filter.isNotNull(whole)).or(Filter.isNull(whole).and(rough));
  }

  private static ValueType kind(Object literal) {
    if (literal instanceof Long || literal instanceof BigDecimal) {
      BigDecimal number = new BigDecimal(literal.toString());
      boolean large = number.scale() == 0 && number.abs().compareTo(LARGEST_EXACT_DOUBLE) >= 0;
      return large ? WHOLE : ValueType.DOUBLE;
    } else if (literal instanceof Double) {
      return ValueType.DOUBLE;
    }
    return literal instanceof Boolean ? ValueType.BOOLEAN : ValueType.STRING;
  }
}
