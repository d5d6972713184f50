package io.varve.paimon.internal.format;

import io.varve.Compression;
import io.varve.VarveException;
import io.varve.WriteOptions;
import io.varve.internal.host.Settings;
import io.varve.internal.write.NativeWriter;
import io.varve.internal.write.WriteSpec;
import io.varve.paimon.internal.types.PaimonColumns;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.options.MemorySize;
import org.apache.paimon.options.Options;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.RowType;

/** Converts a Paimon table's options to those of the native writer. */
public final class WriteSpecs {
  private static final WriteSpec.VariantLayout PAIMON_LAYOUT =
      new WriteSpec.VariantLayout(
          /* annotate= */ false,
          /* childIds= */ true,
          /* valueFirst= */ true,
          /* optionalElements= */ true,
          /* basicTypes= */ true);
  private static final String COMPRESSION = "parquet.compression";
  private static final String DICTIONARY = "parquet.enable.dictionary";
  private static final String BLOOM_FILTER = "parquet.bloom.filter.";

  private final Options options;
  private final RowType type;
  private final WriteOptions chosen;

  /** Creates a converter in which the options that {@code chosen} sets win over the table's. */
  public WriteSpecs(Options options, RowType type, WriteOptions chosen) {
    this.options = options;
    this.type = type;
    this.chosen = chosen;
  }

  /** Why the native writer can't write as Paimon's own options ask, if it can't. */
  public Optional<String> obstacle(String compression) {
    WriteSpecs ofStock =
        new WriteSpecs(Options.fromMap(Settings.withoutOurs(options.toMap())), type, chosen);
    return codecObstacle(compression)
        .or(this::unfollowedOption)
        .or(() -> NativeWriter.refusal(() -> ofStock.forFile(compression)));
  }

  private Optional<String> unfollowedOption() {
    return options.toMap().entrySet().stream()
        .filter(option -> !isFollowed(option.getKey(), option.getValue().strip()))
        .findFirst()
        .map(option -> option.getKey() + " is " + option.getValue());
  }

  private boolean isFollowed(String key, String value) {
    return switch (key) {
      case "parquet.writer.version" -> value.matches("(?i)v1|PARQUET_1_0");
      case "parquet.columnindex.truncate.length" -> false;
      case "variant.shredding.inferenceMode" -> !value.equalsIgnoreCase("adaptive");
      // The text after the # is a leaf's path. Varve follows such an option only for a top-level
      // column.
      default -> !key.matches("parquet\\..*#.*\\..*") || type.containsField(key.split("#", 2)[1]);
    };
  }

  private Optional<String> codecObstacle(String compression) {
    if (chosen.choices().compression() != null) {
      return Optional.empty();
    }
    if (!WriteSpec.CODECS.containsKey(codec(compression))) {
      return Optional.of("Varve doesn't write the codec " + codec(compression));
    }
    return options.keySet().stream()
        .filter(key -> key.startsWith(COMPRESSION + "#"))
        .findFirst()
        .map(key -> "Varve writes one codec to a file, and the table sets " + key);
  }

  public WriteSpec forFile(String compression) {
    WriteSpec spec = WriteSpec.of(chosen);
    spec.columns = PaimonColumns.of(type);
    spec.layout = PAIMON_LAYOUT;
    spec.schemaName = "paimon_schema";
    if (spec.defaultShredding == null) {
      ShreddingOptions.apply(options, type, spec);
      spec.shredding.putAll(chosen.choices().shredding());
    }
    if (spec.compression == null) {
      spec.compression = WriteSpec.CODECS.get(codec(compression));
      if (spec.compression == Compression.ZSTD) {
        spec.compressionLevel =
            Math.min(
                WriteSpec.MAX_ZSTD_LEVEL,
                options.getInteger(
                    "parquet.compression.codec.zstd.level",
                    options.get(CoreOptions.FILE_COMPRESSION_ZSTD_LEVEL)));
      }
    }
    Settings.warnOfUnused(options.keySet(), ShreddingOptions.variantColumns(type, ""));
    applySizes(spec);
    applyColumnOptions(spec);
    return spec;
  }

  private String codec(String compression) {
    String name = options.getString(COMPRESSION, compression);
    return name == null || name.equalsIgnoreCase("none")
        ? "uncompressed"
        : name.toLowerCase(Locale.ROOT);
  }

  private void applySizes(WriteSpec spec) {
    MemorySize blockSize = options.get(CoreOptions.FILE_BLOCK_SIZE);
    if (spec.rowGroupBytes == null && blockSize != null) {
      spec.rowGroupBytes = blockSize.getBytes();
    }
    spec.rowGroupBytes = or(spec.rowGroupBytes, "parquet.block.size", Long::valueOf);
    spec.pageBytes = or(spec.pageBytes, "parquet.page.size", Integer::valueOf);
    spec.pageRows = or(spec.pageRows, "parquet.page.row.count.limit", Integer::valueOf);
    spec.dictionary = get(DICTIONARY, Boolean::valueOf);
    spec.dictionaryBytes = get("parquet.dictionary.page.size", Integer::valueOf);
    spec.statisticsBytes = get("parquet.statistics.truncate.length", Integer::valueOf);
  }

  private void applyColumnOptions(WriteSpec spec) {
    Boolean everyFilter = get(BLOOM_FILTER + "enabled", Boolean::valueOf);
    for (DataField field : type.getFields()) {
      if (PaimonColumns.hasVariant(field.type())) {
        continue;
      }
      String suffix = "#" + field.name();
      WriteSpec.ColumnOptions column = spec.column(field.name());
      column.dictionary = get(DICTIONARY + suffix, Boolean::valueOf);
      column.bloomFilter =
          or(column.bloomFilter, BLOOM_FILTER + "enabled" + suffix, Boolean::valueOf);
      column.bloomFilterNdv = get(BLOOM_FILTER + "expected.ndv" + suffix, Long::valueOf);
      column.bloomFilterFpp = get(BLOOM_FILTER + "fpp" + suffix, Double::valueOf);
      if (column.bloomFilter == null) {
        // In parquet-java, a number of distinct values asks for a filter too.
        column.bloomFilter = column.bloomFilterNdv != null ? Boolean.TRUE : everyFilter;
      }
    }
    for (String column : ShreddingOptions.variantColumns(type, "")) {
      String paths = options.get(Settings.BLOOM_FILTER_PREFIX + column);
      if (paths != null) {
        spec.column(column).bloomFilterPaths.add(paths);
      }
    }
  }

  private <T> T or(T given, String key, Function<String, T> parse) {
    return given != null ? given : get(key, parse);
  }

  private <T> T get(String key, Function<String, T> parse) {
    String value = options.get(key);
    try {
      return value == null ? null : parse.apply(value.strip());
    } catch (NumberFormatException e) {
      throw new VarveException(key + " must be a number, not '" + value + "'", e);
    }
  }
}
