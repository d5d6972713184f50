package io.varve.iceberg.internal.format;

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

import io.varve.Shredding;
import io.varve.VarveException;
import io.varve.iceberg.internal.host.IcebergInternals;
import io.varve.iceberg.internal.types.IcebergColumns;
import io.varve.iceberg.internal.types.Schemas;
import io.varve.internal.host.Settings;
import io.varve.internal.write.NativeWriter;
import io.varve.internal.write.WriteSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** Turns a table's properties into the options of a native writer. */
public final class WriteProperties {
  private static final WriteSpec.VariantLayout ICEBERG_LAYOUT =
      new WriteSpec.VariantLayout(
          /* annotate= */ true,
          /* childIds= */ false,
          /* valueFirst= */ false,
          /* optionalElements= */ false,
          /* basicTypes= */ false);
  private static final Map<String, String> LEVEL_KEYS =
      Map.of("zstd", "parquet.compression.codec.zstd.level", "gzip", "zlib.compress.level");
  private static final String PREFIX = "write.parquet.";
  private static final String TRACK_UNCOMPRESSED = PREFIX + "row-group-size-track-uncompressed";

  /**
   * Matches the Parquet properties that Varve knows. The adaptive and size-check ones need no
   * handling, since the native writer always fits a bloom filter to its values and always tracks
   * its size.
   */
  private static final Pattern FOLLOWED =
      Pattern.compile(
          "bloom-filter-(adaptive-enabled|max-bytes|(enabled|fpp|ndv)\\.column\\.)"
              + "|compression-(codec|level)|dict-size-bytes|(dict-encoding|stats)-enabled\\.column\\."
              + "|page-(row-limit|size-bytes|version)|shred-variants|variant-inference-buffer-size"
              + "|row-group-(size-bytes|size-track-uncompressed|check-m(in|ax)-record-count)");

  /**
   * The Parquet properties, or their prefixes, that the running Iceberg defines and Varve doesn't
   * know, because a later version added them.
   */
  private static final List<String> UNKNOWN =
      IcebergInternals.tablePropertyConstants()
          .filter(key -> key.startsWith(PREFIX))
          .filter(key -> !FOLLOWED.matcher(key.substring(PREFIX.length())).matches())
          .toList();

  private final Map<String, String> properties;

  public WriteProperties(Map<String, String> properties) {
    this.properties = properties;
  }

  /** Whether native code can write files with this schema, and follow every property. */
  public boolean canWrite(Schema schema) {
    return NativeFormatModel.unsupportedColumn(schema).isEmpty()
        && unsupported(schema).isEmpty()
        && refusal(schema).isEmpty();
  }

  /**
   * Describes a column or a property that only Iceberg's own writer can follow, if there is one.
   */
  public Optional<String> unsupported(Schema schema) {
    // Manifests give the average size of such a column's values, which native code doesn't count.
    Type spatial =
        TypeUtil.find(
            schema,
            type -> type instanceof Types.GeometryType || type instanceof Types.GeographyType);
    return spatial != null
        ? Optional.of("the table has a column of type " + spatial)
        : unsupported();
  }

  /** Describes a property that is set and that only Iceberg's own writer can follow. */
  public Optional<String> unsupported() {
    if (!WriteSpec.CODECS.containsKey(codec())) {
      return Optional.of(PARQUET_COMPRESSION + " is " + codec());
    }
    return unfollowed();
  }

  /** Describes a property that Varve can't follow, the codec aside, which options can override. */
  public Optional<String> unfollowed() {
    return properties.entrySet().stream()
        .filter(property -> !isFollowed(property.getKey(), property.getValue()))
        .findFirst()
        .map(property -> property.getKey() + " is " + property.getValue());
  }

  private static boolean isFollowed(String key, String value) {
    return switch (key) {
      case PARQUET_PAGE_VERSION -> "v1".equalsIgnoreCase(value);
      case TRACK_UNCOMPRESSED -> !Boolean.parseBoolean(value);
      default -> UNKNOWN.stream().noneMatch(key::startsWith);
    };
  }

  /** Why the native writer can't follow Iceberg's own properties, if it can't. */
  public Optional<String> refusal(Schema schema) {
    return NativeWriter.refusal(
        () ->
            new WriteProperties(Settings.withoutOurs(properties)).toSpec(schema, new WriteSpec()));
  }

