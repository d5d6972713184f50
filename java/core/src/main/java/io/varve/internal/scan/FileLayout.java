package io.varve.internal.scan;

import io.varve.internal.host.Library;
import io.varve.internal.jni.Native;
import io.varve.internal.jni.Wire;
import io.varve.internal.model.Column;
import io.varve.internal.storage.ReadAhead;
import io.varve.internal.storage.Source;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * What a file's footer says about its columns.
 *
 * @param name the file's path, or whatever other name its source has
 * @param hasKnownCodecs false if native code can't decompress some of the file
 * @param paths the root, {@code $}, and each shredded path of each Variant column
 * @param misreadLeaves the Parquet columns that Varve 0.1.0 or 0.2.0 encoded in a way that stock
 *     Spark or Paimon can fail on or misread. A rewrite of the file repairs them
 */
public record FileLayout(
    String name,
    long rows,
    int rowGroups,
    String createdBy,
    boolean hasKnownCodecs,
    boolean wasCached,
    Map<String, String> footer,
    List<Column> columns,
    List<PathLayout> paths,
    List<String> misreadLeaves) {

  /**
   * How one path is stored. The counts are of rows, or of elements under an array, and are null
   * where the writer left out the statistics.
   *
   * @param type a scalar's name, {@code object}, {@code array}, or {@code variant} if not typed
   * @param bytes the size of the path's own leaves. The root's includes the metadata
   * @param total the number of rows or, under an array, of elements plus rows without any element
   * @param typed the number of values in the typed leaf, or null for an object or an array
   * @param fallback the number of values in {@code value}: those of another type, Variant nulls,
   *     and an object's unshredded fields
   */
  public record PathLayout(
      String column,
      Integer id,
      String path,
      String type,
      long bytes,
      long total,
      Long typed,
      Long fallback,
      boolean hasBloomFilter) {}

  public static FileLayout read(Source.Opener file) throws IOException {
    Library.require();
    try (ReadAhead ahead = new ReadAhead();
        Source source = file.open(ahead)) {
      return read(source, /* withPaths= */ true);
    }
  }

  public static FileLayout read(Source source, boolean withPaths) throws IOException {
    FileLayout layout =
        Wire.read(
            Native.describe(source, source.length(), Wire.write(source.describe()), withPaths),
            FileLayout.class);
    if (!layout.wasCached()) {
      source.noteFooterDecoded();
    }
    return layout;
  }
}
