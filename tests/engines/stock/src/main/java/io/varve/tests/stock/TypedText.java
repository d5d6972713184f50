package io.varve.tests.stock;

import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.types.variant.Variant;

/**
 * Text that two Variants share exactly when they have the same structure, values and types, but for
 * an integer's width and a decimal's trailing zeros. Spark decodes the bytes.
 */
public final class TypedText {
  private final StringBuilder text = new StringBuilder();

  private TypedText() {}

  public static String of(Variant value) {
    if (value == null) {
      return "NULL";
    }
    TypedText printer = new TypedText();
    printer.append(value);
    return printer.text.toString();
  }

  private void append(Variant value) {
    switch (value.getType()) {
      case OBJECT -> appendObject(value);
      case ARRAY -> appendArray(value);
      case NULL -> text.append("null");
      case BOOLEAN -> text.append(value.getBoolean());
      case LONG -> text.append(value.getLong());
      // An m tells a decimal from an integer.
      case DECIMAL ->
          text.append(value.getDecimal().stripTrailingZeros().toPlainString()).append('m');
      case DOUBLE -> text.append(value.getDouble()).append('d');
      case FLOAT -> text.append(value.getFloat()).append('f');
      case STRING -> appendString(value.getString());
      case BINARY -> text.append("0x").append(HexFormat.of().formatHex(value.getBinary()));
      case UUID -> text.append(value.getUuid());
      case DATE, TIMESTAMP, TIMESTAMP_NTZ -> text.append(value.getType()).append(value.getLong());
    }
  }

  private void appendObject(Variant object) {
    Map<String, Variant> fields = new TreeMap<>();
    for (int i = 0; i < object.objectSize(); i++) {
      Variant.ObjectField field = object.getFieldAtIndex(i);
      if (fields.put(field.key, field.value) != null) {
        throw new IllegalStateException("An object has the key '" + field.key + "' twice");
      }
    }
    text.append('{');
    fields.forEach(
        (key, value) -> {
          appendString(key);
          text.append(':');
          append(value);
          text.append(',');
        });
    text.append('}');
  }

  private void appendArray(Variant array) {
    text.append('[');
    for (int i = 0; i < array.arraySize(); i++) {
      append(array.getElementAtIndex(i));
      text.append(',');
    }
    text.append(']');
  }

  private void appendString(String string) {
    text.append('"').append(string.replace("\\", "\\\\").replace("\"", "\\\"")).append('"');
  }
}
