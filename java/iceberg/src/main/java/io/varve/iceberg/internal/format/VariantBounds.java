package io.varve.iceberg.internal.format;

import io.varve.ColumnStats;
import io.varve.Term;
import io.varve.internal.batch.Syntax;
import io.varve.internal.model.Literal;
import io.varve.internal.model.Step;
import io.varve.internal.scan.PreparedScan;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.expressions.PathUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.UnicodeUtil;
import org.apache.iceberg.variants.PhysicalType;
import org.apache.iceberg.variants.ShreddedObject;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;

/** A Variant column's bounds in a manifest: two objects, keyed by normalized paths. */
public record VariantBounds(Variant lower, Variant upper) {
  private static final int CUT_BYTES = 16;

  /**
   * Builds the bounds from the statistics of the shredded paths. The result is empty if no path has
   * bounds.
   */
  static Optional<VariantBounds> of(List<ColumnStats> paths, int length) {
    SortedMap<String, VariantValue> least = new TreeMap<>();
    SortedMap<String, VariantValue> greatest = new TreeMap<>();
    for (ColumnStats stats : paths) {
      String key = stats.nanCount() > 0 ? null : key(stats.path().orElseThrow());
      if (key == null) {
        continue;
      }
      Leaf leaf = Leaf.of(stats.type());
      ValueBounds.of(stats, leaf.type(), length)
          .ifPresent(
              bounds -> {
                least.put(key, leaf.value(bounds.lower()));
                if (bounds.upper() != null) {
                  greatest.put(key, leaf.value(bounds.upper()));
                }
              });
    }
    if (least.isEmpty()) {
      return Optional.empty();
    }
    VariantMetadata metadata = Variants.metadata(least.keySet());
    return Optional.of(new VariantBounds(object(metadata, least), object(metadata, greatest)));
  }

  /** Reads the bounds from a manifest entry. The result is empty if the entry has none. */
  public static Optional<VariantBounds> of(ContentFile<?> file, int fieldId) {
    ByteBuffer lower = file.lowerBounds() == null ? null : file.lowerBounds().get(fieldId);
    ByteBuffer upper = file.upperBounds() == null ? null : file.upperBounds().get(fieldId);
    if (lower == null || upper == null) {
      return Optional.empty();
    }
    return Optional.of(new VariantBounds(parse(lower), parse(upper)));
  }

  /** The key of a path's bounds, or null for a path through an array, which has none. */
  public static String key(String path) {
    List<Step> steps = Syntax.steps(path);
    return steps.stream().allMatch(Step.Key.class::isInstance)
        ? PathUtil.toNormalizedPath(steps.stream().map(step -> ((Step.Key) step).name()).toList())
        : null;
  }

  /**
   * Returns bounds that are safe to prune by for a term whose path has this key, if there are any.
   */
  public Optional<PreparedScan.Bounds> forTerm(Term term, String key) {
    VariantValue least = lower.value().asObject().get(key);
    VariantValue greatest = upper.value().asObject().get(key);
    if (least == null || (greatest != null && !sameKind(least, greatest))) {
      return Optional.empty();
    }
    return switch (least.type()) {
      // Iceberg merges UUIDs in signed order, and drops the bounds of a row group that has a NaN.
      case UUID, FLOAT, DOUBLE, OBJECT, ARRAY, NULL -> Optional.empty();
      case STRING -> bounds(term, lowerText(least), greatest == null ? null : upperText(greatest));
      case BINARY -> bounds(term, least, greatest == null ? null : upperBytes(greatest));
      default -> bounds(term, least, greatest);
    };
  }

  private static boolean sameKind(VariantValue least, VariantValue greatest) {
    return least.type() == greatest.type() || least.type() == PhysicalType.BOOLEAN_FALSE;
  }

  private static Optional<PreparedScan.Bounds> bounds(
      Term term, VariantValue least, VariantValue greatest) {
    return Optional.of(
        new PreparedScan.Bounds(term, bytes(least), greatest == null ? null : bytes(greatest)));
  }

