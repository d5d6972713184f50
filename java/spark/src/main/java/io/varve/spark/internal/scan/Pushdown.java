package io.varve.spark.internal.scan;

import io.varve.Filter;
import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.internal.model.Fold;
import io.varve.internal.model.Mode;
import io.varve.internal.model.Op;
import io.varve.spark.internal.host.Shim;
import java.io.Serializable;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;

/**
 * What a scan does beyond returning its table's columns.
 *
 * @param paths the term of each column that the scan adds, by the column's name
 * @param whole the columns whose Variants are returned whole
 * @param condition the part of the query's filter that is applied exactly, or null
 * @param joinKeys applied exactly too, or null
 * @param partial whether the query has conditions that {@code condition} lacks, by which the host
 *     might skip
 * @param hints conditions that Spark tests, by which more can be skipped
 * @param unfolded by the name of each column that is folded, the type of its term
 */
public record Pushdown(
    Map<String, Term> paths,
    List<String> whole,
    Filter condition,
    JoinKeyFilter joinKeys,
    boolean partial,
    String zone,
    List<Filter> hints,
    Screen screen,
    Map<String, DataType> unfolded)
    implements Serializable {
  private static final int MAX_LITERALS_SHOWN = 10;

  /** The term that fills an output column. */
  public Term term(String column) {
    return paths.getOrDefault(column, Term.column(column));
  }

  /** The same, with columns that are folded from terms of these types. */
  public Pushdown folding(Map<String, Term> columns, Map<String, DataType> types) {
    return new Pushdown(
        columns, List.of(), condition, joinKeys, partial, zone, hints, screen, types);
  }

  /** The same, of the rows that have one of a join's keys. */
  public Pushdown with(JoinKeyFilter keys) {
    return new Pushdown(paths, whole, condition, keys, partial, zone, hints, screen, unfolded);
  }

  /** All that a row must pass, or null. */
  public Filter filter() {
    return joinKeys == null ? condition : Filter.both(condition, joinKeys.filter());
  }

  /** Whether a column is null but for the rare values whose cast fails. */
  boolean isOfFailures(String column) {
    Term term = term(column);
    return term.mode() == Mode.FAILURES
        || (term.fold() != null && term.fold().kind() == Fold.Kind.APART);
  }

  /** The request, without its select list. Spark searches an object's keys in UTF-16 order. */
  ReadRequest request(boolean pruning) {
    ReadRequest.Builder request = ReadRequest.builder();
    if (screen.limit() > 0 && !screen.needsJudge()) {
      request.limit(screen.limit());
    }
    return request
        .timeZone(DateTimeUtils.getZoneId(zone))
        .pruning(pruning)
        .utf16KeyOrder()
        .roundsSeconds(Shim.roundsSeconds())
        .build()
        .withFilter(filter());
  }

  /** For EXPLAIN. */
  @Override
  public String toString() {
    return (unfolded.isEmpty() ? "paths=" : "aggregate=")
        + paths.values()
        + ", filter=["
        + (condition == null ? "" : sql(condition))
        + "]"
        + (joinKeys == null ? "" : ", join=[" + joinKeys + "]")
        + (whole.isEmpty() ? "" : ", whole=" + whole)
        + screen.describe();
  }

  private static String sql(Filter test) {
    return switch (test.op()) {
      case AND, OR ->
          test.children().stream()
              .map(child -> child.children().size() > 1 ? "(" + sql(child) + ")" : sql(child))
              .collect(Collectors.joining(" " + test.op() + " "));
      case NOT -> {
        Filter negated = test.children().get(0);
        yield negated.op() == Op.IS_NULL
            ? negated.term() + " IS NOT NULL"
            : "NOT (" + sql(negated) + ")";
      }
      case ANY -> "ANY (" + sql(test.children().get(0)) + ")";
      case LIKE -> compare(test, "LIKE");
      case IS_NULL -> test.term() + " IS NULL";
      case IN -> compare(test, test.values().size() == 1 ? "=" : "IN");
      case LT -> compare(test, "<");
      case LE -> compare(test, "<=");
      case GT -> compare(test, ">");
      case GE -> compare(test, ">=");
      case STARTS_WITH -> compare(test, "STARTS WITH");
      case ENDS_WITH -> compare(test, "ENDS WITH");
      case CONTAINS -> compare(test, "CONTAINS");
    };
  }

  private static String compare(Filter test, String operator) {
    int count = test.values().size();
    String shown =
        test.literals().stream()
            .limit(MAX_LITERALS_SHOWN)
            .map(Pushdown::sql)
            .collect(Collectors.joining(", ", "", count > MAX_LITERALS_SHOWN ? ", ..." : ""));
    return test.term() + " " + operator + " " + (count == 1 ? shown : "(" + shown + ")");
  }

  private static String sql(Object literal) {
    if (literal instanceof byte[] bytes) {
      return "X'" + HexFormat.of().formatHex(bytes) + "'";
    }
    return literal instanceof String ? "'" + literal + "'" : literal.toString();
  }
}
