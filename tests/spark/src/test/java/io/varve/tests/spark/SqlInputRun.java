package io.varve.tests.spark;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * Runs the statements of one of Spark's SQL tests in both JVMs, with what they read in Variants.
 *
 * <p>A view of constants is replaced when a query first names it. A table stays as it is for
 * commands, and a view of its present rows hides it from queries.
 */
final class SqlInputRun implements AutoCloseable {
  private static final String DATABASE = "sql_inputs";
  private static final Pattern WORD = Pattern.compile("\\w+");
  private static final Pattern QUERY =
      Pattern.compile(
          "(?is)(?!.*\\binsert\\s+(into|overwrite))(select|with|from|values|table|\\().*");
  private static final Pattern NEW_VIEW =
      Pattern.compile("(?is)create\\s+(?:or\\s+replace\\s+)?temp(?:orary)?\\s+view\\s+`?(\\w+).*");

  /** The tables that Spark's test suite makes before it runs a file. */
  private static final Map<String, Function<SparkSession, Dataset<Row>>> GIVEN =
      Map.of(
          "testdata",
          session -> session.sql("SELECT int(id) AS key, string(id) AS value FROM range(1, 101)"),
          "arraydata",
          session ->
              session.sql(
                  "SELECT sequence(n, n + 2) AS arraycol, array(sequence(n, n + 2)) AS nestedarraycol"
                      + " FROM VALUES (1), (2) t(n)"),
          "aggtest",
          session -> tabSeparated(session, "agg", "a INT, b FLOAT"),
          "onek",
          session -> wisconsin(session, "onek"),
          "tenk1",
          session -> wisconsin(session, "tenk"));

  private final Comparison comparison;
  private final VariantViews views;
  private final SessionCatalog catalog;
  private final Set<String> databases;
  private final Set<String> defaultTables;
  private final Set<String> hiddenTables = new HashSet<>();

  /** The names that have been looked up since a command last used them. */
  private final Set<String> examined = new HashSet<>();

  SqlInputRun(Comparison comparison, VariantViews views) {
    this.comparison = comparison;
    this.views = views;
    catalog = comparison.session.sessionState().catalog();
    databases = Set.copyOf(asJava(catalog.listDatabases()));
    defaultTables = Set.copyOf(asJava(catalog.externalCatalog().listTables("default")));
    comparison.inBoth("CREATE DATABASE " + DATABASE);
    comparison.inBoth("USE " + DATABASE);
  }

  static boolean isQuery(String statement) {
    return QUERY.matcher(statement).matches();
  }

  void run(String statement) {
    Set<String> names =
        WORD.matcher(statement.toLowerCase(Locale.ROOT))
            .results()
            .map(word -> word.group())
            .collect(Collectors.toCollection(TreeSet::new));
    if (isQuery(statement)) {
      names.forEach(this::store);
      views.compare(statement);
      return;
    }
    Matcher newView = NEW_VIEW.matcher(statement);
    if (newView.matches()) {
      String name = newView.group(1).toLowerCase(Locale.ROOT);
      names.remove(name);
      release(name);
      names.forEach(this::store);
    } else {
      names.forEach(this::release);
      names.stream().filter(GIVEN::containsKey).forEach(this::store);
    }
    // The rows of a command describe one JVM's folders, times and plans.
    Answer expected = comparison.judge(comparison.ask(statement), Agreement.SCHEMA).stock();
    names.stream().filter(name -> !isTemporary(name)).forEach(views::forget);
    if (newView.matches() && !expected.failed()) {
      views.forget(newView.group(1).toLowerCase(Locale.ROOT));
    }
  }

  /** Puts a relation into Variants, if the word names one that isn't there yet. */
  private void store(String name) {
    if (!examined.add(name) || views.has(name)) {
      return;
    }
    boolean isView = isTemporary(name);
    boolean isTable = !isView && catalog.tableExists(new TableIdentifier(name));
    if (isView || isTable) {
      // Some tests make a relation that can't be read, or whose rows raise an error.
      if (comparison.inStock("SELECT * FROM `" + name + "`").failed()) {
        return;
      }
      Dataset<Row> rows = comparison.session.table("`" + name + "`");
      if (VariantViews.canHold(rows.schema())
          && (isTable || isConstant(rows.queryExecution().analyzed()))) {
        views.store(name, rows);
        if (isTable) {
          hiddenTables.add(name);
        }
      }
    } else if (GIVEN.containsKey(name)) {
      views.store(name, GIVEN.get(name).apply(comparison.session));
    }
  }

  /** Lets a command see the table of that name. */
  private void release(String name) {
    examined.remove(name);
    if (hiddenTables.remove(name)) {
      views.forget(name);
      comparison.session.catalog().dropTempView(name);
      comparison.inStock("DROP VIEW `" + name + "`").orThrow(name);
    }
  }

  private boolean isTemporary(String name) {
    return catalog.getRawTempView(name).isDefined();
  }

  private static boolean isConstant(LogicalPlan plan) {
    return asJava(plan.collectLeaves()).stream()
        .noneMatch(leaf -> leaf.nodeName().matches("LogicalRelation|DataSourceV2Relation"));
  }

  /** The first thousand rows are enough, and keep the joins of three such tables small. */
  private static Dataset<Row> wisconsin(SparkSession session, String file) {
    String numbers =
        "unique1 unique2 two four ten twenty hundred thousand twothousand fivethous tenthous odd even ";
    return tabSeparated(
        session,
        file,
        numbers.replace(" ", " INT, ") + "stringu1 STRING, stringu2 STRING, string4 STRING");
  }

  private static Dataset<Row> tabSeparated(SparkSession session, String file, String columns) {
    List<String> lines =
        SparkTestJar.text("test-data/postgresql/" + file + ".data").lines().limit(1000).toList();
    return session
        .read()
        .schema(columns)
        .option("sep", "\t")
        .csv(session.createDataset(lines, Encoders.STRING()));
  }

  /** Drops what the file left in the session catalog, which all sessions of a JVM share. */
  @Override
  public void close() {
    comparison.inBoth("USE default");
    for (String database : asJava(catalog.listDatabases())) {
      if (!databases.contains(database)) {
        comparison.inBoth("DROP DATABASE IF EXISTS `" + database + "` CASCADE");
      }
    }
    for (String table : asJava(catalog.externalCatalog().listTables("default"))) {
      if (!defaultTables.contains(table)) {
        boolean isView =
            catalog.externalCatalog().getTable("default", table).viewText().isDefined();
        comparison.inBoth(
            "DROP %s IF EXISTS default.`%s`".formatted(isView ? "VIEW" : "TABLE", table));
      }
    }
  }
}
