package io.varve.spark.internal;

import io.varve.VarveException;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.internal.SQLConf;

/** The setting that turns Varve on and off for a session. */
public final class Switch {
  private static final String KEY = "spark.varve.enabled";

  private Switch() {}

  /** For the session that this thread plans for, or runs a task of. */
  public static boolean isOn() {
    // A task of a plain RDD job has no session, only the application's settings.
    SparkEnv application = SparkEnv.get();
    String unset = application == null ? "true" : application.conf().get(KEY, "true");
    String value = SQLConf.get().getConfString(KEY, unset).strip();
    if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      throw new VarveException(KEY + " must be true or false, not '" + value + "'");
    }
    return Boolean.parseBoolean(value);
  }
}
