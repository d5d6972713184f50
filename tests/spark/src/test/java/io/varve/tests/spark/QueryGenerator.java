package io.varve.tests.spark;

import static io.varve.tests.spark.Sql.quote;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes random queries on a table {@code (id, v)}, with paths and constants from its own data. */
final class QueryGenerator {
  /** A path, and the text of a value that one row has there. */
  record Sample(String path, String value) {}

  /**
   * A query, and a form of it that evaluates no cast for the rows that a scan may skip. Those are
   * the rows that the limit drops, or that the filter drops whatever its failed casts would give.
   */
  record Query(String sql, String withoutSkippedRows) {}

  /** Stands for the filter in a query's text. */
  private static final String FILTER = "\0";

  private static final List<String> TYPES =
      List.of(
          "string",
          "string",
          "bigint",
          "bigint",
          "int",
          "smallint",
          "tinyint",
          "double",
          "double",
          "float",
          "boolean",
          "decimal(10,2)",
          "decimal(38,10)",
          "date",
          "timestamp",
          "timestamp_ntz",
          "binary");
  private static final List<String> OTHER_TYPES =
      List.of(
          "variant",
          "array<string>",
          "map<string,variant>",
          "struct<a: int>",
          "array<variant>",
          "array<struct<a: bigint, b: array<int>>>",
          "map<string,double>",
          "struct<a: date, b: string>");

  private final Random random;
  private final List<Sample> all;
  private List<Sample> samples;
  private final String table;
  private boolean strict;
  private Condition filter;

  /** For each strict cast since this was cleared, a test of whether it fails. */
  private final List<String> failures = new ArrayList<>();

  QueryGenerator(Random random, List<Sample> samples, String table) {
    this.random = random;
    this.all = samples;
    this.table = table;
  }

  Query next() {
    strict = random.nextInt(3) == 0;
    samples = all;
    filter = Condition.TRUE;
    String query = template();
    return new Query(
        query.replace(FILTER, filter.sql()),
        query.replace(FILTER, "IF(%s, %s, false)".formatted(filter.canBeTrue(), filter.sql())));
  }

  private String filterBy(Condition condition) {
    filter = condition;
    return FILTER;
  }

  private String template() {
    return switch (random.nextInt(20)) {
      case 0, 1 -> "SELECT id, %s FROM %s".formatted(columns("v", strict ? 2 : 12), table);
      case 2, 3 ->
          "SELECT id, %s FROM %s WHERE %s"
              .formatted(columns("v", 3), table, filterBy(condition("v", 2)));
      case 4 ->
          "SELECT %s, count(%s), max(%s) FROM %s WHERE %s GROUP BY 1"
              .formatted(
                  scalar("v"),
                  scalar("v"),
                  get("v", sample(), "bigint"),
                  table,
                  filterBy(condition("v", 1)));
      case 5 ->
          "SELECT a.id, %s, %s FROM %s a %s JOIN %3$s b ON a.id = b.id * 2 AND %s"
              .formatted(
                  columns("a.v", 2),
                  columns("b.v", 2),
                  table,
                  pick(List.of("INNER", "LEFT", "FULL")),
                  filterBy(condition("b.v", 1)));
      case 6 ->
          "SELECT id, rank() OVER (PARTITION BY %s ORDER BY %s), IF(%s, %s, NULL) FROM %s"
              .formatted(scalar("v"), scalar("v"), condition("v", 1).sql(), scalar("v"), table);
      case 7, 8, 9 -> explode();
      case 10, 11 ->
          "SELECT id, %s FROM %s WHERE %s".formatted(ofElements(), table, filterBy(onElements()));
      case 12 -> topN();
      case 13 ->
          "SELECT id, to_json(%s), schema_of_variant(%1$s) FROM %s".formatted(subtree("v"), table);
      case 16, 17, 18, 19 -> aggregate();
      case 14 -> "SELECT schema_of_variant_agg(%s) FROM %s".formatted(subtree("v"), table);
      default -> "SELECT id, v FROM %s WHERE %s".formatted(table, filterBy(condition("v", 1)));
    };
  }

