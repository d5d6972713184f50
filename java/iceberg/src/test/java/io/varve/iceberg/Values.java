package io.varve.iceberg;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.variants.ShreddedObject;
import org.apache.iceberg.variants.ValueArray;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;

/** Makes and prints values with Iceberg's own Variant code, and none of Varve's. */
final class Values {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private Values() {}

  static Variant variant(String json) {
    try {
      JsonNode tree = JSON.readTree(json);
      Set<String> keys = new TreeSet<>();
      collectKeys(tree, keys);
      VariantMetadata metadata = Variants.metadata(keys);
      return Variant.of(metadata, value(tree, metadata));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Variant object(Map<String, VariantValue> fields) {
    VariantMetadata metadata = Variants.metadata(new TreeSet<>(fields.keySet()));
    ShreddedObject object = Variants.object(metadata);
    fields.forEach(object::put);
    return Variant.of(metadata, object);
  }

  private static void collectKeys(JsonNode node, Set<String> keys) {
    node.fieldNames().forEachRemaining(keys::add);
    node.forEach(child -> collectKeys(child, keys));
  }

  private static VariantValue value(JsonNode node, VariantMetadata metadata) {
    if (node.isObject()) {
      ShreddedObject object = Variants.object(metadata);
      node.properties()
          .forEach(field -> object.put(field.getKey(), value(field.getValue(), metadata)));
      return object;
    } else if (node.isArray()) {
      ValueArray array = Variants.array();
      node.forEach(element -> array.add(value(element, metadata)));
      return array;
    } else if (node.isIntegralNumber()) {
      return Variants.of(node.longValue());
    } else if (node.isNumber()) {
      return Variants.of(node.decimalValue());
    } else if (node.isBoolean()) {
      return Variants.of(node.booleanValue());
    }
    return node.isNull() ? Variants.ofNull() : Variants.of(node.textValue());
  }

  static List<String> sorted(List<?> rows) {
    return rows.stream().map(Values::text).sorted().toList();
  }

  /** Text that is equal for equal values. In a Variant, integers and decimals are one type. */
  static String text(Object value) {
    if (value instanceof StructLike struct) {
      return IntStream.range(0, struct.size())
          .mapToObj(position -> text(struct.get(position, Object.class)))
          .collect(Collectors.joining(", ", "(", ")"));
    } else if (value instanceof List<?> list) {
      return list.stream().map(Values::text).toList().toString();
    } else if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(e -> text(e.getKey()) + "=" + text(e.getValue()))
          .toList()
          .toString();
    } else if (value instanceof ByteBuffer bytes) {
      return "buffer " + text(ByteBuffers.toByteArray(bytes));
    } else if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    } else if (value instanceof Variant variant) {
      return variantText(variant.value());
    }
    return value == null ? "NULL" : value.toString();
  }

  private static String variantText(VariantValue value) {
    return switch (value.type()) {
      case OBJECT -> {
        Map<String, String> fields = new TreeMap<>();
        value
            .asObject()
            .fieldNames()
            .forEach(key -> fields.put(key, variantText(value.asObject().get(key))));
        yield fields.toString();
      }
      case ARRAY ->
          IntStream.range(0, value.asArray().numElements())
              .mapToObj(index -> variantText(value.asArray().get(index)))
              .toList()
              .toString();
      case INT8, INT16, INT32, INT64, DECIMAL4, DECIMAL8, DECIMAL16 ->
          new BigDecimal(value.asPrimitive().get().toString()).stripTrailingZeros().toPlainString();
      default -> value.type() + ":" + text(value.asPrimitive().get());
    };
  }
}
