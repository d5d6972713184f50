package io.varve;

import io.varve.internal.batch.Syntax;
import java.io.Serializable;

/** What an extracted value is cast to. The names are Spark's. Immutable. */
@Api
public final class ValueType implements Serializable {
  private static final long serialVersionUID = 1L;

  public static final ValueType BOOLEAN = new ValueType("boolean");
  public static final ValueType TINYINT = new ValueType("tinyint");
  public static final ValueType SMALLINT = new ValueType("smallint");
  public static final ValueType INT = new ValueType("int");
  public static final ValueType BIGINT = new ValueType("bigint");
  public static final ValueType FLOAT = new ValueType("float");
  public static final ValueType DOUBLE = new ValueType("double");
  public static final ValueType DATE = new ValueType("date");

  /** Microseconds since midnight. */
  public static final ValueType TIME = new ValueType("time");

  /** An instant, in microseconds. */
  public static final ValueType TIMESTAMP = new ValueType("timestamp");

  /** A wall-clock reading, in microseconds. */
  public static final ValueType TIMESTAMP_NTZ = new ValueType("timestamp_ntz");

  /** An instant, in nanoseconds. */
  public static final ValueType TIMESTAMP_NS = new ValueType("timestamp_ns");

  /** A wall-clock reading, in nanoseconds. */
  public static final ValueType TIMESTAMP_NTZ_NS = new ValueType("timestamp_ntz_ns");

  public static final ValueType STRING = new ValueType("string");
  public static final ValueType BINARY = new ValueType("binary");
  public static final ValueType UUID = new ValueType("uuid");

  /** The value as it is, in a {@code struct<value, metadata>}. */
  public static final ValueType VARIANT = new ValueType("variant");

  private final String name;

  private ValueType(String name) {
    this.name = name;
  }

  /** A decimal of at most 38 digits. */
  public static ValueType decimal(int precision, int scale) {
    return parse("decimal(" + precision + "," + scale + ")");
  }

  /**
   * The type that has this name, such as {@code bigint} or {@code decimal(10,2)}.
   *
   * @throws VarveException if there is none
   */
  public static ValueType parse(String name) {
    return new ValueType(Syntax.typeName(name));
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ValueType type && name.equals(type.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  /** The name that {@link #parse} takes. */
  @Override
  public String toString() {
    return name;
  }
}
