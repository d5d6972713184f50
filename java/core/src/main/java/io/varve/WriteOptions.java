package io.varve;

import io.varve.internal.Facade;
import io.varve.internal.Specs;
import io.varve.internal.WriteSpec;
import java.util.Locale;

/**
 * How to write. Immutable. For a table, an option that is not set follows the table's properties.
 *
 * <p>A column is named as in the Arrow schema. A nested one has dots, with {@code element} for a
 * list's elements and {@code key} and {@code value} for a map's: {@code spans.element.attributes}.
 */
@Api
public final class WriteOptions extends Facade<WriteSpec> {
  private WriteOptions(WriteSpec spec) {
    super(spec);
  }

  /** Options with nothing set. */
  public static WriteOptions defaults() {
    return builder().build();
  }

  /** Starts with nothing set. */
  public static Builder builder() {
    return new Builder();
  }

  /** Builds {@link WriteOptions}. Values are checked when a writer is opened. */
  public static final class Builder {
    private final WriteSpec spec = new WriteSpec();

    private Builder() {}

    /** Parses the strings of a column as JSON, and stores them as Variant. */
    public Builder json(String column) {
      spec.inputs.put(column, "json");
      return this;
    }

    /** Stores a column as Variant with the types it has: a string stays a string. */
    public Builder typed(String column) {
      spec.inputs.put(column, "typed");
      return this;
    }

    /** Shreds every Variant column outside lists and maps. A plain file's default is auto. */
    public Builder shredding(Shredding shredding) {
      spec.defaultShredding = Specs.of(shredding);
      return this;
    }

    /** Shreds one Variant column. */
    public Builder shredding(String column, Shredding shredding) {
      spec.shredding.put(column, Specs.of(shredding));
      return this;
    }

    /** Keeps the last value of a key that an object has twice. By default that is an error. */
    public Builder keepLastDuplicateKey(boolean keepLast) {
      spec.duplicateKeys = keepLast ? "last" : "error";
      return this;
    }

    /** The codec, at its default level. The default is zstd at level 3. */
    public Builder compression(Compression codec) {
      spec.compression = codec.name().toLowerCase(Locale.ROOT);
      spec.compressionLevel = null;
      return this;
    }

    /** The codec and its level, which only zstd and gzip use. */
    public Builder compression(Compression codec, int level) {
      compression(codec);
      spec.compressionLevel = level;
      return this;
    }

    /** Ends a row group at about this size. The default is 128 MiB. */
    public Builder rowGroupBytes(long bytes) {
      spec.rowGroupBytes = bytes;
      return this;
    }

    /** Ends a page at about this size before compression. The default is 1 MiB. */
    public Builder pageBytes(int bytes) {
      spec.pageBytes = bytes;
      return this;
    }

    /** Puts at most this many rows in a page. The default is 20,000. */
    public Builder pageRows(int rows) {
      spec.pageRows = rows;
      return this;
    }

    /** Writes the statistics that let readers skip pages. The default is true. */
    public Builder pageIndex(boolean write) {
      spec.pageIndex = write;
      return this;
    }

    /** Writes a bloom filter for an ordinary column. */
    public Builder bloomFilter(String column) {
      spec.column(column).bloomFilter = true;
      return this;
    }

    /** Writes a bloom filter for a path of a Variant column, in files that shred the path. */
    public Builder bloomFilter(String column, String path) {
      spec.column(column).bloomFilterPaths.add(path);
      return this;
    }

    /** Encodes on this many threads. The default is 1: the caller's. */
    public Builder threads(int threads) {
      spec.threads = threads;
      return this;
    }

    /** Adds a key and a value to the footer. */
    public Builder footerEntry(String key, String value) {
      spec.footer.put(key, value);
      return this;
    }

    /** The options as they are now. */
    public WriteOptions build() {
      return new WriteOptions(spec.copy());
    }
  }
}
