package io.varve.spark.internal.vectors;

import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/** The vectors of strings and binary values. A string points into native memory. */
final class BytesVectors {
  private static final String FIXED = "w:";

  private BytesVectors() {}

  /**
   * Returns the vector for an Arrow format string, or null if that format can't be read as the
   * type.
   */
  static ArrowVector of(String format, DataType type) {
    if (format.equals("u") || format.equals("z")) {
      return new Variable(type);
    }
    if (format.startsWith(FIXED) && (type instanceof BinaryType || format.equals(FIXED + 16))) {
      return new Fixed(type, Integer.parseInt(format.substring(FIXED.length())));
    }
    return null;
  }

  /**
   * Returns a dictionary vector, or null unless the indexes have 32 bits and the values are strings
   * or binary.
   */
  static ArrowVector dictionary(String indexFormat, ArrowVector values) {
    return indexFormat.equals("i") && values instanceof Variable entries
        ? new Indexed(entries)
        : null;
  }

  private static byte[] copy(long address, int length) {
    byte[] bytes = new byte[length];
    Platform.copyMemory(null, address, bytes, Platform.BYTE_ARRAY_OFFSET, length);
    return bytes;
  }

  private static final class Variable extends ArrowVector {
    private long offsets;
    private long data;

    Variable(DataType type) {
      super(type, 3, 0);
    }

    @Override
    void bindValues(long array) {
      offsets = CStructs.buffer(array, 1);
      data = CStructs.buffer(array, 2);
    }

    UTF8String text(int row) {
      int start = intAt(offsets, row);
      return UTF8String.fromAddress(null, data + start, intAt(offsets, row + 1) - start);
    }

    @Override
    public UTF8String getUTF8String(int row) {
      return isNullAt(row) ? null : text(row);
    }

    @Override
    public byte[] getBinary(int row) {
      int start = intAt(offsets, row);
      return isNullAt(row) ? null : copy(data + start, intAt(offsets, row + 1) - start);
    }
  }

  private static final class Indexed extends ArrowVector {
    /** A dictionary is copied to the heap if each entry is used this often, on average. */
    private static final int USES_TO_COPY = 8;

    private final Variable entries;
    private long indexes;
    // Spark hashes and compares a string on the heap faster, and no row then needs a new object.
    private UTF8String[] copies;

    Indexed(Variable entries) {
      super(entries.dataType(), 2, 0);
      this.entries = entries;
    }

    @Override
    boolean isDictionaryEncoded() {
      return true;
    }

    @Override
    void bindValues(long array) {
      indexes = CStructs.buffer(array, 1);
      entries.bind(CStructs.dictionary(array), 0);
      int size = CStructs.length(CStructs.dictionary(array));
      copies = size <= CStructs.length(array) / USES_TO_COPY ? new UTF8String[size] : null;
    }

    @Override
    public boolean hasNull() {
      return super.hasNull() || entries.hasNull();
    }

    @Override
    public boolean isNullAt(int row) {
      return super.isNullAt(row) || (entries.hasNull() && entries.isNullAt(intAt(indexes, row)));
    }

    @Override
    public UTF8String getUTF8String(int row) {
      if (isNullAt(row)) {
        return null;
      }
      int index = intAt(indexes, row);
      if (copies == null) {
        return entries.text(index);
      }
      if (copies[index] == null) {
        copies[index] = entries.text(index).copy();
      }
      return copies[index];
    }

    @Override
    public byte[] getBinary(int row) {
      return isNullAt(row) ? null : entries.getBinary(intAt(indexes, row));
    }
  }

  /** Fixed-length binary, or a UUID, which Spark shows as text. */
  private static final class Fixed extends ArrowVector {
    private final int width;
    private long data;

    Fixed(DataType type, int width) {
      super(type, 2, 0);
      this.width = width;
    }

    @Override
    void bindValues(long array) {
      data = CStructs.buffer(array, 1);
    }

    @Override
    public UTF8String getUTF8String(int row) {
      if (isNullAt(row)) {
        return null;
      }
      ByteBuffer bytes = ByteBuffer.wrap(getBinary(row));
      return UTF8String.fromString(new UUID(bytes.getLong(), bytes.getLong()).toString());
    }

    @Override
    public byte[] getBinary(int row) {
      return isNullAt(row) ? null : copy(data + (long) width * row, width);
    }
  }
}
