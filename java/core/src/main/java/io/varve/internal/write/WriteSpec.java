package io.varve.internal.write;

import io.varve.Compression;
import io.varve.Shredding;
import io.varve.WriteOptions;
import io.varve.internal.model.Column;
import io.varve.internal.model.Input;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The options of one file, as native code takes them. A host starts from the user's, and adds its
 * table's. Null means the default.
 */
public final class WriteSpec {
  /** The hosts' zstd takes any higher level for this one. */
  public static final int MAX_ZSTD_LEVEL = 22;

  /**
   * How a host lays a Variant out.
   *
   * @param annotate whether the group has the VARIANT annotation
   * @param childIds whether every node inside the group has a field id
   * @param valueFirst whether an unshredded group has {@code value} before {@code metadata}
   * @param optionalElements whether the elements of a shredded array are optional groups
   * @param basicTypes whether time and nanosecond values are refused, and leaves of those types or
   *     of UUID, and blank keys, are left unshredded
   */
  public record Layout(
      boolean annotate,
      boolean childIds,
      boolean valueFirst,
      boolean optionalElements,
      boolean basicTypes) {}

  /** The options of one column, or of all the leaves in it. */
  public static final class ColumnOptions {
    public Boolean dictionary;
    public Boolean statistics;
    public Boolean bloomFilter;
    public Double bloomFilterFpp;
    public Long bloomFilterNdv;

    /** For a Variant column. Each is a path in the syntax of shredding, or a list with commas. */
    public List<String> bloomFilterPaths = new ArrayList<>();
  }

  /**
   * The file's columns. Those of a batch are matched to them by name, at every level, and widened
   * where nothing is lost; one that the file lacks is an error. Null takes the Arrow schema's.
   */
  public List<Column> columns;

  /**
   * By column. A Variant column that is not named here takes {@code struct<value, metadata>}, or
   * any typed Arrow but a string.
   */
  public Map<String, Input> inputs = new LinkedHashMap<>();

  /** For Variant columns outside lists and maps that {@link #shredding} doesn't name: auto. */
  public Shredding defaultShredding;

  public Map<String, Shredding> shredding = new LinkedHashMap<>();

  /** The specification's by default. */
  public Layout layout;

  /**
   * Copies Variant bytes into an unshredded column without validating them, as stock writers do. It
   * is for values that the host's own Variant classes, or Varve's parser, have made.
   */
  public Boolean trustVariants;

  /** Set by {@link DeferredJson#accept}. */
  public Boolean deferredJson;

  /** {@code error} or {@code last}. */
  public String duplicateKeys;

  public Compression compression;

  public Integer compressionLevel;
  public Long rowGroupBytes;
  public Long rowGroupRows;
  public Integer pageBytes;
  public Integer pageRows;
  public Boolean pageIndex;
  public Boolean dictionary;
  public Integer dictionaryBytes;
  public Integer bloomFilterMaxBytes;

  /** The footer's bounds are cut to this length: 128. Those that are returned are whole. */
  public Integer statisticsBytes;

  public Integer threads;

  /** The name of the schema's root. */
  public String schemaName;

  public Map<String, String> footer = new LinkedHashMap<>();
  public Map<String, ColumnOptions> columnOptions = new LinkedHashMap<>();

  public ColumnOptions column(String name) {
    return columnOptions.computeIfAbsent(name, unused -> new ColumnOptions());
  }

  public static WriteSpec of(WriteOptions options) {
    WriteOptions.Choices chosen = options.choices();
    WriteSpec spec = new WriteSpec();
    spec.inputs.putAll(chosen.inputs());
    spec.defaultShredding = chosen.defaultShredding();
    spec.shredding.putAll(chosen.shredding());
    spec.duplicateKeys = chosen.keepLastDuplicateKey() ? "last" : "error";
    spec.compression = chosen.compression();
    spec.compressionLevel = chosen.compressionLevel();
    spec.rowGroupBytes = chosen.rowGroupBytes();
    spec.pageBytes = chosen.pageBytes();
    spec.pageRows = chosen.pageRows();
    spec.pageIndex = chosen.pageIndex();
    spec.threads = chosen.threads();
    spec.footer.putAll(chosen.footer());
    for (WriteOptions.BloomFilter filter : chosen.bloomFilters()) {
      if (filter.path() == null) {
        spec.column(filter.column()).bloomFilter = true;
      } else {
        spec.column(filter.column()).bloomFilterPaths.add(filter.path());
      }
    }
    return spec;
  }
}