  /** Sums of floats are left out, since stock's own differ from run to run. */
  private String aggregate() {
    String from = table;
    String value = "v";
    Condition join = null;
    if (random.nextInt(4) == 0) {
      from += ", LATERAL variant_explode(variant_get(v, %s)) e".formatted(quote(enter()));
      value = "e.value";
    } else if (random.nextInt(4) == 0) {
      from += ", (VALUES (0), (7), (7), (128)) k(n)";
      failures.clear();
      join = Condition.of("n = " + get("v", sample(), "int"), failures);
    }
    List<String> columns = new ArrayList<>();
    for (int keys = random.nextInt(3); keys > 0; keys--) {
      columns.add(
          switch (random.nextInt(6)) {
            case 0 -> "date_trunc('HOUR', %s)".formatted(get(value, sample(), "timestamp"));
            case 1 -> get(value, sample(), "bigint") + " DIV 100";
            case 2 -> "id % 2";
            default -> scalar(value);
          });
    }
    String keys = columns.isEmpty() ? "" : " GROUP BY ALL";
    for (int totals = 0; totals < 3; totals++) {
      String exact =
          get(
              value,
              sample(),
              pick(List.of("tinyint", "int", "bigint", "decimal(7,2)", "decimal(20,3)")));
      columns.add(
          switch (random.nextInt(totals == 0 ? 8 : 7)) {
            case 0 -> "count(*)";
            case 1 -> "count(%s)".formatted(scalar(value));
            case 2 -> "%s(%s)".formatted(pick(List.of("min", "max")), scalar(value));
            case 3 -> "%s(%s)".formatted(pick(List.of("sum", "try_sum")), exact);
            case 4 ->
                "avg(%s)".formatted(get(value, sample(), pick(List.of("int", "decimal(20,3)"))));
            case 5 -> "sum(IF(%s, 1, 0))".formatted(condition(value, 0).sql());
            case 6 -> "max(id) FILTER (WHERE %s)".formatted(condition(value, 0).sql());
            default -> "count(DISTINCT %s)".formatted(scalar(value));
          });
    }
    Condition own = random.nextBoolean() ? Condition.TRUE : condition(value, 1);
    String where = filterBy(join == null ? own : join.and(own));
    return "SELECT %s FROM %s WHERE %s%s".formatted(String.join(", ", columns), from, where, keys);
  }

  private String explode() {
    String generator = pick(List.of("variant_explode", "variant_explode_outer"));
    String from =
        "%s, LATERAL %s(variant_get(v, %s)) e".formatted(table, generator, quote(enter()));
    String value = "e.value";
    if (random.nextInt(3) == 0) {
      from += ", LATERAL %s(variant_get(e.value, %s)) f".formatted(generator, quote(enter()));
      value = "f.value";
    }
    return "SELECT id, e.pos, e.key, %s FROM %s WHERE %s"
        .formatted(
            columns(value, 3),
            from,
            filterBy(random.nextBoolean() ? Condition.TRUE : condition(value, 0)));
  }

  private String topN() {
    Condition test = condition("v", 0);
    String rest =
        "ORDER BY %s %s, id LIMIT %d"
            .formatted(
                scalar("v"),
                pick(List.of("ASC", "DESC", "ASC NULLS LAST", "DESC NULLS FIRST")),
                1 + random.nextInt(9));
    String kept =
        "id IN (SELECT id FROM %s WHERE %s %s)"
            .formatted(table, test.canBeTrue(), Condition.lenient(rest));
    return "SELECT id, v FROM %s WHERE %s %s"
        .formatted(table, filterBy(new Condition(test.sql(), kept, "true")), rest);
  }

  /** A test of an array's elements. */
  private Condition onElements() {
    failures.clear();
    String array = get("v", new Sample(enter(), ""), "array<variant>");
    List<String> ofArray = List.copyOf(failures);
    Condition test = condition("x", 1);
    samples = all;
    Condition some = test.forSome(array, ofArray);
    return switch (random.nextInt(6)) {
      case 0 -> some;
      case 1 -> some.not();
      case 2, 3 -> test.forAll(array, ofArray);
      default ->
          new Condition(
              "size(filter(%s, x -> %s)) > 0".formatted(array, test.sql()),
              some.canBeTrue(),
              "true");
    };
  }

  /** A function of an array's elements. */
  private String ofElements() {
    if (random.nextInt(5) < 3) {
      return onElements().sql();
    }
    String array = get("v", new Sample(enter(), ""), "array<variant>");
    String call =
        random.nextBoolean()
            ? "transform(%s, (x, i) -> struct(i, %s))".formatted(array, columns("x", 2))
            : "transform(filter(%s, x -> %s), x -> x)".formatted(array, condition("x", 1).sql());
    samples = all;
    return call;
  }

  /** Picks the path of a container, usually an array, and from then on samples inside its items. */
  private String enter() {
    String step = random.nextInt(4) > 0 ? "\\[\\d+\\]" : "\\['[^']*'\\]";
    Pattern throughItem = Pattern.compile("(\\$(?:\\[\\d+\\]|\\['[^']*'\\])*?)" + step + "(.*)");
    List<Matcher> inside =
        samples.stream()
            .map(it -> throughItem.matcher(it.path() + "\t" + it.value().replaceAll("\\R", " ")))
            .filter(Matcher::matches)
            .toList();
    if (inside.isEmpty()) {
      return sample().path();
    }
    String container = pick(inside).group(1);
    samples =
        inside.stream()
            .filter(it -> it.group(1).equals(container))
            .map(it -> it.group(2).split("\t", 2))
            .map(rest -> new Sample("$" + rest[0], rest[1]))
            .toList();
    return container;
  }

