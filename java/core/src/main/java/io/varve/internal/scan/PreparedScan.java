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

/** A request that native code has taken once, to be asked about bounds and opened on files. */
public final class PreparedScan implements AutoCloseable {
  /**
   * Every value of a path, but for missing ones and Variant nulls, has one type and is within these
   * bounds. {@code upper} may be null.
   */
  public record Bounds(Term term, Literal lower, Literal upper) {}

  /** A system property for tests. With it, a reader panics when it gets to that row of a file. */
  public static final String PANIC_AT_ROW = "varve.internal.panic-at-row";

  private final ReadRequest request;
  private final Handle handle;
  private final ReadAhead readAhead;
  private final RowFilter judge;

  public PreparedScan(ReadRequest request) {
    this(request, List.of(), null, false);
  }

  /**
   * {@code hints} only let more be skipped. {@code judge} may be null. With {@code keepsPaths}, the
   * cache of extracted paths is used.
   */
  public PreparedScan(
      ReadRequest request, List<Filter> hints, RowFilter judge, boolean keepsPaths) {
    Map<Object, Object> fields = Wire.fields(request);
    fields.put("hints", hints);
    fields.put("keepsPaths", keepsPaths);
    fields.put("panicsAtRow", Long.getLong(PANIC_AT_ROW));
    if (judge != null) {
      fields.putAll(Wire.object("rowFilter", judge.terms(), "bounded", judge.bounded()));
    }
    this.request = request;
    this.judge = judge;
    this.handle = new Handle(Native.command("prepare", fields, Long.class));
    this.readAhead = new ReadAhead();
  }

  /**
   * Answers a request from a batch. Given {@code columns}, the batch is matched to them by name and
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

  /** False only if no row can pass. A term without bounds may have any value. */
  public boolean mightMatch(List<Bounds> bounds) {
    return bounds.isEmpty()
        || Native.command("mightMatch", Wire.object("scan", id(), "bounds", bounds), Boolean.class);
  }

  /** Fills a schema struct with what any task with these columns gives. */
  void exportSchema(List<Column> columns, long schemaAddress) {
    Native.transform(Wire.write(evaluation(columns, 0)), 0, 0, schemaAddress);
  }

  /** The kernel that answers the request from a batch, with at most {@code limit} rows. */
  Object evaluation(List<Column> columns, long limit) {
    return Map.of("evaluate", Wire.object("scan", id(), "columns", columns, "limit", limit));
  }

  RowFilter rowFilter() {
    return judge;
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
