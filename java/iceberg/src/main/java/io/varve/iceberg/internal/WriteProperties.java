package io.varve.iceberg.internal;

import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_COLUMN_FPP_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_COLUMN_NDV_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_COLUMN_STATS_ENABLED_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION_LEVEL;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_ROW_LIMIT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_VERSION;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_SHRED_VARIANTS;
import static org.apache.iceberg.TableProperties.PARQUET_VARIANT_BUFFER_SIZE;

import io.varve.VarveException;
import io.varve.internal.Settings;
import io.varve.internal.ShreddingSpec;
import io.varve.internal.WriteSpec;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Type;

/** Turns a table's properties into the options of a native writer. */
public final class WriteProperties {
  private static final Map<String, String> CODECS =
      Map.of(
          "zstd", "zstd",
          "snappy", "snappy",
          "gzip", "gzip",
          "lz4_raw", "lz4",
          "uncompressed", "none");

  private final Map<String, String> properties;

  public WriteProperties(Map<String, String> properties) {
    this.properties = properties;
  }

  /** A property that only Iceberg's own writer can follow, if one is set. */
  public Optional<String> unsupported() {
    if (!CODECS.containsKey(codec())) {
      return Optional.of(PARQUET_COMPRESSION + " is " + codec());
    }
    return Optional.ofNullable(properties.get(PARQUET_PAGE_VERSION))
        .filter(version -> !version.equalsIgnoreCase("v1"))
        .map(version -> PARQUET_PAGE_VERSION + " is " + version);
  }

  /** The options of the table's files. What {@code overrides} sets wins over a property. */
  public WriteSpec toSpec(Schema schema, WriteSpec overrides) {
    WriteSpec spec = overrides.copy();
    spec.columns = IcebergColumns.forWrite(schema);
    spec.schemaName = "table";
    spec.footer.put("iceberg.schema", SchemaParser.toJson(schema));
    setCompression(spec);
    setSizes(spec);
    setShredding(spec, schema);
    schema.idToName().forEach((id, name) -> setColumnOptions(spec, name, schema.findType(id)));
    return spec;
  }

  private String codec() {
    // Iceberg's default where the property is absent. New tables have it set to zstd.
    return properties.getOrDefault(PARQUET_COMPRESSION, "gzip").toLowerCase(Locale.ROOT);
  }

  private void setCompression(WriteSpec spec) {
    if (spec.compression != null) {
      return;
    }
    spec.compression = CODECS.get(codec());
    if (spec.compression == null) {
      throw new VarveException(
          "Varve can't write the table's %s, '%s'. Choose another codec in the write options"
              .formatted(PARQUET_COMPRESSION, codec()));
    }
    if (spec.compression.equals("zstd") || spec.compression.equals("gzip")) {
      spec.compressionLevel = get(PARQUET_COMPRESSION_LEVEL, WriteProperties::level);
    }
  }

  /** Hadoop's gzip takes its levels by name. Null is the codec's default. */
  private static Integer level(String text) {
    return switch (text.toUpperCase(Locale.ROOT)) {
      case "DEFAULT_COMPRESSION" -> null;
      case "NO_COMPRESSION" -> 0;
      case "BEST_SPEED" -> 1;
      case "BEST_COMPRESSION" -> 9;
      default -> {
        int named =
            List.of("TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT")
                .indexOf(text.toUpperCase(Locale.ROOT));
        yield named < 0 ? Integer.parseInt(text) : named + 2;
      }
    };
  }

