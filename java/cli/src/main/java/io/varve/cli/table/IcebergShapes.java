package io.varve.cli.table;

import io.varve.cli.console.CommandException;
import io.varve.internal.model.Column;
import io.varve.internal.model.ColumnType.Plain;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Turns a {@link Shape} into Iceberg's schema and partition spec, and a spec back into text. */
final class IcebergShapes {
  private static final Pattern TRANSFORM =
      Pattern.compile("(\\w+)\\(\\s*(?:(\\d{1,9})\\s*,\\s*)?(.+?)\\s*\\)");

  private IcebergShapes() {}

  static Schema schema(Shape shape) {
    return new Schema(fields(shape.columns(), new AtomicInteger()));
  }

  private static List<Types.NestedField> fields(List<Column> columns, AtomicInteger ids) {
    return columns.stream()
        .map(
            column ->
                Types.NestedField.builder()
                    .withId(ids.incrementAndGet())
                    .withName(column.name())
                    .isOptional(column.nullable())
                    .ofType(type(column, ids))
                    .build())
        .toList();
  }

  private static Type type(Column column, AtomicInteger ids) {
    List<Types.NestedField> children = fields(column.children(), ids);
    if (!(column.type() instanceof Plain plain)) {
      return Types.fromPrimitiveString(
          column.type().toString().replaceAll("fixed\\((.*)\\)", "fixed[$1]"));
    }
    return switch (plain) {
      case STRUCT -> Types.StructType.of(children);

      case LIST -> list(children.get(0));

      case MAP -> map(children.get(0), children.get(1));

      case VARIANT -> Types.VariantType.get();

      case TINYINT, SMALLINT -> Types.IntegerType.get();

      case BIGINT -> Types.LongType.get();

      case TIME_MS -> Types.TimeType.get();

      case TIMESTAMP, TIMESTAMP_MS -> Types.TimestampType.withZone();

      case TIMESTAMP_NTZ, TIMESTAMP_NTZ_MS -> Types.TimestampType.withoutZone();

      case TIMESTAMP_NS, TIMESTAMP_INT96 -> Types.TimestampNanoType.withZone();

      case TIMESTAMP_NTZ_NS, TIMESTAMP_NTZ_INT96 -> Types.TimestampNanoType.withoutZone();
      default -> Types.fromPrimitiveString(plain.toString());
    };
  }

  private static Type list(Types.NestedField element) {
    return element.isOptional()
        ? Types.ListType.ofOptional(element.fieldId(), element.type())
        : Types.ListType.ofRequired(element.fieldId(), element.type());
  }

  private static Type map(Types.NestedField key, Types.NestedField value) {
    return value.isOptional()
        ? Types.MapType.ofOptional(key.fieldId(), value.fieldId(), key.type(), value.type())
        : Types.MapType.ofRequired(key.fieldId(), value.fieldId(), key.type(), value.type());
  }

  static PartitionSpec spec(Schema schema, Shape shape) {
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    for (String field : shape.partitionBy()) {
      Matcher call = TRANSFORM.matcher(field);
      boolean transformed = schema.findField(field) == null && call.matches();
      String column = transformed ? call.group(3) : field;
      if (schema.findField(column) == null) {
        throw NewTables.noSuchColumn("--partition-by", column, shape);
      } else if (transformed) {
        add(spec, call, column);
      } else {
        spec.identity(column);
      }
    }
    return spec.build();
  }

  private static void add(PartitionSpec.Builder spec, Matcher call, String column) {
    String width = call.group(2);
    switch (call.group(1).toLowerCase(Locale.ROOT) + (width == null ? "" : " N")) {
      case "year" -> spec.year(column);
      case "month" -> spec.month(column);
      case "day" -> spec.day(column);
      case "hour" -> spec.hour(column);
      case "bucket N" -> spec.bucket(column, Integer.parseInt(width));
      case "truncate N" -> spec.truncate(column, Integer.parseInt(width));
      default ->
          throw CommandException.misuse(
              "'" + call.group() + "' is not a partition transform",
              "Use year(c), month(c), day(c), hour(c), bucket(N,c) or truncate(N,c).");
    }
  }

  /** The column that a field of {@code --partition-by} is computed from. */
  static String source(String field) {
    Matcher call = TRANSFORM.matcher(field);
    return call.matches() ? call.group(3) : field;
  }

  /** The fields as {@code --partition-by} takes them. */
  static List<String> partitionBy(PartitionSpec spec) {
    return spec.fields().stream()
        .filter(field -> !field.transform().toString().equals("void"))
        .map(field -> text(field, spec.schema().findColumnName(field.sourceId())))
        .toList();
  }

  private static String text(PartitionField field, String column) {
    if (field.transform().isIdentity()) {
      return column;
    }
    String transform = field.transform().toString();
    return (transform.endsWith("]")
            ? transform.replace('[', '(').replace(']', ',')
            : transform + "(")
        + column
        + ")";
  }
}
