package io.varve.spark.internal.scan;

import java.io.Serializable;
import org.apache.spark.util.Utils;

/**
 * A value that is serialized once, and restored only where it is used. Spark serializes a scan
 * about five times for one query, and a Paimon table carries a whole Hadoop configuration.
 */
public final class Frozen<T extends Serializable> implements Serializable {
  private static final long serialVersionUID = 1L;

  private final byte[] bytes;
  private transient T value;

  public Frozen(T value) {
    this.bytes = Utils.serialize(value);
    this.value = value;
  }

  public synchronized T get() {
    if (value == null) {
      value = Utils.deserialize(bytes, Utils.getContextOrSparkClassLoader());
    }
    return value;
  }
}