  private void setSizes(WriteSpec spec) {
    spec.rowGroupBytes =
        first(spec.rowGroupBytes, get(PARQUET_ROW_GROUP_SIZE_BYTES, Long::valueOf));
    spec.pageBytes = first(spec.pageBytes, get(PARQUET_PAGE_SIZE_BYTES, Integer::valueOf));
    spec.pageRows = first(spec.pageRows, get(PARQUET_PAGE_ROW_LIMIT, Integer::valueOf));
    spec.dictionary = get("parquet.enable.dictionary", Boolean::valueOf);
    spec.dictionaryBytes =
        first(get(PARQUET_DICT_SIZE_BYTES, Integer::valueOf), PARQUET_DICT_SIZE_BYTES_DEFAULT);
    spec.bloomFilterMaxBytes =
        first(
            get(PARQUET_BLOOM_FILTER_MAX_BYTES, Integer::valueOf),
            PARQUET_BLOOM_FILTER_MAX_BYTES_DEFAULT);
  }

  private void setShredding(WriteSpec spec, Schema schema) {
    ShreddingSpec forAll = spec.defaultShredding;
    if (!Boolean.parseBoolean(properties.get(PARQUET_SHRED_VARIANTS))) {
      // Stock Spark chooses its reader by this property, and one of the two fails on shredded
      // files.
      if (Stream.concat(Stream.ofNullable(forAll), spec.shredding.values().stream())
          .anyMatch(ShreddingSpec::shreds)) {
        throw new VarveException(
            "The table doesn't allow shredding. Set its property %s to true, and %s to false"
                .formatted(PARQUET_SHRED_VARIANTS, TableProperties.PARQUET_VECTORIZATION_ENABLED));
      }
      spec.defaultShredding = ShreddingSpec.of("");
    } else if (forAll == null) {
      spec.defaultShredding = ShreddingSpec.of("");
      schema
          .idToName()
          .forEach(
              (id, name) -> {
                if (schema.findType(id).isVariantType()) {
                  boolean topLevel = schema.asStruct().field(id) != null;
                  spec.shredding.computeIfAbsent(name, unused -> shredding(name, topLevel));
                }
              });
    }
  }

  /** Null leaves the column whole: Iceberg itself infers only for top-level columns. */
  private ShreddingSpec shredding(String column, boolean topLevel) {
    ShreddingSpec shredding =
        first(
            get(Settings.SHRED_PREFIX + column, ShreddingSpec::parse),
            topLevel ? ShreddingSpec.of("*") : null);
    Integer sampleRows = get(PARQUET_VARIANT_BUFFER_SIZE, Integer::valueOf);
    return shredding == null || sampleRows == null
        ? shredding
        : shredding.withSampleRows(sampleRows);
  }

  private void setColumnOptions(WriteSpec spec, String name, Type type) {
    if (type.isVariantType()) {
      String paths = properties.get(Settings.BLOOM_FILTER_PREFIX + name);
      if (paths != null && !paths.isBlank()) {
        spec.column(name).bloomFilterPaths.add(paths);
      }
    } else if (type.isPrimitiveType() && type.typeId() != Type.TypeID.UNKNOWN) {
      WriteSpec.ColumnOptions options = spec.column(name);
      options.bloomFilter =
          first(
              options.bloomFilter,
              get(PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX + name, Boolean::valueOf));
      options.bloomFilterFpp = get(PARQUET_BLOOM_FILTER_COLUMN_FPP_PREFIX + name, Double::valueOf);
      options.bloomFilterNdv = get(PARQUET_BLOOM_FILTER_COLUMN_NDV_PREFIX + name, Long::valueOf);
      options.statistics = get(PARQUET_COLUMN_STATS_ENABLED_PREFIX + name, Boolean::valueOf);
      options.dictionary =
          get(PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX + name, Boolean::valueOf);
    }
  }

  private <T> T get(String key, Function<String, T> parse) {
    String text = properties.get(key);
    try {
      return text == null ? null : parse.apply(text);
    } catch (NumberFormatException | VarveException e) {
      throw new VarveException(
          "The table property " + key + " can't be '" + text + "': " + e.getMessage(), e);
    }
  }

  private static <T> T first(T preferred, T other) {
    return preferred != null ? preferred : other;
  }
}
