package io.varve.tests.spark;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A file of Spark's {@code sql-tests/inputs}, with the settings that it is meant to run under. */
record SqlInput(List<String> statements, Map<String, String> settings) {
  static final String FOLDER = "sql-tests/inputs";

  private static final Pattern DIRECTIVE =
      Pattern.compile("--(IMPORT|SET|CONFIG_DIM\\d+) +(.*)|--QUERY-DELIMITER-(START|END)");

  /** Spark runs a file with each choice of each CONFIG_DIM. This takes one choice of each. */
  static SqlInput read(String name, Random random) {
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put("spark.sql.session.timeZone", "America/Los_Angeles");
    settings.put("spark.sql.ansi.enabled", String.valueOf(!name.startsWith("nonansi/")));
    if (name.contains("postgreSQL/")) {
      settings.put("spark.sql.legacy.interval.enabled", "true");
    } else if (name.startsWith("timestampNTZ/")) {
      settings.put("spark.sql.timestampType", "TIMESTAMP_NTZ");
    }
    SqlInput input = new SqlInput(new ArrayList<>(), settings);
    input.add(name, random);
    return input;
  }

  private void add(String name, Random random) {
    Map<String, List<String>> dimensions = new TreeMap<>();
    List<String> assignments = new ArrayList<>();
    StringBuilder pending = new StringBuilder();
    boolean delimited = false;
    for (String line : SparkTestJar.text(FOLDER + "/" + name).lines().toList()) {
      Matcher directive = DIRECTIVE.matcher(line.strip());
      if (!directive.matches()) {
        if (!line.strip().startsWith("--")) {
          pending.append(line).append('\n');
        }
      } else if (directive.group(3) != null) {
        addStatements(pending.toString(), delimited);
        pending.setLength(0);
        delimited = directive.group(3).equals("START");
      } else if (directive.group(1).equals("IMPORT")) {
        add(directive.group(2), random);
      } else if (directive.group(1).equals("SET")) {
        assignments.add(directive.group(2));
      } else {
        dimensions
            .computeIfAbsent(directive.group(1), unused -> new ArrayList<>())
            .add(directive.group(2));
      }
    }
    addStatements(pending.toString(), false);
    dimensions.values().forEach(each -> assignments.add(each.get(random.nextInt(each.size()))));
    for (String assignment : assignments) {
      for (String setting : assignment.split(",", -1)) {
        String[] parts = setting.split("=", 2);
        settings.put(parts[0].strip(), parts[1].strip());
      }
    }
  }

  /** Outside a pair of delimiters, each semicolon that is not escaped ends a statement. */
  private void addStatements(String text, boolean isOne) {
    for (String part : text.split(isOne ? ";\\s*\\z" : "(?<!\\\\);", -1)) {
      // A comment after a semicolon comes before the next statement.
      String statement = part.replaceFirst("\\A(\\s*--.*)*", "").strip();
      if (!statement.isEmpty()) {
        statements.add(statement);
      }
    }
  }
}
