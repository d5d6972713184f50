package io.varve.internal;

import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;

/** Native work on batches in memory. Results are the caller's to close. */
public final class Kernels {
  /** {@code input} is {@code json}, {@code typed} or {@code binary}. */
  public record Encode(
      String input, boolean keepLastDuplicate, boolean utf16KeyOrder, boolean nullOnError) {}

  /** A leaf path, its most common type, and the number of rows or elements that have it. */
  public record PathCount(String path, String type, long count) {}

  private Kernels() {}

  public static StructVector encode(FieldVector input, Encode options) {
    return (StructVector) transform(input, Map.of("encode", options));
  }

  public static VarCharVector toJson(FieldVector variants, ZoneId zone) {
    return (VarCharVector) transform(variants, Map.of("toJson", zone.getId()));
  }

  public static FieldVector get(FieldVector variants, String path, String type) {
    TermSpec term = TermSpec.column(variants.getName(), null).get(path, type);
    return transform(variants, evaluation(RequestSpec.ALL.withSelect(List.of(term)), null));
  }

  /** The leaf paths of a Variant column, the most frequent first. */
  public static List<PathCount> surveyPaths(FieldVector variants) {
    try (NativeBatch batch = NativeBatch.of(VectorSchemaRoot.of(variants), null)) {
      return List.of(Json.read(Native.surveyPaths(batch.id()), PathCount[].class));
    }
  }

  public static VectorSchemaRoot evaluate(VectorSchemaRoot batch, RequestSpec request) {
    try (NativeBatch imported = NativeBatch.of(batch, null)) {
      return evaluate(imported, null, request, CData.allocatorOf(batch));
    }
  }

  /**
   * Answers a request from a batch. Given {@code columns}, the batch is matched to them by name and
   * cast to their types first, as a writer would do: this is how to get a batch's partition values
   * in known vector classes, whatever layout it came in.
   */
  public static VectorSchemaRoot evaluate(
      NativeBatch batch, List<Column> columns, RequestSpec request, BufferAllocator allocator) {
    return transform(batch, evaluation(request, columns), allocator);
  }

  /** What a writer with these options would store, with its Variants unshredded. */
  public static VectorSchemaRoot conform(
      NativeBatch batch, WriteSpec spec, BufferAllocator allocator) {
    return transform(batch, Map.of("conform", spec), allocator);
  }

  static Object evaluation(RequestSpec request, List<Column> columns) {
    return Map.of("evaluate", new Scan("the batch", request, columns, null, null, false));
  }

  private static FieldVector transform(FieldVector input, Object kernel) {
    try (NativeBatch batch = NativeBatch.of(VectorSchemaRoot.of(input), null)) {
      return transform(batch, kernel, input.getAllocator()).getVector(0);
    }
  }

  private static VectorSchemaRoot transform(
      NativeBatch batch, Object kernel, BufferAllocator allocator) {
    try (CData result = new CData()) {
      Native.transform(
          Json.write(kernel),
          batch.id(),
          result.array.memoryAddress(),
          result.schema.memoryAddress());
      Activity.ROWS_TRANSFORMED.add(batch.rows());
      return result.importBatch(allocator);
    }
  }
}
