package io.varve.iceberg.internal.types;

import io.varve.Term;
import java.util.Collections;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** Questions about an Iceberg schema. */
public final class Schemas {
  private Schemas() {}

  /** Whether there is a Variant at any depth. */
  public static boolean hasVariant(Schema schema) {
    return TypeUtil.find(schema, Type::isVariantType) != null;
  }

  /** The field that a term reads, or null if the schema has none. */
  public static NestedField field(Schema schema, Term term) {
    if (term.spec().fieldId() != null) {
      return schema.findField(term.spec().fieldId());
    }
    return term.spec().column() == null || term.spec().column().isEmpty()
        ? null
        : schema.findField(term.spec().column());
  }

  /** Whether a field is in the schema, and in no list or map. */
  public static boolean isOnePerRow(Schema schema, int fieldId) {
    return schema.accessorForField(fieldId) != null;
  }

  /** Returns the top-level columns that either are or contain one of these fields. */
  public static Schema columnsWith(Schema schema, Set<Integer> fieldIds) {
    return new Schema(
        schema.columns().stream()
            .filter(
                column ->
                    !Collections.disjoint(
                        TypeUtil.indexById(StructType.of(column)).keySet(), fieldIds))
            .toList());
  }
}
