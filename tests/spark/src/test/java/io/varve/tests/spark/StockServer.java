package io.varve.tests.spark;

import io.varve.tests.support.StockProcess;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** The other end of {@link StockJvm}. */
final class StockServer {
  /** The session that runs a statement. */
  enum Session {
    /** The counterpart of {@link Sql#SPARK}. */
    SHARED,
    /** The counterpart of the present {@link Comparison}'s. */
    ISOLATED,
    /** A session that replaces the isolated one, and keeps the settings of this request. */
    NEW_ISOLATED
  }

  private final SparkSession shared;
  private SparkSession isolated;

  private StockServer(String warehouse) {
    shared =
        TestSessions.builder(Path.of(warehouse))
            .config("spark.sql.warehouse.dir", Path.of("parquet").toAbsolutePath().toString())
            // Spark's own pushdown raises a cast's error for rows that the query drops.
            .config("spark.sql.variant.pushVariantIntoScan", "false")
            // The other JVM changes these catalogs' tables.
            .config("spark.sql.catalog.ice.cache-enabled", "false")
            .config("spark.sql.catalog.pai.cache-enabled", "false")
            .config("spark.sql.ui.explainMode", "simple")
            .getOrCreate();
  }

  /** The argument is the warehouse of the tests. */
  public static void main(String[] arguments) {
    StockProcess.serve(() -> new StockServer(arguments[0]));
  }

  Answer answer(Session which, Map<String, String> settings, String statement) {
    if (which == Session.NEW_ISOLATED) {
      isolated = TestSessions.isolated(shared);
      settings.forEach(isolated.conf()::set);
    }
    SparkSession session = which == Session.SHARED ? shared : isolated;
    SparkSession.setActiveSession(session);
    return TestSessions.with(session, settings, () -> Answer.of(session, statement));
  }
}
