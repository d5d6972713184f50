package io.varve.internal.advice;

import static io.varve.internal.advice.Hashes.mix;

import io.varve.internal.model.Column;
import io.varve.internal.model.ColumnType.Plain;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.BaseFixedWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;

/** A digest of some rows, which doesn't depend on how they are divided into batches. */
final class RowDigest {
  private static final long NULL = -1;

  private final List<Column> columns;
  private final VariantHashes variants = new VariantHashes();
  private byte[] bytes = {};
  private long rows;
  private long inAnyOrder;
  private long inOrder;

  /** A digest of each column. These only serve to name the columns that differ. */
  private final long[] byColumn;

  RowDigest(List<Column> columns) {
    this.columns = columns;
    this.byColumn = new long[columns.size()];
  }

  void add(VectorSchemaRoot batch) {
    long[] hashes = new long[batch.getRowCount()];
    for (int i = 0; i < columns.size(); i++) {
      long[] cells = hashes(batch.getVector(i), columns.get(i), hashes.length);
      for (int row = 0; row < hashes.length; row++) {
        hashes[row] = mix(hashes[row], cells[row]);
        byColumn[i] += cells[row];
      }
    }
    for (long hash : hashes) {
      inAnyOrder += hash;
      inOrder = mix(inOrder, hash);
    }
    rows += hashes.length;
  }

  long rows() {
    return rows;
  }

  /** How a copy's rows differ from these, if they do. */
  Optional<String> difference(RowDigest copy, boolean sameOrder) {
    if (rows != copy.rows) {
      return Optional.of("they have " + copy.rows + " rows instead of " + rows);
    }
    List<String> changed = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      if (byColumn[i] != copy.byColumn[i]) {
        changed.add(columns.get(i).name());
      }
    }
    if (!changed.isEmpty()) {
      return Optional.of("they have other values in " + String.join(", ", changed));
    }
    if (inAnyOrder != copy.inAnyOrder) {
      return Optional.of("their values are in other rows");
    }
    return sameOrder && inOrder != copy.inOrder
        ? Optional.of("their rows are in another order")
        : Optional.empty();
  }

  private long[] hashes(FieldVector vector, Column column, int count) {
    long[] hashes = new long[count];
    if (count == 0) {
      return hashes;
    } else if (column.type() == Plain.VARIANT) {
      variants.hash((StructVector) vector, hashes);
    } else if (vector instanceof StructVector) {
      hashFields(vector, column.children(), hashes);
    } else if (vector instanceof ListVector list) {
      hashElements(list, column, hashes);
    } else if (column.type() != Plain.UNKNOWN) {
      hashScalars(vector, hashes);
    }
    if (vector.getNullCount() > 0) {
      for (int row = 0; row < count; row++) {
        hashes[row] = vector.isNull(row) ? NULL : hashes[row];
      }
    }
    return hashes;
  }

  private void hashFields(FieldVector struct, List<Column> fields, long[] hashes) {
    for (int i = 0; i < fields.size(); i++) {
      long[] cells = hashes(struct.getChildrenFromFields().get(i), fields.get(i), hashes.length);
      for (int row = 0; row < hashes.length; row++) {
        hashes[row] = mix(hashes[row], cells[row]);
      }
    }
  }

  private void hashElements(ListVector list, Column column, long[] hashes) {
    FieldVector data = list.getDataVector();
    // A map's entries are structs that have the map's own children.
    Column element = column.type() == Plain.MAP ? column : column.children().get(0);
    long[] elements = hashes(data, element, data.getValueCount());
    for (int row = 0; row < hashes.length; row++) {
      if (!list.isNull(row)) {
        for (int i = list.getElementStartIndex(row); i < list.getElementEndIndex(row); i++) {
          hashes[row] = mix(hashes[row], elements[i]);
        }
      }
    }
  }

  private void hashScalars(FieldVector vector, long[] hashes) {
    if (vector instanceof BitVector bits) {
      for (int row = 0; row < hashes.length; row++) {
        hashes[row] = bits.isNull(row) ? NULL : mix(0, bits.get(row));
      }
    } else if (vector instanceof BaseVariableWidthVector variable) {
      bytes =
          Hashes.padded(vector.getDataBuffer(), variable.getEndOffset(hashes.length - 1), bytes);
      for (int row = 0; row < hashes.length; row++) {
        int start = variable.getStartOffset(row);
        hashes[row] = Hashes.bytes(0, bytes, start, variable.getEndOffset(row) - start);
      }
    } else {
      int width = ((BaseFixedWidthVector) vector).getTypeWidth();
      bytes =
          Hashes.padded(vector.getDataBuffer(), Math.multiplyExact(width, hashes.length), bytes);
      for (int row = 0; row < hashes.length; row++) {
        hashes[row] = Hashes.bytes(0, bytes, row * width, width);
      }
    }
  }
}
