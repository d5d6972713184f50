package io.varve.internal.write;

import com.fasterxml.jackson.databind.JsonNode;
import io.varve.VarveException;
import io.varve.WrittenFile;
import io.varve.internal.batch.Kernels;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.batch.NativeMemory;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.host.Activity;
import io.varve.internal.host.Library;
import io.varve.internal.host.Notices;
import io.varve.internal.jni.CData;
import io.varve.internal.jni.Handle;
import io.varve.internal.jni.Native;
import io.varve.internal.jni.Wire;
import io.varve.internal.storage.ReadAhead;
import io.varve.internal.storage.Source;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.arrow.c.Data;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** One Parquet file being written to a path, or to a stream that is neither flushed nor closed. */
public final class NativeWriter implements Closeable {
  private final Handle handle;
  // The file being written to a path, or null if the caller owns the output stream.
  private PendingFile pending;
  private volatile long estimatedLength;

  private NativeWriter(long handle) {
    this.handle = new Handle(handle);
  }

  /** Opens a file whose columns are {@link WriteSpec#columns}. */
  public static NativeWriter open(WriteSpec spec, OutputStream out) {
    return open(spec, null, 0, out);
  }

  /**
   * Opens a writer whose columns may come from an Arrow schema: {@code schema}, or the C Data
   * struct at {@code schemaAddress} if that is null.
   */
  public static NativeWriter open(
      WriteSpec spec, Schema schema, long schemaAddress, OutputStream out) {
    Library.require();
    NativeMemory.applyConfiguredBudget();
    if (schema == null) {
      return new NativeWriter(
          Native.openWriter(Wire.write(spec), schemaAddress, new Sink(out, spec.hostParser)));
    }
    try (CData structs = new CData()) {
      Data.exportSchema(CData.allocator(), withoutDictionaries(schema), null, structs.schema);
      return open(spec, null, structs.schema.memoryAddress(), out);
    }
  }

  /** Opens a writer to a path. The file appears there only when {@link #finish} succeeds. */
  public static NativeWriter open(WriteSpec spec, Schema schema, long schemaAddress, Path path)
      throws IOException {
    PendingFile file = new PendingFile(path);
    try {
      NativeWriter writer = open(spec, schema, schemaAddress, file.stream());
      writer.pending = file;
      return writer;
    } catch (RuntimeException | Error e) {
      file.discard();
      throw e;
    }
  }

  /**
   * Converts a batch to the columns and types that a writer with these options would store, but
   * leaves its Variants unshredded.
   */
  public static VectorSchemaRoot conform(NativeBatch batch, WriteSpec spec) {
    return Kernels.transform(batch, Map.of("conform", spec), RowBuffer.ALLOCATOR);
  }

  /** Throws if native code can't follow these options. */
  public static void check(WriteSpec spec) {
    open(spec, OutputStream.nullOutputStream()).handle.close();
  }

  /** Why native code can't follow these options, if it can't. */
  public static Optional<String> refusal(Supplier<WriteSpec> options) {
    try {
      check(options.get());
      return Optional.empty();
    } catch (VarveException e) {
      return Optional.of(e.getMessage());
    }
  }

  /**
   * Replaces each dictionary-encoded field with a marked placeholder. In Arrow Java such a field
   * has only its index type, so native code takes the value type from the first batch.
   */
  private static Schema withoutDictionaries(Schema schema) {
    return new Schema(schema.getFields().stream().map(NativeWriter::withoutDictionaries).toList());
  }

  private static Field withoutDictionaries(Field field) {
    if (field.getDictionary() != null) {
      Map<String, String> metadata = new HashMap<>(field.getMetadata());
      metadata.put("varve:dictionary", "true");
      return new Field(
          field.getName(),
          new FieldType(field.isNullable(), ArrowType.Binary.INSTANCE, null, metadata),
          null);
    }
    return new Field(
        field.getName(),
        field.getFieldType(),
        field.getChildren().stream().map(NativeWriter::withoutDictionaries).toList());
  }

  public void write(VectorSchemaRoot batch, DictionaryProvider dictionaries) throws IOException {
    try (NativeBatch imported = NativeBatch.of(batch, dictionaries)) {
      write(imported, null);
    }
  }

  public void write(long arrayAddress, long schemaAddress) throws IOException {
    try (NativeBatch imported = NativeBatch.of(arrayAddress, schemaAddress)) {
      write(imported, null);
    }
  }

  /**
   * Writes the given rows of a batch in the order given, or all its rows if {@code rows} is null.
   */
  public void write(NativeBatch batch, int[] rows) throws IOException {
    try {
      estimatedLength = Native.write(handle.id(), batch.id(), rows);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /**
   * Writes rows by copying their Variants' leaves from another file. It may write only the first
   * few, so that the caller can end the file between two calls. If it writes none, the leaves can't
   * be copied into this file.
   *
   * @param room the bytes that the file may still grow by
   */
  public Copied copy(Copy rows, long room) throws IOException {
    List<Object> columns = new ArrayList<>();
    rows.sources()
        .forEach((name, source) -> columns.add(Wire.object("name", name, "source", source)));
    try (ReadAhead ahead = new ReadAhead();
        Source source = rows.file().opener().open(ahead)) {
      Object request =
          Wire.object(
              "writer",
              handle.id(),
              "batch",
              rows.batch().id(),
              "file",
              source.describe(),
              "length",
              source.length(),
              "columns",
              columns,
              "room",
              Math.max(0, room));
      JsonNode result =
          Wire.read(
              Native.copy(Wire.write(request), rows.rows(), rows.positions(), source),
              JsonNode.class);
      estimatedLength = result.path("length").asLong();
      Copied copied = new Copied(result.path("rows").asLong(), result.path("bytes").asLong());
      Activity.ROWS_COPIED.add(copied.rows());
      return copied;
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** The estimated length of the file, including buffered rows. This makes no native call. */
  public long estimatedLength() {
    return estimatedLength;
  }

  /** Writes the footer and frees the writer. */
  public WrittenFile finish() throws IOException {
    try (handle) {
      FileSummary file = Wire.read(Native.finish(handle.id()), FileSummary.class);
      estimatedLength = file.length();
      if (pending != null) {
        pending.publish();
      }
      file.warnings().forEach(Notices::warn);
      Activity.FILES_WRITTEN.increment();
      Activity.ROWS_WRITTEN.add(file.rows());
      return file;
    }
  }

  /**
   * Frees the writer, and removes an unfinished file. It is safe to call this twice, after a
   * failure, or from another thread.
   */
  @Override
  public void close() throws IOException {
    handle.close();
    if (pending != null) {
      pending.discard();
    }
  }
}
