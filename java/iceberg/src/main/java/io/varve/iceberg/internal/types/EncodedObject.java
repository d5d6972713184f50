package io.varve.iceberg.internal.types;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.iceberg.variants.Serialized;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.VariantObject;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;

/**
 * A Variant object that looks a field up directly in its bytes. Iceberg's own object first sorts
 * and indexes every field, which takes longer than reading the row did, so one is created only to
 * list the fields.
 */
final class EncodedObject implements VariantObject, Serialized, Serializable {
  private static final long serialVersionUID = 1L;
  private static final int OBJECT = 2;

  /** A look-up takes time for each field, so a larger object is worth Iceberg's index. */
  private static final int MAX_FIELDS = 64;

  private final transient VariantMetadata metadata;
  private final transient ByteBuffer bytes;
  private final int fields;
  private final int idWidth;
  private final int offsetWidth;
  private transient volatile VariantObject indexed;

  private EncodedObject(VariantMetadata metadata, ByteBuffer bytes) {
    this.metadata = metadata;
    this.bytes = bytes;
    this.fields = bytes.get(1);
    this.idWidth = (bytes.get(0) >> 4 & 3) + 1;
    this.offsetWidth = (bytes.get(0) >> 2 & 3) + 1;
  }

  /** Wraps a Variant value of any type, from a little-endian buffer that starts at position 0. */
  static VariantValue value(VariantMetadata metadata, ByteBuffer bytes) {
    if (bytes.limit() > 2
        && (bytes.get(0) & 0x43) == OBJECT
        && Byte.toUnsignedInt(bytes.get(1)) <= MAX_FIELDS) {
      EncodedObject object = new EncodedObject(metadata, bytes);
      if (object.dataStart() <= bytes.limit()) {
        return object;
      }
    }
    return Variants.value(metadata, bytes);
  }

  @Override
  public VariantValue get(String name) {
    int low = 0;
    int high = fields;
    while (low < high) {
      int middle = (low + high) >>> 1;
      int order = name.compareTo(metadata.get(unsigned(2 + middle * idWidth, idWidth)));
      if (order == 0) {
        return field(middle);
      } else if (order < 0) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return null;
  }

  /**
   * Returns one field's value. Values may be stored in any order, so a value ends at the nearest
   * offset after its own.
   */
  private VariantValue field(int index) {
    int start = offset(index);
    int end = offset(fields);
    for (int other = 0; other < fields; other++) {
      int offset = offset(other);
      end = offset > start ? Math.min(end, offset) : end;
    }
    if (start < 0 || start >= end || end > bytes.limit() - dataStart()) {
      throw new IllegalArgumentException("Invalid variant object: a field lies outside it");
    }
    return value(
        metadata, bytes.slice(dataStart() + start, end - start).order(ByteOrder.LITTLE_ENDIAN));
  }

  private int offset(int index) {
    return unsigned(2 + fields * idWidth + index * offsetWidth, offsetWidth);
  }

  private int dataStart() {
    return 2 + fields * idWidth + (fields + 1) * offsetWidth;
  }

  private int unsigned(int position, int width) {
    int number = 0;
    for (int i = 0; i < width; i++) {
      number |= Byte.toUnsignedInt(bytes.get(position + i)) << (8 * i);
    }
    return number;
  }

  @Override
  public Iterable<String> fieldNames() {
    return indexed().fieldNames();
  }

  @Override
  public int numFields() {
    return fields;
  }

  @Override
  public int sizeInBytes() {
    return bytes.limit();
  }

  @Override
  public int writeTo(ByteBuffer target, int offset) {
    target.put(offset, bytes, 0, bytes.limit());
    return bytes.limit();
  }

  @Override
  public ByteBuffer buffer() {
    return bytes.duplicate().order(ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  public boolean equals(Object other) {
    return VariantObject.equals(this, other);
  }

  @Override
  public int hashCode() {
    return VariantObject.hash(this);
  }

  @Override
  public String toString() {
    return VariantObject.asString(this);
  }

  private VariantObject indexed() {
    if (indexed == null) {
      indexed = Variants.value(metadata, buffer()).asObject();
    }
    return indexed;
  }

  /** Serializes as Iceberg's own class, since the JVM that deserializes it may not have Varve. */
  private Object writeReplace() {
    return indexed();
  }
}
