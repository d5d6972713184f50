package io.varve.paimon.internal.format;

import io.varve.Shredding;
import io.varve.VarveException;
import io.varve.internal.batch.Syntax;
import io.varve.internal.host.Settings;
import io.varve.internal.model.ColumnType;
import io.varve.internal.model.ColumnType.Plain;
import io.varve.internal.model.Step;
import io.varve.internal.write.WriteSpec;
import io.varve.paimon.internal.types.PaimonColumns;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.options.ConfigOption;
import org.apache.paimon.options.Options;
import org.apache.paimon.types.ArrayType;
import org.apache.paimon.types.DataField;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeJsonParser;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.JsonSerdeUtil;

/** Translates between Paimon's shredding options and Varve's. */
public final class ShreddingOptions {
  private static final int MAX_DEPTH = 50;

  private ShreddingOptions() {}

  /** Sets the shredding that a table's options ask for. */
  static void apply(Options options, RowType type, WriteSpec spec) {
    String schema = options.get(CoreOptions.VARIANT_SHREDDING_SCHEMA);
    boolean infer = schema == null && options.get(CoreOptions.VARIANT_INFER_SHREDDING_SCHEMA);
    Optional.ofNullable(options.get(Settings.STAMP))
        .ifPresent(stamp -> spec.footer.put(Settings.STAMP, stamp));
    spec.defaultShredding = limited(infer ? "*" : "", options);
    List<String> variants = variantColumns(type, "");
    if (schema != null) {
      for (DataField field : parse(schema).getFields()) {
        if (type.containsField(field.name()) && variants.contains(field.name())) {
          // For Paimon, a column of the type VARIANT is one that isn't shredded.
          boolean whole = field.type().is(DataTypeRoot.VARIANT);
          String paths = whole ? "" : String.join(", ", leaves("$", field.type()));
          spec.shredding.put(field.name(), Shredding.of(paths));
        }
      }
    }
    for (String column : variants) {
      String own = options.get(Settings.SHRED_PREFIX + column);
      if (own != null) {
        spec.shredding.put(column, limited(Shredding.parse(own).paths(), options));
      }
    }
  }

  /** The paths that a table's options name for a column. */
  public static String pinned(Options options, RowType type, String column) {
    WriteSpec spec = new WriteSpec();
    apply(options, type, spec);
    return spec.shredding.getOrDefault(column, Shredding.none()).paths();
  }

  /**
   * Returns the table options that give columns this shredding. They are Paimon's own wherever
   * possible, so that stock writers follow them too.
   */
  public static Map<String, String> toProperties(List<String> columns, Shredding shredding) {
    Map<String, String> properties = new LinkedHashMap<>();
    String paths = shredding.paths();
    if (!paths.endsWith("*")) {
      if (shredding.shreds()) {
        properties.put(CoreOptions.VARIANT_SHREDDING_SCHEMA.key(), toSchema(columns, paths));
      }
      return properties;
    }
    properties.put(CoreOptions.VARIANT_INFER_SHREDDING_SCHEMA.key(), "true");
    if (!paths.equals("*")) {
      columns.forEach(column -> properties.put(Settings.SHRED_PREFIX + column, paths));
    }
    BiConsumer<ConfigOption<?>, Object> limit =
        (option, value) -> {
          if (value != null) {
            properties.put(option.key(), value.toString());
          }
        };
    limit.accept(
        CoreOptions.VARIANT_SHREDDING_MAX_INFER_BUFFER_ROW, shredding.limits().sampleRows());
    limit.accept(CoreOptions.VARIANT_SHREDDING_MAX_SCHEMA_WIDTH, shredding.limits().maxWidth());
    limit.accept(CoreOptions.VARIANT_SHREDDING_MAX_SCHEMA_DEPTH, shredding.limits().maxDepth());
    limit.accept(
        CoreOptions.VARIANT_SHREDDING_MIN_FIELD_CARDINALITY_RATIO,
        shredding.limits().minFrequency());
    return properties;
  }

  /** The Variant columns outside lists and maps, with dots in the names of nested ones. */
  static List<String> variantColumns(RowType type, String prefix) {
    List<String> names = new ArrayList<>();
    for (DataField field : type.getFields()) {
      if (field.type() instanceof RowType row) {
        names.addAll(variantColumns(row, prefix + field.name() + "."));
      } else if (field.type().is(DataTypeRoot.VARIANT)) {
        names.add(prefix + field.name());
      }
    }
    return names;
  }

