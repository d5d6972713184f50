package io.varve.tests.spark;

import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** The other end of {@link StockJvm}. It answers requests until its input ends. */
final class StockServer {
  /** What shows that a class path holds a part of Varve. */
  static final List<String> VARVE =
      List.of("io/varve/Varve.class", "io/varve/iceberg", "io/varve/paimon", "io/varve/spark");

  /** The session that runs a statement. */
  enum Session {
    /** The counterpart of {@link Sql#SPARK}. */
    SHARED,
    /** The counterpart of the present {@link Comparison}'s. */
    ISOLATED,
    /** A session that replaces the isolated one, and keeps the settings of this request. */
    NEW_ISOLATED
  }

  /** In a session that exists, the settings hold for this statement alone. */
  record Request(Session session, Map<String, String> settings, String statement)
      implements Serializable {}

  private StockServer() {}

  /** The arguments are the warehouse of the tests, and a folder of this JVM's own. */
  public static void main(String[] arguments) throws IOException, ClassNotFoundException {
    if (VARVE.stream().anyMatch(name -> ClassLoader.getSystemResource(name) != null)) {
      throw new IllegalStateException("Varve is on the stock class path");
    }
    ObjectOutputStream answers = new ObjectOutputStream(new BufferedOutputStream(System.out));
    answers.flush();
    System.setOut(System.err);
    SparkSession shared =
        TestSessions.builder(Path.of(arguments[0]))
            .config("spark.sql.warehouse.dir", Path.of(arguments[1], "parquet").toString())
            // Spark's own pushdown raises a cast's error for rows that the query drops.
            .config("spark.sql.variant.pushVariantIntoScan", "false")
            // The other JVM changes these catalogs' tables.
            .config("spark.sql.catalog.ice.cache-enabled", "false")
            .config("spark.sql.catalog.pai.cache-enabled", "false")
            .config("spark.sql.ui.explainMode", "simple")
            .getOrCreate();
    SparkSession isolated = shared;
    try (ObjectInputStream requests = new ObjectInputStream(System.in)) {
      while (true) {
        Request request = (Request) requests.readObject();
        if (request.session() == Session.NEW_ISOLATED) {
          isolated = TestSessions.isolated(shared);
          request.settings().forEach(isolated.conf()::set);
        }
        SparkSession session = request.session() == Session.SHARED ? shared : isolated;
        SparkSession.setActiveSession(session);
        answers.writeObject(
            TestSessions.with(
                session, request.settings(), () -> Answer.of(session, request.statement())));
        answers.reset();
        answers.flush();
      }
    } catch (EOFException end) {
      // The JVM of the tests has ended, and has removed this one's files.
      Runtime.getRuntime().halt(0);
    }
  }
}
