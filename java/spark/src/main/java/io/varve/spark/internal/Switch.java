package io.varve.spark.internal;

import io.varve.VarveException;
import org.apache.spark.sql.internal.SQLConf;

/** The setting that turns Varve on and off for a session. */
public final class Switch {
  private static final String KEY = "spark.varve.enabled";

  private Switch() {}

  /** For the session that this thread plans for, or runs a task of. */
  public static boolean isOn() {
    String value = SQLConf.get().getConfString(KEY, "true").strip();
    if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      throw new VarveException(KEY + " must be true or false, not '" + value + "'");
    }
    return Boolean.parseBoolean(value);
  }
}
