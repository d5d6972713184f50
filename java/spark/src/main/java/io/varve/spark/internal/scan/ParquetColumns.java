package io.varve.spark.internal.scan;

import io.varve.internal.model.Column;
import io.varve.internal.model.ColumnType.Plain;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/** Matches Spark's schema to the columns of plain Parquet files. */
final class ParquetColumns {
  private ParquetColumns() {}

  /** The columns that a schema asks for. */
  static List<Column> of(StructType schema) {
    return Stream.of(schema.fields()).map(field -> of(field.name(), field.dataType())).toList();
  }

  private static Column of(String name, DataType type) {
    if (type instanceof StructType struct) {
      return Column.of(name, null, Plain.STRUCT, true, of(struct));
    } else if (type instanceof ArrayType array) {
      return Column.of(name, null, Plain.LIST, true, List.of(of("element", array.elementType())));
    } else if (type instanceof MapType map) {
      Column key = of("key", map.keyType());
      Column requiredKey = Column.of(key.name(), null, key.type(), false, key.children());
      return Column.of(
          name, null, Plain.MAP, true, List.of(requiredKey, of("value", map.valueType())));
    }
    return Column.of(name, null, NativeTypes.of(type).orElse(Plain.UNKNOWN), true);
  }

  /**
   * Points each wanted column at the file's. Spark has its own rules for converting types, for
   * ambiguous names and for structs that lack fields, so those files are left to it.
   *
   * @param named the same columns under the names that they have in files
   */
  static List<Column> match(
      List<Column> wanted, List<Column> named, List<Column> inFile, boolean caseSensitive)
      throws LeftToStock {
    List<Column> matched = new ArrayList<>();
    for (int i = 0; i < wanted.size(); i++) {
      Column column = wanted.get(i);
      String name = fold(named.get(i).name(), caseSensitive);
      List<Column> found =
          inFile.stream().filter(c -> fold(c.name(), caseSensitive).equals(name)).toList();
      LeftToStock.unless(found.size() <= 1, "a file has several columns named " + column.name());
      matched.add(
          found.isEmpty()
              ? column.withFileNames(List.of())
              : match(column, named.get(i), found.get(0), caseSensitive));
    }
    return matched;
  }

  private static Column match(Column wanted, Column named, Column inFile, boolean caseSensitive)
      throws LeftToStock {
    List<Column> children = new ArrayList<>();
    if (!isUnannotatedVariant(wanted, inFile)) {
      LeftToStock.unless(
          inFile.type() != Plain.UUID && NativeTypes.readAs(inFile.type()).equals(wanted.type()),
          "a file stores column " + wanted.name() + " as " + inFile.type());
      if (wanted.type() == Plain.STRUCT) {
        children = match(wanted.children(), named.children(), inFile.children(), caseSensitive);
        LeftToStock.unless(
            children.stream().anyMatch(child -> !child.fileNames().isEmpty()),
            "a file has none of the fields of " + wanted.name());
      } else {
        for (int i = 0; i < wanted.children().size(); i++) {
          children.add(
              match(
                  wanted.children().get(i),
                  named.children().get(i),
                  inFile.children().get(i),
                  caseSensitive));
        }
      }
    }
    return Column.of(wanted.name(), null, wanted.type(), wanted.nullable(), children)
        .withFileNames(List.of(inFile.name()));
  }

  private static boolean isUnannotatedVariant(Column wanted, Column inFile) {
    return wanted.type() == Plain.VARIANT
        && NativeTypes.named(inFile.children(), "metadata").isPresent();
  }

  private static String fold(String name, boolean caseSensitive) {
    return caseSensitive ? name : name.toLowerCase(Locale.ROOT);
  }
}
