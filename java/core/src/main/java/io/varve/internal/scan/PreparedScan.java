package io.varve.internal.scan;

import io.varve.Filter;
import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.internal.batch.Kernels;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.jni.Handle;
import io.varve.internal.jni.Native;
import io.varve.internal.jni.Wire;
import io.varve.internal.model.Column;
import io.varve.internal.model.Literal;
import io.varve.internal.storage.ReadAhead;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * A request that native code has parsed once. It can then be tested against file bounds, and opened
 * on any number of files.
 */
public final class PreparedScan implements AutoCloseable {
  /**
   * States that every value of a path has one type and lies within these bounds, apart from missing
   * values and Variant nulls. {@code upper} may be null.
   */
  public record Bounds(Term term, Literal lower, Literal upper) {}

  /** A system property for tests. With it, a reader panics when it gets to that row of a file. */
  public static final String PANIC_AT_ROW = "varve.internal.panic-at-row";

  private final ReadRequest request;
  private final Handle handle;
  private final ReadAhead readAhead;
  private final RowFilter rowFilter;

  public PreparedScan(ReadRequest request) {
    this(request, List.of(), null, false);
  }

  /**
   * Prepares a scan.
   *
   * @param hints conditions that the caller tests itself. The reader uses them only for pruning
   * @param rowFilter the engine's filter for late materialization, or null
   * @param keepsPaths whether to use the cache of extracted paths
   */
  public PreparedScan(
      ReadRequest request, List<Filter> hints, RowFilter rowFilter, boolean keepsPaths) {
    Map<Object, Object> fields = Wire.fields(request);
    fields.put("hints", hints);
    fields.put("keepsPaths", keepsPaths);
    fields.put("panicsAtRow", Long.getLong(PANIC_AT_ROW));
    if (rowFilter != null) {
      fields.putAll(Wire.object("rowFilter", rowFilter.terms(), "bounded", rowFilter.bounded()));
    }
    this.request = request;
    this.rowFilter = rowFilter;
    this.handle = new Handle(Native.command("prepare", fields, Long.class));
    this.readAhead = new ReadAhead();
  }

  /**
   * Evaluates a request on a batch. Given {@code columns}, the batch is matched to them by name and
   * cast to their types first, as a writer would do. That is how to get a batch's partition values
   * in known vector classes, whatever layout it came in.
   */
  public static VectorSchemaRoot evaluate(
      NativeBatch batch, List<Column> columns, ReadRequest request, BufferAllocator allocator) {
    try (PreparedScan scan = new PreparedScan(request)) {
      return Kernels.transform(batch, scan.evaluation(columns, Long.MAX_VALUE), allocator);
    }
  }

  public ReadRequest request() {
    return request;
  }

  public ReadAhead readAhead() {
    return readAhead;
  }

  /**
   * Returns false only if no row within these bounds can pass the filter. A term without bounds may
   * have any value.
   */
  public boolean mightMatch(List<Bounds> bounds) {
    return bounds.isEmpty()
        || Native.command("mightMatch", Wire.object("scan", id(), "bounds", bounds), Boolean.class);
  }

  /** Fills a C Data schema struct with the output schema of any task that has these columns. */
  void exportSchema(List<Column> columns, long schemaAddress) {
    Native.transform(Wire.write(evaluation(columns, 0)), 0, 0, schemaAddress);
  }

  /**
   * Describes the kernel that evaluates the request on a batch and returns at most {@code limit}
   * rows.
   */
  Object evaluation(List<Column> columns, long limit) {
    return Map.of("evaluate", Wire.object("scan", id(), "columns", columns, "limit", limit));
  }

  RowFilter rowFilter() {
    return rowFilter;
  }

  long id() {
    return handle.id();
  }

  @Override
  public void close() {
    try (handle) {
      readAhead.close();
    }
  }
}
