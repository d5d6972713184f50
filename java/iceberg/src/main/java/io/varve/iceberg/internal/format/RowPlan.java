package io.varve.iceberg.internal.format;

import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.iceberg.internal.types.RowAdapter;
import io.varve.iceberg.internal.types.ValueReader;
import io.varve.iceberg.internal.types.ValueReaders;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * Divides a projection into the fields that are read from the file and those that an Iceberg reader
 * must add, such as partition constants and metadata columns.
 */
final class RowPlan<D> {
  private static final int POSITION = MetadataColumns.ROW_POSITION.fieldId();
  private static final int DELETED = MetadataColumns.IS_DELETED.fieldId();
  private static final int ROW_ID = MetadataColumns.ROW_ID.fieldId();
  private static final int SEQUENCE = MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId();

  /** A batch is small enough to be still in the processor's cache when its rows are made. */
  private static final long BATCH_BYTES = 1 << 20;

  private static final int BATCH_ROWS = 1024;

  private final RowAdapter<D, ?> adapter;
  private final Schema projection;
  private final Map<Integer, ?> constants;
  private final boolean reuse;
  private final Schema stored;

  /**
   * Plans a projection. The constants are in the host's own classes. For the row lineage columns, a
   * constant is the base that rows inherit from, and not their value.
   */
  RowPlan(RowAdapter<D, ?> adapter, Schema projection, Map<Integer, ?> constants, boolean reuse) {
    this.adapter = adapter;
    this.projection = projection;
    this.constants = constants;
    this.reuse = reuse;
    this.stored = new Schema(storedPart(projection.asStruct()).asStructType().fields());
  }

  /** The fields to read from the file. */
  Schema stored() {
    return stored;
  }

  /**
   * The fields that a native filter may test. Row lineage is left out, since its values in a row
   * can differ from those in the file.
   */
  Schema filterable() {
    return new Schema(
        stored.columns().stream()
            .filter(column -> column.fieldId() != ROW_ID && column.fieldId() != SEQUENCE)
            .toList());
  }

  /** Selects the stored columns, and then the position if a field needs it. */
  ReadRequest request() {
    List<Term> terms = new ArrayList<>();
    stored.columns().forEach(column -> terms.add(Term.column(column.fieldId())));
    if (projection.findField(POSITION) != null || stored.findField(ROW_ID) != null) {
      terms.add(Term.rowPosition());
    }
    return ReadRequest.builder()
        .batchSize(BATCH_ROWS, BATCH_BYTES)
        .utf16KeyOrder()
        .build()
        .withSelect(terms);
  }

  /** Makes rows from the vectors that answer {@link #request}. */
  IntFunction<D> rows(List<FieldVector> vectors) {
    ValueReader rows = struct(projection.asStruct(), vectors, reuse);
    Class<D> rowClass = adapter.rowClass();
    return index -> rowClass.cast(rows.read(index));
  }

  private boolean isStored(NestedField field) {
    int id = field.fieldId();
    if (id == ROW_ID || id == SEQUENCE) {
      return constants.get(ROW_ID) != null && constants.get(id) != null;
    }
    return !constants.containsKey(id)
        && id != POSITION
        && id != DELETED
        && field.type().typeId() != Type.TypeID.UNKNOWN;
  }

  /**
   * Removes the fields that are not read from the file. It looks only into structs, since identity
   * partition columns, and so constants, can't be in lists or maps.
   */
  private Type storedPart(Type type) {
    if (!type.isStructType()) {
      return type;
    }
    return StructType.of(
        type.asStructType().fields().stream()
            .filter(this::isStored)
            .map(
                f ->
                    f.type().isStructType()
                        ? NestedField.from(f).ofType(storedPart(f.type())).build()
                        : f)
            .toList());
  }

  private ValueReader struct(StructType type, List<FieldVector> vectors, boolean reuseStruct) {
    Iterator<FieldVector> next = vectors.iterator();
    ValueReader[] fields = new ValueReader[type.fields().size()];
    for (int position = 0; position < fields.length; position++) {
      NestedField field = type.fields().get(position);
      fields[position] =
          isStored(field) ? storedField(field, next.next(), vectors) : addedField(field, vectors);
    }
    return struct(type, fields, reuseStruct);
  }

  private ValueReader struct(StructType type, ValueReader[] fields, boolean reuseStruct) {
    RowAdapter.StructFactory structs = adapter.structs(type);
    Object shared = reuseStruct ? structs.create() : null;
    return index -> {
      Object struct = shared != null ? shared : structs.create();
      for (int position = 0; position < fields.length; position++) {
        structs.set(struct, position, fields[position].read(index));
      }
      return struct;
    };
  }

  private ValueReader storedField(NestedField field, FieldVector vector, List<FieldVector> all) {
    int id = field.fieldId();
    if (id == ROW_ID || id == SEQUENCE) {
      BigIntVector values = (BigIntVector) vector;
      long base = (Long) constants.get(id);
      IntToLongFunction offset = id == ROW_ID ? positions(all)::get : index -> 0;
      return index -> values.isNull(index) ? base + offset.applyAsLong(index) : values.get(index);
    } else if (field.type().isStructType()) {
      return ValueReaders.nullable(
          vector, struct(field.type().asStructType(), vector.getChildrenFromFields(), false));
    }
    return value(field.type(), vector);
  }

  private ValueReader addedField(NestedField field, List<FieldVector> all) {
    int id = field.fieldId();
    if (id == ROW_ID || id == SEQUENCE) {
      return index -> null;
    } else if (id == POSITION && !constants.containsKey(id)) {
      return positions(all)::get;
    }
    Object constant = id == DELETED && !constants.containsKey(id) ? false : constants.get(id);
    return index -> constant;
  }

  private static BigIntVector positions(List<FieldVector> vectors) {
    return (BigIntVector) vectors.get(vectors.size() - 1);
  }

  /**
   * Returns the reader of a value that comes wholly from the file, with no constant or metadata
   * field in it.
   */
  private ValueReader value(Type type, FieldVector vector) {
    List<FieldVector> children = vector.getChildrenFromFields();
    ValueReader reader =
        switch (type.typeId()) {
          case UNKNOWN -> index -> null;
          case STRUCT -> {
            ValueReader[] fields = new ValueReader[children.size()];
            Arrays.setAll(
                fields, i -> value(type.asStructType().fields().get(i).type(), children.get(i)));
            yield struct(type.asStructType(), fields, false);
          }
          case LIST -> {
            ValueReader elements = value(type.asListType().elementType(), children.get(0));
            yield index -> adapter.list(slice((ListVector) vector, index, elements));
          }
          case MAP -> {
            ListVector maps = (ListVector) vector;
            List<FieldVector> entries = children.get(0).getChildrenFromFields();
            ValueReader keys = value(type.asMapType().keyType(), entries.get(0));
            ValueReader values = value(type.asMapType().valueType(), entries.get(1));
            yield index -> adapter.map(slice(maps, index, keys), slice(maps, index, values));
          }
          default -> adapter.reader(type, vector);
        };
    return ValueReaders.nullable(vector, reader);
  }

  private static Object[] slice(ListVector lists, int index, ValueReader elements) {
    int start = lists.getElementStartIndex(index);
    Object[] values = new Object[lists.getElementEndIndex(index) - start];
    for (int i = 0; i < values.length; i++) {
      values[i] = elements.read(start + i);
    }
    return values;
  }
}
