package io.varve;

import io.varve.internal.batch.Kernels;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.jni.CData;
import io.varve.internal.model.Input;
import io.varve.internal.scan.PreparedScan;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/**
 * Functions on Variant columns in memory, which need no file. Each result is newly allocated with
 * the input's allocator, and the caller must close it. A bad row causes a {@link BadRowException}.
 */
@Api
public final class Variants {
  private Variants() {}

  /**
   * Returns the Arrow field of a nullable Variant column, which is a {@code struct<value,
   * metadata>}.
   */
  public static Field field(String name) {
    FieldType binary = FieldType.notNullable(ArrowType.Binary.INSTANCE);
    return new Field(
        name,
        new FieldType(
            true,
            ArrowType.Struct.INSTANCE,
            null,
            Map.of("ARROW:extension:name", "arrow.parquet.variant")),
        List.of(new Field("value", binary, null), new Field("metadata", binary, null)));
  }

  /** Parses strings as Spark's {@code parse_json} does. */
  public static StructVector parseJson(FieldVector json) {
    return encode(json, Input.JSON, false);
  }

  /** Parses strings, and gives null for those that are not JSON. */
  public static StructVector tryParseJson(FieldVector json) {
    return encode(json, Input.JSON, true);
  }

  /**
   * Converts scalars, structs, lists and maps with string keys to Variants. A string stays a
   * string, and is not parsed as JSON.
   */
  public static StructVector fromArrow(FieldVector values) {
    return encode(values, Input.TYPED, false);
  }

  /** Validates a Variant column, and rebuilds it if it is shredded. */
  public static StructVector validate(FieldVector variants) {
    return encode(variants, Input.BINARY, false);
  }

  /** Prints a Variant column as Spark's {@code to_json} does, with timestamps in UTC. */
  public static VarCharVector toJson(FieldVector variants) {
    return Kernels.toJson(variants, ZoneOffset.UTC);
  }

  /** Extracts a path as Spark's {@code try_variant_get} does, with UTC as the time zone. */
  public static FieldVector get(FieldVector variants, String path, ValueType type) {
    ReadRequest request =
        ReadRequest.builder().select(Term.path(variants.getName(), path, type)).build();
    return evaluate(VectorSchemaRoot.of(variants), request).getVector(0);
  }

  /** Evaluates a request on a batch in memory. No term may be dictionary-encoded. */
  public static VectorSchemaRoot evaluate(VectorSchemaRoot batch, ReadRequest request) {
    try (NativeBatch imported = NativeBatch.of(batch, null)) {
      return PreparedScan.evaluate(imported, null, request, CData.allocatorOf(batch));
    }
  }

  private static StructVector encode(FieldVector values, Input input, boolean nullOnError) {
    return Kernels.encode(values, new Kernels.Encode(input, false, false, nullOnError));
  }
}
