package io.varve.internal.write;

/**
 * The totals of some calls of {@link NativeWriter#copy}.
 *
 * @param bytes the size of the pages that were copied without being decompressed
 */
public record Copied(long rows, long bytes) {
  public static final Copied NOTHING = new Copied(0, 0);

  public Copied plus(Copied other) {
    return new Copied(rows + other.rows, bytes + other.bytes);
  }
}