  /** The value at a sampled path, or one of those around it. */
  private String subtree(String column) {
    String path = sample().path();
    for (int steps = random.nextInt(3); steps > 0; steps--) {
      path = path.replaceFirst("\\[(\\d+|'[^']*')\\]$", "");
    }
    return "variant_get(%s, %s)".formatted(column, quote(path));
  }

  private String search(String column, Sample sample) {
    StringBuilder pattern = new StringBuilder();
    sample
        .value()
        .codePoints()
        .limit(8)
        .mapToObj(Character::toString)
        .forEach(
            letter ->
                pattern.append(
                    pick(List.of("%", "_", letter.replace("\\", "_"), letter.replace("\\", "_")))));
    // Stock matches by a regular expression, whose time grows by a power for each further '%'.
    String inner = pattern.toString().replaceAll("(?s)(?<=%.{0,16})%", "_");
    String text = get(column, sample, "string");
    return switch (random.nextInt(4)) {
      case 0 -> "%s LIKE %s".formatted(text, quote(inner + "%"));
      case 1 -> "lower(%s) LIKE lower(%s)".formatted(text, quote("%" + inner));
      case 2 ->
          "upper(%s) %s upper(%s)".formatted(text, pick(List.of("=", "<")), quote(sample.value()));
      default -> "length(%s) %% 2 = 0".formatted(text);
    };
  }

  private String columns(String column, int count) {
    return Stream.generate(
            () ->
                random.nextInt(6) == 0 ? get(column, sample(), pick(OTHER_TYPES)) : scalar(column))
        .limit(count)
        .collect(Collectors.joining(", "));
  }

  private String scalar(String column) {
    Sample sample = sample();
    return get(column, sample, typeFor(sample));
  }

  private String get(String column, Sample sample, String type) {
    String prefix = strict && random.nextBoolean() ? "" : "try_";
    String value = "variant_get(%s, %s)".formatted(column, quote(sample.path()));
    String cast =
        random.nextInt(5) == 0
            ? "%scast(%s AS %s)".formatted(prefix, value, type)
            : "%svariant_get(%s, %s, '%s')".formatted(prefix, column, quote(sample.path()), type);
    if (prefix.isEmpty()) {
      failures.add(
          "(%s IS NULL AND %s IS NOT NULL AND NOT is_variant_null(%2$s))"
              .formatted(Condition.lenient(cast), value));
    }
    return cast;
  }

  private Condition condition(String column, int depth) {
    if (depth > 0 && random.nextBoolean()) {
      Condition left = condition(column, depth - 1);
      Condition right = condition(column, depth - 1);
      Condition both = random.nextInt(3) == 0 ? left.and(right) : left.or(right);
      return random.nextInt(3) == 0 ? both.not() : both;
    }
    return Condition.of(test(column), failures);
  }

  /** Leaves in {@link #failures} those of its own casts. */
  private String test(String column) {
    failures.clear();
    Sample sample = sample();
    String type = typeFor(sample);
    int form = random.nextInt(13);
    String operand = form >= 3 && form <= 7 ? null : get(column, sample, type);
    String constant = "try_cast(%s AS %s)".formatted(quote(sample.value()), type);
    return switch (form) {
      case 0 -> operand + " IS NULL";
      case 1 -> operand + " IS NOT NULL";
      case 2 -> "%s IN (%s, try_cast('0' AS %s))".formatted(operand, constant, type);
      case 3 ->
          "startswith(%s, left(%s, 2))"
              .formatted(get(column, sample, "string"), quote(sample.value()));
      case 4 ->
          pick(List.of("id % 3 = 0", column + " IS NOT NULL"))
              .replace("id", column.endsWith("v") ? column.replace("v", "id") : "id");
      case 5, 6, 7 -> search(column, sample);
      default ->
          operand + pick(List.of(" = ", " <> ", " < ", " <= ", " > ", " >= ", " <=> ")) + constant;
    };
  }

  /** Half of the time, a type that the sampled value has. */
  private String typeFor(Sample sample) {
    if (random.nextBoolean()) {
      return pick(TYPES);
    }
    return sample.value().matches("-?\\d+")
        ? "bigint"
        : sample.value().matches("-?[\\d.]+") ? "double" : "string";
  }

  private Sample sample() {
    return pick(samples);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
