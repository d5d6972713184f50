package io.varve.internal;

import java.io.IOException;
import java.util.Map;

/** The entry points. Byte arrays are JSON, and a handle is a number that is looked up. */
final class Native {
  private Native() {}

  /** Runs a command that needs no handle. */
  static <T> T command(String name, Object arguments, Class<T> result) {
    Library.require();
    return Json.read(command(Json.write(Map.of(name, arguments))), result);
  }

  private static native byte[] command(byte[] command);

  static native long importBatch(long arrayAddress, long schemaAddress);

  static native void transform(byte[] kernel, long batch, long arrayAddress, long schemaAddress);

  static native byte[] surveyPaths(long batch);

  static native long openWriter(byte[] options, long schemaAddress, Sink sink);

  /** Returns the file's estimated length. {@code rows} is null for all. */
  static native long write(long writer, long batch, int[] rows) throws IOException;

  static native byte[] finish(long writer) throws IOException;

  static native long openReader(byte[] scan, Source source, long length, long[] deletedRows)
      throws IOException;

  static native void exportSchema(long reader, long schemaAddress);

  /** Returns the batch's rows, or 0 at the end. */
  static native int next(long reader, long arrayAddress) throws IOException;

  static native byte[] profile(long reader);

  static native byte[] describe(Source source, long length, byte[] name) throws IOException;

  static native void free(long handle);
}
