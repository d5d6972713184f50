package io.varve.tests.spark;

import static scala.jdk.javaapi.CollectionConverters.asJava;

import java.io.PrintWriter;
import java.io.Serializable;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * What a statement gave, as text that two JVMs can compare.
 *
 * @param schema the result's columns, or null after a failure
 * @param rows in the order in which they came
 * @param error the innermost error condition of a failure, or else the class of its root cause
 * @param trace the stack trace of a failure, which is for people and is not compared
 */
record Answer(String schema, List<String> rows, String error, String trace)
    implements Serializable {

  static Answer of(SparkSession session, String statement) {
    try {
      Dataset<Row> result = session.sql(statement);
      return new Answer(
          // A generated column name can hold the number of an expression.
          result.schema().catalogString().replaceAll("#\\d+", "#"),
          result.collectAsList().stream().map(Answer::text).toList(),
          null,
          null);
    } catch (Throwable failure) {
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      return new Answer(null, List.of(), errorOf(failure), trace.toString());
    }
  }

  private static String errorOf(Throwable failure) {
    String condition = null;
    Throwable root = failure;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      root = cause;
      if (cause instanceof SparkThrowable known && known.getCondition() != null) {
        condition = known.getCondition();
      }
    }
    return condition == null ? root.getClass().getName() : condition;
  }

  boolean failed() {
    return error != null;
  }

  List<String> sortedRows() {
    return rows.stream().sorted().toList();
  }

  /** This answer, which must not be a failure. */
  Answer orThrow(String statement) {
    if (failed()) {
      throw new AssertionError(statement + "\nfailed with " + trace);
    }
    return this;
  }

  /** A Variant prints as JSON. */
  static String text(Object value) {
    if (value instanceof Row row) {
      return text(row.toSeq());
    } else if (value instanceof scala.collection.Seq<?> items) {
      return asJava(items).stream().map(Answer::text).toList().toString();
    } else if (value instanceof scala.collection.Map<?, ?> map) {
      return asJava(map).entrySet().stream()
          .map(entry -> text(entry.getKey()) + " -> " + text(entry.getValue()))
          .sorted()
          .toList()
          .toString();
    }
    return value instanceof byte[] bytes ? Arrays.toString(bytes) : String.valueOf(value);
  }
}
