package io.varve.internal.model;

import java.io.Serializable;
import java.util.Locale;

/** How a column is stored. Its {@code toString} is its name, in messages and for native code. */
public sealed interface ColumnType extends Serializable {
  /** The types that have no parameter. */
  enum Plain implements ColumnType {
    BOOLEAN,
    TINYINT,
    SMALLINT,
    INT,
    BIGINT,
    FLOAT,
    DOUBLE,
    STRING,
    BINARY,
    UUID,
    DATE,
    TIME,
    TIME_MS,
    TIMESTAMP,
    TIMESTAMP_MS,
    TIMESTAMP_NS,
    TIMESTAMP_INT96,
    TIMESTAMP_NTZ,
    TIMESTAMP_NTZ_MS,
    TIMESTAMP_NTZ_NS,
    TIMESTAMP_NTZ_INT96,
    VARIANT,
    STRUCT,
    LIST,
    MAP,
    /** A column of this type is always null, and is never stored. */
    UNKNOWN;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A decimal of at most 38 digits. */
  record Decimal(int precision, int scale) implements ColumnType {
    @Override
    public String toString() {
      return "decimal(" + precision + "," + scale + ")";
    }
  }

  /** Binary values of one length. */
  record Fixed(int length) implements ColumnType {
    @Override
    public String toString() {
      return "fixed(" + length + ")";
    }
  }

  /** A geography, or a geometry if {@code algorithm} is null. */
  record Spatial(String crs, String algorithm) implements ColumnType {
    @Override
    public String toString() {
      return algorithm == null
          ? "geometry(" + crs + ")"
          : "geography(" + crs + "," + algorithm + ")";
    }
  }

  /** The type that native code, or a {@link io.varve.ValueType}, calls by this name. */
  static ColumnType named(String name) {
    String[] parts = name.split("[(,)]", -1);
    return switch (parts[0]) {
      case "decimal" -> new Decimal(Integer.parseInt(parts[1]), Integer.parseInt(parts[2]));
      case "fixed" -> new Fixed(Integer.parseInt(parts[1]));
      default -> Plain.valueOf(name.toUpperCase(Locale.ROOT));
    };
  }
}