  private static Shredding limited(String paths, Options options) {
    return Shredding.of(paths)
        .with(
            new Shredding.Limits(
                options
                    .getOptional(CoreOptions.VARIANT_SHREDDING_MAX_INFER_BUFFER_ROW)
                    .orElse(null),
                options.get(CoreOptions.VARIANT_SHREDDING_MAX_SCHEMA_WIDTH),
                Math.min(MAX_DEPTH, options.get(CoreOptions.VARIANT_SHREDDING_MAX_SCHEMA_DEPTH)),
                options
                    .getOptional(CoreOptions.VARIANT_SHREDDING_MIN_FIELD_CARDINALITY_RATIO)
                    .orElse(null)));
  }

  private static RowType parse(String schema) {
    try {
      return (RowType) JsonSerdeUtil.fromJson(schema, DataType.class);
    } catch (RuntimeException e) {
      throw new VarveException(
          CoreOptions.VARIANT_SHREDDING_SCHEMA.key() + " is not a ROW type in JSON: " + schema, e);
    }
  }

  private static List<String> leaves(String path, DataType type) {
    return switch (type.getTypeRoot()) {
      case ROW ->
          ((RowType) type)
              .getFields().stream()
                  .flatMap(it -> leaves(path + new Step.Key(it.name()), it.type()).stream())
                  .toList();
      case ARRAY -> leaves(path + "[*]", ((ArrayType) type).getElementType());
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> List.of(path + " timestamp");
      case TIMESTAMP_WITHOUT_TIME_ZONE -> List.of(path + " timestamp_ntz");
      case TIME_WITHOUT_TIME_ZONE, MAP, MULTISET, BLOB, VECTOR, GEOMETRY, GEOGRAPHY ->
          throw new VarveException(
              "%s gives %s the type %s, which Paimon doesn't shred"
                  .formatted(CoreOptions.VARIANT_SHREDDING_SCHEMA.key(), path, type));
      default -> List.of(path + " " + PaimonColumns.typeOf(type));
    };
  }

  /** A shredded leaf, with the steps that remain on the path to it. */
  private record Leaf(List<Step> steps, ColumnType type) {
    Leaf below() {
      return new Leaf(steps.subList(1, steps.size()), type);
    }
  }

  private static String toSchema(List<String> columns, String paths) {
    List<Leaf> leaves =
        Syntax.shreddedPaths(paths).stream()
            .map(leaf -> new Leaf(Syntax.steps(leaf.path()), leaf.type()))
            .toList();
    AtomicInteger lastId = new AtomicInteger(-1);
    List<DataField> fields =
        columns.stream()
            .map(column -> new DataField(lastId.incrementAndGet(), column, toType(leaves, lastId)))
            .toList();
    return JsonSerdeUtil.toFlatJson(new RowType(fields));
  }

  private static DataType toType(List<Leaf> leaves, AtomicInteger lastId) {
    Leaf first = leaves.get(0);
    if (first.steps().isEmpty()) {
      return leafType(first.type());
    }
    if (first.steps().get(0) instanceof Step.Elements) {
      return DataTypes.ARRAY(toType(leaves.stream().map(Leaf::below).toList(), lastId));
    }
    Map<String, List<Leaf>> byKey = new LinkedHashMap<>();
    for (Leaf leaf : leaves) {
      String key = ((Step.Key) leaf.steps().get(0)).name();
      byKey.computeIfAbsent(key, unused -> new ArrayList<>()).add(leaf.below());
    }
    List<DataField> fields = new ArrayList<>();
    byKey.forEach(
        (key, below) -> {
          if (!key.isBlank()) {
            fields.add(new DataField(lastId.incrementAndGet(), key, toType(below, lastId)));
          }
        });
    return fields.isEmpty() ? DataTypes.VARIANT() : new RowType(fields);
  }

  private static DataType leafType(ColumnType type) {
    return switch (type instanceof Plain plain ? plain : Plain.UNKNOWN) {
      case BINARY -> DataTypes.BYTES();
      case TIMESTAMP -> DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE();
      case TIMESTAMP_NTZ -> DataTypes.TIMESTAMP();
      // Stock Paimon can't read these as leaves.
      case TIME, UUID, TIMESTAMP_NS, TIMESTAMP_NTZ_NS -> DataTypes.VARIANT();
      default -> DataTypeJsonParser.parseAtomicTypeSQLString(type.toString());
    };
  }
}