  /**
   * Fills in the options for one of the table's files. An option that {@code spec} already sets
   * wins over a table property.
   */
  public WriteSpec toSpec(Schema schema, WriteSpec spec) {
    spec.columns = IcebergColumns.forWrite(schema);
    spec.layout = ICEBERG_LAYOUT;
    spec.schemaName = "table";
    spec.footer.put("iceberg.schema", SchemaParser.toJson(schema));
    setCompression(spec);
    setSizes(spec);
    setShredding(spec, schema);
    warnOfUnused(schema);
    schema.idToName().forEach((id, name) -> setColumnOptions(spec, name, schema.findType(id)));
    return spec;
  }

  private void warnOfUnused(Schema schema) {
    List<String> variants = new ArrayList<>();
    schema
        .idToName()
        .forEach(
            (id, name) -> {
              if (schema.findType(id).isVariantType() && Schemas.isOnePerRow(schema, id)) {
                variants.add(name);
              }
            });
    Settings.warnOfUnused(properties.keySet(), variants);
    if (!Boolean.parseBoolean(properties.get(PARQUET_SHRED_VARIANTS))) {
      variants.stream()
          .map(name -> Settings.SHRED_PREFIX + name)
          .filter(properties::containsKey)
          .forEach(key -> Settings.warnOfNoEffect(key, PARQUET_SHRED_VARIANTS + " is not true"));
    }
  }

  private String codec() {
    // Gzip is Iceberg's default where the property is absent. New tables have it set to zstd.
    return properties.getOrDefault(PARQUET_COMPRESSION, "gzip").toLowerCase(Locale.ROOT);
  }

  private void setCompression(WriteSpec spec) {
    if (spec.compression != null) {
      return;
    }
    spec.compression = WriteSpec.CODECS.get(codec());
    if (spec.compression == null) {
      throw new VarveException(
          "Varve can't write the table's %s, '%s'. Choose another codec in the write options"
              .formatted(PARQUET_COMPRESSION, codec()));
    }
    String hadoopKey = LEVEL_KEYS.get(codec());
    if (hadoopKey != null) {
      boolean own = properties.get(PARQUET_COMPRESSION_LEVEL) != null;
      spec.compressionLevel =
          get(own ? PARQUET_COMPRESSION_LEVEL : hadoopKey, WriteProperties::level);
    }
  }

  /**
   * Parses a compression level, which Hadoop's gzip also takes by name. Returns null for the
   * codec's default.
   */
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
        yield named < 0 ? Math.min(Integer.parseInt(text), WriteSpec.MAX_ZSTD_LEVEL) : named + 2;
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
    Shredding forAll = spec.defaultShredding;
    if (!Boolean.parseBoolean(properties.get(PARQUET_SHRED_VARIANTS))) {
      // Stock Spark chooses its reader by this property, and one of the two fails on shredded
      // files.
      if (Stream.concat(Stream.ofNullable(forAll), spec.shredding.values().stream())
          .anyMatch(Shredding::shreds)) {
        throw new VarveException(
            "The table doesn't allow shredding. Set its property %s to true, and %s to false"
                .formatted(PARQUET_SHRED_VARIANTS, TableProperties.PARQUET_VECTORIZATION_ENABLED));
      }
      spec.defaultShredding = Shredding.none();
    } else if (forAll == null) {
      spec.defaultShredding = Shredding.none();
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

  /**
   * Returns a column's shredding, or null to leave it unshredded. As in Iceberg itself, paths are
   * inferred by default only for top-level columns.
   */
  private Shredding shredding(String column, boolean topLevel) {
    Shredding shredding =
        first(
            get(Settings.SHRED_PREFIX + column, Shredding::parse),
            topLevel ? Shredding.auto() : null);
    Integer sampleRows = get(PARQUET_VARIANT_BUFFER_SIZE, Integer::valueOf);
    // Spark passes Iceberg's default on as if it had been chosen.
    return shredding == null
            || sampleRows == null
            || sampleRows == TableProperties.PARQUET_VARIANT_BUFFER_SIZE_DEFAULT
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
