package io.varve;

import io.varve.internal.batch.Syntax;
import java.io.Serializable;

/** The type that an extracted value is cast to. The names are Spark's. Immutable. */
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

  /** A time of day, in microseconds since midnight. */
  public static final ValueType TIME = new ValueType("time");

  /** An instant, in microseconds. */
  public static final ValueType TIMESTAMP = new ValueType("timestamp");

  /** A date and time without a time zone, in microseconds. */
  public static final ValueType TIMESTAMP_NTZ = new ValueType("timestamp_ntz");

  /** An instant, in nanoseconds. */
  public static final ValueType TIMESTAMP_NS = new ValueType("timestamp_ns");

  /** A date and time without a time zone, in nanoseconds. */
  public static final ValueType TIMESTAMP_NTZ_NS = new ValueType("timestamp_ntz_ns");

  public static final ValueType STRING = new ValueType("string");
  public static final ValueType BINARY = new ValueType("binary");
  public static final ValueType UUID = new ValueType("uuid");

  /** The Variant value itself, with no cast, as a {@code struct<value, metadata>}. */
  public static final ValueType VARIANT = new ValueType("variant");

  private final String name;

  private ValueType(String name) {
    this.name = name;
  }

  /** Returns a decimal type. The precision can be at most 38. */
  public static ValueType decimal(int precision, int scale) {
    return parse("decimal(" + precision + "," + scale + ")");
  }

  /**
   * Returns the type that has this name, such as {@code bigint} or {@code decimal(10,2)}.
   *
   * @throws VarveException if no type has that name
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

  /** Returns the name that {@link #parse} accepts. */
  @Override
  public String toString() {
    return name;
  }
}