  private static VariantValue lowerText(VariantValue bound) {
    String text = (String) bound.asPrimitive().get();
    return Variants.of(text.substring(0, orderedAlike(text)));
  }

  private static VariantValue upperText(VariantValue bound) {
    String text = (String) bound.asPrimitive().get();
    int length = orderedAlike(text);
    String above =
        length == text.length()
            ? text
            : length == 0 ? null : UnicodeUtil.truncateStringMax(text, length);
    return above == null ? null : Variants.of(above);
  }

  /**
   * Returns the length of the longest prefix that sorts the same way in UTF-16 and in UTF-8.
   * Iceberg 1.11 merges bounds in UTF-16 order.
   */
  private static int orderedAlike(String text) {
    return (int) text.chars().takeWhile(unit -> unit < Character.MIN_SURROGATE).count();
  }

  /**
   * Rounds up an upper bound that may have been truncated, since Iceberg 1.11 truncates it without
   * rounding up.
   */
  private static VariantValue upperBytes(VariantValue bound) {
    ByteBuffer bytes = (ByteBuffer) bound.asPrimitive().get();
    if (bytes.remaining() < CUT_BYTES) {
      return bound;
    }
    ByteBuffer above = BinaryUtil.truncateBinaryMax(bytes, CUT_BYTES - 1);
    return above == null ? null : Variants.of(above);
  }

  private static Variant object(VariantMetadata metadata, Map<String, VariantValue> fields) {
    ShreddedObject object = Variants.object(metadata);
    fields.forEach(object::put);
    return Variant.of(metadata, object);
  }

  private static Variant parse(ByteBuffer bytes) {
    return Variant.from(bytes.slice().order(ByteOrder.LITTLE_ENDIAN));
  }

  private static Literal bytes(VariantValue value) {
    ByteBuffer bytes = ByteBuffer.allocate(value.sizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
    value.writeTo(bytes, 0);
    return new Literal(bytes.array());
  }

  /** The type of a shredded leaf, both as an Iceberg type and as a Variant physical type. */
  private record Leaf(Type type, PhysicalType physical) {
    static Leaf of(String name) {
      return switch (name) {
        case "boolean" -> new Leaf(Types.BooleanType.get(), PhysicalType.BOOLEAN_TRUE);
        case "tinyint" -> new Leaf(Types.IntegerType.get(), PhysicalType.INT8);
        case "smallint" -> new Leaf(Types.IntegerType.get(), PhysicalType.INT16);
        case "int" -> new Leaf(Types.IntegerType.get(), PhysicalType.INT32);
        case "bigint" -> new Leaf(Types.LongType.get(), PhysicalType.INT64);
        case "timestamp" -> new Leaf(Types.TimestampType.withZone(), PhysicalType.TIMESTAMPTZ);
        case "timestamp_ntz" ->
            new Leaf(Types.TimestampType.withoutZone(), PhysicalType.TIMESTAMPNTZ);
        case "timestamp_ns" ->
            new Leaf(Types.TimestampNanoType.withZone(), PhysicalType.TIMESTAMPTZ_NANOS);
        case "timestamp_ntz_ns" ->
            new Leaf(Types.TimestampNanoType.withoutZone(), PhysicalType.TIMESTAMPNTZ_NANOS);
        default -> {
          Type type = Types.fromTypeName(name);
          yield new Leaf(
              type,
              type instanceof Types.DecimalType decimal
                  ? decimalOf(decimal.precision())
                  : PhysicalType.valueOf(type.typeId().name()));
        }
      };
    }

    private static PhysicalType decimalOf(int precision) {
      if (precision <= 9) {
        return PhysicalType.DECIMAL4;
      }
      return precision <= 18 ? PhysicalType.DECIMAL8 : PhysicalType.DECIMAL16;
    }

    VariantValue value(Object internal) {
      return switch (physical) {
        case INT8 -> Variants.of(((Integer) internal).byteValue());
        case INT16 -> Variants.of(((Integer) internal).shortValue());
        default -> Variants.of(physical, internal);
      };
    }
  }
}
