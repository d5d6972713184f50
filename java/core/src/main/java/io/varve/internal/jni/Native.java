package io.varve.internal.jni;

import io.varve.internal.host.Library;
import java.io.IOException;
import java.util.Map;

/**
 * The JNI entry points. Byte arrays hold {@link Wire} JSON, and a handle is a number that native
 * code looks up. Native code calls back into a {@code Sink}, a {@code Source} or a {@code
 * RowFilter}.
 */
public final class Native {
  private Native() {}

  /** Runs a command whose arguments and result are all JSON. */
  public static <T> T command(String name, Object arguments, Class<T> result) {
    Library.require();
    return Wire.read(command(Wire.write(Map.of(name, arguments))), result);
  }

  private static native byte[] command(byte[] command);

  public static native long importBatch(long arrayAddress, long schemaAddress);

  public static native void transform(
      byte[] kernel, long batch, long arrayAddress, long schemaAddress);

  public static native long openWriter(byte[] options, long schemaAddress, Object sink);

  /**
   * Writes the given rows of a batch, or all of them if {@code rows} is null. Returns the file's
   * estimated length.
   */
  public static native long write(long writer, long batch, int[] rows) throws IOException;

  /** Writes rows whose Variants are at some positions in {@code source}, a {@code Source}. */
  public static native byte[] copy(byte[] request, int[] rows, long[] positions, Object source)
      throws IOException;

  public static native byte[] finish(long writer) throws IOException;

  public static native long openReader(
      long scan, byte[] file, Object source, long length, long[] deletedRows, Object rowFilter)
      throws IOException;

  public static native void exportSchema(long reader, long schemaAddress);

  /** Exports the next batch and returns its number of rows, or 0 at the end. */
  public static native int next(long reader, long arrayAddress, long limit) throws IOException;

  public static native byte[] describe(Object source, long length, byte[] file, boolean withPaths)
      throws IOException;

  public static native void free(long handle);
}
