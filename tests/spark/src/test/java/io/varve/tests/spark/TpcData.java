package io.varve.tests.spark;

import java.math.BigDecimal;
import java.sql.Date;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The few rows of each TPC table that one query is to find. They join only with one another, and a
 * column that the query compares with constants has values that pass those comparisons.
 */
final class TpcData {
  /** So few that rows which must match on three keys still do. */
  private static final int KEYS = 4;

  private static final int FACT_ROWS = 24;
  private static final Pattern FACTS =
      Pattern.compile(".*_(sales|returns)|inventory|lineitem|partsupp");
  private static final Pattern KEY = Pattern.compile(".*(_sk|key|_ticket_number|_order_number)");

  private static final String CONSTANT = "'([^']*)'|(-?\\d+(?:\\.\\d+)?)(?: ([+-]) (\\d+))?";
  private static final Pattern CONSTANTS = Pattern.compile(CONSTANT);

  /** A column, perhaps inside {@code substr}, an operator, and a list or the first constant. */
  private static final Pattern COMPARISON =
      Pattern.compile(
          "(?i)(\\w+)`?(?:, 1, \\d+\\))?\\s*(?:in\\s*\\((?!\\s*select)([^)]*)\\)"
              + "|(=|>=|<=|<|>|between|like)[\\s(]*(?:cast\\s*\\(|date )?("
              + CONSTANT
              + ")( \\+ interval)?)");

  private static final Pattern YEAR = Pattern.compile("\\b(199\\d|200\\d)\\b(?: ([+-]) (\\d))?");

  private record Constant(String text, int step) {}

  private final Map<String, List<Constant>> constants = new HashMap<>();
  private final int firstKey;
  private final Random random;

  /** Queries that share tables need different numbers. */
  TpcData(String query, int number, Random random) {
    this.firstKey = number * KEYS + 1;
    this.random = random;
    for (Matcher found = COMPARISON.matcher(query); found.find(); ) {
      String operator = found.group(9) == null ? String.valueOf(found.group(3)) : "=";
      int step = operator.equals(">") ? 1 : operator.equals("<") ? -1 : 0;
      Matcher each = CONSTANTS.matcher(found.group(found.group(2) == null ? 4 : 2));
      while (each.find()) {
        add(
            found.group(1),
            each.group(1) != null
                ? each.group(1).replace("%", "")
                : sum(each.group(2), each.group(3), each.group(4)),
            step);
      }
    }
    // Many queries compare the year under another name.
    YEAR.matcher(query)
        .results()
        .forEach(year -> add("d_year", sum(year.group(1), year.group(2), year.group(3)), 0));
  }

  private static String sum(String number, String sign, String addend) {
    return sign == null
        ? number
        : new BigDecimal(number).add(new BigDecimal(sign + addend)).toString();
  }

  private void add(String column, String text, int step) {
    constants
        .computeIfAbsent(column.toLowerCase(Locale.ROOT), unused -> new ArrayList<>())
        .add(new Constant(text, step));
  }

  List<Row> rows(String table, StructType schema) {
    boolean isFact = FACTS.matcher(table).matches();
    List<Row> rows = new ArrayList<>();
    for (int row = 0; row < (isFact ? FACT_ROWS : KEYS); row++) {
      List<Object> values = new ArrayList<>();
      for (StructField column : schema.fields()) {
        values.add(
            values.isEmpty() && !isFact
                ? typed(String.valueOf(firstKey + row), 0, column.dataType())
                : value(column, row));
      }
      rows.add(RowFactory.create(values.toArray()));
    }
    return rows;
  }

  private Object value(StructField column, int row) {
    DataType type = column.dataType();
    List<Constant> wanted = constants.get(column.name());
    if (KEY.matcher(column.name()).matches()) {
      return random.nextInt(40) == 0
          ? null
          : typed(String.valueOf(firstKey + random.nextInt(KEYS)), 0, type);
    } else if (wanted != null) {
      Constant constant = wanted.get(random.nextInt(wanted.size()));
      return typed(constant.text(), constant.step(), type);
    } else if (type.equals(DataTypes.StringType)) {
      return column.name().endsWith("_id") ? "id" + (firstKey + row) : "text " + random.nextInt(3);
    } else if (random.nextInt(20) == 0) {
      return null;
    } else if (type.equals(DataTypes.DateType)) {
      return typed("1995-06-15", random.nextInt(400), type);
    }
    return type instanceof DecimalType decimal
        ? BigDecimal.valueOf(1 + random.nextInt(999), decimal.scale())
        : typed("1", random.nextInt(column.name().endsWith("_seq") ? 3 : 60), type);
  }

  private static Object typed(String text, int step, DataType type) {
    if (type.equals(DataTypes.StringType)) {
      return text;
    } else if (type.equals(DataTypes.DateType)) {
      return Date.valueOf(Date.valueOf(text).toLocalDate().plusDays(step));
    }
    BigDecimal number = new BigDecimal(text).add(BigDecimal.valueOf(step));
    if (type.equals(DataTypes.IntegerType)) {
      return number.intValue();
    }
    return type.equals(DataTypes.LongType) ? (Object) number.longValue() : number;
  }
}
