package io.varve;

import io.varve.internal.model.Input;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The options of a writer. Immutable. When writing to a table, an option that is not set follows
 * the table's properties.
 *
 * <p>A column is named as in the Arrow schema. A nested column is named with dots, using {@code
 * element} for a list's elements and {@code key} and {@code value} for a map's entries, as in
 * {@code spans.element.attributes}.
 */
@Api
public final class WriteOptions {
  /** The options that the user set. A null leaves that option to the table, or to its default. */
  @Internal
  public record Choices(
      Map<String, Input> inputs,
      Shredding defaultShredding,
      Map<String, Shredding> shredding,
      boolean keepLastDuplicateKey,
      Compression compression,
      Integer compressionLevel,
      Long rowGroupBytes,
      Integer pageBytes,
      Integer pageRows,
      Boolean pageIndex,
      List<BloomFilter> bloomFilters,
      Integer threads,
      Map<String, String> footer) {}

  /**
   * A bloom filter on a path of a Variant column, or on an ordinary column if {@code path} is null.
   */
  @Internal
  public record BloomFilter(String column, String path) {}

  private final Choices choices;

  private WriteOptions(Choices choices) {
    this.choices = choices;
  }

  /** Returns options in which nothing is set. */
  public static WriteOptions defaults() {
    return builder().build();
  }

  /** Returns a builder in which nothing is set. */
  public static Builder builder() {
    return new Builder();
  }

  @Internal
  public Choices choices() {
    return choices;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof WriteOptions that && choices.equals(that.choices);
  }

  @Override
  public int hashCode() {
    return choices.hashCode();
  }

  @Override
  public String toString() {
    return choices.toString();
  }

  /** Builds {@link WriteOptions}. Values are checked when a writer is opened. */
  public static final class Builder {
    private final Map<String, Input> inputs = new HashMap<>();
    private final Map<String, Shredding> byColumn = new HashMap<>();
    private final List<BloomFilter> bloomFilters = new ArrayList<>();
    private final Map<String, String> footer = new HashMap<>();
    private Shredding defaultShredding;
    private boolean keepLastDuplicateKey;
    private Compression compression;
    private Integer compressionLevel;
    private Long rowGroupBytes;
    private Integer pageBytes;
    private Integer pageRows;
    private Boolean pageIndex;
    private Integer threads;

    private Builder() {}

    /** Parses the strings of a column as JSON, and stores them as Variant. */
    public Builder json(String column) {
      inputs.put(column, Input.JSON);
      return this;
    }

    /**
     * Stores a column as Variant and keeps its Arrow types, so a string stays a string and is not
     * parsed.
     */
    public Builder typed(String column) {
      inputs.put(column, Input.TYPED);
      return this;
    }

    /**
     * Sets the shredding of every Variant column that is not inside a list or a map. For a plain
     * Parquet file, the default is {@link Shredding#auto}.
     */
    public Builder shredding(Shredding shredding) {
      defaultShredding = Objects.requireNonNull(shredding, "shredding");
      return this;
    }

    /** Sets the shredding of one Variant column. */
    public Builder shredding(String column, Shredding shredding) {
      byColumn.put(column, Objects.requireNonNull(shredding, "shredding"));
      return this;
    }

    /**
     * Sets whether to keep the last value of a key that appears twice in an object. By default, a
     * duplicate key is an error.
     */
    public Builder keepLastDuplicateKey(boolean keepLast) {
      keepLastDuplicateKey = keepLast;
      return this;
    }

    /** Sets the codec, and uses its default level. The default is zstd at level 3. */
    public Builder compression(Compression codec) {
      compression = Objects.requireNonNull(codec, "codec");
      compressionLevel = null;
      return this;
    }

    /** Sets the codec and its level. Only zstd and gzip use the level. */
    public Builder compression(Compression codec, int level) {
      compression(codec);
      compressionLevel = level;
      return this;
    }

    /** Ends a row group at about this size. The default is 128 MiB. */
    public Builder rowGroupBytes(long bytes) {
      rowGroupBytes = bytes;
      return this;
    }

    /** Ends a page at about this size before compression. The default is 1 MiB. */
    public Builder pageBytes(int bytes) {
      pageBytes = bytes;
      return this;
    }

    /** Puts at most this many rows in a page. The default is 20,000. */
    public Builder pageRows(int rows) {
      pageRows = rows;
      return this;
    }

    /** Sets whether to write the page index, which lets readers skip pages. The default is true. */
    public Builder pageIndex(boolean write) {
      pageIndex = write;
      return this;
    }

    /** Writes a bloom filter for an ordinary column. */
    public Builder bloomFilter(String column) {
      bloomFilters.add(new BloomFilter(column, null));
      return this;
    }

    /** Writes a bloom filter for a path of a Variant column, in files that shred the path. */
    public Builder bloomFilter(String column, String path) {
      bloomFilters.add(new BloomFilter(column, Objects.requireNonNull(path, "path")));
      return this;
    }

    /**
     * Encodes on this many threads. The default is 1, which means that the calling thread does the
     * work.
     */
    public Builder threads(int threads) {
      this.threads = threads;
      return this;
    }

    /** Adds a key and a value to the footer. */
    public Builder footerEntry(String key, String value) {
      footer.put(key, value);
      return this;
    }

    /** Builds the options. Later changes to the builder don't affect them. */
    public WriteOptions build() {
      return new WriteOptions(
          new Choices(
              Map.copyOf(inputs),
              defaultShredding,
              Map.copyOf(byColumn),
              keepLastDuplicateKey,
              compression,
              compressionLevel,
              rowGroupBytes,
              pageBytes,
              pageRows,
              pageIndex,
              List.copyOf(bloomFilters),
              threads,
              Map.copyOf(footer)));
    }
  }
}
