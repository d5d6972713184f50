package io.varve.iceberg;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.StructType;

/** Schemas that have every type. */
final class AllTypes {
  static final Schema PRIMITIVES =
      of(
          "boolean",
          "int",
          "long",
          "float",
          "double",
          "date",
          "time",
          "timestamp",
          "timestamptz",
          "timestamp_ns",
          "timestamptz_ns",
          "string",
          "uuid",
          "fixed[7]",
          "binary",
          "decimal(9,2)",
          "decimal(18,0)",
          "decimal(38,10)");

  static final Schema EVERYTHING =
      TypeUtil.assignIncreasingFreshIds(
          TypeUtil.join(
              PRIMITIVES,
              new Schema(
                  required(100, "payload", Types.VariantType.get()),
                  optional(101, "odd name!", Types.StringType.get()),
                  optional(
                      102,
                      "span",
                      StructType.of(
                          required(103, "id", Types.LongType.get()),
                          optional(104, "attributes", Types.VariantType.get()))),
                  optional(105, "history", Types.ListType.ofOptional(106, Types.VariantType.get())),
                  optional(
                      107,
                      "labels",
                      Types.MapType.ofOptional(
                          108, 109, Types.StringType.get(), Types.VariantType.get())),
                  required(
                      110,
                      "points",
                      Types.ListType.ofRequired(
                          111,
                          StructType.of(
                              required(112, "x", Types.DoubleType.get()),
                              optional(
                                  113,
                                  "tags",
                                  Types.ListType.ofOptional(114, Types.StringType.get()))))))));

  private AllTypes() {}

  /** Each column is named after its type: {@code decimal_9_2_}. */
  private static Schema of(String... types) {
    return new Schema(
        IntStream.range(0, types.length)
            .mapToObj(
                i -> optional(i + 1, types[i].replaceAll("\\W", "_"), Types.fromTypeName(types[i])))
            .toList());
  }
}
